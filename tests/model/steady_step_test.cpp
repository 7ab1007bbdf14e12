#include "diagnosis/summary_wording.h"
#include "support/expect.h"
#include "support/simulated_program.h"

using namespace opscope;
using namespace opscope::test;

namespace {

using Body = SimulatedProgram::Body;
using Markers = SimulatedProgram::Markers;

/// Returns a letter for each step: `s` if it is steady, and `-` if not.
QString steadinessOf(const IndexPtr& index)
{
    QString letters;
    for (const Step& step : index->profile().steps)
        letters += step.isSteady ? 's' : '-';
    return letters;
}

void runLayer(SimulatedProgram& program)
{
    for (const char* name : {"norm", "attend", "project", "activate"})
        program.op(std::string("my::") + name, name, 250);
}

void runModel(SimulatedProgram& program)
{
    program.op("aten::embedding", "gather", 100);
    for (int layer = 0; layer < 3; ++layer)
        runLayer(program);
    program.op("aten::argmax", "pick", 100);
}

constexpr double kModelMicros = 3211;

} // namespace

/// What happens only at the beginning is set apart, and what recurs is not.
class SteadyStepTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void leadingStepsThatAreClearlySlowerAreStartUp()
    {
        QCOMPARE(steadinessOf(stepsTaking({120, 100, 100, 100})), "ssss");
        QCOMPARE(steadinessOf(stepsTaking({130, 100, 100, 100})), "-sss");
        QCOMPARE(steadinessOf(stepsTaking({900, 200, 100, 100, 100})), "--sss");
        QCOMPARE(steadinessOf(stepsTaking({200, 100, 100, 100, 100, 900})), "-sssss");
        QCOMPARE(steadinessOf(stepsTaking({100, 100, 100, 900})), "ssss");
    }

    void aPatternThatRecursIsSteadyAndNoSlowStep()
    {
        for (const std::vector<double>& times :
             {std::vector<double>{300, 100, 100, 100, 300, 100, 100, 100},
              std::vector<double>{100, 400, 100, 400, 100, 400}, std::vector<double>{500, 100, 100, 300, 100, 100}}) {
            QVERIFY(!steadinessOf(stepsTaking(times)).contains('-'));
            QCOMPARE(findingsOf(stepsTaking(times)), QStringList());
        }
        QCOMPARE(findingsOf(stepsTaking({100, 100, 100, 100, 100, 400, 100})), QStringList{"slow_step"});
    }

    void everyViewGivesTheMeanOfTheSteadySteps()
    {
        const IndexPtr index = stepsTaking({1000, 100, 120});
        QCOMPARE(table(index, "op -step steady -show_name_regexes a -select wall_micros,micros",
                       "name exec_micros wall_micros"),
                 Lines{"a | 110 | 110"});
        QCOMPARE(ask(index, "scope -step steady").period, "mean of 2 steady steps");
        const Summary summary = summaryOf(index);
        QCOMPARE(summary.stepMicros, summary.split.total());
        EXPECT_HAS(QString::fromStdString(describeSetApart(summary)), "of start-up (step ");
    }

    void aComparisonLeavesOutEachSidesStartUp()
    {
        const Summary summary = summaryOf(stepsTaking({100, 100, 100}), stepsTaking({1000, 100, 100}));
        QCOMPARE(summary.change.value().micros, 0);
    }

    void aMarkerWithNoWorkIsNoStep()
    {
        const IndexPtr index =
            openBytes(trace({stepMarker(1, 0, 1000), launch("aten::mm", 0, "gemm", 10, 980), stepMarker(2, 1000, 30),
                             runtimeCall("cudaDeviceSynchronize", 1005, 10)}));
        QCOMPARE(steadinessOf(index), "s");
        QCOMPARE(summaryOf(index).stepMicros, 1000);
        QCOMPARE(describeSetApart(summaryOf(index)), "Set apart: 1 step with no work.");
    }

    void loadingIsCutOutOfTheOnlyStep()
    {
        const Summary summary = summaryOf(openBytes(SimulatedProgram::repeating(
            [](SimulatedProgram& program) {
                program.overhead("Lazy Function Loading", 5000);
                runModel(program);
            },
            1)));
        QCOMPARE(summary.setApart.startUpMicros, 5000);
        QCOMPARE(summary.stepMicros, kModelMicros);
        QCOMPARE(summary.verdict.value().bound, Bound::Accelerator);
        QCOMPARE(table(summary.index, "op -step steady -show_name_regexes cudaFuncGetAttributes", "exec_micros"),
                 Lines{"0"});
    }

    void theProfilersTimeCountsOnlyWhereTheGpuWaitsForIt()
    {
        const auto requesting = [](bool isHidden) {
            return summaryOf(openBytes(SimulatedProgram::repeating([=](SimulatedProgram& program) {
                if (!isHidden && program.step == 2)
                    program.overhead("Activity Buffer Request", 2400);
                runModel(program);
                if (isHidden && program.step == 2)
                    program.overhead("Activity Buffer Request", 2400);
            })));
        };
        QCOMPARE(requesting(true).setApart.profilerMicros, 0);
        const Summary exposed = requesting(false);
        QCOMPARE(exposed.setApart.profilerMicros, 2400);
        QCOMPARE(exposed.stepMicros, kModelMicros);
        QCOMPARE(findingsOf(exposed.index).join(" "), "");
    }

    void theProgramsOwnWorkBeforeItsFirstKernelIsNoStartUp()
    {
        const Summary summary = summaryOf(openBytes(SimulatedProgram::once([](SimulatedProgram& program) {
            program.python("prepare", 50'000);
            program.host("cuda_runtime", "cudaMalloc", 200'000);
            runModel(program);
        })));
        QCOMPARE(summary.setApart.startUpMicros, 200'000);
        QCOMPARE(findingsOf(summary.index), QStringList{"python_code"});
        QCOMPARE(summary.plan.findings[0].place.frame, "m.py:1:prepare");
    }

    void aRecordingOfLittleButStartUpGetsNoAdvice()
    {
        const Summary summary = summaryOf(openBytes(SimulatedProgram::once([](SimulatedProgram& program) {
            program.host("cuda_runtime", "cudaFree", 900'000);
            program.python("initialise", 5000);
            runModel(program);
        })));
        QVERIFY(summary.plan.findings.empty());
        EXPECT_HAS(QString::fromStdString(describeUnchecked(summary.plan)), "goes on after the start-up");
    }

    void compilingIsStartUpOnlyIfItEnds()
    {
        const auto compilingIn = [](const std::set<int>& steps) {
            const Body body = [&](SimulatedProgram& program) {
                if (steps.contains(program.step))
                    program.host("user_annotation", "_compile.compile_inner (dynamo_timed)", 90'000);
                runModel(program);
            };
            return summaryOf(openBytes(SimulatedProgram::repeating(body, 4)));
        };
        QCOMPARE(compilingIn({1, 2, 3}).stepMicros, kModelMicros);
        QCOMPARE(findingsOf(compilingIn({1, 2, 3}).index).join(" "), "");
        QCOMPARE(compilingIn({1, 3, 4}).setApart.startUpMicros, 0);
        QCOMPARE(findingsOf(compilingIn({3}).index), QStringList{"compilation"});
        EXPECT_NEAR(compilingIn({1, 2, 3, 4}).plan.findings.at(0).microsAtStake, 90'000, 0.001);
    }

    void aLoopWithNoMarkerIsFoundFromItsOps()
    {
        const Summary summary = summaryOf(openBytes(SimulatedProgram::repeating(runModel, 6, Markers::None)));
        QCOMPARE(summary.steps.size(), 6U);
        QCOMPARE(summary.stepMicros, kModelMicros);
        QCOMPARE(describeStepSource(summary.profile()), "work that repeats, starting with aten::embedding");
    }

    void layersAndLoopsOverElementsAreNoSteps()
    {
        const Body manyLayers = [](SimulatedProgram& program) {
            program.op("aten::embedding", "gather", 100);
            for (int layer = 0; layer < 40; ++layer) {
                runLayer(program);
                program.python("between", 100);
            }
            program.op("aten::argmax", "pick", 100);
        };
        QCOMPARE(steadinessOf(openBytes(SimulatedProgram::once(manyLayers))), "");
        const Body addOne = [](SimulatedProgram& program) { program.op("aten::add_", "add", 500); };
        QCOMPARE(steadinessOf(openBytes(SimulatedProgram::repeating(addOne, 50, Markers::None))), "");
    }

    void whatLeadsUpToAnAnnotationIsPartOfItsStep()
    {
        const Body body = [](SimulatedProgram& program) {
            program.host("user_annotation", kFetch, 20'000);
            program.inside("user_annotation", "train_step", [](SimulatedProgram& inner) {
                runModel(inner);
                inner.synchronize();
            });
        };
        const Summary summary = summaryOf(openBytes(SimulatedProgram::repeating(body, 4, Markers::None)));
        EXPECT_NEAR(summary.stepMicros, 20'000 + kModelMicros, 0.001);
        QCOMPARE(summary.verdict.value().bound, Bound::Input);
    }

    void anOptimizerThatRunsInOneOfTheStepsMakesNoSlowStep()
    {
        const auto withExtra = [](const char* annotation) {
            const Body body = [=](SimulatedProgram& program) {
                runModel(program);
                if (program.step == 4)
                    program.inside("user_annotation", annotation,
                                   [](SimulatedProgram& inner) { inner.launch("update", 5000); });
            };
            return findingsOf(openBytes(SimulatedProgram::repeating(body, 6)));
        };
        QCOMPARE(withExtra("Optimizer.step#AdamW.step"), QStringList());
        QCOMPARE(withExtra("evaluate"), QStringList{"slow_step"});
    }

    void oneAnnotationOfAServerIsOneStep()
    {
        const Body pass = [](SimulatedProgram& program) {
            program.inside("user_annotation", "execute_context_0(0)_generation_8(8)", runModel);
        };
        QCOMPARE(steadinessOf(openBytes(SimulatedProgram::once(pass))), "s");
    }

    void graphsThatArePiecesOfAStepAreNoSteps()
    {
        const auto launching = [](const std::vector<const char*>& kernels, const char* annotation) {
            std::vector<std::string> events{completeEvent("user_annotation", annotation, 0, 10'000)};
            int position = 0;
            for (const char* name : kernels) {
                events.push_back(runtimeCall("cudaGraphLaunch", 1000.0 * position + 1, 10, position + 1));
                events.push_back(kernel(name, 1000.0 * position + 20, 900, position + 1));
                ++position;
            }
            return openBytes(trace(events))->profile().steps.size();
        };
        QCOMPARE(launching({"a", "a", "a", "a"}, "benchmark"), 4U);
        QCOMPARE(launching({"a", "b", "a", "b"}, "benchmark"), 2U);
        QCOMPARE(launching({"a", "a", "a", "a"}, "decode_step"), 0U);
    }

    void anOpThatOutlastsItsMarkerDoesNotStretchTheStep()
    {
        const IndexPtr index =
            openBytes(trace({stepMarker(1, 0, 1000), hostOp("a", 10, 900), hostOp("late", 500, 5000, "", 2),
                             stepMarker(2, 1000, 1000), hostOp("a", 1010, 900)}));
        QCOMPARE(summaryOf(index).stepMicros, 1000);
        for (const StepTime& step : summaryOf(open("programs/jax_late_worker.xplane.pb")).steps)
            QVERIFY(step.wallMicros > 7000 && step.wallMicros < 14'000);
    }

    void anUnfinishedOpEndsWithItsStep()
    {
        const IndexPtr index =
            openBytes(trace({stepMarker(1, 0, 1000), hostOp("a", 400, 9000, R"("finished":false)")}));
        QCOMPARE(table(index, "op -show_name_regexes a", "exec_micros"), Lines{"600"});
        QVERIFY(!findingsOf(open("programs/unfinished_op.json")).contains("slow_step"));
    }
};

QTEST_GUILESS_MAIN(SteadyStepTest)
#include "steady_step_test.moc"
