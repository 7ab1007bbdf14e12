#include "support/expect.h"
#include "support/simulated_gpu.h"
#include "support/simulated_job.h"
#include "support/simulated_program.h"
#include "support/simulated_snapshot.h"
#include "support/sql_rows.h"

#include "sql/examples.h"
#include "sql/schema.h"
#include "sql/slices_query.h"

using namespace opscope;
using namespace opscope::test;

namespace {

IndexPtr openSample()
{
    return openBytes(
        contentOf(DATA_DIR "/../../resources/samples/simulated-gpu-training/simulated-h100.pt.trace.json.gz"));
}

IndexPtr openJobWithStraggler()
{
    const SimulatedJob job{.rankCount = 3, .computeMicros = [](int rank, int) { return rank == 1 ? 500 : 300; }};
    return openFiles({{"a.json", job.traceOf(2)}, {"b.json", job.traceOf(0)}, {"c.json", job.traceOf(1)}});
}

/// Returns the second value of each line by its first, without those that are 0 or missing.
std::map<QString, double> byName(const Lines& lines)
{
    std::map<QString, double> values;
    for (const QString& line : lines) {
        if (const double value = line.section(" | ", -1).toDouble(); value != 0)
            values[line.section(" | ", 0, -2)] += value;
    }
    return values;
}

/// Fails unless a query gives the figures that a view does for the rows that it names.
void checkAgainstView(const IndexPtr& index, const std::string& query, const std::string& command, const QString& field,
                      double tolerance)
{
    auto ofQuery = byName(sqlRows(index, query));
    auto ofView = byName(table(index, command + " -step all -max_depth all", "name " + field));
    for (const char* ownerless : {"(python)", "(waiting)"})
        ofView.erase(ownerless);
    for (const auto& each : {ofQuery, ofView}) {
        for (const auto& [name, value] : each) {
            QVERIFY2(std::abs(ofQuery[name] - ofView[name]) <= tolerance + 1e-5 * std::abs(value),
                     qPrintable(QString("%1 of %2: %3, not %4").arg(field, name).arg(ofQuery[name]).arg(ofView[name])));
        }
    }
}

} // namespace

