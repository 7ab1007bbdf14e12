#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_job.h"

#include "base/parallel.h"
#include "load/reduce.h"
#include "passes/pass.h"
#include "writers/writers.h"

#include <QTemporaryDir>
#include <sqlite3.h>

#include <latch>

using namespace opscope;
using namespace opscope::test;

namespace {

/// Returns all that is said about a recording, from its load on.
std::string everythingAbout(const std::string& path, std::size_t cores, Reducing reducing = Reducing::Never)
{
    const CoreShare share(cores);
    useShortestChunks(cores > 1);
    Progress progress;
    const auto index = std::make_shared<const ProfileIndex>(
        loadOrReduce({{path}}, reducing, progress, {.batchBytes = cores > 1 ? 20'000U : 1U << 24U}));
    return writeToString([&](Sink& sink) {
        writeJson(ask(index, "ranks"), sink);
        writeJson(ask(index, "kernels"), sink);
        if (index->profile().isReduced())
            return writeDigests(index->profile(), sink);
        writeSummaryJson(summaryOf(index), sink);
        writeTimeline(ask(index, "graph -max_depth all -step all"), {.redundantDevices = true}, sink);
    });
}

} // namespace

/// Work that is shared among cores. CI runs these tests under ThreadSanitizer too, which finds a pass that touches more
/// than it declares.
class ParallelTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }
    void cleanup() { useShortestChunks(false); }

    void chunksCoverEachRowOnce()
    {
        useShortestChunks(true);
        const CoreShare cores(3);
        for (const IdRange<SliceId> rows : {IdRange<SliceId>{0, 0}, {511, 513}, {512, 1024}, {100, 3000}}) {
            Column<SliceId, int> visits(rows.last + 1);
            forEachRowOnAllCores(rows, [&](SliceId row) { ++visits[row]; });
            for (const SliceId row : visits.ids())
                QCOMPARE(visits[row], row.index >= rows.first && row.index < rows.last ? 1 : 0);
        }
    }

    void workersDivideTheCores()
    {
        const CoreShare cores(6);
        std::array<std::size_t, 2> ofWorkers{};
        forEachOnAllCores(2, [&](std::size_t position, std::size_t) { ofWorkers[position] = coreCount(); });
        QCOMPARE(ofWorkers, (std::array<std::size_t, 2>{3, 3}));
        QCOMPARE(inBackground(coreCount).get(), 6U);
        QCOMPARE(coreCount(), 6U);
    }

    void theFirstFailureInOrderIsReported()
    {
        const CoreShare cores(2);
        std::latch secondHasStarted(1);
        try {
            forEachOnAllCores(2, [&](std::size_t position, std::size_t) {
                if (position == 0)
                    secondHasStarted.wait();
                else
                    secondHasStarted.count_down();
                throw FileError(std::to_string(position));
            });
            QFAIL("nothing was thrown");
        } catch (const FileError& error) {
            QCOMPARE(error.what(), "0");
        }
    }

    void passesWaitOnlyForWhatTheyShare()
    {
        using namespace part;
        const CoreShare cores(2);
        int times = 0;
        std::array<int, 2> seen{};
        // Neither reader gets past this unless both run at once.
        std::latch bothRead(2);
        const auto reader = [&](std::size_t position) {
            return [&, position] {
                bothRead.arrive_and_wait();
                seen[position] = times;
            };
        };
        runPasses({{[&] { times = 1; }, kNothing, kTimes},
                   {reader(0), kTimes, kParents},
                   {reader(1), kTimes, kSteps},
                   {[&] { times = 2; }, kNothing, kTimes}},
                  chunkLength() + 1, Progress());
        QCOMPARE(seen, (std::array{1, 1}));
        QCOMPARE(times, 2);

        const std::vector<Pass> failing{{[] { throw FileError("damaged"); }, kNothing, kTimes},
                                        {[&] { times = 3; }, kTimes, kSteps}};
        QVERIFY_THROWS_EXCEPTION(FileError, runPasses(failing, chunkLength() + 1, Progress()));
        QCOMPARE(times, 2);
    }

    void anyNumberOfCoresGivesTheSameBytes_data()
    {
        QTest::addColumn<QString>("path");
        for (const char* name : {"planted/straggler", "recorded/towers", "stored/recording_v1.pt.trace.json",
                                 "traces/jax_mlp.xplane.pb", "traces/tf1_cnn.timeline.json", "databases/nsight.sqlite",
                                 "databases/rocpd.db", "traces/torch_transformer.pt.trace.json"})
            QTest::newRow(name) << QString::fromStdString(fixture(name));
        QTest::newRow("simulated GPU") << DATA_DIR "/../../resources/samples/simulated-gpu-training";
    }

    void anyNumberOfCoresGivesTheSameBytes()
    {
        QFETCH(QString, path);
        QVERIFY(everythingAbout(path.toStdString(), 5) == everythingAbout(path.toStdString(), 1));
    }

    /// No thread can get a stack of this size.
    void soDoesAMachineThatStartsNoThread()
    {
#ifdef OPSCOPE_SANITIZED
        QSKIP("a sanitizer cannot lay out its memory around such a stack");
#endif
        const QTemporaryDir folder;
        SimulatedJob{.rankCount = 1, .stepCount = 6000}.writeInto(folder.path());
        const QString advise = "OPSCOPE_THREADS=4 \"$OPSCOPE\" advise rank0.json";
        const Outcome usual = runShell(advise, folder.path());
        QCOMPARE(usual.status, 0);
        QCOMPARE(runShell("ulimit -s 4000000000; " + advise, folder.path()).out, usual.out);
    }

    void soDoesAJob()
    {
        const QTemporaryDir folder;
        SimulatedJob{.rankCount = 6, .stepCount = 40}.writeInto(folder.path());
        const std::string path = folder.path().toStdString();
        for (const Reducing reducing : {Reducing::Never, Reducing::Always})
            QVERIFY(everythingAbout(path, 13, reducing) == everythingAbout(path, 1, reducing));
    }

    void aLongTableIsReadWholeWhileItIsFetched()
    {
        const QTemporaryDir folder;
        // The table is made in this process, since ThreadSanitizer allows no new thread once Qt has started a program.
        const std::string path = folder.filePath("long.sqlite").toStdString();
        const char* const script =
            "create table NVTX_EVENTS(start, end, eventType, globalTid, text); "
            "with recursive n(i) as (select 0 union all select i + 1 from n where i < 159999) "
            "insert into NVTX_EVENTS select 2000 * i, 2000 * i + 1000, case when i % 1000 = 999 then 59 else 0 end, 1, "
            "i / 80000 from n";
        sqlite3* database = nullptr;
        sqlite3_open(path.c_str(), &database);
        const int status = sqlite3_exec(database, script, nullptr, nullptr, nullptr);
        sqlite3_close(database);
        QCOMPARE(status, SQLITE_OK);

        const CoreShare cores(2);
        Progress progress;
        const auto index = std::make_shared<const ProfileIndex>(loadProfile({{path}}, progress));
        QCOMPARE(outline(ask(index, "op -step all")), "0=80; 1=80");
    }
};

QTEST_GUILESS_MAIN(ParallelTest)
#include "parallel_test.moc"
