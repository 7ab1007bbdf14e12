#include "support/expect.h"
#include "support/fixtures.h"

#include <QTemporaryDir>

using namespace opscope;
using namespace opscope::test;

namespace {

const std::string kGraph = contentOf(fixture("checkpoint/graph.pbtxt"));
const std::string kIndex = contentOf(fixture("checkpoint/model.index"));
const std::string kData = contentOf(fixture("checkpoint/model.data-00000-of-00001"));

IndexPtr openWith(const std::string& index, const std::string& data, const std::string& graph = kGraph)
{
    const QTemporaryDir folder;
    writeTo(folder.filePath("graph.pbtxt"), graph);
    writeTo(folder.filePath("model.index"), index);
    if (!data.empty())
        writeTo(folder.filePath("model.data-00000-of-00001"), data);
    const std::string path = folder.path().toStdString();
    Progress progress;
    return std::make_shared<const ProfileIndex>(
        loadProfile({{path + "/model.index", path + "/graph.pbtxt"}}, progress));
}

QString valuesOf(const IndexPtr& index, std::string_view variable)
{
    const Report report = ask(index, "scope -select tensor_value");
    const NodeId node = report.rows[rowNamed(report, variable)].node;
    return QString::fromStdString(std::string(report.textOf(node, measureWithKey(kTensorValueKey))));
}

} // namespace

/// The values of variables, from a checkpoint that TensorFlow wrote.
class CheckpointTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void valuesArePrintedAsTfprofDoes()
    {
        const IndexPtr index = openWith(kIndex, kData);
        QCOMPARE(valuesOf(index, "layer/weights"), "[[1.50 -2.25 3.00 ],\n[0.00 1234570.00 -0.12 ],\n],\n");
        QCOMPARE(valuesOf(index, "layer/bias"), "[0.50 ],\n");
        QCOMPARE(valuesOf(index, "step"), "[7 -9000000000 ],\n");
        QCOMPARE(valuesOf(index, "half"), "[1.50 -0.25 65504.00 ],\n");
        QCOMPARE(valuesOf(index, "brain"), "[2.50 -3.00 ],\n");
        QCOMPARE(valuesOf(index, "none"), "[[],\n[],\n],\n");
        QCOMPARE(valuesOf(index, "words"), R"(['a' '<b>c\n' ],)"
                                           "\n");
        QCOMPARE(valuesOf(index, "layer"), "");
        QCOMPARE(valuesOf(index, "waves"), "");
        EXPECT_HAS(notesOf(index), "the values of waves are not shown");
    }

    void aLongVariableIsCut()
    {
        const QString values = valuesOf(openWith(kIndex, kData), "table");
        QVERIFY(values.startsWith("[[0 1 2 "));
        QCOMPARE(values.mid(10'000), "],\n...omitted from display\n\n");
    }

    void tfprofsFlagsShowTheValuesAfterTheirRow()
    {
        const Outcome outcome =
            runProgram({"scope", "--graph_path=checkpoint/graph.pbtxt.gz", "--checkpoint_path=checkpoint/model",
                        "-account_type_regexes", "_checkpoint_variables", "-show_name_regexes", "step|half",
                        "-order_by", "name", "-select", "tensor_value"});
        QCOMPARE(outcome.status, 0);
        QVERIFY2(outcome.out.endsWith("  half ()\n[1.50 -0.25 65504.00 ],\n  step ()\n[7 -9000000000 ],\n"),
                 outcome.out);
        QCOMPARE(table(openWith(kIndex, kData), "op -account_type_regexes _checkpoint_variables", "name op_count"),
                 Lines{"VariableV2 | 9"});
    }

    void aFolderIsOpenedWithoutItsCheckpoint()
    {
        const Outcome outcome = runProgram({"scope", "checkpoint", "-select", "op_types"});
        QCOMPARE(outcome.status, 0);
        QVERIFY(!outcome.out.contains("_checkpoint_variables"));
    }

    void aCheckpointNeedsItsGraph()
    {
        EXPECT_HAS(refusalOf(kIndex), "open it together with its graph");
        EXPECT_HAS(notesOf(openWith(kIndex, kData, "node { name: 'other' op: 'Const' }")), "belongs to another graph");
        const Outcome outcome = runProgram({"op", "checkpoint/graph.pbtxt.gz", "--checkpoint_path=checkpoint/lost"});
        QCOMPARE(outcome.status, 1);
        EXPECT_HAS(outcome.errors, "checkpoint/lost.index");
    }

    void damagedDataGiveANoteAndNoValues()
    {
        std::string flipped = kData;
        flipped[kData.size() / 2] ^= 1;
        for (const auto& [data, cause] : {std::pair(flipped, "checksum"), std::pair(kData.substr(0, 5000), "cut short"),
                                          std::pair(std::string(), "model.data-00000-of-00001 cannot be read")}) {
            const IndexPtr index = openWith(kIndex, data);
            QCOMPARE(valuesOf(index, "table"), "");
            EXPECT_HAS(notesOf(index), cause);
        }
    }

    void noChangedByteOfTheIndexChangesAValue()
    {
        const QString expected = valuesOf(openWith(kIndex, kData), "layer/weights");
        std::size_t refusalCount = 0;
        for (std::size_t at = 0; at < kIndex.size(); ++at) {
            std::string changed = kIndex;
            changed[at] = static_cast<char>(changed[at] ^ (1 << (at % 8)));
            try {
                QCOMPARE(valuesOf(openWith(changed, kData), "layer/weights"), expected);
            } catch (const FileError&) {
                ++refusalCount;
            }
        }
        QVERIFY(refusalCount > kIndex.size() / 2);
    }
};

QTEST_GUILESS_MAIN(CheckpointTest)
#include "checkpoint_test.moc"
