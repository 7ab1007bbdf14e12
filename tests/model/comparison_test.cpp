#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_gpu.h"
#include "support/simulated_ranks.h"

#include "compare/comparison.h"
#include "compare/differences.h"
#include "diagnosis/summary.h"

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

/// Returns a recording of one step, in which the op `a` runs `count` times.
IndexPtr runsTaking(int count, double micros)
{
    std::vector<std::string> events{stepMarker(0, 0, 1000)};
    for (int run = 0; run < count; ++run)
        events.push_back(hostOp("a", run * 50, micros));
    return openBytes(trace(events));
}

/// Returns a step of five ops on a batch of `rows` rows. The last has `lastColumns` columns.
IndexPtr batchOf(int rows, int lastColumns = 64, const std::string& gpuName = kH100Name)
{
    std::vector<GpuOp> ops;
    for (const char* type : {"aten::relu", "aten::gelu", "aten::tanh", "aten::exp"})
        ops.push_back({type, fmt::format("[[{},64]]", rows), 100});
    ops.push_back({"aten::sin", fmt::format("[[{},{}]]", rows, lastColumns), 100});
    return openBytes(stepOnGpu(ops, gpuName));
}

Lines differences(const IndexPtr& now, const IndexPtr& before)
{
    Lines lines;
    for (const Difference& each : differencesOf({now, before}))
        lines << QString::fromStdString(fmt::format("{}: {} to {}", each.key, each.before, each.now));
    return lines;
}

/// Returns a job in which one rank computes for longer than the others in every step. The total work is always the
/// same.
IndexPtr jobWithLateRank(double lateMicros, int rankCount = 4)
{
    SimulatedRanks job(rankCount);
    for (int step = 0; step < 4; ++step) {
        job.step([&] {
            for (int rank = 0; rank < rankCount; ++rank)
                job.compute(rank, "aten::mm", 3000 + (rank == 1 ? lateMicros : 0) - lateMicros / rankCount);
            job.allRanks("allreduce", 100);
        });
    }
    return job.open();
}

} // namespace

