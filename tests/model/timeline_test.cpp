#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_program.h"

#include "base/axis.h"
#include "base/words.h"
#include "command/command.h"
#include "timeline/aligned_timelines.h"
#include "timeline/arrangement.h"
#include "timeline/navigation.h"
#include "timeline/ruler.h"
#include "timeline/slice_labels.h"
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

SliceId firstSliceNamed(const Profile& profile, std::string_view name)
{
    for (const SliceId slice : profile.slices.ids()) {
        if (profile.slices.name[slice] && profile.strings[profile.slices.name[slice]] == name)
            return slice;
    }
    qFatal("no slice has the name that the test asks for");
}

/// Returns three steps, in each of which the GPU waits for `augment` between two kernels.
IndexPtr stepsThatWaitForPython()
{
    return openBytes(SimulatedProgram::repeating([](SimulatedProgram& program) {
        program.launch("gemm", 100);
        program.synchronize();
        program.python("augment", 5000);
        program.launch("gemm", 100);
    }));
}

const ExplainedGap& longestGapOf(const Timeline& timeline)
{
    if (timeline.tracks.front().gaps.empty())
        qFatal("the first track has no gaps");
    return *std::ranges::max_element(timeline.tracks.front().gaps, {},
                                     [](const ExplainedGap& gap) { return gap.time.length(); });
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

    void anAxisEndsAtARoundValue()
    {
        QCOMPARE(Axis::upTo(37.7).most, 40);
        QCOMPARE(Axis::upTo(1000).most, 1000);
        QCOMPARE(Axis::upTo(0).most, 1);
    }

    void aZoomedAxisKeepsRoundTicks()
    {
        QCOMPARE((Axis{.most = 1000}.part(0.13, 0.42).ticks(4)), (std::vector<double>{200, 300, 400}));
        const Axis decades = Axis::logarithmicAround({3, 4000});
        QCOMPARE(decades.valueAt(0.5), 100);
        QCOMPARE(decades.part(0.1, 0.8).ticks(5), (std::vector<double>{10, 100, 1000}));
        // This part runs from 14.5 to 63, and so holds no power of ten.
        QCOMPARE(decades.part(0.29, 0.45).ticks(5), (std::vector<double>{20, 30, 40, 50, 60}));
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
        QCOMPARE(rowsOf(layOut(index, "", {.frames = SliceFilter::Frames::None})), "ab");
        QCOMPARE(rowsOf(layOut(index, "-min_micros 5")), "f|a");
        QCOMPARE(rowsOf(layOut(index, "-hide_name_regexes f,a")), "b");
    }

    void ownFramesLeaveOutThoseOfLibraries()
    {
        const auto index = openBytes(
            trace({pythonFrame("m.py(1): f", 0, 30), pythonFrame("torch/nn/x.py(2): g", 1, 20), hostOp("a", 2, 10)}));
        const Profile& profile = index->profile();
        const SliceId library = firstSliceNamed(profile, "torch/nn/x.py(2): g");
        const Timeline own = layOut(index, "", {.frames = SliceFilter::Frames::Own});
        QVERIFY(own.rowOf[firstSliceNamed(profile, "m.py(1): f")] && !own.rowOf[library]);
        QVERIFY(layOut(index, "", {.frames = SliceFilter::Frames::Own, .selectedFrame = profile.frameOf(library)})
                    .rowOf[library]);
    }

    void theGpuComesBeforeItsHost()
    {
        const Timeline timeline = layOut(stepsThatWaitForPython());
        QVERIFY(timeline.tracks.front().device != timeline.tracks.back().device);
        QCOMPARE(timeline.profile().slices.kind[timeline.rows.front().slices.front()], SliceKind::Accelerator);
    }

    void aGapSaysWhichFunctionItWaitsFor()
    {
        const Timeline timeline = layOut(stepsThatWaitForPython());
        const Profile& profile = timeline.profile();
        const std::vector<std::string> labels = labelsOf(profile, longestGapOf(timeline));
        QCOMPARE(labels.front(), "idle 5.01 ms, waiting for augment in m.py:1");
        QVERIFY(std::ranges::is_sorted(labels, std::greater(), &std::string::size));
        QVERIFY(!timeline.idleGaps->culprits.empty());
        for (const SliceId culprit : timeline.idleGaps->culprits)
            QCOMPARE(profile.name(culprit), "m.py(1): augment");
    }

    void aGapSaysWhichOpItWaitsFor()
    {
        const auto causeWith = [](const char* category, const char* name) {
            const Timeline timeline = layOut(openBytes(
                trace({stepMarker(1, 0, 1200), launch("aten::mm", 0, "gemm", 10, 50),
                       completeEvent(category, name, 60, 1000), launch("aten::mm", 1060, "gemm", 1070, 130)})));
            return describeCause(timeline.profile(), longestGapOf(timeline));
        };
        QCOMPARE(causeWith("cpu_op", "aten::sort"), "waiting for aten::sort");
        QCOMPARE(causeWith("user_annotation", kFetch), "waiting for input");
    }

    void aGapBeforeQueuedWorkDoesNotBlameTheHost()
    {
        const Timeline timeline =
            layOut(openBytes(trace({stepMarker(1, 0, 1200), launch("aten::mm", 0, "gemm", 10, 50),
                                    launch("aten::mm", 20, "gemm", 1070, 130), hostOp("aten::sort", 60, 1000)})));
        QCOMPARE(describeCause(timeline.profile(), longestGapOf(timeline)), "with its next kernel launched already");
        QVERIFY(timeline.idleGaps->culprits.empty());
    }

    void labelsHaveTheirTellingPartFirst()
    {
        const std::string longName =
            "void at::native::vectorized_elementwise_kernel<4, at::native::MulFunctor<float>>(int)";
        const auto index =
            openBytes(trace({pythonFrame("long/path/to/m.py(12): augment", 0, 30),
                             pythonFrame("nn.Module: Linear_0", 1, 20), launch("aten::mul", 2, longName, 20, 5)}));
        const auto labelOf = [&](std::string_view name) {
            return shortLabelOf(index->profile(), firstSliceNamed(index->profile(), name));
        };
        QCOMPARE(labelOf(longName), "vectorized_elementwise_kernel<MulFunctor>");
        QCOMPARE(labelOf("long/path/to/m.py(12): augment"), "augment  (m.py:12)");
        QCOMPARE(labelOf("nn.Module: Linear_0"), "Linear_0");
    }

    void slicesHaveTheHueOfTheirWork()
    {
        const auto index = openBytes(SimulatedProgram::repeating([](SimulatedProgram& program) {
            program.host("user_annotation", kFetch, 20);
            program.call(
                "step", [](SimulatedProgram& inner) { inner.launch("gemm", 50); }, "torch/optim/sgd.py");
            program.op("nccl:all_reduce", "ncclDevKernel_AllReduce", 50);
            program.copy("Memcpy HtoD (Pinned -> Device)", 50);
            program.host("cpu_op", "aten::sort", 20);
        }));
        const Colouring& colouring = colouringOf(*index);
        for (const auto& [name, hue] : std::map<std::string, Hue>{{"gemm", Hue::Matmul},
                                                                  {"ncclDevKernel_AllReduce", Hue::Communication},
                                                                  {"Memcpy HtoD (Pinned -> Device)", Hue::Copy},
                                                                  {"cudaLaunchKernel", Hue::Launching},
                                                                  {"cudaDeviceSynchronize", Hue::Waiting},
                                                                  {"aten::sort", Hue::HostCompute},
                                                                  {kFetch, Hue::Input},
                                                                  {"m.py(1): train", Hue::Python},
                                                                  {"torch/optim/sgd.py(1): step", Hue::Structure}})
            QVERIFY2(colouring.hueOf(firstSliceNamed(index->profile(), name)) == hue, name.c_str());
        QCOMPARE(colouring.huesOfKernels(), (std::set{Hue::Communication, Hue::Copy, Hue::Matmul}));
    }

    void anArrangementForgetsOnlyTheLanesThatAreGone()
    {
        const IndexPtr both = openBytes(trace({hostOp("a", 0, 10, "", 1), hostOp("b", 0, 10, "", 2)}));
        const Timeline timeline = layOut(both);
        const Track& kept = timeline.tracks.front();
        const Track& gone = timeline.tracks.back();
        Arrangement expected;
        expected.togglePin(kept);
        expected.toggleDevice(timeline, kept.device);
        Arrangement arrangement = expected;
        arrangement.hide(gone);
        arrangement.resize(gone, 80);

        const Arrangement whole = arrangement;
        QCOMPARE(arrangement.keepOnlyThoseOf(*both), 0U);
        QVERIFY(arrangement == whole);
        QCOMPARE(arrangement.keepOnlyThoseOf(*openBytes(trace({hostOp("a", 0, 10, "", 1)}))), 1U);
        QVERIFY(arrangement == expected);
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
