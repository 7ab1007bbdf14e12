#include "support/expect.h"
#include "support/fixtures.h"

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

using Events = std::vector<std::string>;

Events operator+(Events first, const Events& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Returns a kernel with its launch, which takes 5us. The launch's start is its correlation id too.
Events launched(int launchStart, std::string_view name, int stream, double start, double duration)
{
    return {runtimeCall("cudaLaunchKernel", launchStart, 5, launchStart),
            onProcess("0", kernel(name, start, duration, launchStart, fmt::format(R"("stream":{})", stream), stream))};
}

/// Returns a call of 2us, whose start is its correlation id too.
Events called(int start, std::string_view name)
{
    return {runtimeCall(name, start, 2, start)};
}

/// Returns Kineto's record of the wait in the call that starts at `call`.
Events recordOf(int call, std::string_view kind, int stream, int awaitedStream = -1, int eventRecord = -1)
{
    const std::string arguments =
        fmt::format(R"("stream":{},"correlation":{},"wait_on_stream":{},"wait_on_cuda_event_record_corr_id":{})",
                    stream, call, awaitedStream, eventRecord);
    return {onProcess("0", completeEvent("cuda_sync", kind, call, 1, arguments, stream))};
}

Lines wallOfKernels(const Events& events)
{
    return table(openBytes(trace(events)), "kernels -select wall_micros -order_by name", "name wall_micros");
}

double savingOf(const Events& events, const std::string& whatIf)
{
    const Prediction prediction = predicted(openBytes(trace(events)), "kernels -what_if " + whatIf);
    return std::round(prediction.recordedMicros - prediction.predictedMicros);
}

/// A prefetch on stream 20 ends at 1015, hidden behind `first` on stream 7. Then `second` needs both.
Events hiddenPrefetch()
{
    return launched(10, "prefetch", 20, 15, 1000) + called(16, "cudaEventRecord") + launched(20, "first", 7, 25, 3000) +
           called(30, "cudaStreamWaitEvent") + launched(40, "second", 7, 3025, 500);
}

} // namespace

