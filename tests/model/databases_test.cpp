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
