#include "support/expect.h"
#include "support/simulated_ranks.h"

#include <fmt/format.h>

#include <random>

using namespace opscope;
using namespace opscope::test;

namespace {

double predictedMicros(const IndexPtr& index, const std::string& command)
{
    return predicted(index, command + " -step -1").predictedMicros;
}

/// Three ranks compute for 1000us and reduce for 100us. Before that, each runs `load` for as long as it is given.
SimulatedRanks loadingFor(const std::array<double, 3>& loadMicros, double clockSkewMicros = 0)
{
    SimulatedRanks job(3);
    job.clockSkewMicros = clockSkewMicros;
    for (int step = 0; step < 4; ++step) {
        job.step([&] {
            for (int rank = 0; rank < 3; ++rank) {
                job.python(rank, "load", loadMicros.at(rank));
                job.compute(rank, "aten::mm", 1000);
            }
            job.allRanks("allreduce", 100);
        });
    }
    return job;
}

/// Runs a seeded mix of host work, kernels and collectives of each kind. `slow` takes `factor` times its usual time.
SimulatedRanks randomJob(unsigned seed, double factor, double clockSkewMicros = 0, bool statesGroups = true)
{
    std::mt19937 random(seed);
    const auto below = [&](int end) { return static_cast<int>(random() % end); };
    SimulatedRanks job(2 + below(4));
    job.clockSkewMicros = clockSkewMicros;
    job.statesGroups = statesGroups;
    const auto anyMove = [&] {
        const int rank = below(job.rankCount());
        const int other = (rank + 1 + below(job.rankCount() - 1)) % job.rankCount();
        const double micros = 100 + below(900);
        const std::vector<std::function<void()>> moves{
            [&] { job.python(rank, "slow", micros * factor); },
            [&] { job.python(rank, "other", micros); },
            [&] { job.compute(rank, "aten::mm", micros); },
            [&] { job.synchronize(rank); },
            [&] { job.allRanks("allreduce", micros / 4); },
            [&] {
                job.allRanks("allgather", micros / 4, {std::min(rank, other), std::max(rank, other)});
            },
            [&] { job.send(rank, other, micros / 4); },
        };
        moves[below(static_cast<int>(moves.size()))]();
    };
    for (int step = 0; step < 4; ++step) {
        job.step([&] {
            job.python(below(job.rankCount()), "slow", 500 * factor);
            for (int count = 0; count < 25; ++count)
                anyMove();
            job.allRanks("allreduce", 50);
        });
    }
    return job;
}

void checkProperties(const IndexPtr& index)
{
    const Prediction same = predicted(index, "code -step -1 -what_if .*:slow=1");
    const double rounding = 1e-6 * same.recordedMicros;
    QVERIFY2(std::abs(same.split.total() - same.recordedMicros) <= 0.01 * same.recordedMicros,
             fmt::format("{} {}", same.split.total(), same.recordedMicros).c_str());
    for (const char* view : {"code", "op", "kernels"}) {
        const Report report = ask(index, fmt::format("{} -step -1 -select wall_micros", view));
        QVERIFY(std::abs(report.wall()->whole[ViewTree::root()] - same.recordedMicros) <= rounding);
    }
    for (const char* rows : {"@code:.*:slow", "@op:aten::mm", "@collectives:.*", "@ranks:rank1"})
        checkWhatIfProperties(index, "op -step -1", rows);
}

} // namespace

