#include "support/expect.h"
#include "support/fixtures.h"

#include "diagnosis/summary_wording.h"
#include "load/step_marker.h"

using namespace opscope;
using namespace opscope::test;

namespace {

/// An annotation of each name and length, end to end, with one op inside.
IndexPtr annotated(const std::vector<std::pair<std::string, double>>& annotations)
{
    std::vector<std::string> events;
    double now = 0;
    for (const auto& [name, length] : annotations) {
        events.push_back(completeEvent("user_annotation", name, now, length));
        events.push_back(hostOp("aten::mm", now, length));
        now += length;
    }
    return openBytes(trace(events));
}

std::vector<double> stepMicrosOf(const IndexPtr& index)
{
    std::vector<double> micros;
    for (const StepTime& step : summaryOf(index).steps)
        micros.push_back(step.wallMicros);
    return micros;
}

QString sourceOf(const IndexPtr& index)
{
    return QString::fromStdString(describeStepSource(index->profile()));
}

} // namespace

/// Steps in recordings that do not mark them.
class StepsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void anAnnotationThatRepeatsIsTheStep()
    {
        const IndexPtr index = annotated({{"iteration 9", 100}, {"iteration 10", 120}, {"iteration 11", 110}});
        QCOMPARE(stepMicrosOf(index), (std::vector<double>{100, 120, 110}));
        EXPECT_HAS(sourceOf(index), "iteration");
    }

    void inferredStepsLeaveTheDefaultSumsAlone()
    {
        const IndexPtr index = annotated({{"iteration 1", 100}, {"iteration 2", 120}});
        QCOMPARE(table(index, "op", "name exec_micros").first(), "aten::mm | 220");
    }

    void whatHappensOnceOrIsALayerIsNoStep()
    {
        QCOMPARE(sourceOf(annotated({{"load", 100}, {"train", 100}})), "");
        QCOMPARE(sourceOf(annotated({{"layer 1", 100}, {"layer 2", 100}, {"layer 3", 100}})), "");
    }

    void aRealLoopIsFoundByItsOptimizer()
    {
        const IndexPtr index = open("planted/no_steps.json");
        EXPECT_HAS(sourceOf(index), "Optimizer.step");
        QCOMPARE(stepMicrosOf(index).size(), stepMicrosOf(open("planted/healthy.json")).size());
    }

    void prefillAndDecodeAreCountedApart()
    {
        const Summary summary = summaryOf(annotated({{"execute_context_2(900)_generation_0(0)", 5000},
                                                     {"execute_context_0(0)_generation_2(2)", 100},
                                                     {"execute_context_0(0)_generation_2(2)", 110},
                                                     {"execute_context_0(0)_generation_1(1)", 120}}));
        QCOMPARE(summary.stepKinds.size(), 2U);
        EXPECT_HAS(QString::fromStdString(describe(summary.stepKinds[0])), "prefill: 1 step, median 5.00ms");
        EXPECT_HAS(QString::fromStdString(describe(summary.stepKinds[1])), "decode: 3 steps, median 110us");
        QVERIFY(summary.plan.findings.empty());
    }

    void aMarkerReplacesTheProducersSteps()
    {
        const IndexPtr index = openBytes(trace(
            {stepMarker(1, 0, 1000), pythonFrame("m.py(3): token", 0, 400), pythonFrame("m.py(3): token", 100, 100),
             hostOp("aten::mm", 0, 400), pythonFrame("m.py(3): token", 400, 600), hostOp("aten::mm", 400, 600)}));
        QCOMPARE(stepMicrosOf(withStepMarker(*index, ".*token", Progress())), (std::vector<double>{400, 600}));
        QCOMPARE(stepMicrosOf(index), std::vector<double>{1000});
        QVERIFY_THROWS_EXCEPTION(UsageError, withStepMarker(*index, "nothing", Progress()));
    }
};

QTEST_GUILESS_MAIN(StepsTest)
#include "steps_test.moc"
