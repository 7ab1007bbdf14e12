#include "support/expect.h"
#include "support/fixtures.h"

#include "base/regex_list.h"

#include <random>

using namespace opscope;
using namespace opscope::test;

namespace {

/// The host launches a kernel of 900us, sorts for 600us meanwhile, and then waits for the kernel.
IndexPtr overlappedStep()
{
    return openBytes(trace({stepMarker(1, 0, 1000), hostOp("aten::mm", 0, 100),
                            runtimeCall("cudaLaunchKernel", 90, 10, 1), kernel("gemm", 100, 900, 1),
                            hostOp("aten::sort", 100, 600), runtimeCall("cudaDeviceSynchronize", 700, 300)}));
}

/// Three simulated steps of ops, launches on two streams, pauses and synchronizes, in random order and lengths.
std::string randomTrace(unsigned seed)
{
    std::mt19937 random(seed);
    const auto upTo = [&](unsigned most) { return static_cast<int>(1 + random() % most); };
    std::vector<std::string> events;
    std::array<int, 2> streamEnds{};
    int now = 0;
    int correlation = 0;
    for (int step = 1; step <= 3; ++step) {
        const int stepStart = now;
        for (int count = upTo(40); count > 0; --count) {
            const int length = 2 + upTo(200);
            const int choice = upTo(10);
            if (choice == 1) {
                const int end = std::max({now, streamEnds[0], streamEnds[1]}) + upTo(5);
                events.push_back(runtimeCall("cudaDeviceSynchronize", now, end - now));
                now = end;
                continue;
            }
            events.push_back(hostOp("op" + std::to_string(upTo(4)), now, length));
            now += length;
            if (choice > 4) {
                const int stream = upTo(2) - 1;
                const int start = std::max(now, streamEnds.at(stream)) + upTo(4);
                streamEnds.at(stream) = start + upTo(400);
                events.push_back(runtimeCall("cudaLaunchKernel", now - 2, 2, ++correlation));
                events.push_back(
                    kernel("k", start, streamEnds.at(stream) - start, correlation, R"("device":0)", 7 + stream));
            }
            now += upTo(20);
        }
        events.push_back(stepMarker(step, stepStart, now - stepStart));
    }
    return trace(events);
}

} // namespace

class WhatIfTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void workOffThePathGainsNothing()
    {
        QCOMPARE(predicted(overlappedStep(), "op -what_if aten::sort=0").predictedMicros, 1000);
    }

    void aGainStopsWhereSomethingElseLimitsTheStep()
    {
        QCOMPARE(std::lround(predicted(overlappedStep(), "kernels -what_if gemm=0.75").predictedMicros), 775);
        const Prediction gone = predicted(overlappedStep(), "kernels -what_if gemm=0");
        QVERIFY(std::abs(gone.predictedMicros - 700) < 0.01);
        QCOMPARE(gone.nextOwner, "aten::sort");
        QCOMPARE(boundOf(gone.split), Bound::Host);
    }

    void slowerWorkComesOntoThePath()
    {
        QVERIFY(std::abs(predicted(overlappedStep(), "op -what_if aten::sort=2").predictedMicros - 1300) < 0.01);
    }

    void whatIfsOfSeveralViewsCombine()
    {
        const Prediction both = predicted(overlappedStep(), "op -what_if aten::sort=0.25 -what_if @kernels:gemm=0.5");
        QCOMPARE(std::lround(both.predictedMicros), 550);
    }

    void aRegexMustMatchAWholeName()
    {
        const Prediction prediction = predicted(overlappedStep(), "op -what_if mm=0");
        QCOMPARE(prediction.predictedMicros, 1000);
        QCOMPARE(prediction.unmatched, std::vector<std::string>{"mm"});
    }

    void aFunctionTakesInWhatItCalls()
    {
        const IndexPtr index = openBytes(
            trace({stepMarker(1, 0, 1000), pythonFrame("m.py(1): main", 0, 1000), pythonFrame("m.py(5): load", 0, 600),
                   hostOp("aten::stack", 400, 200), hostOp("aten::mm", 600, 400)}));
        QCOMPARE(predicted(index, "code -what_if .*:load=0.5").predictedMicros, 700);
    }

    void aBadFactorIsRefused()
    {
        for (const std::string value : {"a", "a=", "a=-1", "a=nan", "a=fast", "(=1"})
            QVERIFY_THROWS_EXCEPTION(UsageError, ask(overlappedStep(), "op -what_if '" + value + "'"));
    }

    void propertiesHoldForRandomTraces()
    {
        for (unsigned seed = 1; seed <= 60 && !QTest::currentTestFailed(); ++seed)
            checkWhatIfProperties(openBytes(randomTrace(seed)), "op", seed % 2 == 0 ? "op1" : "op[23]|cuda.*");
    }

    void propertiesHoldForRealRecordings()
    {
        for (const QString& name : traceFixtures() + QStringList{"recorded/towers", "planted/slow_loader.json"}) {
            const IndexPtr index = open(name.toStdString());
            checkWhatIfProperties(index, "op", regexFor(ask(index, "op -order_by wall_micros").name(RowId(1))));
        }
    }
};

QTEST_GUILESS_MAIN(WhatIfTest)
#include "what_if_test.moc"
