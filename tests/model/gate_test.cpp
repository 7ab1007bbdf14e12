#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_ranks.h"

#include "base/errors.h"
#include "compare/gate.h"

#include <random>

using namespace opscope;
using namespace opscope::test;

namespace {

/// Returns `passes`, `fails` or `refused` for a limit of 5%, followed by the gate's words if it has any.
QString judged(const IndexPtr& now, const IndexPtr& before, Gate gate = Gate::Time, StepChoice step = {})
{
    Question question{now, before};
    question.options.step = step;
    try {
        const Judgement judgement = judgeGrowth(question, gate, 5, Progress());
        return QString::fromStdString((judgement.isRegression ? "fails " : "passes ") + judgement.words).trimmed();
    } catch (const FileError& error) {
        return QString("refused ") + error.what();
    }
}

/// Returns a trace of four steps, each of which launches one kernel. Those from `firstLost` on were not recorded.
std::string kernelSteps(int firstLost = 4)
{
    std::vector<std::string> events;
    for (int step = 0; step < 4; ++step) {
        events.push_back(stepMarker(step, step * 1000, 1000));
        for (int launch = 0; launch < 10; ++launch) {
            const int correlation = step * 10 + launch + 1;
            const int start = step * 1000 + launch * 90;
            events.push_back(hostOp("aten::mm", start, 20));
            events.push_back(runtimeCall("cudaLaunchKernel", start + 5, 5, correlation));
            if (step < firstLost)
                events.push_back(kernel("gemm", start + 10, 80, correlation));
        }
    }
    return trace(events);
}

} // namespace

/// When `--fail_above` fails a run, when it passes it, and when it gives no verdict.
class GateTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aSlowdownCannotHideInItsOwnNoise()
    {
        const auto usual = stepsTaking({100, 101, 99, 100});
        for (const Gate gate : {Gate::Time, Gate::WallTime}) {
            QCOMPARE(judged(usual, usual, gate), "passes");
            EXPECT_HAS(judged(stepsTaking({100, 100, 900, 100}), usual, gate), "fails");
            EXPECT_HAS(judged(stepsTaking({120}), usual, gate), "fails");
        }
    }

    void aChangeWithinTheNoisePassesAndSaysSo()
    {
        for (const Gate gate : {Gate::Time, Gate::WallTime}) {
            const QString words = judged(stepsTaking({100, 110, 120}), stepsTaking({90, 100, 110}), gate);
            QVERIFY(words.startsWith("passes"));
            EXPECT_HAS(words, "within the baseline's noise");
        }
    }

    void aVeryNoisyBaselineGivesNoVerdict()
    {
        const auto noisy = stepsTaking({50, 150, 50, 150});
        EXPECT_HAS(judged(stepsTaking({120, 120}), noisy), "refused");
        EXPECT_HAS(judged(stepsTaking({900, 900}), noisy), "fails");
    }

    void theNumberOfStepsAndTheStartUpPlayNoPart()
    {
        const auto usual = stepsTaking({100, 100, 100});
        const auto longer = stepsTaking({900, 100, 100, 100, 100, 100, 100});
        QCOMPARE(judged(longer, usual), "passes");
        EXPECT_HAS(judged(longer, usual, Gate::Time, {StepChoice::Kind::All}), "refused");
        EXPECT_HAS(judged(stepsTaking({120, 120, 120}), longer), "fails");
    }

    void runsWithoutStepsMustDoTheSameWork()
    {
        const auto unmarked = [](int runs, double micros) {
            std::vector<std::string> events;
            for (int run = 0; run < runs; ++run)
                events.push_back(hostOp("a", run * 50, micros));
            return openBytes(trace(events));
        };
        EXPECT_HAS(judged(unmarked(2, 20), unmarked(2, 10)), "fails");
        EXPECT_HAS(judged(unmarked(2, 10), unmarked(1, 10)), "different numbers of iterations");
    }

    void aJobsStepIsThatOfItsSlowestRank()
    {
        const auto job = [](double lastRankMicros) {
            constexpr int kRankCount = 8;
            SimulatedRanks ranks(kRankCount);
            for (int step = 0; step < 3; ++step) {
                ranks.step([&] {
                    for (int rank = 0; rank < kRankCount; ++rank)
                        ranks.compute(rank, "aten::mm", rank == kRankCount - 1 ? lastRankMicros : 1000);
                });
            }
            return ranks.open();
        };
        for (const Gate gate : {Gate::Time, Gate::WallTime})
            EXPECT_HAS(judged(job(1200), job(1000), gate), "fails the slowest rank's");
    }

    void lostEventsGiveNoVerdict()
    {
        const std::string whole = kernelSteps();
        QCOMPARE(judged(openBytes(whole), openBytes(whole)), "passes");
        EXPECT_HAS(judged(openBytes(whole.substr(0, whole.size() * 3 / 4)), openBytes(whole)), "recording is cut");
        EXPECT_HAS(judged(openBytes(whole), openBytes(whole.substr(0, whole.size() * 3 / 4))), "baseline is cut");
        for (const int firstLost : {0, 2})
            EXPECT_HAS(judged(openBytes(kernelSteps(firstLost)), openBytes(whole)), "lacks some or all of its kernels");
    }

    void noisyRunsAreJudgedRightlyNearlyAlways()
    {
        constexpr int kTrials = 200;
        // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): every run must see the same steps.
        std::mt19937 random(1);
        const auto run = [&](double meanMicros) {
            std::normal_distribution<double> stepMicros(meanMicros, meanMicros * 0.05);
            std::vector<double> times(10);
            std::ranges::generate(times, [&] { return stepMicros(random); });
            return stepsTaking(times);
        };
        int falseAlarms = 0;
        int misses = 0;
        for (int trial = 0; trial < kTrials; ++trial) {
            const IndexPtr before = run(500);
            falseAlarms += judged(run(500), before).startsWith("passes") ? 0 : 1;
            misses += judged(run(600), before).startsWith("fails") ? 0 : 1;
        }
        QCOMPARE_LE(falseAlarms, kTrials / 20);
        QCOMPARE_LE(misses, kTrials / 100);
    }
};

QTEST_GUILESS_MAIN(GateTest)
#include "gate_test.moc"
