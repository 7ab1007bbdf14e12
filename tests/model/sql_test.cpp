#include "support/expect.h"
#include "support/fixtures.h"
#include "support/sql_rows.h"

#include "sql/schema.h"
#include "writers/writers.h"

#include <QTemporaryDir>

#include <future>

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr const char* kCounting = "with recursive n(i) as (select 1 union all select i + 1 from n) ";

/// Returns a trace in which each of `count` ops launches one kernel, 7us after its call.
IndexPtr launches(int count)
{
    std::vector<std::string> events;
    for (int i = 1; i <= count; ++i) {
        events.push_back(hostOp("op" + std::to_string(i % 7), 20 * i, 10));
        events.push_back(runtimeCall("cudaLaunchKernel", 20 * i + 1, 5, i));
        events.push_back(kernel("k" + std::to_string(i % 5), 20 * i + 8, 1 + i % 9, i));
    }
    return openBytes(trace(events));
}

std::int64_t instructionsOf(const IndexPtr& index, const std::string& query)
{
    const Progress progress;
    SqlStatement statement({index, query}, progress);
    while (statement.next()) {
    }
    return statement.instructionCount();
}

/// Returns the message for a query that fails, or "ran".
QString mistakeIn(const IndexPtr& index, const std::string& query)
{
    try {
        sqlRows(index, query);
    } catch (const QueryError& error) {
        return QString::fromStdString(describeAtItsPlace(error, query));
    } catch (const UsageError& error) {
        return error.what();
    }
    return "ran";
}

template <class Write>
QString written(const std::string& query, Write write)
{
    const Progress progress;
    SqlStatement statement({launches(1), query}, progress);
    return QString::fromStdString(writeToString([&](Sink& sink) { write(statement, sink); }));
}

} // namespace

