#include "support/expect.h"
#include "support/fixtures.h"

#include "diagnosis/summary_wording.h"
#include "profile/frames.h"
#include "selection/source_files.h"
#include "steps/unprofiled_step.h"
#include "writers/writers.h"

#include <QDir>
#include <QTemporaryDir>
#include <fmt/format.h>
#include <fmt/ranges.h>

using namespace opscope;
using namespace opscope::test;

namespace {

/// Simulates a trace of `opscope record`. Times are in microseconds.
struct SimulatedRecording {
    std::vector<std::string> events;
    std::vector<std::string> places;
    std::vector<std::int64_t> lineEvents;
    double latestLine = 0;
    std::string moreMembers;

    /// Adds a step's marker, with the recorder's work of 2 us around its start.
    void step(int number, double start, double duration)
    {
        events.push_back(pythonFrame("/lib/opscope/recorder/hooks.py(31): _opscope_work", start - 2, 2.5));
        events.push_back(pythonFrame("/lib/opscope/recorder/session.py(9): begin_step", start - 1.5, 1));
        events.push_back(stepMarker(number, start, duration));
    }

    void line(double time, int number, const char* function, const char* source)
    {
        lineEvents.push_back(std::llround((time - std::exchange(latestLine, time)) * 1000));
        lineEvents.push_back(std::ssize(places));
        places.push_back(fmt::format(R"(["/project/m.py",{},"{}","{}"])", number, function, source));
    }

