#include "query/figures/repeat_figures.h"
#include "query/views/repeat_names.h"
#include "support/expect.h"
#include "support/fixtures.h"

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

/// Returns one step of a model with a head and a block for each of `blockMicros`. A block's time is that of its matmul.
IndexPtr modelWith(const std::vector<double>& blockMicros)
{
    std::vector<std::string> events;
    double now = 0;
    const auto addModule = [&](const std::string& name, double micros) {
        events.push_back(pythonFrame("nn.Module: " + name, now, micros));
        events.push_back(hostOp("aten::mm", now, micros));
        now += micros;
    };
    for (std::size_t block = 0; block < blockMicros.size(); ++block)
        addModule(fmt::format("Block_{}", block), blockMicros[block]);
    addModule("Head_0", 5);
    events.push_back(stepMarker(1, 0, now));
    return openBytes(trace(events));
}

const std::string kModules = "scope -merge_repeats -show_name_regexes '(Block|Head).*' ";

} // namespace

/// `-merge_repeats` makes one row of siblings that differ only in a number.
class RepeatsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void blocksAreOneRowWithTheirMeanSpreadAndOddOne()
    {
        QCOMPARE(
            table(
                modelWith({100, 100, 100, 100, 350}), kModules,
                "name total_exec_micros repeats repeat_mean_micros repeat_spread_micros odd_repeat odd_repeat_micros"),
            (Lines{"Block_* | 750 | 5 | 150 | 100 | Block_4 | 350", ">Block_*/aten::mm | 750 | - | - | - | - | -",
                   "Head_0 | 5 | - | - | - | - | -", ">Head_0/aten::mm | 5 | - | - | - | - | -"}));
    }

    void theColumnSaysItInBrief()
    {
        const Report report = ask(modelWith({100, 100, 100, 100, 350}), kModules);
        QCOMPARE(describeRepeats(report, report.rows[rowNamed(report, "Block_*")].node),
                 "5 \u00d7 150us \u00b1 100us; 350us in no. 4");
    }

    void ordinaryVariationHasNoOddOne()
    {
        for (const std::vector<double>& micros : {std::vector<double>{100, 100, 105}, {80, 100, 120, 140}, {100, 900}})
            QCOMPARE(table(modelWith(micros), kModules, "odd_repeat").first(), "-");
    }

    void theRowOpensIntoEachRepeat()
    {
        QCOMPARE(table(modelWith({10, 30, 20}), kModules + "-open_repeats -hide_name_regexes '.*mm'",
                       "name total_exec_micros"),
                 (Lines{"Block_* | 60", ">Block_0 | 10", ">Block_1 | 30", ">Block_2 | 20", "Head_0 | 5"}));
    }

    void aMergedRowIsComparedAndTakesAWhatIf()
    {
        const IndexPtr index = modelWith({100, 100, 100});
        QCOMPARE(table(index, kModules, "name delta_micros", modelWith({80, 80})).first(), "Block_* | 140");
        QCOMPARE(table(index, kModules, "name delta_micros", modelWith({80})).first(), "Block_* | 220");
        QCOMPARE(predicted(index, kModules + R"(-what_if 'Block_\*=0.5')").predictedMicros, 155);
    }

    void mergingKeepsEveryTotal()
    {
        for (const QString& name : traceFixtures()) {
            const IndexPtr index = open(name.toStdString());
            for (const std::string view : {"scope", "code"}) {
                const Figures plain = ask(index, view).total(Report::root());
                QVERIFY2(ask(index, view + " -merge_repeats").total(Report::root()) == plain, qPrintable(name));
                QVERIFY2(ask(index, view + " -merge_repeats -open_repeats").total(Report::root()) == plain,
                         qPrintable(name));
            }
        }
    }

    void onlyCountingNumbersAreLeftOut()
    {
        const auto areRepeats = [](const char* a, const char* b) {
            return !patternOfRepeats(a).empty() && patternOfRepeats(a) == patternOfRepeats(b);
        };
        QVERIFY(areRepeats("layers.3.mlp", "layers.12.mlp"));
        QVERIFY(areRepeats("dense", "dense_1"));
        QVERIFY(areRepeats("0", "11"));
        QVERIFY(!areRepeats("Conv1d_0", "Conv2d_0"));
        QVERIFY(!areRepeats("aten::log2", "aten::log10"));
        QVERIFY(!areRepeats("SumBackward0", "SumBackward1"));
        const std::vector<std::string> names{"stage2_block1", "stage2_block3"};
        QCOMPARE(nameOfRepeats(names), "stage2_block*");
    }
};

QTEST_GUILESS_MAIN(RepeatsTest)
#include "repeats_test.moc"