/// How queries run: their lookups, functions, limits, mistakes and outputs. `SqlTablesTest` checks what the tables
/// hold.
class SqlTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aLookupFindsWhatAScanDoes_data()
    {
        QTest::addColumn<QString>("query");
        // An @ stands before each column that an index could serve.
        for (const char* condition : {"@id = 5",
                                      "@id = 5.0",
                                      "@id = 5.5",
                                      "@id = ' 5.0'",
                                      "@id = 'a'",
                                      "@id = '+.5e1 '",
                                      "@id >= '0x10'",
                                      "@id > '-1e999'",
                                      "@ts > 'a'",
                                      "@ts < x'00'",
                                      "@name in (select 'K1' collate nocase)",
                                      "@name = 'K1' collate nocase or @name = 'x' collate nocase",
                                      "@id = '5'",
                                      "@id = -1",
                                      "@id = null",
                                      "@id in (3, 9000000000, 4)",
                                      "@id > 10.5 and @id <= 20",
                                      "@id < -9223372036854775808",
                                      "@id > 9223372036854775807",
                                      "@id < 1e300",
                                      "@id < 'a'",
                                      "@id = 3 and @id = 4",
                                      "@id = 3 or @parent_id = 4 or @name = 'k1'",
                                      "@parent_id = 2",
                                      "@parent_id is null",
                                      "@ts >= 100000 and @ts < 300000.5",
                                      "@ts > -0.5 and @ts < 28000",
                                      "@ts = 28000",
                                      "@track_id = 1 and @ts between 28000 and 88000",
                                      "@id > 3 and @ts < 99000",
                                      "@id > 3 and @name = 'k1'",
                                      "@name = 'K1' collate nocase",
                                      "@name = 5",
                                      "@name = x'6b31'",
                                      "@name = ''",
                                      "@name = 'k1' and @name = 'k2'",
                                      "@name in ('k1', 'op2') and @category = 'kernel'",
                                      "@dur = 1000 and @name = 'k4'"}) {
            QTest::newRow(condition) << QString("select id from slice where %1 order by +id").arg(condition);
        }
        for (const char* query :
             {"select name, count(*), sum(dur) from slice group by @name",
              "select op, count(*) from slice where category in ('kernel', 'cpu_op') group by @op order by 2 desc, 1",
              "select line from slice order by @line desc limit 3",
              "select distinct name from slice order by @name desc",
              "select name from slice where name in ('op1', 'k3', 'k1') order by @name",
              "select name from slice order by @name collate nocase",
              "select k.id, l.id from kernel k left join slice l on @l.id = k.launcher_id + 70 order by 1",
              "select count(*) from slice a join slice b on @b.track_id = a.track_id and @b.ts <= a.ts",
              "select int_value from args where @key = 'args.correlation' and @int_value in (3, 4) order by 1",
              "select key from args where @arg_set_id = 3 or @flat_key = 'args.stream' order by 1",
              "select count(*) from args where @arg_set_id = -1", "select count(*) from args where @int_value = 7",
              "select count(*) from args a join args b on @b.key = a.key and @b.int_value = a.int_value"})
            QTest::newRow(query) << query;
    }

    void aLookupFindsWhatAScanDoes()
    {
        QFETCH(QString, query);
        const IndexPtr index = launches(40);
        // SQLite cannot offer a table a condition on a subquery's value, which otherwise compares as the column does.
        const QString scan = QString(query).replace(QRegularExpression("@([\\w.]+)"), "(select \\1)");
        QCOMPARE(sqlRows(index, query.remove('@').toStdString()), sqlRows(index, scan.toStdString()));
    }

    void lookupsDoNotScan()
    {
        const IndexPtr index = launches(2000);
        const std::int64_t scan = instructionsOf(index, "select id from slice where dur + 0 = 77");
        for (const char* condition : {"id = 77", "parent_id = 77", "ts between 500000 and 560000", "arg_set_id = 77",
                                      "track_id = 1 and ts > 39900000", "track_id = 9", "launcher_id = 77"}) {
            QVERIFY2(instructionsOf(index, std::string("select name from slice where ") + condition) < scan / 50,
                     condition);
        }
    }

    void joinsOfKernelsToLaunchesAreLinear_data()
    {
        QTest::addColumn<QString>("joined");
        const QString byArgument = "(select ts, extract_arg(arg_set_id, 'args.correlation') as c from slice where "
                                   "category = '%1')";
        QTest::newRow("launcher") << "kernel k join slice l on l.id = k.launcher_id";
        QTest::newRow("text") << "kernel k left join slice l on l.id = cast(k.launcher_id as text)";
        QTest::newRow("flow") << "flow f join slice l on l.id = f.slice_out join slice k on k.id = f.slice_in";
        QTest::newRow("extract_arg") << byArgument.arg("kernel") + " k join " + byArgument.arg("cuda_runtime") +
                                            " l using (c)";
        QTest::newRow("args")
            << "slice k join args a on a.arg_set_id = k.arg_set_id join args b on b.int_value = "
               "a.int_value join slice l on l.arg_set_id = b.arg_set_id where k.category = 'kernel' and "
               "l.category = 'cuda_runtime' and a.key = 'args.correlation' and b.key = a.key";
    }

    void joinsOfKernelsToLaunchesAreLinear()
    {
        QFETCH(QString, joined);
        const std::string query = "select count(*), min(k.ts - l.ts), max(k.ts - l.ts) from " + joined.toStdString();
        const IndexPtr large = launches(2000);
        QCOMPARE(sqlRows(large, query), Lines{"2000 | 7000 | 7000"});
        // Ten times the rows take a hundred times the work in a quadratic join. A linear one takes a little over ten,
        // by how many rows share a bucket of a hash that each process seeds anew.
        QCOMPARE_LT(instructionsOf(large, query), 20 * instructionsOf(launches(200), query));
    }

    void medianPercentileAndRegexp()
    {
        const IndexPtr index = launches(1);
        const std::string values = "with v(i, x) as (values (1, 40), (2, null), (3, 10), (4, 20), (5, 100)) ";
        QCOMPARE(
            sqlRows(index, values + "select median(x), percentile(x, 0), percentile(x, 25), percentile(x, 100) from v"),
            Lines{"30.0 | 10.0 | 17.5 | 100.0"});
        QCOMPARE(sqlRows(index, values + "select median(x) over (order by i rows 2 preceding) from v"),
                 Lines({"40.0", "40.0", "25.0", "15.0", "20.0"}));
        QCOMPARE(
            sqlRows(index, values + "select median(x) from v where i = 2 union all select median(x) from v where 0"),
            Lines({"NULL", "NULL"}));
        EXPECT_HAS(mistakeIn(index, values + "select percentile(x, 101) from v"), "from 0 to 100");
        EXPECT_HAS(mistakeIn(index, values + "select percentile(x, i) from v"), "for all rows");
        EXPECT_HAS(mistakeIn(index, "select median(name) from slice"), "only finite numbers");

        QCOMPARE(sqlRows(index,
                         "select name regexp '^k\\d', regexp('Launch', name), null regexp 'a' from slice order by ts"),
                 Lines({"0 | 0 | NULL", "0 | 1 | NULL", "1 | 0 | NULL"}));
        EXPECT_HAS(mistakeIn(index, "select name regexp '(' from slice"), "regexp: missing )");
        QCOMPARE(sqlRows(index, "select sum(value) from json_each('[1, 2]')"), Lines{"3"});
    }

    void aMovingPercentileIsThatOfItsRows()
    {
        const IndexPtr index = launches(300);
        QCOMPARE(
            sqlRows(index, "select percentile(dur, 30) over (order by id rows between 20 preceding and 3 following) "
                           "from slice"),
            sqlRows(index, "select (select percentile(dur, 30) from slice where id between s.id - 20 and s.id + 3) "
                           "from slice s"));
    }

    void aQueryCanOnlyRead()
    {
        const IndexPtr index = launches(3);
        const QTemporaryDir folder;
        const std::string path = "'" + folder.filePath("made").toStdString() + "'";
        for (const std::string& query :
             {"attach " + path + " as other", "vacuum into " + path, "/**/ vacuum main into " + path,
              std::string("delete from slice"), std::string("update slice set dur = 0"),
              std::string("drop table slice"), std::string("delete from slices"),
              std::string("insert into step (step) values (1)"), std::string("create table t(a)"),
              std::string("create temp view v as select 1"), std::string("pragma temp_store = file"),
              std::string("pragma hard_heap_limit = 1"), std::string("begin"), std::string("analyze"),
              std::string("update sqlite_master set sql = ''"), std::string("with a as (select 1) delete from slice")})
            EXPECT_HAS(mistakeIn(index, query), "a query can only read");
        EXPECT_HAS(mistakeIn(index, "select load_extension(" + path + ")"), "not authorized");
        EXPECT_HAS(mistakeIn(index, "select writefile(" + path + ", 'a')"), "no such function");
        EXPECT_HAS(mistakeIn(index, "select * from pragma_database_list"), "can only read");
        for (const char* module : {"dbstat", "sqlite_stmt", "opscope"})
            EXPECT_HAS(mistakeIn(index, std::string("select * from ") + module), "no such table");
        EXPECT_HAS(mistakeIn(index, "select 1; vacuum into " + path), "one statement");
        QVERIFY(QDir(folder.path()).isEmpty());
        QCOMPARE(sqlRows(index, "select count(*) from slice; -- All are left.\n;"), Lines{"9"});
    }

    void aMistakeIsShownAtItsPlace()
    {
        const IndexPtr index = launches(1);
        QCOMPARE(mistakeIn(index, "select id,\n\t'\u00e9', s.nmae from slice s"),
                 "line 2 of the query: no such column: s.nmae\n   '\u00e9', s.nmae from slice s\n        ^^^^^^");
        EXPECT_HAS(mistakeIn(index, "select 1 from slicez"), "the tables are slice, args, kernel");
        EXPECT_HAS(mistakeIn(index, "select 1 from slicez"), "\n                ^^^^^^");
        EXPECT_HAS(mistakeIn(index, "select 1 from "), "incomplete input\n  select 1 from \n               ^");
        EXPECT_HAS(mistakeIn(index, "INCLUDE PERFETTO MODULE slices.with_context;"), "not its modules");
        EXPECT_HAS(mistakeIn(index, " -- nothing"), "the query is empty");
        EXPECT_HAS(mistakeIn(index, "select 1 from slice where dur > :least"), "parameter");
        EXPECT_HAS(mistakeIn(index, std::string("select 1\0 + 1", 13)), "zero byte");
        EXPECT_HAS(mistakeIn(index, "select extract_arg('args.stream', arg_set_id) from slice"), "arg_set_id first");
        QVERIFY(!mistakeIn(index, "select \x1b[2J").contains('\x1b'));
    }

    void aQueryIsCheckedWithoutARecording()
    {
        const auto readsArguments = [](const char* query) {
            return SqlStatement({.text = query}, Progress()).readsArguments();
        };
        QVERIFY(!readsArguments("select name, sum(dur) from slice group by name"));
        for (const char* query :
             {"select * from kernel", "select count(*) from ARGS", "select extract_arg(0, 'args.a')",
              "select count(*) from slice a join slice b using (arg_set_id)"})
            QVERIFY2(readsArguments(query), query);
        QVERIFY_THROWS_EXCEPTION(QueryError, readsArguments("select nothing from slice"));
    }

    void aQueryCanBeCancelled()
    {
        Progress progress;
        SqlStatement statement({launches(1), std::string(kCounting) + "select count(*) from n"}, progress);
        auto running = std::async(std::launch::async, [&] { statement.next(); });
        progress.stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, running.get());
    }

    void runningOutOfMemoryCostsOnlyTheQuery()
    {
        const IndexPtr index = launches(3);
        const Progress progress;
        for (const char* greedy :
             {"select i from n order by -i", "select median(i) from n", "select count(distinct i) from n"}) {
            SqlStatement statement({.index = index, .text = std::string(kCounting) + greedy, .limitBytes = 5'000'000},
                                   progress);
            QVERIFY_THROWS_EXCEPTION(MemoryError, statement.next());
        }
        QCOMPARE(sqlRows(index, "select count(*) from slice"), Lines{"9"});
    }

    void textStaysTextInEveryOutput()
    {
        const std::string query =
            "select '=1+1' as a, 'x\"y,' || char(10, 27) as a, '007' as \"@b\", -2 as n, 2.0 as r, "
            "null as z, x'00ff' as blob, 9e999 as far, 9007199254740993 as big";
        QCOMPARE(written(query, writeResultAsCsv),
                 "\"a\",\"a:1\",\"'@b\",\"n\",\"r\",\"z\",\"blob\",\"far\",\"big\"\n"
                 "\"'=1+1\",\"x\"\"y,\\n\\x1b\",\"007\",-2,2.0,,\"00FF\",inf,9007199254740993\n");
        EXPECT_HAS(written(query, [](SqlStatement& statement, Sink& sink) { writeResultAsJson(statement, {}, sink); }),
                   "{\"a\":\"=1+1\",\"a:1\":\"x\\\"y,\\n\\u001B\",\"@b\":\"007\",\"n\":-2,\"r\":2.0,\"z\":null,"
                   "\"blob\":\"00FF\",\"far\":null,\"big\":9007199254740993}");
        QCOMPARE(written("select 'a' || char(27) as name, 5 as n, 'b' as last union all select null, 1000, 'cc'",
                         writeResultAsText),
                 "name      n  last\na\\x1b     5  b\nNULL   1000  cc\n");
    }

    void theManualDescribesTheSchema()
    {
        QCOMPARE(QString::fromStdString(contentOf(DATA_DIR "/../../docs/sql-tables.md")).split('\n'),
                 QString::fromStdString(describeSchema()).split('\n'));
    }
};

QTEST_GUILESS_MAIN(SqlTest)
#include "sql_test.moc"
