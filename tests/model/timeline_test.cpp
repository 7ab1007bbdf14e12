#include "support/expect.h"
#include "support/fixtures.h"

#include "base/axis.h"
#include "base/words.h"
#include "command/command.h"
#include "timeline/navigation.h"
#include "timeline/ruler.h"
#include "timeline/timeline.h"

#include <random>

using namespace opscope;
using namespace opscope::test;

namespace {

Timeline layOut(const IndexPtr& index, const std::string& options = "", SliceFilter::Settings settings = {})
{
    return layOutTimeline(index, parseCommand(splitWords("graph -max_depth all " + options)).options, settings,
                          Progress());
}

QString rowsOf(const Timeline& timeline)
{
    QStringList rows;
    for (const SliceRow& row : timeline.rows) {
        rows += "";
        for (const RunId run : row.runs)
            rows.back() += QString::fromStdString(timeline.profile().name(run));
    }
    return rows.join('|');
}

} // namespace

class TimelineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void axesHaveRoundTicks()
    {
        QCOMPARE((Axis{.least = 130, .most = 1040}.ticks(5)), (std::vector<double>{200, 400, 600, 800, 1000}));
        QCOMPARE((Axis{.least = 0, .most = 2}.ticks(10)), (std::vector<double>{0, 1, 2}));
        QCOMPARE((Axis{.least = 7, .most = 7}.ticks(10)), std::vector<double>{7});
        const Axis decades = Axis::logarithmicAround({3, 4000});
        QCOMPARE(decades.ticks(2), (std::vector<double>{1, 100, 10'000}));
        QCOMPARE(decades.positionOf(100), 0.5);
    }

    void aNanosecondIsExactAnHourIn()
    {
        constexpr Ticks kHourPicos = 3'600'000'000'000'000;
        TimeScale scale = TimeScale::showing(0, 3 * kHourPicos, 1000);
        const Ticks anchor = scale.timeAt(900);
        while (scale.ticksPerPx > 10)
            scale = scale.zoomedAt(scale.xOf(anchor), 1.3);
        QVERIFY(std::abs(scale.xOf(anchor) - 900) < 1);
        QCOMPARE(scale.xOf(anchor + 1000) - scale.xOf(anchor), 1000 / scale.ticksPerPx);
        const Ruler ruler = rulerFor({kHourPicos + 7000, 0, 10}, 250, 80, 1'000'000);
        QCOMPARE(ruler.offset, "3600 s +");
        QCOMPARE(ruler.ticks[1].label, "8 ns");
        QCOMPARE(ruler.ticks[1].xPx, 100);
    }

    void slicesStackAndOverlapsAreAllShown()
    {
        QCOMPARE(rowsOf(layOut(openBytes(trace({slice("x", "a", 0, 10), slice("x", "b", 1, 3), slice("x", "c", 5, 10),
                                                slice("x", "d", 11, 1), slice("x", "e", 20, 1)})))),
                 "ae|bc|d");
        QCOMPARE(rowsOf(layOut(openBytes(
                     runOf({deviceStats("/cpu:0", {{"a", 1, 10}, {"b", 2, 3}, {"c", 5, 2}, {"d", 11, 1}})})))),
                 "ad|bc");
    }

    void itObeysTheFilter()
    {
        const auto index = openBytes(
            trace({slice("python_function", "f", 0, 30), slice("cpu_op", "a", 1, 10), slice("cpu_op", "b", 20, 1)}));
        QCOMPARE(rowsOf(layOut(index)), "f|ab");
        QCOMPARE(rowsOf(layOut(index, "", {.pythonFrames = false})), "ab");
        QCOMPARE(rowsOf(layOut(index, "-min_micros 5")), "f|a");
        QCOMPARE(rowsOf(layOut(index, "-hide_name_regexes f,a")), "b");
    }

    void theMeanIsDrawnAsATypicalStep()
    {
        const auto run = [](std::int64_t start, std::int64_t length) {
            return runOf({deviceStats("/cpu:0", {{"a", start, length}})});
        };
        const auto index = openFiles({{"r0", run(1, 90)}, {"r1", run(100, 5)}, {"r2", run(200, 7)}});
        QVERIFY(layOut(index).isTypicalStep);
        QCOMPARE(layOut(index).step.index, 2U);
        QCOMPARE(layOut(index, "-step all").sliceCount, 3U);
    }

    void numberedStreamsWaitUntilAskedFor()
    {
        const auto index = open("odd/both_streams.pbtxt");
        QVERIFY(layOut(index, "", {.redundantDevices = true}).sliceCount > layOut(index).sliceCount);
    }

    void keysLeadToTheLastInputAndRoundTheMatches()
    {
        const auto index = openFiles(
            {{"graph",
              "node { name: 'a' op: 'A' } node { name: 'b' op: 'A' } node { name: 'c' op: 'C' input: 'a' input: 'b' }"},
             {"run", runOf({deviceStats("/cpu:0", {{"a", 1, 9}, {"b", 2, 3}, {"c", 20, 1}})})}});
        const Timeline timeline = layOut(index);
        const RunId a(0);
        const RunId b(1);
        const RunId c(2);
        QVERIFY(alongArrow(timeline, c, Direction::Back) == a && alongArrow(timeline, b, Direction::Forward) == c);
        QVERIFY(besideInRow(timeline, a, Direction::Forward) == c && !besideInRow(timeline, a, Direction::Back));
        QVERIFY(inNextRow(timeline, a, timeline.rowOf[b], Direction::Forward) == b &&
                !inNextRow(timeline, a, {}, Direction::Back));
        const Runs& runs = index->profile().runs;
        QVERIFY(nextMatch(runs, {a, b, c}, c, 0, Direction::Forward) == a);
        QVERIFY(nextMatch(runs, {a, b, c}, {}, 10, Direction::Forward) == c);
        QVERIFY(nextMatch(runs, {a, b, c}, {}, 10, Direction::Back) == b);
    }

    void levelsBoundTheBlocksAndLoseNoWideSlice()
    {
        Runs runs;
        SliceRow row;
        std::mt19937 random(4);
        for (Ticks now = 0; runs.size() < 200'000; now = runs.end(row.runs.back()) + random() % 50)
            row.runs.push_back(runs.add(
                {.start = now, .duration = static_cast<Ticks>(random() % 5000 == 0 ? 100'000 : random() % 100)}));
        row.buildLevels(runs);
        for (const double ticksPerPx : {1.0, 300.0, 5000.0, 25'000.0}) {
            const TimeScale scale{12'345, 0.5, ticksPerPx};
            std::vector<Block> blocks;
            row.collect(runs, scale, 1000, blocks);
            QVERIFY(!blocks.empty() && blocks.size() <= 2002);
            for (const RunId run : row.runs) {
                if (scale.xOf(runs.start[run]) < 0 || scale.xOf(runs.end(run)) > 1000)
                    continue;
                const auto next = std::partition_point(blocks.begin(), blocks.end(), [&](const Block& b) {
                    return scale.xOf(b.end) + 1 < scale.xOf(runs.end(run));
                });
                QVERIFY(next != blocks.end() && scale.xOf(next->start) <= scale.xOf(runs.start[run]) + 1);
                if (static_cast<double>(runs.duration[run]) > 2 * ticksPerPx)
                    QVERIFY(std::any_of(next, blocks.end(), [&](const Block& b) { return b.run == run; }));
            }
        }
    }

    void aCounterColumnIsItsHighestValue()
    {
        Counter counter;
        for (Ticks time = 0; time < 10'000; ++time)
            counter.samples.push_back({time + 1000, time == 4321 ? 99.0 : 1.0});
        const std::vector<double> columns = CounterPlot(counter, 0, 20'000).columns({0, 0, 500}, 24);
        QVERIFY(std::isnan(columns[0]));
        QCOMPARE(columns[10], 99);
        QCOMPARE(std::count(columns.begin(), columns.end(), 99.0), 1);
    }
};

QTEST_GUILESS_MAIN(TimelineTest)
#include "timeline_test.moc"