/// How rows are matched with a baseline, and when a change counts as more than noise.
class ComparisonTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aComparisonLeadsToTheWidenedLayer()
    {
        const auto slow = open("traces/torch_transformer_slow.pt.trace.json");
        const auto usual = open("traces/torch_transformer.pt.trace.json");
        const Summary summary = summaryOf(slow, usual);
        QVERIFY(summary.changedScopes.at(0).name.starts_with(
            "backward/forward/Transformer_0/Sequential_0/Block_1/FeedForward_1"));
        QVERIFY(
            summary.changedScopes.at(1).name.starts_with("forward/Transformer_0/Sequential_0/Block_1/FeedForward_1"));
        const Report report = ask(slow, "scope -max_depth all -order_by delta", usual);
        for (const RowId row : report.rows.ids()) {
            double sum = report.value(report.self(row), Figure::Time) -
                         report.baseline->scale(report.baseline->self[report.rows[row].node], Figure::Time);
            for (const RowId child : report.children(row))
                sum += report.change(child).micros;
            QVERIFY(std::abs(sum - report.change(row).micros) < 1e-6);
        }
    }

    void aProfileDoesNotDifferFromItself()
    {
        for (const char* view : {"code", "op", "scope", "graph"}) {
            const Report report =
                ask(open("recorded/towers"), std::string(view) + " -max_depth all", open("recorded/towers"));
            QCOMPARE(report.rows.size(),
                     ask(open("recorded/towers"), std::string(view) + " -max_depth all").rows.size());
            for (const RowId row : report.rows.ids())
                QCOMPARE(report.change(row).micros, 0);
        }
    }

    void movedLinesMatchAndOthersAreNewOrGone()
    {
        const Report code = ask(stepsTaking({30, 30, 30}, 45), "code", stepsTaking({10, 10}, 40));
        QCOMPARE(outline(code), "m.py:45:f=30");
        QCOMPARE(code.change(RowId(1)).micros, 20);
        const Report types = ask(stepsTaking({30}, 1, "new"), "op", stepsTaking({10}, 1, "old"));
        QCOMPARE(types.change(rowNamed(types, "new")).presence, Change::Presence::New);
        QCOMPARE(types.change(rowNamed(types, "old")).presence, Change::Presence::Gone);
    }

    void noiseIsTwoStandardErrorsOfTheBaseline()
    {
        // The baseline has variance 100 over 3 steps: 2 * sqrt(100 / 3 + 100 / 3).
        for (const auto& now : {stepsTaking({110, 120, 130}), stepsTaking({110, 900, 130})}) {
            const Report report = ask(now, "op -select wall_micros", stepsTaking({90, 100, 110}));
            EXPECT_NEAR(report.change(Report::root()).noiseMicros.value_or(0), 16.33, 0.001);
            EXPECT_NEAR(report.wallChange(Report::root()).noiseMicros.value_or(0), 16.33, 0.001);
        }
    }

    void manyStepsNarrowTheNoise()
    {
        const auto alternating = [](double mean) {
            std::vector<double> times;
            for (int step = 0; step < 2000; ++step)
                times.push_back(mean + (step % 4 < 2 ? 200 : -200));
            return stepsTaking(times);
        };
        // 2 * sqrt(2 * 200^2 / 2000)
        const Report report = ask(alternating(530), "op", alternating(500));
        QVERIFY(std::abs(*report.change(Report::root()).noiseMicros - 12.65) < 0.05);
        QVERIFY(report.change(Report::root()).isReal());
    }

    void aGroupOfSlicesHasItsOwnNoise()
    {
        const auto withSteadyShape = [](double steady) {
            std::vector<std::string> events;
            for (int step = 0; step < 3; ++step) {
                events.push_back(
                    completeEvent("user_annotation", "ProfilerStep#" + std::to_string(step), step * 1e4, 9000));
                events.push_back(completeEvent("cpu_op", "a", step * 1e4, steady, R"("Input Dims":[[1]])"));
                events.push_back(
                    completeEvent("cpu_op", "a", step * 1e4 + 500, 1 + step * 4000, R"("Input Dims":[[2]])"));
            }
            return openBytes(trace(events));
        };
        const Report report = ask(withSteadyShape(400), "op -group_by shape", withSteadyShape(100));
        QVERIFY(report.change(rowNamed(report, "1")).isReal());
        QVERIFY(report.change(rowNamed(report, "a")).isNoise());
    }

    void aChangeIsSplitIntoMoreRunsAndLongerRuns()
    {
        const QString fields = "delta_micros delta_from_count_micros delta_from_length_micros";
        const std::string command = "op -show_name_regexes a";
        QCOMPARE(table(runsTaking(7, 10), command, fields, runsTaking(8, 10)), Lines{"-10 | -10 | 0"});
        QCOMPARE(table(runsTaking(8, 12), command, fields, runsTaking(8, 10)), Lines{"16 | 0 | 16"});
        QCOMPARE(table(runsTaking(4, 20), command, fields, runsTaking(8, 10)), Lines{"0 | -40 | 40"});
    }

    void whatElseDiffersIsSaid()
    {
        QCOMPARE(differences(batchOf(32), batchOf(32)), Lines());
        QCOMPARE(differences(batchOf(64), batchOf(32)), Lines{"batch_size: 32 to 64"});
        QCOMPARE(differences(batchOf(32, 128), batchOf(32)), Lines());
        QCOMPARE(differences(batchOf(32), batchOf(32, 64, "Tesla V100")),
                 Lines{"device: Tesla V100 to NVIDIA H100 80GB HBM3"});
        QCOMPARE(differences(jobWithLateRank(0, 2), jobWithLateRank(0, 4)), Lines{"world_size: 4 to 2"});
        QCOMPARE(differences(stepsTaking({10}), runsTaking(1, 10)),
                 Lines{"profiler: PyTorch (ops alone) to PyTorch (stacks)"});
        EXPECT_HAS(QString::fromStdString(summaryOf(batchOf(64), batchOf(32)).notes.at(0)), "Batch size");
    }

    void aFindingThatIsGoneHasItsPredictionBesideTheGain()
    {
        const Summary mended = summaryOf(jobWithLateRank(0), jobWithLateRank(2000));
        QCOMPARE(mended.outcomes.size(), 1U);
        QCOMPARE(mended.outcomes[0].finding.kind, "straggler");
        QCOMPARE(mended.outcomes[0].state, FindingOutcome::State::Gone);
        EXPECT_NEAR(mended.predictedSavingMicros.value_or(0), 1500, 0.01);
        EXPECT_NEAR(mended.stepChange ? -mended.stepChange->change.micros : 0, 1500, 0.01);

        const Summary halfway = summaryOf(jobWithLateRank(1000), jobWithLateRank(2000));
        QCOMPARE(halfway.outcomes.at(0).state, FindingOutcome::State::Remains);
        QVERIFY(!halfway.predictedSavingMicros);
    }

    void aCauseThatAnotherFindingTakesInIsNotGone()
    {
        const Finding before{.kind = "unfused_optimizer"};
        QCOMPARE(stateOf(before, {}, {}), FindingOutcome::State::Gone);
        QCOMPARE(stateOf(before, {}, {.kindsWithinOthers = {"unfused_optimizer"}}), FindingOutcome::State::Remains);
        QCOMPARE(stateOf(before, {}, {.unchecked = {{"unfused_optimizer"}}}), FindingOutcome::State::Unchecked);
    }

    void kernelsThatOtherWorkHidesAreNotGone()
    {
        const auto run = [](const char* kernelName, double hostMicros) {
            std::vector<std::string> events{stepMarker(0, 0, std::max(hostMicros, 10'000.0) + 100),
                                            hostOp("aten::mm", 0, 20), runtimeCall("cudaLaunchKernel", 5, 5, 1),
                                            kernel(kernelName, 10, 10'000, 1), hostOp("aten::add", 30, hostMicros)};
            return openBytes(trace(events));
        };
        const IndexPtr before = run("ampere_sgemm_128x64_nn", 10);
        QCOMPARE(findingsOf(before), QStringList{"fp32_matmul"});
        const IndexPtr hidden = run("ampere_sgemm_128x64_nn", 20'000);
        QVERIFY(!findingsOf(hidden).contains("fp32_matmul"));
        QCOMPARE(summaryOf(hidden, before).outcomes.at(0).state, FindingOutcome::State::Remains);
        QCOMPARE(summaryOf(run("ampere_bf16_gemm", 20'000), before).outcomes.at(0).state, FindingOutcome::State::Gone);
    }

    void stepsAndRanksCompareWithinOneRecording()
    {
        QCOMPARE(ask(stepsTaking({10, 25}), "op -step 1 -baseline_step 0").change(Report::root()).micros, 15);
        const auto job = openFiles({{"rank0.json", trace({completeEvent("cpu_op", "a", 0, 4)})},
                                    {"rank1.json", trace({completeEvent("cpu_op", "a", 0, 9)})}});
        QCOMPARE(ask(job, "scope -account_type_regexes rank1/.* -baseline_account_type_regexes rank0/.*")
                     .change(RowId(1))
                     .micros,
                 5);
    }
};

QTEST_GUILESS_MAIN(ComparisonTest)
#include "comparison_test.moc"