    std::string json(const std::string& unprofiled = "[]", const std::string& header = "") const
    {
        return trace(events,
                     fmt::format(R"({}"opscopeRecording":{{"version":1,"host":"h","versions":{{"PyTorch":"2"}},)"
                                 R"("places":[{}],"line_events":[{}],{}"unprofiled_micros":{}}},)",
                                 header, fmt::join(places, ","), fmt::join(lineEvents, ","), moreMembers, unprofiled));
    }
};

/// Each step has 1,000 calls of 2 us, which are nearly all the profiler's, and then a loop of 800 us.
SimulatedRecording callsAndLoop()
{
    SimulatedRecording recording;
    recording.events.push_back(pythonFrame("m.py(1): <module>", 0, 20'000));
    for (int step = 0; step < 4; ++step) {
        const double start = 10 + step * 2912;
        recording.step(step, start, 2910);
        recording.line(start + 1, 20, "<module>", "split()");
        recording.events.push_back(pythonFrame("m.py(5): split", start + 2, 2000));
        recording.line(start + 2.5, 6, "split", "return [clean(w) for w in words]");
        for (int call = 0; call < 1000; ++call)
            recording.events.push_back(pythonFrame("<built-in function clean>", start + 3 + call * 2, 0.9));
        recording.line(start + 2003, 21, "<module>", "digest()");
        recording.events.push_back(pythonFrame("m.py(9): digest", start + 2004, 800));
        recording.line(start + 2005, 10, "digest", "total = 0");
        recording.line(start + 2006, 12, "digest", "total += i");
        recording.line(start + 2805, 22, "<module>", "a @ b");
        recording.events.push_back(hostOp("aten::mm", start + 2806, 100));
    }
    return recording;
}

/// Each step launches 100 kernels, one every 20 us, and then waits for the last.
SimulatedRecording launches(double kernelMicros)
{
    SimulatedRecording recording;
    const double stepMicros = std::max(20.0, kernelMicros + 1) * 100 + 40;
    for (int step = 0; step < 4; ++step) {
        const double start = 10 + step * (stepMicros + 2);
        recording.step(step, start, stepMicros);
        double kernelEnd = 0;
        for (int call = 0; call < 100; ++call) {
            const int id = 1 + step * 100 + call;
            const double opStart = start + 2 + call * 20;
            const double kernelStart = std::max(opStart + 14, kernelEnd + 1);
            recording.events.insert(recording.events.end(), {hostOp("aten::add", opStart, 15),
                                                             runtimeCall("cudaLaunchKernel", opStart + 5, 5, id),
                                                             kernel("add", kernelStart, kernelMicros, id)});
            kernelEnd = kernelStart + kernelMicros;
        }
        const double waitStart = start + 2001;
        recording.events.push_back(
            runtimeCall("cudaDeviceSynchronize", waitStart, std::max(kernelEnd + 2 - waitStart, 2.0)));
    }
    return recording;
}

double wallOf(const IndexPtr& index, std::string_view line)
{
    const Report report = ask(index, "code -step steady -max_depth all -select wall_micros");
    return report.wall()->whole[report.rows[rowNamed(report, line)].node];
}

} // namespace

/// What `opscope record` adds to a trace: lines, modules and the true step.
class RecordedTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void theRowsAreLinesAndNoneIsTheRecorders()
    {
        const IndexPtr index = openBytes(callsAndLoop().json());
        QCOMPARE(notesOf(index), "");
        QCOMPARE(table(index, "code -step 1 -max_depth all -order_by micros -min_micros 50", "name total_exec_micros"),
                 (Lines{"m.py:20:<module>:split() | 2002", ">m.py:6:split:return [clean(w) for w in words] | 2000",
                        ">><built-in function clean> | 900", "m.py:21:<module>:digest() | 802",
                        ">m.py:12:digest:total += i | 798", "m.py:22:<module>:a @ b | 106"}));
        for (const Frame& frame : index->profile().frames)
            QVERIFY(index->profile().strings[frame.file].find("recorder") == std::string_view::npos);
    }

    void aLineThatSeemsToBeginInsideACallBeginsBesideIt()
    {
        SimulatedRecording recording;
        recording.step(0, 10, 300);
        recording.events.insert(recording.events.end(),
                                {pythonFrame("m.py(1): main", 0, 400), pythonFrame("lib.py(1): first", 20, 100),
                                 pythonFrame("lib.py(5): second", 130, 100), hostOp("a", 140, 10)});
        recording.line(11, 2, "main", "first()");
        recording.line(130.4, 3, "main", "second()");
        QCOMPARE(table(openBytes(recording.json()), "code -max_depth all -step 0 -min_micros 1", "name"),
                 (Lines{"m.py:2:main:first()", ">lib.py:1:first", "m.py:3:main:second()", ">lib.py:5:second"}));
    }

    void manyShortCallsNoLongerOutrankASlowerLoop()
    {
        const IndexPtr asRecorded = openBytes(callsAndLoop().json());
        QVERIFY(wallOf(asRecorded, "m.py:20:<module>:split()") > wallOf(asRecorded, "m.py:21:<module>:digest()"));
        QVERIFY(!asRecorded->profile().profiledStepMicros);

        const IndexPtr index = openBytes(callsAndLoop().json("[[1100,1100],[1090,1110],[5000,1100]]"));
        const Summary summary = summaryOf(index);
        EXPECT_NEAR(summary.stepMicros, 1100, 0.005);
        EXPECT_NEAR(*index->profile().profiledStepMicros, 2910, 0.001);
        EXPECT_NEAR(*summary.cpuMicros, 1100, 0.005);
        EXPECT_NEAR(wallOf(index, "m.py:21:<module>:digest()"), 800, 0.01);
        EXPECT_NEAR(wallOf(index, "m.py:20:<module>:split()"), 200, 0.05);
        QCOMPARE(summary.plan.findings.front().place.frame, "m.py:12:digest");
        QCOMPARE(summary.plan.findings.front().place.source, "total += i");
        QCOMPARE(describeTrueStep(index->profile()), "A step takes 1.10ms without the profiler, and took 2.91ms with "
                                                     "it. The host's times are corrected for that.");
    }

    void aTrueStepThatIsLongerStretchesNothing()
    {
        const IndexPtr index = openBytes(callsAndLoop().json("[[4000]]"));
        EXPECT_NEAR(summaryOf(index).stepMicros, 2910, 0.001);
        EXPECT_HAS(QString::fromStdString(describeTrueStep(index->profile())), "may have missed a stall");
    }

    void kernelsKeepTheirLengthsAndFollowTheirLaunches()
    {
        const IndexPtr index = openBytes(launches(3).json("[[1200]]"));
        const Summary summary = summaryOf(index);
        EXPECT_NEAR(summary.stepMicros, 1200, 0.01);
        QCOMPARE(*summary.acceleratorMicros, 300.0);
        const Slices& slices = index->profile().slices;
        for (const SliceId slice : slices.ids()) {
            if (const SliceId launcher = slices.launcher[slice])
                QCOMPARE(slices.start[slice] - slices.end(launcher), 4 * index->profile().ticksPerMicro);
        }
    }

    void aHostThatIsCorrectedMayTurnOutToWaitForItsGpu()
    {
        QCOMPARE(summaryOf(openBytes(launches(15).json())).verdict->bound, Bound::Host);
        const Summary summary = summaryOf(openBytes(launches(15).json("[[1725]]")));
        EXPECT_NEAR(summary.stepMicros, 1725, 0.01);
        QCOMPARE(summary.verdict->bound, Bound::Accelerator);
    }

    void whatTheHostCannotExplainIsLeftAndSaid()
    {
        const IndexPtr index = openBytes(launches(50).json("[[4000]]"));
        QCOMPARE(*summaryOf(index).acceleratorMicros, 5000.0);
        EXPECT_HAS(QString::fromStdString(describeTrueStep(index->profile())), "The host does not explain 1.1");
    }

    void theGateGoesByTheTrueStep()
    {
        const auto judged = [](const std::string& before, const std::string& now) {
            const Question question{openBytes(now), openBytes(before), &kOpView};
            return judgeGrowth(question, usualGate(question), 10, Progress());
        };
        const std::string usual = launches(50).json("[[5000],[5020],[4980]]");
        QVERIFY(!judged(usual, launches(80).json("[[5100]]")).isRegression);
        const Judgement slower = judged(usual, launches(50).json("[[6000]]"));
        QVERIFY(slower.isRegression);
        QCOMPARE(slower.words, "the step without the profiler went from 5.00ms to 6.00ms (+20.0%), more than 10%");
        // Without a true step on both sides, the recorded times count.
        QVERIFY(judged(usual, launches(80).json()).isRegression);
    }

    void anExportKeepsTheLinesAndIsNotCorrectedAgain()
    {
        const IndexPtr index = openBytes(callsAndLoop().json("[[1100]]"));
        const Report all = ask(index, "graph -max_depth all -step all");
        const IndexPtr exported = openBytes(writeToString([&](Sink& sink) { writeTimeline(all, {}, sink); }));
        const std::string command = "code -step steady -max_depth all -select wall_micros";
        QCOMPARE(table(exported, command, "name wall_micros"), table(index, command, "name wall_micros"));
        QCOMPARE(describeTrueStep(exported->profile()), describeTrueStep(index->profile()));
    }

    void aWhatIfOnAFunctionsSliceNamesItsLines()
    {
        const IndexPtr index = openBytes(callsAndLoop().json());
        const Profile& profile = index->profile();
        for (const FrameId frame : profile.frames.ids()) {
            if (frameLabel(profile, frame) != "m.py:9:digest")
                continue;
            const Prediction prediction =
                predicted(index, fmt::format("code -step steady -what_if '{}=0'", regexForRowsOf(profile, frame)));
            EXPECT_NEAR(prediction.recordedMicros - prediction.predictedMicros, 800, 0.001);
            return;
        }
        QFAIL("the function has no frame");
    }

    void theSourceHasTheTimeOfEachLineUnlessItHasChanged()
    {
        const IndexPtr index = openBytes(callsAndLoop().json());
        const QTemporaryDir folder;
        const auto opened = [&](const std::string& lastLine) {
            writeTo(folder.filePath("m.py"), std::string(5, '\n') + "  return [clean(w) for w in words]\n\n\n\n" +
                                                 "  total = 0\n\n  total += i\n" + std::string(7, '\n') +
                                                 "split()\ndigest()\n" + lastLine);
            return openSource(index, index->profile().strings->find("/project/m.py"),
                              folder.filePath("m.py").toStdString(), {.step = {StepChoice::Kind::One, 1}}, Progress());
        };
        const SourceFile source = opened("a @ b");
        QVERIFY(!source.hasChanged);
        QCOMPARE(source.microsByLine.at(12), 798.0);
        QCOMPARE(source.microsByLine.at(22), 106.0);
        QVERIFY(opened("a * b").hasChanged);
    }

    void storedRecordingsOpenWhole()
    {
        for (const char* name : {"stored/recording_v1.pt.trace.json", "stored/timeline_v1_r6.json"}) {
            const IndexPtr index = open(name);
            QCOMPARE(notesOf(index), "");
            QCOMPARE(index->profile().versions, "PyTorch 2.10.0, Python 3.12.15");
            EXPECT_NEAR(*unprofiledStepMicros(index->profile()), 300.24, 1e-4);
            QCOMPARE(table(index, "scope -max_depth all -min_params 100", "name total_parameters"),
                     Lines{"encoder/encoder.0/weight | 4096"});
            QVERIFY(table(index, "code -max_depth all", "name")
                        .contains(R"(small.py:7:<module>:scores = model["encoder"](x) @ x)"));
        }
        const IndexPtr jax = open("stored/recording_v1.xplane.pb");
        EXPECT_NEAR(summaryOf(jax).stepMicros, 537.4, 0.005);
        QCOMPARE(table(jax, "code -fold_library -max_depth all", "name"),
                 (Lines{"tiny.py:9:<module>:weights = train_step(weights)",
                        ">tiny.py:5:train_step:return jnp.tanh(weights @ weights)"}));
    }

    void modulesHaveTheirNamesAndReplicasCountOnce()
    {
        SimulatedRecording recording;
        recording.step(0, 10, 100);
        recording.events.insert(recording.events.end(),
                                {pythonFrame("nn.Module: Net_0", 20, 50), pythonFrame("nn.Module: Linear_0", 30, 20),
                                 hostOp("aten::linear", 35, 10)});
        recording.moreMembers = R"("modules":[[-1,"Net","Net_0"],[0,"layers",""],[1,"layers.0","Linear_0"],)"
                                R"([1,"layers.1",""]],"parameters":[[2,"weight",[4,5],true],[3,"bias",[7],false]],)";
        const Lines expected{"Net/layers.0/weight | 20", "Net/layers.1/bias | 7"};
        const std::string command = "scope -max_depth all -select params -min_params 1";
        QCOMPARE(table(openBytes(recording.json()), command, "name total_parameters"), expected);
        QCOMPARE(table(openFiles({{"rank0.json", recording.json()}, {"rank1.json", recording.json()}}), command,
                       "name total_parameters"),
                 expected);
    }

    void anUnfinishedStepIsLeftOutButNotTheKernelsOfEarlierOnes()
    {
        SimulatedRecording recording;
        recording.step(0, 10, 50);
        recording.step(1, 62, 500);
        recording.events.insert(recording.events.end(),
                                {hostOp("a", 20, 20), runtimeCall("cudaLaunchKernel", 25, 5, 1), kernel("k", 70, 9, 1),
                                 hostOp("b", 70, 20), runtimeCall("cudaLaunchKernel", 75, 5, 2),
                                 kernel("k", 90, 5, 2)});
        recording.moreMembers = R"("unfinished_step":1,)";
        const IndexPtr index = openBytes(recording.json());
        QCOMPARE(index->profile().steps.size(), 1U);
        QCOMPARE(outline(ask(index, "op -step all -min_accelerator_micros 1"), Figure::AcceleratorTime), "a=9");
    }

    void aJobIsCorrectedOnlyAsAWhole()
    {
        const QTemporaryDir folder;
        for (const int rank : {0, 1}) {
            SimulatedRecording recording = callsAndLoop();
            for (int step = 0; step < 4; ++step)
                recording.events.push_back(completeEvent("user_annotation", "gloo:all_reduce", 2820 + step * 2912, 20));
            writeTo(
                folder.filePath(QString("rank%1.json").arg(rank)),
                recording.json("[[1100]]", fmt::format(R"("distributedInfo":{{"rank":{},"world_size":2}},)", rank)));
        }
        const Outcome alone = runProgram({"advise", folder.filePath("rank0.json")});
        EXPECT_HAS(alone.errors, "taking it out needs all ranks together");
        EXPECT_HAS(QString(alone.out), "A step takes 1.10ms without the profiler.");
        EXPECT_HAS(QString(runProgram({"advise", folder.path()}).out), "Wall time 1.10ms");
        const IndexPtr reduced = openBytes(runProgram({"reduce", folder.path()}).out.toStdString());
        QCOMPARE(notesOf(reduced), "");
        QVERIFY(reduced->profile().digests.back()->file.ends_with("rank1.json"));
    }

    void dataThatIsDamagedOrLaterCostsOnlyItself_data()
    {
        QTest::addColumn<QString>("written");
        QTest::addColumn<QString>("changed");
        QTest::addColumn<QString>("note");
        QTest::newRow("later") << "\"version\":1"
                               << "\"version\":2"
                               << "recorded by a later opscope, in format version 2";
        QTest::newRow("no such place") << "\"line_events\":["
                                       << "\"line_events\":[5,99999,"
                                       << "is damaged";
        QTest::newRow("half an event") << "\"line_events\":["
                                       << "\"line_events\":[5,"
                                       << "is damaged";
        QTest::newRow("a module in itself") << "\"places\""
                                            << "\"modules\":[[0,\"a\",\"\"]],\"places\""
                                            << "is damaged";
        QTest::newRow("a negative step") << "[[1100]]"
                                         << "[[-1]]"
                                         << "is damaged";
        QTest::newRow("an empty run") << "[[1100]]"
                                      << "[[]]"
                                      << "is damaged";
    }

    void dataThatIsDamagedOrLaterCostsOnlyItself()
    {
        QFETCH(const QString, written);
        QFETCH(const QString, changed);
        QFETCH(const QString, note);
        const IndexPtr index =
            openBytes(QString::fromStdString(callsAndLoop().json("[[1100]]")).replace(written, changed).toStdString());
        EXPECT_HAS(notesOf(index), note);
        QVERIFY(!unprofiledStepMicros(index->profile()));
        EXPECT_NEAR(summaryOf(index).stepMicros, 2910, 0.001);
    }
};

QTEST_GUILESS_MAIN(RecordedTest)
#include "recorded_test.moc"
