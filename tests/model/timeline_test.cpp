#include "support/expect.h"
#include "support/fixtures.h"

#include "base/axis.h"
#include "base/words.h"
#include "command/command.h"
#include "timeline/aligned_timelines.h"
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
        for (const SliceId slice : row.slices)
            rows.back() += QString::fromStdString(timeline.profile().name(slice));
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
        QCOMPARE(rowsOf(layOut(openBytes(trace({completeEvent("x", "a", 0, 10), completeEvent("x", "b", 1, 3),
                                                completeEvent("x", "c", 5, 10), completeEvent("x", "d", 11, 1),
                                                completeEvent("x", "e", 20, 1)})))),
                 "ae|bc|d");
        QCOMPARE(rowsOf(layOut(openBytes(
                     runMetadataOf({deviceStats("/cpu:0", {{"a", 1, 10}, {"b", 2, 3}, {"c", 5, 2}, {"d", 11, 1}})})))),
                 "ad|bc");
    }

    void itObeysTheFilter()
    {
        const auto index = openBytes(trace({completeEvent("python_function", "f", 0, 30),
                                            completeEvent("cpu_op", "a", 1, 10), completeEvent("cpu_op", "b", 20, 1)}));
        QCOMPARE(rowsOf(layOut(index)), "f|ab");
        QCOMPARE(rowsOf(layOut(index, "", {.pythonFrames = false})), "ab");
        QCOMPARE(rowsOf(layOut(index, "-min_micros 5")), "f|a");
        QCOMPARE(rowsOf(layOut(index, "-hide_name_regexes f,a")), "b");
    }

    void theMeanIsDrawnAsATypicalStep()
    {
        const auto run = [](std::int64_t start, std::int64_t length) {
            return runMetadataOf({deviceStats("/cpu:0", {{"a", start, length}})});
        };
        const auto index = openFiles({{"r0", run(1, 90)}, {"r1", run(100, 5)}, {"r2", run(200, 7)}});
        QVERIFY(layOut(index).isTypicalStep);
        QCOMPARE(layOut(index).step.index, 2U);
        QCOMPARE(layOut(index, "-step all").sliceCount, 3U);
    }

    void theSteadyStepIsDrawnAsTheWholeRecording()
    {
        Options options;
        options.step = {StepChoice::Kind::Steady};
        const Timeline timeline = layOutTimeline(stepsTaking({100, 100}), options, {}, Progress());
        QVERIFY(!timeline.step && !timeline.isTypicalStep);
    }

    void aBaselineIsAlignedAtItsFirstSteadyStep()
    {
        const Question question{stepsTaking({100, 100}), stepsTaking({900, 200, 200, 200}), &kGraphView};
        Timeline recording = layOutTimeline(question.index, question.options, {}, Progress());
        const Ticks endAlone = recording.end;
        const AlignedBaseline baseline = layOutBaseline(question, recording, {}, Progress());
        const Profile& before = question.baseline->profile();
        const TimeScale scale = TimeScale::showing(recording.start, recording.end, 1000);
        const TimeScale beside = baseline.scaleBeside(scale);
        QVERIFY(std::abs(beside.xOf(before.steps[StepId(1)].extent.start) - scale.xOf(recording.start)) < 0.01);
        QVERIFY(std::abs(beside.xOf(baseline.timeline.end) - scale.xOf(recording.end)) < 0.01);
        QCOMPARE(recording.recordedEnd(), endAlone);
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
             {"run", runMetadataOf({deviceStats("/cpu:0", {{"a", 1, 9}, {"b", 2, 3}, {"c", 20, 1}})})}});
        const Timeline timeline = layOut(index);
        const SliceId a(0);
        const SliceId b(1);
        const SliceId c(2);
        QVERIFY(alongArrow(timeline, c, Direction::Back) == a && alongArrow(timeline, b, Direction::Forward) == c);
        QVERIFY(besideInRow(timeline, a, Direction::Forward) == c && !besideInRow(timeline, a, Direction::Back));
        QVERIFY(inNextRow(timeline, a, timeline.rowOf[b], Direction::Forward) == b &&
                !inNextRow(timeline, a, {}, Direction::Back));
        const Slices& slices = index->profile().slices;
        QVERIFY(nextMatch(slices, {a, b, c}, c, 0, Direction::Forward) == a);
        QVERIFY(nextMatch(slices, {a, b, c}, {}, 10, Direction::Forward) == c);
        QVERIFY(nextMatch(slices, {a, b, c}, {}, 10, Direction::Back) == b);
    }

    void levelsBoundTheBlocksAndLoseNoWideSlice()
    {
        Slices slices;
        SliceRow row;
        std::mt19937 random(4);
        for (Ticks now = 0; slices.size() < 200'000; now = slices.end(row.slices.back()) + random() % 50)
            row.slices.push_back(slices.add(
                {.start = now, .duration = static_cast<Ticks>(random() % 5000 == 0 ? 100'000 : random() % 100)}));
        row.buildLevels(slices);
        for (const double ticksPerPx : {1.0, 300.0, 5000.0, 25'000.0}) {
            const TimeScale scale{12'345, 0.5, ticksPerPx};
            std::vector<Block> blocks;
            row.collect(slices, scale, 1000, blocks);
            QVERIFY(!blocks.empty() && blocks.size() <= 2002);
            for (const SliceId slice : row.slices) {
                if (scale.xOf(slices.start[slice]) < 0 || scale.xOf(slices.end(slice)) > 1000)
                    continue;
                const auto next = std::partition_point(blocks.begin(), blocks.end(), [&](const Block& b) {
                    return scale.xOf(b.end) + 1 < scale.xOf(slices.end(slice));
                });
                QVERIFY(next != blocks.end() && scale.xOf(next->start) <= scale.xOf(slices.start[slice]) + 1);
                if (static_cast<double>(slices.duration[slice]) > 2 * ticksPerPx)
                    QVERIFY(std::any_of(next, blocks.end(), [&](const Block& b) { return b.slice == slice; }));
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