/// What streams and threads wait for, as recorded and as inferred. All traces here are simulated.
class WaitsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aRecordedWaitWinsOverAKernelThatEndsByChance()
    {
        const Events events = launched(10, "needed", 20, 15, 3000) + called(16, "cudaEventRecord") +
                              launched(20, "bystander", 21, 25, 2992) + called(30, "cudaStreamWaitEvent") +
                              launched(40, "consumer", 7, 3020, 500) + recordOf(30, "Stream Wait Event", 7, 20, 16);
        QCOMPARE(wallOfKernels(events), (Lines{"bystander | 0", "consumer | 505", "needed | 3000"}));
    }

    void aWaitThatComputeHidStillLimitsAWhatIf()
    {
        QCOMPARE(savingOf(hiddenPrefetch() + recordOf(30, "Stream Wait Event", 7, 20, 16), "first=0.1"), 2010);
    }

    void withNoRecordTheOrderOfTheCallsTells() { QCOMPARE(savingOf(hiddenPrefetch(), "first=0.1"), 2010); }

    void aGuessThatTheTimesRefuteIsDropped()
    {
        // The second wait is like the first, but its stream goes on while the work on the other still runs.
        const Events again = launched(50, "prefetch", 20, 1015, 2600) + called(56, "cudaEventRecord") +
                             called(60, "cudaStreamWaitEvent") + launched(70, "third", 7, 3525, 5000);
        QCOMPARE(savingOf(hiddenPrefetch() + again, "first=0.1"), 2700);
    }

    void anEventCoversOnlyTheWorkBeforeItsRecord()
    {
        const Events later = launched(25, "later", 20, 1015, 1500) + recordOf(30, "Stream Wait Event", 7, 20, 16);
        QCOMPARE(savingOf(hiddenPrefetch() + later, "first=0.1 -what_if later=0"), 2010);
    }

    void aWaitPassesThroughAStreamWithNoWork()
    {
        const Events relay = called(18, "cudaStreamWaitEvent") + recordOf(18, "Stream Wait Event", 99, 20, 16) +
                             called(26, "cudaEventRecord") + recordOf(30, "Stream Wait Event", 7, 99, 26);
        QCOMPARE(savingOf(hiddenPrefetch() + relay, "first=0.1"), 2010);
    }

    void aSynchronizeWaitsForWhatItsRecordNames()
    {
        const Events work = launched(10, "logits", 7, 15, 1000) + called(16, "cudaEventRecord") +
                            launched(20, "side", 20, 25, 993) + Events{hostOp("aten::sort", 1020, 500)};
        const Events ofStream{runtimeCall("cudaStreamSynchronize", 30, 990, 30)};
        const Events ofEvent{runtimeCall("cudaEventSynchronize", 30, 990, 30)};
        QCOMPARE(wallOfKernels(work + ofStream), (Lines{"logits | 0", "side | 993"}));
        QCOMPARE(wallOfKernels(work + ofStream + recordOf(30, "Stream Sync", 7)), (Lines{"logits | 1000", "side | 0"}));
        QCOMPARE(wallOfKernels(work + ofEvent + recordOf(30, "Event Sync", -1, 7, 16)),
                 (Lines{"logits | 1000", "side | 0"}));
    }

    void aKernelThatStartsInTheTailOfAnotherWaitedForRoom()
    {
        const auto startingAt = [](double start) {
            return wallOfKernels(launched(10, "a", 7, 15, 1000) + launched(20, "b", 8, start, 1000));
        };
        QCOMPARE(startingAt(995), (Lines{"a | 980", "b | 1000"}));
        QCOMPARE(startingAt(400), (Lines{"a | 0", "b | 1000"}));
    }

    void aQueuedKernelLosesItsLaunchLatencyAndACopyKeepsItsStaging()
    {
        // The second work starts 25us after its launch. With the first 20 times as long, it is queued until 2015.
        const Events first = launched(10, "first", 7, 15, 100);
        const Events copy{runtimeCall("cudaMemcpyAsync", 1000, 5, 1000),
                          onProcess("0", completeEvent("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", 1030, 500,
                                                       R"("correlation":1000)", 7))};
        QCOMPARE(savingOf(first + launched(1000, "second", 7, 1030, 500), "first=20"), 1030 - (2015 + 2));
        QCOMPARE(savingOf(first + copy, "first=20"), 1030 - (2015 + 25));
    }

    void aLoopOfQueriesIsAWait()
    {
        Events events = launched(10, "gemm", 7, 15, 2000) + Events{hostOp("aten::sort", 2030, 100)};
        for (int time = 20; time <= 2020; time += 10)
            events = events + called(time, "cudaEventQuery");
        QCOMPARE(wallOfKernels(events), Lines{"gemm | 2000"});
        QVERIFY(std::abs(savingOf(events, "gemm=0.5") - 1000) <= 10);
    }

    void aHostThatGoesOnAsItsKernelEndsPolledAFlag()
    {
        const auto resumingAt = [](int time) {
            return wallOfKernels(launched(10, "count", 7, 15, 2000) + launched(time, "next", 7, time + 5, 100));
        };
        QCOMPARE(resumingAt(2020), (Lines{"count | 2000", "next | 100"}));
        QCOMPARE(resumingAt(3500), (Lines{"count | 0", "next | 100"}));
    }

    void launchesThatReturnWithTheirKernelsAreWaits()
    {
        Events events{stepMarker(1, 0, 5100)};
        for (int call = 0; call < 5; ++call) {
            events.push_back(runtimeCall("cudaLaunchKernel", 1020 * call, 1015, call + 1));
            events.push_back(kernel("gemm", 1020 * call + 10, 1000, call + 1));
        }
        const IndexPtr index = openBytes(trace(events));
        QCOMPARE(boundOf(summaryOf(index).split), Bound::Accelerator);
        EXPECT_HAS(notesOf(index), "CUDA_LAUNCH_BLOCKING");
        QCOMPARE(savingOf(events, "gemm=0.5"), 2500);
    }

    void aFunctionThatEndsWithGloosCallWaitedForIt()
    {
        const IndexPtr index = openBytes(trace(
            {stepMarker(1, 0, 3100), pythonFrame("m.py(1): sync", 0, 3020), hostOp("c10d::allreduce_", 5, 10),
             completeEvent("user_annotation", "gloo:all_reduce", 20, 2990, "", 2), hostOp("aten::add", 3020, 80)}));
        QVERIFY(summaryOf(index).split[Activity::Communication] >= 2990);
    }

    void autogradsOwnWorkBelongsToWhereTheMainThreadWaits()
    {
        constexpr int kAutograd = 2;
        const IndexPtr index = openBytes(trace({
            stepMarker(1, 0, 1000),
            pythonFrame("m.py(3): train", 0, 1000),
            hostOp("aten::relu", 0, 10),
            completeEvent("user_annotation", "backward pass", 20, 900),
            hostOp("autograd::engine::evaluate_function: torch::autograd::AccumulateGrad", 30, 50, "", kAutograd),
            hostOp("c10d::allreduce_", 40, 20, "", kAutograd),
            runtimeCall("cudaLaunchKernel", 45, 5, 1, kAutograd),
            kernel("ncclKernel_AllReduce", 50, 800, 1),
        }));
        QCOMPARE(table(index, "code -select accelerator_micros -min_accelerator_micros 1", "name accelerator_micros"),
                 Lines{"m.py:3:train | 800"});
        EXPECT_HAS(outline(ask(index, "scope"), Figure::AcceleratorTime), "backward pass=800");
    }
};

QTEST_GUILESS_MAIN(WaitsTest)
#include "waits_test.moc"
