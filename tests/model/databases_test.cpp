#include "support/expect.h"
#include "support/fixtures.h"

#include <QTemporaryDir>

using namespace opscope;
using namespace opscope::test;

namespace {

/// A simulated database, changed by `sql`.
struct Simulated {
    explicit Simulated(const QString& kind, const QString& sql = {}, int processCount = 1)
    {
        writeTo(folder.filePath("change.sql"), sql.toStdString());
        const QString script = "python3 -B " DATA_DIR "/../support/simulated_databases.py %1 run.db 3 %2 && "
                               "sqlite3 -bail run.db < change.sql";
        if (const Outcome made = run(script.arg(kind).arg(processCount)); made.status != 0)
            qFatal("%s", qPrintable(made.errors));
    }

    Outcome run(const QString& script) const { return runShell(script, folder.path()); }
    std::string bytes() const { return contentOf(folder.filePath("run.db").toStdString()); }
    IndexPtr open() const
    {
        Progress progress;
        return std::make_shared<const ProfileIndex>(loadProfile({{folder.filePath("run.db").toStdString()}}, progress));
    }

    QTemporaryDir folder;
};

Lines kernelsOf(const IndexPtr& index)
{
    return table(index, "kernels -step -1", "name exec_micros");
}

/// Returns the time that a run of Nsight would lose if the first of its three kernels took 4500us, once `sql` has
/// changed its tables. That kernel runs on stream 8 from 15us to 1015us. The others run on stream 7, until 4015us and
/// 6015us.
double lossWithLongerFirstKernel(const QString& sql)
{
    const Simulated run("nsight",
                        "DELETE FROM NVTX_EVENTS; DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME;"
                        "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL; DELETE FROM CUPTI_ACTIVITY_KIND_SYNCHRONIZATION;"
                        "DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY; DROP TABLE CUPTI_ACTIVITY_KIND_MEMSET;"
                        "DROP TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE;"
                        "INSERT INTO StringIds VALUES (101, 'first'), (102, 'second'), (103, 'third'),"
                        "  (104, 'cudaLaunchKernel'), (105, 'anyOtherCall');"
                        "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT column1 * 1000, column1 * 1000 + 2000,"
                        "  4000 << 24 | 4000, column2, column1"
                        "  FROM (VALUES (10, 104), (15, 105), (20, 104), (25, 105), (30, 104));"
                        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL"
                        "  (start, end, globalPid, deviceId, streamId, correlationId, demangledName)"
                        "  SELECT column1 * 1000, column2 * 1000, 4000 << 24, 0, column3, column4, column5 FROM"
                        "  (VALUES (15, 1015, 8, 10, 101), (1200, 4015, 7, 20, 102), (4015, 6015, 7, 30, 103));" +
                            sql);
    const Prediction prediction = predicted(run.open(), "kernels -what_if first=4.5");
    return std::round(prediction.predictedMicros - prediction.recordedMicros);
}

} // namespace

