#include "support/expect.h"
#include "support/fixtures.h"

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

QList<double> stepMicrosOf(const IndexPtr& index)
{
    QList<double> micros;
    for (const StepTime& step : summaryOf(index).steps)
        micros += step.wallMicros;
    return micros;
}

std::string launchWithoutKernel(double start, int correlation)
{
    return hostOp("aten::mm", start, 200) + "," + runtimeCall("cudaLaunchKernel", start + 190, 10, correlation);
}

} // namespace

/// Time that was not recorded, and records that cannot be true, get a note and drive no advice.
class UnrecordedTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aBacklogBelongsToNoStep()
    {
        const IndexPtr index =
            openBytes(trace({stepMarker(0, 0, 100), stepMarker(1, 100, 100), kernel("old", 5, 695, 7, "", 100),
                             launch("mm", 10, "gemm", 700, 500), launch("mm", 110, "gemm", 1200, 500)}));
        QCOMPARE(stepMicrosOf(index), (QList<double>{500, 500}));
        QCOMPARE(summaryOf(index).acceleratorMicros, 500);
        QCOMPARE(table(index, "kernels -step none", "name"), Lines{"old"});
        EXPECT_HAS(notesOf(index), "launched before the recording");
    }

    void aLaunchThatIsMissingLaterIsNoBacklog()
    {
        const IndexPtr index = openBytes(trace(
            {stepMarker(0, 0, 1000), launch("mm", 10, "gemm", 20, 100), kernel("unlinked", 200, 700, 7, "", 100)}));
        QCOMPARE(stepMicrosOf(index), QList<double>{1000});
        QCOMPARE(summaryOf(index).acceleratorMicros, 800);
    }

    void waitingBehindUnseenWorkIsNotIdle()
    {
        const IndexPtr index =
            openBytes(trace({launch("mm", 0, "gemm", 8000, 1000), launch("mm", 40, "gemm", 9000, 1000)}));
        QCOMPARE(summaryOf(index).accelerators.at(0).idle, 0);
        QCOMPARE(findingsOf(index), QStringList());
        EXPECT_HAS(notesOf(index), "behind work that was not recorded");
    }

    void droppedKernelsAreNotIdleTime()
    {
        const IndexPtr index =
            openBytes(trace({stepMarker(0, 0, 1000), launchWithoutKernel(0, 1), stepMarker(1, 1000, 1000),
                             launch("aten::mm", 1000, "gemm", 1010, 990)}));
        const AcceleratorUse use = summaryOf(index).accelerators.at(0);
        QCOMPARE((QList{use.compute, use.idle, use.unrecorded}), (QList<Ticks>{990'000, 190'000, 820'000}));
        QCOMPARE(findingsOf(index), QStringList());
        EXPECT_HAS(notesOf(index), "no kernel was recorded for 1 of 2 launches");
    }

    void capturedLaunchesAreNotDropped()
    {
        const IndexPtr index = openBytes(trace(
            {launch("fill", 0, "k", 5, 10), runtimeCall("cudaStreamBeginCapture", 50, 5), launchWithoutKernel(100, 1),
             launchWithoutKernel(400, 2), runtimeCall("cudaStreamEndCapture", 700, 5)}));
        QCOMPARE(findingsOf(index), QStringList());
        EXPECT_HAS(notesOf(index), "2 of 3 launches were captured");
        QVERIFY(!notesOf(index).contains("no kernel was recorded"));
    }

    void aDriverCallDoesTheWorkOfItsRuntimeCall()
    {
        const IndexPtr index = openBytes(trace({hostOp("mm", 0, 30), runtimeCall("cudaLaunchKernel", 5, 20, 1),
                                                runtimeCall("cuLaunchKernel", 10, 10, 2), kernel("k", 30, 9, 2)}));
        QCOMPARE(notesOf(index), "");
    }

    void aCaptureOfTheHostAloneGetsNoAdvice()
    {
        const std::string memory = R"({"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":1,)"
                                   R"("args":{"Device Type":1,"Device Id":0,"Bytes":64,"Addr":8}})";
        const IndexPtr index = openBytes(trace({hostOp("aten::mm", 0, 900), memory}));
        QCOMPARE(findingsOf(index), QStringList());
        EXPECT_HAS(notesOf(index), "ProfilerActivity.CUDA");
    }

    void aRunawayKernelEndsAtTheNext()
    {
        const auto withFirstLasting = [](double micros) {
            return openBytes(trace({launch("a", 0, "first", 10, micros), launch("b", 5, "next", 110, 100),
                                    launch("b", 9, "next", 210, 100)}));
        };
        QCOMPARE(table(withFirstLasting(1'600'000), "kernels", "name exec_micros"),
                 (Lines{"next | 200", "first | 100"}));
        EXPECT_HAS(notesOf(withFirstLasting(1'600'000)), "outlasts");
        // A dependent launch overlaps its predecessor a little.
        QCOMPARE(table(withFirstLasting(104), "kernels", "name exec_micros"), (Lines{"next | 200", "first | 104"}));
        QCOMPARE(notesOf(withFirstLasting(104)), "");
    }

    void anEarlyClockIsMoved()
    {
        const auto earlyBy = [](double micros) {
            return openBytes(trace({stepMarker(0, 1000, 1000), launch("mm", 1010, "gemm", 1011 - micros, 900),
                                    stepMarker(1, 2000, 1000), launch("mm", 2010, "gemm", 2011 - micros, 900)}));
        };
        QCOMPARE(stepMicrosOf(earlyBy(670)), (QList<double>{1000, 1000}));
        EXPECT_HAS(notesOf(earlyBy(670)), "670us before their launch");
        QCOMPARE(notesOf(earlyBy(3)), "");
    }

    void aCountAtTheExportersCapIsMentioned()
    {
        const auto withEvents = [](int count) {
            std::string events = R"([{"ph":"X","name":"a","ts":0,"dur":1})";
            for (int event = 1; event < count; ++event)
                events += R"(,{"ph":"i","ts":1})";
            return notesOf(openBytes(events + "]"));
        };
        EXPECT_HAS(withEvents(1'000'000), "where exporters stop");
        QCOMPARE(withEvents(999'999), "");
    }

    void workOutsideTheStepsIsNoRegression()
    {
        const std::vector steps{stepMarker(0, 5000, 1000), hostOp("mm", 5010, 890)};
        std::vector warmedUp = steps;
        warmedUp.push_back(hostOp("warm_up", 0, 4000));
        QCOMPARE(ask(openBytes(trace(warmedUp)), "op", openBytes(trace(steps))).change(Report::root()).micros, 0);
    }

    void nestedGroupsAreNotSteps()
    {
        const auto grouped = [](int group, double start, double duration) {
            return completeEvent("", "a:Add", start, duration, fmt::format(R"("group_id":"{}")", group), group + 1);
        };
        const IndexPtr index = openBytes(trace(
            {named("process_name", 1, 0, "/host:CPU"), grouped(0, 0, 100), grouped(1, 20, 10), grouped(2, 100, 80)}));
        QCOMPARE(stepMicrosOf(index), (QList<double>{100, 80}));
        QCOMPARE(table(index, "op -step 0", "cpu_micros"), Lines{"110"});
    }
};

QTEST_GUILESS_MAIN(UnrecordedTest)
#include "unrecorded_test.moc"