/// The critical path and the replay cross from rank to rank. All jobs here are simulated.
class JobReplayTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aFunctionThatDelaysAllRanksOwnsAllOfTheDelay()
    {
        for (const double skew : {0.0, 70'000.0, -2400.0}) {
            const IndexPtr index = loadingFor({0, 3000, 0}, skew).open();
            QCOMPARE(table(index, "code -step -1 -select wall_micros -show_name_regexes .*:load", "wall_micros"),
                     Lines{"3000"});
            QCOMPARE(std::round(predictedMicros(index, "code -what_if .*:load=0")),
                     loadingFor({0, 0, 0}).microsPerStep());
        }
    }

    void oneRankCountedAloneShowsItsOwnWait()
    {
        const Summary summary = summaryOf(loadingFor({0, 3000, 0}).open());
        QCOMPARE(std::round(summary.split[Activity::Communication]), 100);
        const Lines rows =
            table(summary.index, "kernels -step -1 -select wall_micros -account_type_regexes rank0/.*", "wall_micros");
        QCOMPARE(rows, (Lines{"3100", "1000"}));
    }

    void aGainEndsWhereTheNextRankIsLast()
    {
        const IndexPtr index = loadingFor({1000, 3000, 0}).open();
        const auto whatIf = [&](const std::string& words) { return std::round(predictedMicros(index, words)); };
        QCOMPARE(whatIf("code -what_if .*:load=0@rank1"), loadingFor({1000, 0, 0}).microsPerStep());
        QCOMPARE(whatIf("code -what_if .*:load=0@rank0"), loadingFor({0, 3000, 0}).microsPerStep());
        QCOMPARE(whatIf("code -what_if .*:load=0@rank[01]"), loadingFor({0, 0, 0}).microsPerStep());
        QCOMPARE(whatIf("code -what_if .*:load=0.5@rank1 -what_if .*:load=2@rank0"),
                 loadingFor({2000, 1500, 0}).microsPerStep());
        QCOMPARE(predicted(index, "code -what_if .*:load=0@rank9").unmatched, std::vector<std::string>{"@rank9"});
    }

    void aRanksRowStandsForItsWorkAndNotItsTransfers()
    {
        const double micros = predictedMicros(loadingFor({0, 3000, 0}).open(), "ranks -what_if rank1=0.5");
        QVERIFY2(std::abs(micros - (1500 + 500 + 100)) < 10, qPrintable(QString::number(micros)));
    }

    void aBroadcastWaitsForItsRootAlone()
    {
        const auto jobWith = [](double rootMicros, double otherMicros) {
            SimulatedRanks job(3);
            job.step([&] {
                job.python(0, "log", rootMicros);
                job.python(2, "load", otherMicros);
                job.broadcast(0, 50);
                job.compute(1, "aten::mm", 4000);
            });
            return job;
        };
        const IndexPtr index = jobWith(2000, 3000).open();
        QCOMPARE(table(index, "ranks -order_by name", "wait_micros"), (Lines{"0", "2000", "0"}));
        QVERIFY(std::abs(predictedMicros(index, "code -what_if .*:log=0") - jobWith(0, 3000).microsPerStep()) < 1);
        QVERIFY(std::abs(predictedMicros(index, "code -what_if .*:load=2") - jobWith(2000, 6000).microsPerStep()) < 1);
    }

    void onlyTheRootOfAReduceOrAGatherWaits()
    {
        for (const char* name : {"reduce", "gather"}) {
            const auto jobWith = [&](double micros) {
                SimulatedRanks job(3);
                job.step([&] {
                    job.python(1, "load", micros);
                    job.toRoot(name, 0, 50);
                });
                return job;
            };
            const IndexPtr index = jobWith(2000).open();
            QCOMPARE(table(index, "ranks -order_by name", "wait_micros"), (Lines{"2000", "0", "0"}));
            QVERIFY(std::abs(predictedMicros(index, "code -what_if .*:load=0.25") - jobWith(500).microsPerStep()) < 1);
        }
    }

    void predictionsComeTrueInRandomJobs()
    {
        for (unsigned seed = 1; seed <= 20; ++seed) {
            const IndexPtr index = randomJob(seed, 1, seed % 2 == 0 ? 0 : 3000).open();
            for (const double factor : {0.0, 0.5, 2.0}) {
                const double micros = predictedMicros(index, fmt::format("code -what_if .*:slow={}", factor));
                const double measured = randomJob(seed, factor).microsPerStep();
                QVERIFY2(std::abs(micros - measured) < 0.01 * measured,
                         fmt::format("seed {}, factor {}: {} for {}", seed, factor, micros, measured).c_str());
            }
        }
    }

    void propertiesHoldWithSkewedClocksAndMissingRanks()
    {
        for (unsigned seed = 1; seed <= 24 && !QTest::currentTestFailed(); ++seed) {
            const SimulatedRanks job = randomJob(seed, 1, std::array{0, 15, -900, 50'000}[seed % 4], seed % 3 != 0);
            checkProperties(job.open(job.rankCount() > 2 && seed > 12 ? std::optional(0) : std::nullopt));
        }
    }

    void callsThatWaitForEachOtherInACircleMakeNoCycle()
    {
        // The two ranks run two collectives in opposite orders, which no program that ends can do.
        const auto rankWith = [](int rank, int firstGroup, int secondGroup) {
            const auto stated = [](int group) {
                return fmt::format(R"("Collective name":"allreduce","Process Group Name":"{}","Seq":1)", group);
            };
            return trace({stepMarker(1, 0, 1100), pythonFrame("m.py(1): slow", 0, 10),
                          runtimeCall("cudaLaunchKernel", 10, 5, 1), runtimeCall("cudaLaunchKernel", 15, 5, 2),
                          kernel("ncclKernel", 20, 900, 1, stated(firstGroup)),
                          kernel("ncclKernel", 920, 100, 2, stated(secondGroup))},
                         fmt::format(R"("host_name":"h","distributedInfo":{{"rank":{}}},)", rank));
        };
        checkProperties(openFiles({{"a", rankWith(0, 1, 2)}, {"b", rankWith(1, 2, 1)}}));
    }

    void aPredictionSaysThatRanksAreMissing()
    {
        const Outcome outcome = runProgram({"op", "-", "-what_if", "aten::mm=0.5"},
                                           QByteArray::fromStdString(loadingFor({0, 3000, 0}).traceOf(0)));
        EXPECT_HAS(QString::fromUtf8(outcome.out), "lacks 2 ranks");
    }
};

QTEST_GUILESS_MAIN(JobReplayTest)
#include "job_replay_test.moc"
