#include "support/expect.h"
#include "support/simulated_ranks.h"

using namespace opscope;
using namespace opscope::test;

namespace {

/// Four ranks each run `work` and then reduce, in every step.
SimulatedRanks jobDoing(const std::function<void(SimulatedRanks&, int rank, int step)>& work, int stepCount = 4)
{
    SimulatedRanks job(4);
    for (int step = 0; step < stepCount; ++step) {
        job.step([&] {
            for (int rank = 0; rank < job.rankCount(); ++rank)
                work(job, rank, step);
            job.allRanks("allreduce", 20);
        });
    }
    return job;
}

/// Four ranks compute for 2000us in each step. Before the step, each runs `log` for as long as it is given.
SimulatedRanks loggingFor(const std::array<double, 4>& logMicros)
{
    SimulatedRanks job(4);
    for (int step = 0; step < 4; ++step) {
        for (int rank = 0; rank < 4; ++rank)
            job.python(rank, "log", logMicros.at(rank));
        job.step([&] {
            for (int rank = 0; rank < 4; ++rank)
                job.compute(rank, "aten::mm", 2000);
            job.allRanks("allreduce", 20);
        });
    }
    return job;
}

/// Sends `batchCount` micro-batches through two stages, which take these times for a whole batch.
SimulatedRanks pipelineOf(double firstMicros, double secondMicros, int batchCount)
{
    SimulatedRanks job(2);
    for (int step = 0; step < 3; ++step) {
        job.step([&] {
            for (int batch = 0; batch < batchCount; ++batch) {
                job.compute(0, "aten::mm", firstMicros / batchCount);
                job.send(0, 1, 10);
                job.compute(1, "aten::mm", secondMicros / batchCount);
            }
            job.send(1, 0, 10);
        });
    }
    return job;
}

QString evidenceOf(const Finding& finding)
{
    return QString::fromStdString(finding.evidence);
}

bool isNear(double value, double expected)
{
    return std::abs(value - expected) <= 0.02 * expected;
}

} // namespace

