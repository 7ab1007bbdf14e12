#include "fuzz/targets.h"
#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_job.h"

#include <QTemporaryDir>

using namespace opscope;
using namespace opscope::test;

namespace {

/// A folder with the traces of an uneven job in `job`.
struct Scratch {
    explicit Scratch(int rankCount = 4)
    {
        const SimulatedJob job{
            .rankCount = rankCount,
            .computeMicros = [](int rank, int step) { return 300 + 7 * step + (rank == 2 ? 200 : rank); },
            .clockErrorMicros = [](int host) { return 2400 * host; }};
        job.writeInto(folder.filePath("job"));
    }

    Outcome run(const QString& script) const { return runShell(script, folder.path()); }

    /// The rows of a report, without the line that has its notes. The shell always holds a job whole.
    QByteArray rows(const QString& command, const QString& inputs, bool isWhole = false) const
    {
        const QString line = isWhole ? "echo %1 -output json | $OPSCOPE shell %2" : "$OPSCOPE %1 -output json %2";
        const QByteArray out = run(line.arg(command, inputs)).out;
        return out.mid(out.indexOf('\n') + 1);
    }

    QTemporaryDir folder;
};

} // namespace

/// Jobs that are reduced to digests, or come as archives, give the answers of the whole job.
class ReductionTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void everyWayGivesTheSameRows()
    {
        const Scratch scratch;
        QCOMPARE(scratch
                     .run("$OPSCOPE reduce job/rank3.json job/rank1.json > a && $OPSCOPE reduce job/rank2.json > b && "
                          "$OPSCOPE reduce job/rank0.json | gzip > c && $OPSCOPE reduce a b c > merged && tar czf "
                          "job.tgz job")
                     .status,
                 0);
        for (const char* command :
             {"ranks", "ranks -step -1", "collectives", "collectives -step 2", "kernels", "kernels -step -1"}) {
            const QByteArray whole = scratch.rows(command, "job", true);
            QVERIFY(whole.count('\n') > 2);
            for (const char* inputs : {"job", "a b c", "merged", "job.tgz"})
                QCOMPARE(scratch.rows(command, inputs), whole);
        }
    }

    void aDigestSaysWhatItCannotAnswer()
    {
        const Scratch scratch;
        scratch.run("$OPSCOPE reduce job > digest");
        for (const char* command :
             {"op", "advise", "ranks -time_range 1:2", "kernels -what_if a=1", "kernels -account_type_regexes a"}) {
            const Outcome outcome = scratch.run(QString("$OPSCOPE %1 digest").arg(command));
            QCOMPARE(outcome.status, 2);
            EXPECT_HAS(outcome.errors, "reduced");
        }
    }

    void aRankInTwoDigestsCountsOnce()
    {
        const Scratch scratch;
        scratch.run("$OPSCOPE reduce job > all; $OPSCOPE reduce job/rank1.json > one");
        QCOMPARE(scratch.rows("kernels", "all one"), scratch.rows("kernels", "all"));
        EXPECT_HAS(scratch.run("$OPSCOPE ranks all one").errors, "rank1 is in two digests");
    }

    void aDamagedDigestIsRefusedOrRead()
    {
        const Scratch scratch(2);
        const std::string digest = scratch.run("$OPSCOPE reduce job").out.toStdString();
        EXPECT_HAS(refusalOf(digest.substr(0, digest.size() - 2)), "cut short");
        EXPECT_HAS(refusalOf(digest.substr(0, digest.size() / 2)), "digest is");
        std::string later = digest;
        later[digest.find('\n') + 2] = 2;
        EXPECT_HAS(refusalOf(later), "version 2");
        const auto target = std::ranges::find(fuzz::targets(), std::string_view("digest"), &fuzz::Target::name);
        for (std::size_t at = 0; at < digest.size(); ++at) {
            std::string changed = digest;
            changed[at] = static_cast<char>(changed[at] ^ (1 << (at % 8)));
            target->run(changed);
        }
    }

    void noFlippedBitChangesTheAnswer()
    {
        const std::string digest = contentOf(fixture("stored/job_v1_r4.digest"));
        const auto answer = [](const IndexPtr& job) {
            return table(job, "ranks -step -1", "name wait_micros compute_micros") +
                   table(job, "kernels", "name accelerator_micros") + table(job, "collectives", "name bytes");
        };
        const Lines expected = answer(openBytes(digest));
        QVERIFY(expected.contains("rank2 | 0 | 675"));
        for (std::size_t at = 0; at < digest.size(); ++at) {
            std::string changed = digest;
            changed[at] = static_cast<char>(changed[at] ^ (1 << (at % 8)));
            if (refusalOf(changed) == "loaded")
                QCOMPARE(answer(openBytes(changed)), expected);
        }
    }

    void digestsOfRunsAnHourApartAreNotOneJob()
    {
        const Scratch scratch;
        SimulatedJob{.clockErrorMicros = [](int) { return 3.6e9; }}.writeInto(scratch.folder.filePath("later"));
        scratch.run("mkdir digests; $OPSCOPE reduce job/rank0.json job/rank1.json > digests/a.digest;"
                    "$OPSCOPE reduce later/rank2.json later/rank3.json > digests/b.digest");
        const Outcome ofFolder = scratch.run("$OPSCOPE ranks digests");
        QCOMPARE(ofFolder.status, 1);
        EXPECT_HAS(ofFolder.errors, "2 recordings");
        EXPECT_HAS(scratch.run("$OPSCOPE ranks digests/a.digest digests/b.digest").errors, "from different runs");
    }

    void aRankInAPathSurvivesReducing()
    {
        const Scratch scratch;
        writeTo(scratch.folder.filePath("trace.json"), trace({stepMarker(0, 0, 9), hostOp("a", 0, 5)}));
        scratch.run(
            "for n in 3 5; do mkdir rank$n; cp trace.json rank$n; $OPSCOPE reduce rank$n/trace.json > d$n; done");
        const QByteArray rows = scratch.rows("ranks", "d3 d5");
        EXPECT_HAS(QString(rows), "\"rank5\"");
        QCOMPARE(rows, scratch.rows("ranks", "rank3/trace.json rank5/trace.json"));
    }

    void shortOfMemoryNoRankIsLeftOut()
    {
#ifdef __SANITIZE_ADDRESS__
        QSKIP("AddressSanitizer cannot run under a limit on address space");
#endif
        const Scratch scratch(100);
        const QByteArray whole = scratch.run("$OPSCOPE ranks job").out;
        // Below some limit the program cannot even be loaded, and that limit depends on the machine's libraries.
        int limitMb = 20;
        while (limitMb < 1000 &&
               scratch.run(QString("ulimit -v %1; $OPSCOPE --version").arg(limitMb * 1000)).status != 0)
            limitMb += 4;
        for (const int moreMb : {4, 8, 12, 16, 20, 24, 32, 48, 64, 96, 128, 256}) {
            const Outcome outcome =
                scratch.run(QString("ulimit -v %1; $OPSCOPE ranks job").arg((limitMb + moreMb) * 1000));
            if (outcome.status == 0) {
                QCOMPARE(outcome.out, whole);
            } else {
                QCOMPARE(outcome.status, 1);
                EXPECT_HAS(outcome.errors, "memory");
            }
        }
    }

    void aStoredDigestStillOpens()
    {
        QCOMPARE(table(open("stored/job_v1.digest"), "ranks -order_by name -step -1",
                       "name wait_micros clock_offset_micros"),
                 (Lines{"rank0 | 400 | 0", "rank1 | 400 | 0", "rank2 | 0 | -2400", "rank3 | 400 | -2400"}));
        QCOMPARE(table(open("stored/job_v1.digest"), "collectives", "bytes bus_gb_per_s"),
                 table(open("odd/four_ranks.tar.gz"), "collectives", "bytes bus_gb_per_s"));
    }

    void aStoredDigestKeepsThePeersOfSends()
    {
        QCOMPARE(table(open("stored/pipeline_v1_r3.digest"), "ranks -order_by name", "wait_micros bubble_share"),
                 (Lines{"0 | 0", "895 | 0.895"}));
    }

    void aBadRankCostsOnlyItself()
    {
        const Scratch scratch;
        scratch.run("head -c 100 job/rank1.json > cut; mv cut job/rank1.json; tar cf job.tar job");
        for (const char* inputs : {"job", "job.tar"}) {
            const Outcome outcome = scratch.run(QString("$OPSCOPE ranks %1").arg(inputs));
            QCOMPARE(outcome.status, 0);
            EXPECT_HAS(outcome.errors, "rank1.json: this file was left out");
            EXPECT_HAS(outcome.errors, "missing: rank1");
        }
        QCOMPARE(scratch.run("$OPSCOPE ranks job/rank0.json job/rank1.json").status, 1);
    }

    void noLineGrowsWithTheRanks()
    {
        const Scratch scratch(64);
        scratch.run("for f in job/*; do head -c -40 $f > t; mv t $f; done");
        for (const char* command : {"advise", "ranks", "collectives", "kernels"}) {
            const Outcome outcome = scratch.run(QString("$OPSCOPE %1 job").arg(command));
            EXPECT_HAS(outcome.errors, "and 60 more");
            QVERIFY2(outcome.errors.count('\n') < 5, qPrintable(outcome.errors));
            for (const QByteArray& line : outcome.out.split('\n'))
                QVERIFY2(line.size() < 300, line.constData());
        }
    }
};

QTEST_GUILESS_MAIN(ReductionTest)
#include "reduction_test.moc"
