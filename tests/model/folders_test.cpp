#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_job.h"

#include <QTemporaryDir>

using namespace opscope;
using namespace opscope::test;
using namespace std::string_view_literals;

namespace {

/// A folder with the traces of four ranks in `job`.
struct Scratch {
    Scratch() { SimulatedJob{.rankCount = 4}.writeInto(folder.filePath("job")); }

    Outcome run(const QString& script) const { return runShell(script, folder.path()); }

    /// The rows of the kernels by device, without the first line, which has the notes.
    QByteArray rows(const QString& inputs) const
    {
        const QByteArray out = run("$OPSCOPE kernels -group_by device -output json " + inputs).out;
        return out.mid(out.indexOf('\n') + 1);
    }

    QTemporaryDir folder;
};

} // namespace

/// Folders and archives as people hand them over, and files that only look like profiles.
class FoldersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void everyPackingGivesTheSameJob_data()
    {
        QTest::addColumn<QString>("script");
        QTest::newRow("zip") << "zip -qr it.zip job && mv it.zip it";
        QTest::newRow("zip from a pipe") << "zip -qr - job | cat > it";
        QTest::newRow("zip of bzip2 from a pipe")
            << "python3 -c \"import glob, sys, zipfile\n"
               "with zipfile.ZipFile(sys.stdout.buffer, 'w', zipfile.ZIP_BZIP2) as it: [it.write(name) for "
               "name in glob.glob('job/*')]\" | cat > it";
        QTest::newRow("zip of LZMA") << "python3 -c \"import glob, zipfile\n"
                                        "with zipfile.ZipFile('it', 'w', zipfile.ZIP_LZMA) as it: [it.write(name) for "
                                        "name in glob.glob('job/*')]\"";
        QTest::newRow("zstd with the longest window") << "tar c job | zstd -q --long=31 > it";
        QTest::newRow("tar") << "tar cf it job";
        QTest::newRow("tar.gz") << "tar czf it job";
        QTest::newRow("tar.zst") << "tar c job | zstd -q > it";
        QTest::newRow("tar.xz") << "tar c job | xz > it";
        QTest::newRow("tar.bz2") << "tar c job | bzip2 > it";
        QTest::newRow("nested")
            << "gzip job/rank0.json; zstd -q --rm job/rank1.json; zip -qr j.zip job; tar cJf it j.zip";
        QTest::newRow("compressed ranks") << "xz job/rank0.json; bzip2 job/rank1.json; mv job it";
        QTest::newRow("archive in a folder") << "mkdir it; tar czf it/job.tgz job";
        QTest::newRow("from a Mac") << "mkdir -p __MACOSX/job; printf '\\0\\5\\26\\7' | tee job/._rank0.json "
                                       "> __MACOSX/job/._rank0.json; zip -qr it.zip job __MACOSX; mv it.zip it";
        QTest::newRow("a folder for each rank")
            << "for r in 0 1 2 3; do mkdir -p it/rank$r; mv job/rank$r.json it/rank$r/trace.json; done";
        QTest::newRow("latest") << "mkdir it; mv job it/monday; ln -s monday it/latest";
        QTest::newRow("loops")
            << "mkdir it; mv job it; for n in 0 1 2 3 4 5 6 7 8 9; do ln -s . it/$n; done; ln -s .. it/up";
        QTest::newRow("cat") << "cat job/* > it";
        QTest::newRow("cat of gzip") << "gzip job/*; cat job/* > it";
    }

    void everyPackingGivesTheSameJob()
    {
        QFETCH(QString, script);
        const Scratch scratch;
        const QByteArray expected = scratch.rows("job");
        QVERIFY(expected.contains("rank3"));
        QCOMPARE(scratch.run(script).status, 0);
        QCOMPARE(scratch.rows("it"), expected);
    }

    void anArchiveMayComeThroughAPipe()
    {
        const Scratch scratch;
        scratch.run("tar czf job.tgz job");
        QCOMPARE(scratch.rows("- < job.tgz"), scratch.rows("job"));
    }

    void tfprofsPartsMayBeInAnArchive()
    {
        const Scratch scratch;
        scratch.run("tar cf parts.tar -C " DATA_DIR "/recorded loop");
        const QByteArray expected = scratch.run("$OPSCOPE code " DATA_DIR "/recorded/loop").out;
        QVERIFY(!expected.isEmpty());
        QCOMPARE(scratch.run("$OPSCOPE code parts.tar").out, expected);
    }

    void anArchiveOfTwoRecordingsNamesWhatOpensEach()
    {
        const Scratch scratch;
        scratch.run("cp -r job later; zip -qr two.zip job later");
        const Outcome outcome = scratch.run("$OPSCOPE op two.zip");
        QCOMPARE(outcome.status, 1);
        EXPECT_HAS(outcome.errors, "the archive holds 2 recordings");
        EXPECT_HAS(outcome.errors, "two.zip/later/rank0.json");
        QCOMPARE(scratch.rows("two.zip/later"), scratch.rows("job"));
    }

    void aCutArchiveGivesWhatItCan()
    {
        const Scratch scratch;
        scratch.run("tar c --sort=name job | head -c 14000 > cut.tar; zip -qr j.zip job; head -c -900 j.zip > cut.zip");
        for (const char* name : {"cut.tar", "cut.zip"}) {
            const Outcome outcome = scratch.run(QString("$OPSCOPE ranks %1").arg(name));
            QCOMPARE(outcome.status, 0);
            EXPECT_HAS(outcome.errors, "cut short");
        }
    }

    void expansionIsBounded()
    {
        const Scratch scratch;
        scratch.run("(echo '{\"traceEvents\":[{\"ph\":\"i\"},'; head -c 300M /dev/zero | tr '\\0' ' ') | zstd -q > "
                    "big.zst; tar c big.zst | xz > big.txz");
        for (const char* name : {"big.zst", "big.txz"})
            EXPECT_HAS(scratch.run(QString("$OPSCOPE op %1").arg(name)).errors, "limit");
    }

    void ranksAreKnownByNameOrByAHeaderThatComesLast()
    {
        const Scratch scratch;
        scratch.run("mkdir named late");
        const std::string events = trace({hostOp("aten::mm", 0, 10)});
        for (int rank = 0; rank < 2; ++rank) {
            writeTo(scratch.folder.filePath(QString("named/1700.5-TP-%1.trace.json").arg(rank)), events);
            const std::string padding(200'000, ' ');
            const std::string tail = R"(,"distributedInfo":{"rank":)" + std::to_string(rank) + "}}";
            writeTo(scratch.folder.filePath(rank == 0 ? "late/b.json" : "late/a.json"),
                    events.substr(0, events.rfind('}')) + padding + tail);
        }
        EXPECT_HAS(QString(scratch.run("$OPSCOPE ranks named").out), "TP-1");
        EXPECT_HAS(QString(scratch.run("$OPSCOPE ranks late").out), "rank1");
    }

    void anXSpaceIsPreferredToItsExports()
    {
        const Scratch scratch;
        scratch.run("mkdir jax; cp " DATA_DIR "/traces/jax_mlp.* jax; cp jax/*.json.gz jax/perfetto_trace.json.gz");
        const QByteArray expected = scratch.run("$OPSCOPE code jax/*.pb.gz").out;
        QVERIFY(!expected.isEmpty());
        QCOMPARE(scratch.run("$OPSCOPE code jax").out, expected);
    }

    void aRefusalSaysWhatTheFileIs()
    {
        const std::vector<std::tuple<QString, std::string_view, QString>> files{
            {"a.csv", "Name,Calls,Time\ngemm,3,1.5\n", "CSV"},
            {"a.jsonl", "{\"loss\": 1}\n{\"loss\": 2}\n", "JSON Lines"},
            {"et.json", R"({"schema": "1.1.0", "nodes": [{"id": 1}]})", "execution trace"},
            {"a.hatchet", R"([{"children": [], "frame": {"name": "ROOT"}, "metrics": {}}])", "Proton"},
            {"spy.json", R"({"$schema": "speedscope.json", "profiles": []})", "speedscope"},
            {"results.json", R"({"rocprofiler-sdk-tool": [{"buffer_records": {}}]})", "--output-format rocpd"},
            {"a.pftrace", "\x0a\x04\x40\x05\x50\x01"sv, "Perfetto"},
            {"host.kernel_stats.pb", "\x0a\x03\x0a\x01k"sv, ".xplane.pb"},
            {"a b.nsys-rep", "NVIDIA Tegra Profiler Report 1\n\0"sv, "nsys export --type sqlite --output 'a b.sqlite'"},
            {"local.trace",
             "\x0a\x14\x08\x01\x12\x10\x0a\x03"
             "cpu\x10\x01\x1a\x07\x08\x01\x12\x03\x0a\x01t"sv,
             "TensorFlow 1.14"},
        };
        const Scratch scratch;
        for (const auto& [name, content, cause] : files) {
            writeTo(scratch.folder.filePath(name), content);
            const Outcome outcome = scratch.run(QString("$OPSCOPE op '%1'").arg(name));
            QCOMPARE(outcome.status, 1);
            EXPECT_HAS(outcome.errors, name);
            EXPECT_HAS(outcome.errors, cause);
        }
    }
};

QTEST_GUILESS_MAIN(FoldersTest)
#include "folders_test.moc"