/// Nsight Systems' export and rocprofv3's database.
class DatabasesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void nsightGivesEveryKindOfWorkInSteps()
    {
        const IndexPtr index = open("databases/nsight.sqlite");
        QCOMPARE(index->profile().steps.size(), 3U);
        QCOMPARE(kernelsOf(index), (Lines{"ampere_sgemm_128x64_nn | 200", "CUDA graph 3 | 100",
                                          "void elementwise_kernel<relu>(float*) | 50",
                                          "Memcpy DtoH (Device -> Pageable) | 30", "Memset (Device) | 5"}));
        EXPECT_HAS(notesOf(index), "--cuda-graph-trace=node");
    }

    void rangesAreScopesAndThoseOfPyTorchAreOps()
    {
        for (const char* name : {"databases/nsight.sqlite", "databases/rocpd.db"}) {
            const IndexPtr index = open(name);
            const Lines ops = table(index, "op -step -1 -show_name_regexes aten::.* -order_by accelerator_micros",
                                    "name accelerator_micros");
            QCOMPARE(ops, (Lines{"aten::mm | 200", "aten::relu | 50"}));
            const Report scopes = ask(index, "scope -step -1");
            EXPECT_HAS(outline(scopes, Figure::AcceleratorTime), "forward=250");
            QCOMPARE(table(index, "op -step -1 -show_name_regexes aten::mm -select float_ops", "float_ops"),
                     Lines{QString::number(2 * 64 * 128 * 256)});
        }
    }

    void aReplayedKernelGetsTheRangeInWhichItsNodeWasMade()
    {
        // Nodes 1 and 2 are made in the first step's two ops. The last step replays clones of them, and nothing else.
        const Simulated run(
            "nsight", "DROP TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE; DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL;"
                      "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD graphNodeId;"
                      "DELETE FROM NVTX_EVENTS WHERE text LIKE 'aten::%' AND start > 2000000;"
                      "CREATE TABLE CUDA_GRAPH_NODE_EVENTS (start, globalTid, graphNodeId, originalGraphNodeId);"
                      "INSERT INTO CUDA_GRAPH_NODE_EVENTS SELECT column1 * 1000, 4000 << 24 | 4000, column2, column3"
                      "  FROM (VALUES (1035, 1, NULL), (1125, 2, NULL), (1700, 11, 1), (1700, 12, 2));"
                      "INSERT INTO StringIds VALUES (101, 'first'), (102, 'second');"
                      "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, globalPid, deviceId, streamId, "
                      "correlationId, demangledName, graphNodeId)"
                      "  SELECT column1 * 1000, column2 * 1000, 4000 << 24, 0, 7, 17, column3, column4"
                      "  FROM (VALUES (3530, 3540, 102, 12), (3540, 3610, 101, 11));");
        QCOMPARE(table(run.open(),
                       "op -step 2 -show_name_regexes aten::.* -select float_ops -order_by accelerator_micros",
                       "name accelerator_micros float_ops"),
                 (Lines{QString("aten::mm | 70 | %1").arg(2 * 64 * 128 * 256), "aten::relu | 10 | 0"}));
    }

    void committedRowsInALogAreReadAndNothingIsWritten()
    {
        const Simulated run("nsight");
        run.run("sqlite3 run.db '.dbconfig no_ckpt_on_close on' 'PRAGMA journal_mode = WAL'"
                " 'UPDATE CUPTI_ACTIVITY_KIND_MEMSET SET end = end + 1000'; rm run.db-shm");
        const QByteArray before = run.run("cksum *").out;
        EXPECT_HAS(before, "run.db-wal");
        QCOMPARE(kernelsOf(run.open()).last(), "Memset (Device) | 6");
        QCOMPARE(run.run("cksum *").out, before);
    }

    void longOutputOfTheProgramCostsNoNames()
    {
        const Simulated run("nsight", "INSERT INTO StringIds VALUES (0, hex(zeroblob(9000000)));");
        QCOMPARE(kernelsOf(run.open()), kernelsOf(open("databases/nsight.sqlite")));
    }

    void anotherSchemaOfRocpdIsRefused()
    {
        const auto withVersion = [](const char* version) {
            return refusalOf(Simulated("rocpd", QString("CREATE TABLE rocpd_metadata_00004000_simulated AS SELECT "
                                                        "'schema_version' AS tag, '%1' AS value;")
                                                    .arg(version))
                                 .bytes());
        };
        QCOMPARE(withVersion("3"), "loaded");
        EXPECT_HAS(withVersion("4.0"), "schema version 4.0");
    }

    void aRangeThatEndsOnAnotherThreadGetsANote()
    {
        const Simulated run(
            "nsight", "ALTER TABLE NVTX_EVENTS ADD endGlobalTid;"
                      "UPDATE NVTX_EVENTS SET eventType = 60, endGlobalTid = globalTid + 1 WHERE text = 'forward';");
        EXPECT_HAS(notesOf(run.open()), "ends on another thread");
    }

    void processesAreRanks()
    {
        QCOMPARE(table(Simulated("nsight", "", 2).open(), "ranks -order_by name", "name"),
                 (Lines{"pid4000", "pid4001"}));
        QCOMPARE(table(Simulated("rocpd", "", 2).open(), "ranks -order_by name", "name"), (Lines{"rank0", "rank1"}));
    }

    void rocpdGivesKernelsAndCopies()
    {
        QCOMPARE(
            kernelsOf(open("databases/rocpd.db")),
            (Lines{"ampere_sgemm_128x64_nn | 200", "void elementwise_kernel<relu>(float*) | 50", "Memcpy DtoH | 30"}));
    }

    void nsightsWaitsForEventsLimitAWhatIf_data()
    {
        QTest::addColumn<QString>("syncId");
        QTest::newRow("joined by eventSyncId") << "eventSyncId";
        QTest::newRow("an older export") << "unknownToOpscope";
    }

    void nsightsWaitsForEventsLimitAWhatIf()
    {
        QFETCH(QString, syncId);
        // The event is recorded on stream 8 after the first kernel, and stream 7 waits for it before the third.
        const QString wait =
            QString("CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT AS SELECT 0 AS deviceId, 8 AS streamId,"
                    "  4000 << 24 AS globalPid, 15 AS correlationId, 5 AS eventId, 1 AS %1;"
                    "DROP TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION;"
                    "CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION AS SELECT 25000 AS start,"
                    "  26000 AS end, 0 AS deviceId, 7 AS streamId, 4000 << 24 AS globalPid,"
                    "  25 AS correlationId, 5 AS eventId, 1 AS %1, 2 AS syncType;")
                .arg(syncId);
        QCOMPARE(lossWithLongerFirstKernel(""), 0);
        QCOMPARE(lossWithLongerFirstKernel(wait), 500);
    }

    void theNullStreamWaitsForBlockingStreams()
    {
        const QString flags = "CREATE TABLE TARGET_INFO_CUDA_STREAM (processId, streamId, flag);"
                              "INSERT INTO TARGET_INFO_CUDA_STREAM VALUES (4000, 7, 3), (4000, 8, %1);";
        QCOMPARE(lossWithLongerFirstKernel(flags.arg(1)), 3500);
        QCOMPARE(lossWithLongerFirstKernel(flags.arg(2)), 0);
    }

    void whatAnotherThreadLaunchesWhileTheMainOneWaitsIsInItsRange()
    {
        // Both kernels are now launched by a second thread, which may have a range of NCCL's own.
        const QString moved = "DELETE FROM NVTX_EVENTS WHERE text LIKE 'aten::%';"
                              "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET globalTid = globalTid + 1 WHERE nameId IN "
                              "  (SELECT id FROM StringIds WHERE value LIKE 'cudaLaunchKernel%');";
        const QString range =
            "INSERT INTO NVTX_EVENTS VALUES (1115000, 1135000, 59, 4000 << 24 | 4001, 'ncclAllReduce');";
        for (const QString& sql : {moved, moved + range})
            EXPECT_HAS(outline(ask(Simulated("nsight", sql).open(), "scope"), Figure::AcceleratorTime), "forward=750");
    }

    void rcclsCallNamesItsKernel()
    {
        const Simulated job("rocpd", "UPDATE rocpd_info_kernel_symbol_00004000_simulated SET display_name = "
                                     "  'ncclDevKernel_Generic' WHERE display_name LIKE 'ampere%';"
                                     "UPDATE rocpd_string_00004000_simulated SET string = 'ncclAllGather' "
                                     "  WHERE string LIKE 'aten::mm%';");
        QCOMPARE(table(job.open(), "collectives -step -1", "name transfer_micros"), Lines{"all_gather | 200"});
    }

    void tablesAndColumnsMayBeMissing()
    {
        const Simulated old("nsight", "DROP TABLE NVTX_EVENTS; DROP TABLE TARGET_INFO_GPU; DROP TABLE ThreadNames;"
                                      "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN gridX;"
                                      "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME demangledName TO shortName;");
        QCOMPARE(table(old.open(), "kernels -step all -show_name_regexes ampere.*", "exec_micros"), Lines{"600"});
    }

    void nothingOfTheSchemaIsRun()
    {
        const Simulated endless("nsight",
                                "DROP TABLE CUPTI_ACTIVITY_KIND_MEMSET; CREATE VIEW CUPTI_ACTIVITY_KIND_MEMSET AS "
                                "WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT start + 1 FROM n) "
                                "SELECT start, start + 1 AS end FROM n;"
                                "ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY DROP COLUMN bytes;"
                                "ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY ADD COLUMN bytes AS (zeroblob(900000000));");
        QCOMPARE(kernelsOf(endless.open()).size(), 4);
    }

    void theFileIsLeftAsItWas()
    {
        const Simulated logged("nsight", "PRAGMA journal_mode = WAL;");
        const std::string before = logged.bytes();
        const Outcome outcome =
            logged.run("mv run.db 'a?b#%41.db' && $OPSCOPE kernels a* >/dev/null && ls && mv a* run.db");
        QCOMPARE(outcome.out, "a?b#%41.db\nchange.sql\n");
        QCOMPARE(logged.bytes(), before);
        QCOMPARE(kernelsOf(openBytes(before)), kernelsOf(logged.open()));
    }

    void aCutDatabaseIsNeverSilent()
    {
        const std::string whole = Simulated("rocpd").bytes();
        for (std::size_t size = 20; size < whole.size(); size += 211) {
            const std::string_view cut(whole.data(), size);
            if (refusalOf(cut) != "loaded")
                continue;
            const IndexPtr index = openBytes(cut);
            QVERIFY2(notesOf(index).contains("cut short"), qPrintable(QString::number(size)));
        }
    }

    void oddRowsAreNoted()
    {
        const Simulated odd("nsight", "UPDATE CUPTI_ACTIVITY_KIND_MEMSET SET start = NULL;"
                                      "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET demangledName = 999 WHERE rowid = 1;"
                                      "UPDATE NVTX_EVENTS SET end = NULL WHERE text = 'step 2';");
        const QString notes = notesOf(odd.open());
        for (const char* note : {"an event with no time", "name is missing", "never closed"})
            EXPECT_HAS(notes, note);
    }

    void otherDatabasesAreNamed()
    {
        const Simulated other("nsight");
        const Outcome outcome = other.run("sqlite3 shop.db 'CREATE TABLE orders (id)' && $OPSCOPE op shop.db");
        QCOMPARE(outcome.status, 1);
        EXPECT_HAS(outcome.errors, "shop.db: it is an SQLite database with the tables orders");
    }
};

QTEST_GUILESS_MAIN(DatabasesTest)
#include "databases_test.moc"
