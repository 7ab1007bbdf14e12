#include "support/expect.h"
#include "support/fixtures.h"

#include "diagnosis/summary.h"

using namespace opscope;
using namespace opscope::test;

/// Where the summary says that a step's wall time goes.
class SummaryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void wallTimeSplitsExactly()
    {
        // Compute 100-400 and 300-500; communication 450-700; copies 50-150 and 650-800.
        const Summary summary = summaryOf(openBytes(
            trace({completeEvent("user_annotation", "ProfilerStep#1", 0, 1000), launch("a", 1, "gemm", 100, 300),
                   launch("a", 4, "gemm", 300, 200), launch("b", 7, "ncclKernel_AllReduce", 450, 250),
                   launch("c", 10, "Memcpy HtoD", 50, 100), launch("c", 13, "Memcpy DtoH", 650, 150),
                   completeEvent("python_function", "train.py(9): log", 850, 140),
                   completeEvent("cpu_op", "aten::to", 860, 120)})));
        const AcceleratorUse& use = summary.accelerators.at(0);
        QCOMPARE((QList{use.compute, use.communication, use.copies, use.idle}),
                 (QList<Ticks>{400'000, 200'000, 150'000, 250'000}));
        QCOMPARE(use.wall(), summary.wall);
        QCOMPARE(summary.longestGaps.at(0).time.length(), 200'000);
        QCOMPARE(summary.profile().name(summary.longestGaps[0].hostSlice), "aten::to");
        QCOMPARE(summary.idleByFrame.at(0).name, "train.py:9:log");
    }

    void theRankThatOthersWaitForIsNamed()
    {
        const auto rank = [](double arrival) {
            return trace(
                {launch("a", 0, "gemm", 5, arrival - 5), launch("b", 3, "ncclAllReduce", arrival, 1000 - arrival)});
        };
        QCOMPARE(summaryOf(openFiles({{"rank0.json", rank(500)}, {"rank1.json", rank(900)}})).slowestRank, "rank1");
        QCOMPARE(summaryOf(openFiles({{"rank0.json", rank(900)}, {"rank1.json", rank(900)}})).slowestRank, "");
    }

    void theSlowHalfOfTheStepsStandsOut()
    {
        const IndexPtr index = openBytes(
            trace({stepMarker(0, 0, 1000), hostOp("a", 0, 1000), stepMarker(1, 1000, 5000), hostOp("a", 1000, 5000)}));
        const std::vector<StepTime> steps = stepTimesOf(index->profile());
        QVERIFY(!steps.at(0).isOutlier);
        QVERIFY(steps.at(1).isSlow);
    }

    void aWarmUpStepIsAnOutlier()
    {
        const Summary summary = summaryOf(stepsTaking({900, 100, 104, 98}));
        QCOMPARE(summary.steps.size(), 4U);
        for (const StepTime& step : summary.steps)
            QCOMPARE(step.isOutlier, step.number == 0);
        QVERIFY(!summary.acceleratorMicros);
        QCOMPARE(summary.hostLanes.size(), 1U);
    }
};

QTEST_GUILESS_MAIN(SummaryTest)
#include "summary_test.moc"
