#include "support/expect.h"
#include "support/fixtures.h"

#include "command/command.h"
#include "query/tables/table.h"
#include "selection/details.h"
#include "writers/writers.h"

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

Options optionsOf(const std::vector<std::string>& words)
{
    return parseCommand(words).options;
}

std::string edge(char phase, const char* name, int time, const std::string& more = "")
{
    return fmt::format(R"({{"ph":"{}","name":"{}","cat":"c","pid":1,"tid":1,"ts":{}{}}})", phase, name, time, more);
}

QList<Ticks> durationsOf(const IndexPtr& index)
{
    QList<Ticks> micros;
    for (const Ticks ticks : index->profile().slices.duration)
        micros += ticks / 1000;
    return micros;
}

} // namespace

/// The ways in which people and producers write one thing, and how opscope writes it.
class SpellingsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void whatIsPrintedIsAcceptedBack()
    {
        for (const std::int64_t value : {0L, 500L, 1500L, 2'500'000L, 80'000'000'000L, 3'000'000'000'000L}) {
            const auto number = static_cast<double>(value);
            QCOMPARE(units::parseBytes(units::bytes(number)), value);
            QCOMPARE(units::parseBytes(units::tfprofBytes(number)), value);
            QCOMPARE(units::parseCount(units::count(number)), value);
            QCOMPARE(units::parseCount(units::grouped(value)), value);
            QVERIFY(units::parseTime(units::time(number)) == Wide{value} * units::kPicosPerMicro);
        }
        QCOMPARE(units::bytes(80e9), "80.00GB");
        QCOMPARE(units::tfprofBytes(80e9), "80000.00MB");
    }

    void numbersAsPeopleTypeThem()
    {
        QCOMPARE(units::parseBytes("2 GiB"), 2'147'483'648);
        QCOMPARE(units::parseBytes("1.5KiB"), 1536);
        QCOMPARE(units::parseCount("1e3"), 1000);
        QVERIFY(!units::parseCount("1,5"));
        QVERIFY(!units::parseBytes("1e30GiB"));
        QVERIFY(optionsOf({"-min_bytes", "2b"}) == optionsOf({"-min_bytes", "2"}));
        QVERIFY(optionsOf({"-min_params", "2b"}) == optionsOf({"-min_params", "2e9"}));
    }

    void keywordsInAnyCase()
    {
        QVERIFY(
            optionsOf({"-step", "ALL", "-output", "JSON", "-select", "micros, Bytes", "-order_by", "exec_micros"}) ==
            optionsOf({"-step", "all", "-output", "json", "-select", "micros,bytes", "-order_by", "micros"}));
        qputenv("HOME", "/home/someone");
        QCOMPARE(optionsOf({"-output", "csv:outfile=~/X.csv"}).output.file, "/home/someone/X.csv");
    }

    void aListOfTensorsIsOneArgument()
    {
        const IndexPtr index = openBytes(trace({hostOp("cat", 0, 10, R"("Input Dims":[[[2,3],[4,3]],[]])"),
                                                hostOp("cat", 20, 30, R"("Input Dims":[[2,3],[4,3],[]])")}));
        QCOMPARE(table(index, "op -group_by shape -order_by micros", "name cpu_micros"),
                 (Lines{"cat | 40", ">2x3, 4x3, - | 30", ">[2x3, 4x3], - | 10"}));
    }

    void beginsAndEndsPairByTime()
    {
        const IndexPtr index = openBytes(trace({edge('E', "b", 20), edge('B', "b", 10), edge('B', "c", 20),
                                                edge('B', "a", 0), edge('E', "a", 100), edge('E', "c", 50)}));
        QCOMPARE(table(index, "graph", "name cpu_micros"), (Lines{"a | 60", "a/b | 10", "a/c | 30"}));
        QCOMPARE(notesOf(index), "");
    }

    void aLocalIdBelongsToItsProcess()
    {
        const std::string local = R"(,"id2":{"local":"0x1"})";
        const IndexPtr index = openBytes(trace({edge('b', "s", 0, local), onProcess("2", edge('b', "s", 10, local)),
                                                edge('e', "s", 30, local), onProcess("2", edge('e', "s", 90, local))}));
        QCOMPARE(durationsOf(index), (QList<Ticks>{30, 80}));
    }

    void countersDifferByTheirIds()
    {
        const IndexPtr index = openBytes(trace({edge('C', "queue", 0, R"(,"id":"a","args":{"value":1})"),
                                                edge('C', "queue", 5, R"(,"id":"b","args":{"value":9})")}));
        QCOMPARE(index->profile().counters.size(), 2U);
        QCOMPARE(index->profile().strings[index->profile().counters->back().name], "queue[b]");
    }

    void aBindIdMakesAnArrow()
    {
        const IndexPtr index = openBytes(trace({edge('X', "from", 0, R"(,"dur":5,"bind_id":"0x7","flow_out":true)"),
                                                edge('X', "to", 10, R"(,"dur":5,"bind_id":"0x7","flow_in":true)")}));
        QCOMPARE(index->profile().flows.size(), 1U);
        QCOMPARE(index->profile().name(index->profile().flows[0].to), "to");
    }

    void anExportCountsFromTheStartOfTheRecording()
    {
        const IndexPtr index = openBytes(R"([{"ph":"X","name":"a","ts":1712195495519689.047,"dur":1.5},)"
                                         R"({"ph":"X","name":"b","ts":1712195495519690.547,"dur":2}])");
        const std::string exported = writeToString([&](Sink& sink) { writeTimeline(ask(index, "graph"), {}, sink); });
        EXPECT_HAS(QString::fromStdString(exported), "\"ts\":1.5,");
        QVERIFY(openBytes(exported)->profile().origin == index->profile().origin);
    }

    void aDashMeansThatTheWholeRecordingLacksAFigure()
    {
        const auto acceleratorCell = [](const IndexPtr& index) {
            const Report report = ask(index, "op -account_type_regexes sort");
            const std::vector<TableColumn> columns = shownColumnsOf(kOpView);
            return std::ranges::find(columns, "accelerator_micros", &TableColumn::id)->text(report, RowId(1));
        };
        QCOMPARE(acceleratorCell(openBytes(trace({hostOp("sort", 9, 5), launch("mm", 0, "gemm", 5, 9)}))), "0us");
        QCOMPARE(acceleratorCell(openBytes(trace({hostOp("sort", 9, 5)}))), kDash);
    }

    void anAnnotationsSlicesAreItsOwn()
    {
        const IndexPtr index = openBytes(trace(
            {completeEvent("user_annotation", "forward", 0, 100), hostOp("a", 10, 5), launch("b", 30, "gemm", 40, 9)}));
        const Report report = ask(index, "scope");
        const RowId row = rowNamed(report, "forward");
        const OpDetails details = describeOps(*index, report.opsBelow(row), {}, report.node(row).path);
        QCOMPARE(details.figures[Figure::Runs], 1);
        QCOMPARE(details.lengths.medianMicros, 100);
        QCOMPARE(details.kernels.size(), 1U);
    }
};

QTEST_GUILESS_MAIN(SpellingsTest)
#include "spellings_test.moc"
