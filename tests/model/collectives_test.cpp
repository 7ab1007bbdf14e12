#include "ranks/heat.h"
#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_job.h"
#include "support/simulated_ranks.h"

#include <random>

using namespace opscope;
using namespace opscope::test;

namespace {

IndexPtr openJob(
    const SimulatedJob& job, const std::function<int(int rank)>& firstStepOf = [](int) { return 0; })
{
    std::vector<std::pair<std::string, std::string>> files;
    for (int rank = 0; rank < job.rankCount; ++rank)
        files.emplace_back("rank" + std::to_string(rank) + ".json", job.traceOf(rank, firstStepOf(rank)));
    return openFiles(files);
}

SimulatedJob withRank2LateBy(double micros)
{
    return {.computeMicros = [micros](int rank, int) { return rank == 2 ? 300 + micros : 300; }};
}

constexpr const char* kBandwidth =
    "name bytes run_count transfer_micros wait_micros algorithm_gb_per_s bus_gb_per_s missing_ranks";

} // namespace

/// Matching collectives across ranks, clocks, stragglers and the findings about them, on simulated jobs.
class CollectivesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aCollectiveIsSplitIntoTransferAndWaiting()
    {
        for (const bool statesGroups : {true, false}) {
            SimulatedJob job = withRank2LateBy(200);
            job.statesGroups = statesGroups;
            QCOMPARE(table(openJob(job), "collectives -step -1", kBandwidth),
                     Lines{"all_reduce | 4000000 | 1 | 50 | 150 | 80 | 120 | 0"});
            QCOMPARE(
                table(openJob(job), "ranks -step -1", "name wall_micros communication_micros wait_micros times_last"),
                (Lines{"rank2 | 1000 | 50 | 0 | 4", "rank0 | 1000 | 250 | 200 | 0", "rank1 | 1000 | 250 | 200 | 0",
                       "rank3 | 1000 | 250 | 200 | 0"}));
            job.collective = "allgather";
            QCOMPARE(table(openJob(job), "collectives", kBandwidth),
                     Lines{"all_gather | 16000000 | 4 | 200 | 600 | 320 | 240 | 0"});
        }
    }

    void everyKindIsSplitIntoTransferAndWaiting()
    {
        for (const char* name : {"broadcast", "reduce", "scatter", "gather", "all_to_all", "reduce_scatter"}) {
            SimulatedJob job = withRank2LateBy(200);
            job.collective = name;
            QCOMPARE(table(openJob(job), "collectives -step 1", "name transfer_micros wait_micros"),
                     Lines{QString("%1 | 50 | 150").arg(name)});
            QCOMPARE(summaryOf(openJob(job)).slowestRank, "rank2");
        }
    }

    void aReceiveWaitsForItsOwnPeer()
    {
        for (const bool statesPeers : {true, false}) {
            SimulatedRanks job(4);
            job.statesGroups = statesPeers;
            job.step([&] {
                job.compute(0, "aten::mm", 1005);
                job.compute(2, "aten::mm", 3005);
                job.send(0, 1, 100);
                job.send(2, 3, 100);
            });
            QCOMPARE(table(job.open(), "ranks -order_by name", "wait_micros"), (Lines{"0", "1005", "0", "3005"}));
        }
    }

    void transfersWithNoPeersThatEndTogetherArePaired()
    {
        // The middle rank receives on one stream and sends on another.
        const auto rankWith = [](const std::vector<std::string>& events) {
            return trace(events, R"("host_name":"h",)");
        };
        const auto transfer = [](double start, double end, int stream) {
            return kernel("ncclDevKernel_SendRecv", start, end - start, 0, "", stream);
        };
        const IndexPtr index = openFiles({{"rank0.json", rankWith({transfer(900, 1000, 7)})},
                                          {"rank1.json", rankWith({transfer(100, 1001, 7), transfer(910, 1010, 8)})},
                                          {"rank2.json", rankWith({transfer(500, 1011, 7)})}});
        QCOMPARE(table(index, "ranks -order_by name", "wait_micros"), (Lines{"0", "800", "410"}));
    }

    void aLateRootAlonePutsHostsOnOneClock()
    {
        SimulatedRanks job(3);
        job.clockSkewMicros = 9000;
        for (int step = 0; step < 4; ++step) {
            job.step([&] {
                job.python(1, "log", 3000);
                job.broadcast(1, 100);
            });
        }
        QCOMPARE(table(job.open(), "ranks -order_by name -step -1", "clock_offset_micros wait_micros"),
                 (Lines{"0 | 3000", "-9000 | 0", "-18000 | 3000"}));
    }

    void callsOfOneSequenceNumberMayDifferInSize()
    {
        SimulatedRanks job(2);
        job.elementsOf = [](int rank) { return 1000 * (rank + 1); };
        job.step([&] {
            job.python(1, "load", 700);
            job.allRanks("allgather", 100);
        });
        QCOMPARE(table(job.open(), "ranks -order_by name", "wait_micros"), (Lines{"700", "0"}));
    }

    void callsThatNameNoGroupAreSplitByTheirTimes()
    {
        SimulatedRanks job(4);
        job.statesGroups = false;
        for (int step = 0; step < 3; ++step) {
            job.step([&] {
                job.allRanks("allgather", 300, {0, 1});
                job.allRanks("allgather", 2000, {2, 3});
                job.compute(0, "aten::mm", 1700);
                job.compute(1, "aten::mm", 1700);
                job.allRanks("allreduce", 50);
            });
        }
        QCOMPARE(table(job.open(), "ranks -step -1", "wait_micros"), (Lines{"0", "0", "0", "0"}));
    }

    void dispatchAndCombineAreRowsOfTheirOwn()
    {
        const IndexPtr index = openBytes(trace({launch("a", 0, "void deep_ep::internode::dispatch<8>()", 10, 300),
                                                launch("b", 5, "void deep_ep::internode::combine<8>()", 310, 200)}));
        QCOMPARE(table(index, "collectives", "name transfer_micros"), (Lines{"dispatch | 300", "combine | 200"}));
    }

    void withRanksMissingBandwidthIsALowerBound()
    {
        const std::string alone = withRank2LateBy(200).traceOf(0);
        QCOMPARE(table(openBytes(alone), "collectives -step -1", kBandwidth),
                 Lines{"all_reduce | 4000000 | 1 | 250 | - | 16 | 24 | 3"});
        EXPECT_HAS(QString::fromUtf8(runProgram({"collectives", "-"}, QByteArray::fromStdString(alone)).out),
                   QString(u'\u2265') + " 24");
    }

    void computeBesideACollectiveHidesIt()
    {
        const IndexPtr index =
            openBytes(trace({runtimeCall("cudaLaunchKernel", 0, 5, 1), runtimeCall("cudaLaunchKernel", 5, 5, 2),
                             kernel("gemm", 10, 100, 1), kernel("ncclKernel_AllReduce", 80, 100, 2, "", 8)}));
        QCOMPARE(table(index, "collectives", "transfer_micros exposed_micros bytes"), Lines{"100 | 70 | -"});
        QCOMPARE(table(index, "collectives -time_range 0:50", "name"), Lines());
    }

    void hostsArePutOnOneClock()
    {
        SimulatedJob job = withRank2LateBy(200);
        job.clockErrorMicros = [](int host) { return host == 1 ? 2400 : 0; };
        const IndexPtr index = openJob(job);
        QCOMPARE(table(index, "ranks -order_by name -step 0", "clock_offset_micros wait_micros"),
                 (Lines{"0 | 200", "0 | 200", "-2400 | 0", "-2400 | 200"}));
        QCOMPARE(index->profile().micros(index->profile().end), 4000);
        EXPECT_HAS(notesOf(index), "clocks differ by up to 2.40ms");
        QCOMPARE(notesOf(openJob(withRank2LateBy(200))), "");
    }

    void ranksThatStartRecordingLaterAreLinedUp()
    {
        SimulatedJob job{.stepCount = 8, .computeMicros = [](int rank, int step) {
                             return 300 + 40 * (step * step % 5) + (rank == 2 ? 200 : 0);
                         }};
        job.marksSteps = false;
        const IndexPtr index = openJob(job, [](int rank) { return rank == 2 ? 2 : 0; });
        QCOMPARE(table(index, "ranks -order_by name", "wait_micros clock_offset_micros"),
                 (Lines{"1200 | 0", "1200 | 0", "0 | 0", "1200 | 0"}));
    }

    void sequenceNumbersComeBeforeOrder()
    {
        const auto rankWith = [](int rank, int sequence, double start, double micros) {
            const std::string stated =
                R"("Collective name":"allreduce","Process Group Name":"0","Seq":)" + std::to_string(sequence);
            return trace(
                {runtimeCall("cudaLaunchKernel", start - 5, 5, 1), kernel("ncclKernel", start, micros, 1, stated)},
                R"("host_name":"h","distributedInfo":{"rank":)" + std::to_string(rank) + "},");
        };
        const auto waitWith = [&](int sequence) {
            return table(openFiles({{"a", rankWith(0, 7, 10, 100)}, {"b", rankWith(1, sequence, 90, 20)}}),
                         "collectives", "wait_micros");
        };
        QCOMPARE(waitWith(7), Lines{"40"});
        QCOMPARE(waitWith(8), Lines{"-"});
    }

    void callsThatCannotHaveMetAreNotMatched()
    {
        const auto rankAt = [](double start) {
            return trace({launch("c", start, "ncclAllReduce", start + 10, start)}, R"("host_name":"h",)");
        };
        const Report report = ask(openFiles({{"rank0.json", rankAt(100)}, {"rank1.json", rankAt(900)}}), "collectives");
        EXPECT_HAS(QString::fromStdString(report.notes.back()), "1 collective could not be matched");
    }

    void aStragglerIsNamedWithWhatItDidLonger()
    {
        QCOMPARE(summaryOf(openJob(withRank2LateBy(25))).slowestRank, "");
        QCOMPARE(summaryOf(openJob(withRank2LateBy(35))).slowestRank, "rank2");
        const Finding finding = summaryOf(openJob(withRank2LateBy(200))).plan.findings.at(0);
        QCOMPARE(finding.kind, "straggler");
        QCOMPARE(finding.place.frame, "m.py:1:forward");
        EXPECT_HAS(QString::fromStdString(finding.evidence), "more in aten::mm");
        QCOMPARE(std::round(finding.microsAtStake), 150);
    }

    void noiseNamesFewRanks()
    {
        // The test's rate of false alarms is 5%, so 6 of 40 would be a rare accident.
        int namedCount = 0;
        for (int seed = 0; seed < 40; ++seed) {
            const auto jitter = [seed](int rank, int step) {
                return 300 + std::mt19937(seed * 1000 + rank * 50 + step)() % 150;
            };
            namedCount +=
                summaryOf(openJob({.rankCount = 2 + seed % 7, .computeMicros = jitter})).slowestRank.empty() ? 0 : 1;
        }
        QVERIFY2(namedCount < 6, qPrintable(QString::number(namedCount)));
        const auto once = [](int rank, int step) { return rank == 2 && step == 1 ? 800 : 300; };
        QCOMPARE(summaryOf(openJob({.rankCount = 16, .computeMicros = once})).slowestRank, "");
    }

    void manySmallCollectivesShouldBeFewer()
    {
        const auto kindsWith = [](int count, int elements) {
            return findingsOf(openJob({.collectivesInStep = count, .transferMicros = 4, .inputElements = elements}));
        };
        QCOMPARE(kindsWith(20, 1000), QStringList{"small_collectives"});
        QCOMPARE(kindsWith(19, 1000), QStringList());
        QCOMPARE(kindsWith(20, 64'000), QStringList());
    }

    void overlapSavesTheTransferAndNotTheWait()
    {
        const std::vector<Finding> findings = summaryOf(openJob(withRank2LateBy(200))).plan.findings;
        QCOMPARE(findings.at(1).kind, "communication");
        QCOMPARE(std::round(findings[1].microsAtStake), 50);
    }

    void rowsOfOneKindAreComparedBySize()
    {
        const IndexPtr before = openJob({.inputElements = 500});
        QCOMPARE(table(openJob({}), "collectives", "presence", before), (Lines{"new", "gone"}));
        QCOMPARE(table(openJob({.transferMicros = 80, .inputElements = 500}), "collectives", "delta_micros", before),
                 Lines{"30"});
    }

    void ranksThatAreAlikeLookAlike()
    {
        const IndexPtr index = openJob(withRank2LateBy(5));
        const Heat heat(index->profile(), jobOf(*index), Heat::Of::Wait);
        QCOMPARE(heat.micros[2 * heat.steps.size()], 0);
        QCOMPARE(heat.medianMicros, 5);
        QCOMPARE(heat.fullScaleMicros, 100);
    }

    void realRunsOverGloo()
    {
        const Summary late = summaryOf(open("planted/straggler"));
        QCOMPARE(late.slowestRank, "rank1");
        QCOMPARE(late.plan.findings.at(0).kind + " " + late.plan.findings[0].place.frame,
                 "straggler planted.py:51:read_shard");
        // The script delays the rank by 149ms. Two buckets wait side by side, and the first also while the second is
        // computed.
        QVERIFY(late.straggler->latenessMicros > 149'000 && late.straggler->latenessMicros < 200'000);
        QCOMPARE(summaryOf(open("planted/even")).slowestRank, "");
    }
};

QTEST_GUILESS_MAIN(CollectivesTest)
#include "collectives_test.moc"