/// What SQL's tables hold, and that they agree with the views.
class SqlTablesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void slicesNestAsInPerfetto()
    {
        const IndexPtr index = openBytes(trace(
            {named("process_name", 1, 0, "python"), named("thread_name", 1, 1, "main"),
             pythonFrame("m.py(3): f", 1000, 100), hostOp("outer", 1010.25, 50), hostOp("inner", 1020, 0.004),
             pythonFrame("m.py(9): across", 1050, 30), hostOp("elsewhere", 1000, 5, "", 2),
             "{\"ph\":\"i\",\"cat\":\"mark\",\"name\":\"now\",\"pid\":1,\"tid\":1,\"ts\":1030,\"args\":{\"a\":4}}"},
            "\"baseTimeNanoseconds\":1700000000000000000,"));
        QCOMPARE(sqlRows(index, "select s.name, s.category, s.ts, s.dur, s.depth, p.name, t.tid, t.name, o.pid, o.name "
                                "from slice s left join slice p on p.id = s.parent_id join thread_track k on k.id = "
                                "s.track_id join thread t using (utid) join process o using (upid) order by tid, s.ts"),
                 Lines({"m.py(3): f | python_function | 1000000 | 100000 | 0 | NULL | 1 | main | 1 | python",
                        "outer | cpu_op | 1010250 | 50000 | 1 | m.py(3): f | 1 | main | 1 | python",
                        "inner | cpu_op | 1020000 | 4 | 2 | outer | 1 | main | 1 | python",
                        "now | mark | 1030000 | 0 | 2 | outer | 1 | main | 1 | python",
                        "m.py(9): across | python_function | 1050000 | 30000 | 0 | NULL | 1 | main | 1 | python",
                        "elsewhere | cpu_op | 1000000 | 5000 | 0 | NULL | 2 | NULL | 1 | python"}));
        QCOMPARE(sqlRows(index,
                         "select count(distinct track_id), sum(extract_arg(arg_set_id, 'args.a')), trace_start(), "
                         "trace_end() - trace_dur() from slice"),
                 Lines{"3 | 4 | 1000000 | 1000000"});
    }

    void argumentsAreFlattenedAsInPerfetto()
    {
        const IndexPtr index = openBytes(trace(
            {hostOp("a", 0, 1,
                    "\"Input Dims\": [[2, 3], [], [null, 5]], \"o\": {\"x.y\": 1.5, \"t\": true}, \"\\u0065\": \"\", "
                    "\"s\": \"7 \\\"\\u00e9\", \"big\": 18446744073709551615, \"far\": 1e999, \"none\": null"),
             hostOp("b", 2, 1)}));
        QCOMPARE(sqlRows(index, "select key, flat_key, int_value, real_value, string_value, value_type, display_value "
                                "from args"),
                 Lines({"args.Input Dims[0][0] | args.Input Dims | 2 | NULL | NULL | int | 2",
                        "args.Input Dims[0][1] | args.Input Dims | 3 | NULL | NULL | int | 3",
                        "args.Input Dims[2][1] | args.Input Dims | 5 | NULL | NULL | int | 5",
                        "args.o.x.y | args.o.x.y | NULL | 1.5 | NULL | real | 1.5",
                        "args.o.t | args.o.t | 1 | NULL | NULL | bool | true",
                        "args.e | args.e | NULL | NULL |  | string | ",
                        "args.s | args.s | NULL | NULL | 7 \"\u00e9 | string | 7 \"\u00e9",
                        "args.big | args.big | -1 | NULL | NULL | uint | 18446744073709551615",
                        "args.far | args.far | NULL | NULL | 1e999 | string | 1e999"}));
        QCOMPARE(sqlRows(index, "select count(*) from args where extract_arg(arg_set_id, key) is "
                                "coalesce(int_value, real_value, string_value)"),
                 Lines{"9"});
        QCOMPARE(sqlRows(index,
                         "select sum(int_value), extract_arg(arg_set_id, 'args.Input Dims'), extract_arg(null, 'a'), "
                         "extract_arg(7, 'args.s'), extract_arg(0, '') from args where flat_key = 'args.Input Dims'"),
                 Lines{"10 | NULL | NULL | NULL | NULL"});
    }

    void aTimelineOfTensorFlow1KeepsTheNamesOfItsFile()
    {
        const IndexPtr index =
            openBytes(trace({named("process_name", 1, 0, "/job:localhost/device:CPU:0 Compute"),
                             completeEvent("Op", "MatMul", 5, 10, "\"name\":\"layer/m\",\"op\":\"MatMul\"")}));
        QCOMPARE(sqlRows(index, "select name, scope, pid, process_name from thread_slice"),
                 Lines{"MatMul | layer/m | 1 | /job:localhost/device:CPU:0 Compute"});
    }

    void aJoinThatWasWrittenForPyTorchRunsOnSystemProfilers()
    {
        const std::string correlations = "(select id, extract_arg(arg_set_id, 'args.correlation') as c from slice ";
        const std::string joined = "select k.id, l.id from " + correlations + "where category = 'kernel') k join " +
                                   correlations + "where category = 'cuda_runtime') l using (c) order by 1";
        for (const char* name : {"databases/nsight.sqlite", "databases/rocpd.db"}) {
            const IndexPtr index = open(name);
            const Lines launches = sqlRows(index, "select id, launcher_id from slice where category = 'kernel'");
            QVERIFY(!launches.isEmpty());
            QCOMPARE(sqlRows(index, joined), launches);
        }
    }

    void countersHaveTracks()
    {
        const auto sample = [](int time, int value) {
            return QString("{\"ph\":\"C\",\"name\":\"power\",\"pid\":1,\"ts\":%1,\"args\":{\"watts\":%2}}")
                .arg(time)
                .arg(value)
                .toStdString();
        };
        const IndexPtr index = openBytes(trace({completeEvent("a", "b", 10, 90), sample(20, 300), sample(30, 250)}));
        QCOMPARE(sqlRows(index,
                         "select ts, value, t.name, pid from counter c join counter_track t on t.id = c.track_id "
                         "join track a on a.id = t.id and a.name = t.name join process using (upid) order by ts"),
                 Lines({"20000 | 300.0 | power watts | 1", "30000 | 250.0 | power watts | 1"}));
    }

    void aKernelKnowsItsOpItsCostAndItsLaunch()
    {
        const IndexPtr index = openBytes(
            stepOnGpu({{.type = "aten::mm",
                        .shapes = "[[100,200],[200,300]]",
                        .kernelMicros = 50,
                        .kernelName = "void cutlass::gemm<float>(int)",
                        .kernelArguments =
                            "\"grid\":[8,2,1],\"block\":[128,1,1],\"registers per thread\":32,\"shared memory\":64"}}));
        QCOMPARE(
            sqlRows(index, "select k.op, class, grid, block, registers, shared_memory_bytes, flops, accessed_bytes, "
                           "k.input_shapes, k.dur, l.name, l.work, flow_kind from kernel k join slice l on l.id = "
                           "k.launcher_id join flow on slice_in = k.id and slice_out = l.id"),
            Lines{"aten::mm | matmul | 8x2x1 | 128x1x1 | 32 | 64 | 12000000.0 | 220000.0 | 100x200, 200x300 | 50000 | "
                  "cudaLaunchKernel | launch | launch"});
    }

    void aGapKnowsItsNeighboursAndItsCause()
    {
        const IndexPtr index = openBytes(SimulatedProgram::repeating([](SimulatedProgram& program) {
            program.call("train", [](SimulatedProgram& inside) {
                inside.op("aten::first", "a", 100);
                inside.python("augment", 900);
                inside.op("aten::second", "b", 100);
            });
        }));
        const Lines gaps =
            sqlRows(index, "select g.previous_op, g.next_op, g.line like '%augment', is_queued, g.ts = p.ts + "
                           "p.dur, g.ts + g.dur = n.ts, g.step = p.step from gap g join kernel p on p.id = "
                           "previous_slice_id join kernel n on n.id = next_slice_id where g.dur > 500000");
        QCOMPARE(gaps, Lines(3, "aten::first | aten::second | 1 | 0 | 1 | 1 | 1"));
        QCOMPARE(
            sqlRows(index, "select (select sum(dur) from gap) + (select sum(dur) from kernel) - sum(dur) from step"),
            Lines{"0"});
        QCOMPARE(sqlRows(index,
                         "select distinct python_stack like '%train > %augment', line like '%augment', wall_dur > "
                         "700000 from slice where name like '%augment'"),
                 Lines{"1 | 1 | 1"});
    }

    void aGapFromOneStepIntoTheNextStaysWhole()
    {
        const IndexPtr index = openBytes(trace({stepMarker(1, 0, 100), launch("before", 1, "a", 20, 30),
                                                stepMarker(2, 110, 200), launch("after", 280, "b", 295, 10)}));
        QCOMPARE(sqlRows(index, "select ts, dur, step, previous_op, next_op from gap where dur > 100000"),
                 Lines{"50000 | 245000 | 2 | before | after"});
    }

    void aPythonCallIsInItsStepUnlessItSpansSeveral()
    {
        const IndexPtr index = openBytes(trace(
            {pythonFrame("m.py(1): main", 0, 300), pythonFrame("m.py(5): load", 110, 20), stepMarker(4, 0, 100),
             hostOp("a", 50, 10), stepMarker(5, 100, 100), hostOp("a", 150, 10), pythonFrame("m.py(9): end", 250, 9)}));
        QCOMPARE(sqlRows(index, "select step from slice where work = 'python' order by ts"),
                 Lines({"NULL", "5", "NULL"}));
    }

    void aJobHasRanksStepsAndMatchedCollectives()
    {
        const IndexPtr index = openJobWithStraggler();
        QCOMPARE(sqlRows(index,
                         "select rank, kind, bytes, count(*), sum(is_last), max(wait_dur) from collective group by 1"),
                 Lines({"0 | all_reduce | 4000000 | 4 | 0 | 200000", "1 | all_reduce | 4000000 | 4 | 4 | 0",
                        "2 | all_reduce | 4000000 | 4 | 0 | 200000"}));
        QCOMPARE(
            sqlRows(index,
                    "select distinct count(distinct rank), count(distinct step) from collective group by match_id"),
            Lines{"3 | 1"});
        QCOMPARE(sqlRows(index, "select rank, count(*), avg(wait_dur) from step group by rank"),
                 Lines({"0 | 4 | 200000.0", "1 | 4 | 0.0", "2 | 4 | 200000.0"}));
        QCOMPARE(sqlRows(index, "select cast(avg(compute_dur) / 1000 as int) from step group by rank"),
                 table(index, "ranks -step -1 -order_by name", "compute_micros"));
        QCOMPARE(sqlRows(index, "select distinct rank_number, rank_name from process order by 1"),
                 Lines({"0 | rank0", "1 | rank1", "2 | rank2"}));
        checkAgainstView(index, "select op, sum(wall_dur) / 1e3 from slice where op is not null group by op",
                         "op -select wall_micros", "wall_micros", 0.1);
    }

    void aSnapshotHasAllocations()
    {
        const IndexPtr index = openBytes(fragmentedSnapshot());
        QCOMPARE(sqlRows(index,
                         "select bytes, dur is null, pool, line like '%forward' from allocation where bytes > 1e8 "
                         "order by ts"),
                 Lines({"300000000 | 0 | gpu:0 | 1", "300000000 | 1 | gpu:0 | 1"}));
    }

    void everyFormatFillsEveryTableAndAgreesWithTheViews_data()
    {
        QTest::addColumn<QString>("name");
        for (const QString& name : traceFixtures() + QStringList{"recorded/towers", "sample"})
            QTest::newRow(qPrintable(name)) << name;
    }

    void everyFormatFillsEveryTableAndAgreesWithTheViews()
    {
        QFETCH(QString, name);
        const IndexPtr index = name == "sample" ? openSample() : open(name.toStdString());
        for (const SqlTable& table : sqlTables()) {
            std::string faults = "0";
            for (const SqlColumn& column : table.columns)
                faults += " or typeof(" + std::string(column.name) + ") not in ('null', '" +
                          std::string(column.typeName()) + "')";
            QCOMPARE(sqlRows(index, "select * from " + std::string(table.name) + " where " + faults), Lines());
        }
        for (const SqlExample& example : sqlExamples()) {
            const bool findsRows = !sqlRows(index, std::string(example.query)).isEmpty();
            QVERIFY2(findsRows || name != "sample" || example.query.find("collective") != std::string::npos,
                     example.title.data());
        }
        QCOMPARE(sqlRows(index,
                         "select count(*) from slice s join thread_track k on k.id = s.track_id join thread using "
                         "(utid) join process using (upid)"),
                 sqlRows(index, "select count(*) from slice"));

        for (const SqlAlias& alias : sqlAliases())
            QVERIFY(!sqlRows(index, "select * from " + std::string(alias.name) + " limit 1").isEmpty() ||
                    alias.name == "process_counter_track");
        QCOMPARE(
            sqlRows(index,
                    "select count(*) from thread_slice, trace_bounds where ts < start_ts or ts + dur > end_ts + 1"),
            Lines{"0"});
        QCOMPARE(sqlRows(index, "select * from step s where abs(dur - (select sum(dur) from critical_path where rank = "
                                "s.rank and step = s.step)) > 1000"),
                 Lines());

        // Times in picoseconds are rounded slice by slice.
        const double tolerance = index->profile().ticksPerMicro > 1000 ? 1 : 0.01;
        checkAgainstView(index, "select op, sum(self_dur) / 1e3 from slice group by op", "op", "exec_micros",
                         tolerance);
        checkAgainstView(index, "select op, sum(wall_dur) / 1e3 from slice where op is not null group by op",
                         "op -select wall_micros", "wall_micros", tolerance);
        checkAgainstView(index, "select name, sum(dur) / 1e3 from kernel group by name", "kernels", "exec_micros",
                         tolerance);
        checkAgainstView(index, "select name, sum(flops) from kernel group by name", "kernels", "float_ops", 1000);
    }

    void anyRowBecomesAQueryOfExactlyItsSlices_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name : {"sample", "job", "recorded/towers"})
            QTest::newRow(name) << name;
    }

    void anyRowBecomesAQueryOfExactlyItsSlices()
    {
        constexpr std::size_t kTriedRows = 8;
        QFETCH(QString, name);
        const IndexPtr index =
            name == "sample" ? openSample() : (name == "job" ? openJobWithStraggler() : open(name.toStdString()));
        const Progress progress;
        int triedCount = 0;
        for (const char* command : {"code -fold_library", "code -bottom_up", "op -group_by shape",
                                    "scope -merge_repeats", "kernels -group_by op -step -1", "collectives", "memory"}) {
            const Report report = ask(index, std::string(command) + " -max_depth all");
            for (std::size_t row = 1; row < report.rows.size(); row += report.rows.size() / kTriedRows + 1) {
                const Selection selection = Selection::ofRow(report, RowId(row));
                if (!canBeQueried(selection))
                    continue;
                const auto isSelected = selection.testOfSlices(*index, progress);
                Lines wanted;
                for (const SliceId slice : index->profile().slices.ids()) {
                    if (isSelected(slice))
                        wanted += QString::number(slice.index);
                }
                const std::string query = queryOfSlices(index, selection, progress);
                QVERIFY2(sqlRows(index, "select id from (" + query + ") order by id") == wanted, query.c_str());
                ++triedCount;
            }
        }
        QVERIFY(triedCount > 10);
    }

    void thatQueryNamesTheRowInWordsWhereItCan()
    {
        const auto whereOf = [](const IndexPtr& index, const char* command, std::string_view row) {
            const Report report = ask(index, command);
            const std::string query = queryOfSlices(index, Selection::ofRow(report, rowNamed(report, row)), Progress());
            return QString::fromStdString(query).section("where ", 1).section("\norder", 0, 0);
        };
        const IndexPtr odd =
            openBytes(trace({completeEvent("user_annotation", "it's [1]*", 0, 50), hostOp("a", 1, 5),
                             completeEvent("user_annotation", "it's [1]*0", 60, 50), hostOp("a", 61, 5)}));
        QCOMPARE(whereOf(odd, "scope", "it's [1]*"), "scope || '/' glob 'it''s [[]1][*]/*'");
        QCOMPARE(whereOf(odd, "op", "a"), "op = 'a'");
        const IndexPtr sample = openSample();
        QCOMPARE(whereOf(sample, "code -fold_library -source_text false", "train.py:49:main"),
                 "python_stack || ' > ' glob 'train.py:54:<module> > train.py:49:main > *'");
        QCOMPARE(whereOf(sample, "scope -merge_repeats", "GPT/blocks.*/blocks.*.norm*"),
                 "scope || '/' glob 'GPT/blocks.*/blocks.*.norm*/*'");
        const IndexPtr job = openJobWithStraggler();
        QCOMPARE(whereOf(job, "kernels", "gemm"), "name = 'gemm'");
        QCOMPARE(whereOf(job, "ranks", "rank2"), "rank = 2");
    }
};

QTEST_GUILESS_MAIN(SqlTablesTest)
#include "sql_tables_test.moc"