/// Why ranks wait for each other, and what the job would gain. All jobs here are simulated.
class StragglersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void workThatOnlyOneRankDoesIsOneFindingAndCanGo()
    {
        const auto jobWith = [](double micros) {
            return jobDoing([&](SimulatedRanks& job, int rank, int) {
                job.python(rank, "load_shard", rank == 1 ? micros : 0);
                job.compute(rank, "aten::mm", 2000);
            });
        };
        const Summary summary = summaryOf(jobWith(3000).open());
        QCOMPARE(findingsOf(summary.index), QStringList{"straggler"});
        QCOMPARE(summary.plan.findings[0].place.frame, "m.py:1:load_shard");
        EXPECT_HAS(evidenceOf(summary.plan.findings[0]), "works longer");
        QVERIFY(
            isNear(summary.plan.findings[0].microsAtStake, jobWith(3000).microsPerStep() - jobWith(0).microsPerStep()));
    }

    void largerInputsAreCitedAndCanOnlyBeSharedOut()
    {
        const SimulatedRanks uneven = jobDoing([](SimulatedRanks& job, int rank, int) {
            job.compute(rank, "aten::gelu", rank == 2 ? 6000 : 2000, rank == 2 ? "[[96,512]]" : "[[32,512]]");
        });
        const SimulatedRanks even =
            jobDoing([](SimulatedRanks& job, int rank, int) { job.compute(rank, "aten::gelu", 3000); });
        const Summary summary = summaryOf(uneven.open());
        QCOMPARE(findingsOf(summary.index), QStringList{"straggler"});
        EXPECT_HAS(evidenceOf(summary.plan.findings[0]), "input shapes are larger");
        EXPECT_HAS(evidenceOf(summary.plan.findings[0]), "96");
        QVERIFY(isNear(summary.plan.findings[0].microsAtStake, uneven.microsPerStep() - even.microsPerStep()));
    }

    void aRankThatStartsLateIsToldFromOneThatWorksLonger()
    {
        const Summary summary = summaryOf(loggingFor({0, 0, 0, 1500}).open());
        QCOMPARE(summary.slowestRank, "rank3");
        QCOMPARE(findingsOf(summary.index), QStringList{"straggler"});
        EXPECT_HAS(evidenceOf(summary.plan.findings[0]), "starts its step late, 1.50ms after");
        QCOMPARE(summary.plan.findings[0].place.frame, "m.py:1:log");
        QVERIFY(isNear(summary.plan.findings[0].microsAtStake, 1500));
    }

    void ranksThatStartNearlyAsLateDoNotHideTheSaving()
    {
        const Finding finding = summaryOf(loggingFor({0, 0, 1480, 1500}).open()).plan.findings.at(0);
        EXPECT_HAS(evidenceOf(finding), "half as late: rank2.");
        QVERIFY(isNear(finding.microsAtStake, 1500));
    }

    void oneStepGainsNothingFromTheWaitsOfOthers()
    {
        const IndexPtr index = loggingFor({0, 0, 0, 1500}).open();
        Options options;
        options.step = {StepChoice::Kind::One, 3};
        const Summary summary = summarize({index, nullptr, &kOpView, options}, Progress());
        QVERIFY(isNear(summary.plan.findings.at(0).microsAtStake, 1500));
    }

    void aRankThatIsNearlyAlwaysLastIsLateHoweverMuchThatVaries()
    {
        SimulatedRanks job(2);
        for (const double lateMicros : {20'000.0, 900'000.0, 300.0}) {
            job.step([&] {
                for (int call = 0; call < 5; ++call) {
                    job.compute(0, "aten::mm", 10'000);
                    job.compute(1, "aten::mm", 10'000 + lateMicros / 5);
                    job.allRanks("allreduce", 20);
                }
            });
        }
        QCOMPARE(summaryOf(job.open()).slowestRank, "rank1");
    }

    void twoRanksThatAreLateForDifferentReasonsAreOneFinding()
    {
        const Summary summary = summaryOf(jobDoing([](SimulatedRanks& job, int rank, int) {
                                              job.python(rank, "log", rank == 1 ? 3000 : 0);
                                              job.python(rank, "read", rank == 2 ? 2950 : 0);
                                              job.compute(rank, "aten::mm", 2000);
                                          }).open());
        QCOMPARE(summary.plan.findings.at(0).place.frame, "m.py:1:log");
        EXPECT_HAS(evidenceOf(summary.plan.findings[0]), "half as late: rank2.");
        QVERIFY(isNear(summary.plan.findings[0].microsAtStake, 3000));
    }

    void aDelayThatShowsInTwoGroupsCountsOnceWhetherOrNotTheyAreNamed()
    {
        for (const auto& [statesGroups, skewMicros] : {std::pair(true, 0), {true, 7000}, {false, 0}}) {
            SimulatedRanks job(4);
            job.statesGroups = statesGroups;
            job.clockSkewMicros = skewMicros;
            for (int step = 0; step < 4; ++step) {
                job.step([&] {
                    job.python(2, "log", 3000);
                    job.allRanks("allgather", 200, {0, 1});
                    job.allRanks("allgather", 200, {2, 3});
                    job.allRanks("allreduce", 500);
                });
            }
            const Straggler straggler = summaryOf(job.open()).straggler.value_or(Straggler());
            QCOMPARE(straggler.rank, RankId(2));
            QVERIFY(isNear(straggler.latenessMicros, 3000));
        }
    }

    void oneStepShowsARankThatIsLateToOneOfManyCollectives()
    {
        SimulatedRanks job(4);
        job.step([&] {
            job.python(2, "log", 5000);
            for (int call = 0; call < 8; ++call) {
                job.allRanks("allreduce", 100);
                for (int rank = 0; rank < 4; ++rank)
                    job.compute(rank, "aten::mm", rank == call % 2 ? 520 : 500);
            }
        });
        QCOMPARE(summaryOf(job.open()).slowestRank, "rank2");
    }

    void aRankThatPassesOnTheDelayOfAnotherStageIsNotTheStraggler()
    {
        // Ranks 0 and 1 are the first stage, and ranks 2 and 3 the second.
        SimulatedRanks job(4);
        for (int step = 0; step < 3; ++step) {
            job.step([&] {
                job.compute(2, "aten::mm", 6000);
                job.compute(3, "aten::mm", 2000);
                job.send(2, 0, 10);
                job.send(3, 1, 10);
                job.allRanks("allreduce", 50, {0, 1});
                job.allRanks("allreduce", 50, {2, 3});
            });
        }
        QCOMPARE(summaryOf(job.open()).slowestRank, "rank2");
    }

    void oneStalledKernelIsNotUnequalWork()
    {
        const auto stallingOnce = [](SimulatedRanks& job, int rank, int) {
            for (int run = 0; run < 5; ++run)
                job.compute(rank, "aten::mm", rank == 1 && run == 2 ? 9000 : 400);
        };
        const Summary summary = summaryOf(jobDoing(stallingOnce, 1).open());
        QCOMPARE(findingsOf(summary.index), QStringList{"straggler"});
        EXPECT_HAS(evidenceOf(summary.plan.findings[0]), "stalled: it takes 9.00ms, where its other runs take 400us");
        QVERIFY(isNear(summary.plan.findings[0].microsAtStake, 8600));
    }

    void theVerdictAndItsTableAreOfTheSameTime()
    {
        // Rank 1 records one more step than rank 0 does, and a much longer one.
        SimulatedRanks job(2);
        job.step([&] { job.allRanks("allreduce", 1000); });
        job.beginStep(1);
        job.python(1, "save", 50'000);
        job.endStep(1);
        const Summary summary = summaryOf(job.open());
        QVERIFY(isNear(summary.split.total(), 1000));
        QCOMPARE(boundOf(summary.split), Bound::Communication);
        EXPECT_HAS(QString::fromStdString(summary.basisOfVerdict), "the 1 step that all ranks recorded");
    }

    void aPipelineHasABubbleForEachStageAndNoStraggler()
    {
        const Summary summary = summaryOf(pipelineOf(4000, 4000, 1).open());
        QCOMPARE(summary.slowestRank, "");
        QCOMPARE(findingsOf(summary.index), QStringList{"pipeline_bubble"});
        EXPECT_HAS(evidenceOf(summary.plan.findings[0]), "rank0 50%, rank1 50%");
        EXPECT_HAS(QString::fromStdString(summary.plan.findings[0].advice), "micro-batches");
        QCOMPARE(findingsOf(pipelineOf(40'000, 40'000, 16).open()), QStringList());
    }

    void theWaitForTheFirstStageInALaterCollectiveIsBubble()
    {
        SimulatedRanks job(2);
        for (int step = 0; step < 3; ++step) {
            job.step([&] {
                job.compute(0, "aten::mm", 2000);
                job.send(0, 1, 10);
                job.compute(1, "aten::mm", 6000);
                job.send(1, 0, 10);
                job.compute(0, "aten::mm", 4000);
                job.allRanks("allreduce", 10);
            });
        }
        const Summary summary = summaryOf(job.open());
        QCOMPARE(findingsOf(summary.index), QStringList{"pipeline_bubble"});
        EXPECT_HAS(evidenceOf(summary.plan.findings[0]), "rank0 50%, rank1 50%");
    }

    void aReceiveWhosePeerIsMissingIsNotBlamedOnTheNetwork()
    {
        SimulatedRanks job(2);
        job.step([&] {
            job.compute(0, "aten::mm", 8000);
            job.send(0, 1, 10);
            job.compute(1, "aten::mm", 8000);
            job.send(1, 0, 10);
        });
        QVERIFY(!findingsOf(job.open(0)).contains("communication"));
    }

    void unequalStagesArePartOfTheBubblesFinding()
    {
        const Summary summary = summaryOf(pipelineOf(70'000, 10'000, 16).open());
        QCOMPARE(findingsOf(summary.index), QStringList{"pipeline_bubble"});
        EXPECT_HAS(QString::fromStdString(summary.plan.findings[0].advice), "Move layers");
        QVERIFY(isNear(summary.plan.findings[0].microsAtStake, pipelineOf(70'000, 10'000, 16).microsPerStep() -
                                                                   pipelineOf(40'000, 40'000, 16).microsPerStep()));
    }
};

QTEST_GUILESS_MAIN(StragglersTest)
#include "stragglers_test.moc"
