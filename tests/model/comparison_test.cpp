#include "support/expect.h"
#include "support/fixtures.h"

#include "compare/comparison.h"
#include "diagnosis/summary.h"

using namespace opscope;
using namespace opscope::test;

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
        QVERIFY(isRegression(report, 5));
        QVERIFY(!isRegression(report, 5000));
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

    void noiseIsWelchsInterval()
    {
        // Both have variance 100 over 3 steps, so 4 degrees of freedom: 2.776 * sqrt(200 / 3).
        const Report noisy = ask(stepsTaking({110, 120, 130}), "op", stepsTaking({90, 100, 110}));
        QVERIFY(std::abs(*noisy.change(Report::root()).noiseMicros - 22.666) < 0.01);
        QVERIFY(!isRegression(noisy, 5));
        QVERIFY(isRegression(ask(stepsTaking({119, 120, 121}), "op", stepsTaking({99, 100, 101})), 5));
    }

    void manyStepsNarrowTheNoise()
    {
        const auto alternating = [](double mean) {
            std::vector<double> times;
            for (int step = 0; step < 2000; ++step)
                times.push_back(mean + (step % 4 < 2 ? 200 : -200));
            return stepsTaking(times);
        };
        // 1.96 * sqrt(2 * 200^2 / 2000)
        const Report report = ask(alternating(530), "op", alternating(500));
        QVERIFY(std::abs(*report.change(Report::root()).noiseMicros - 12.4) < 0.05);
        QVERIFY(isRegression(report, 5));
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
