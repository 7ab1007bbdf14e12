#include "support/expect.h"
#include "support/fixtures.h"
#include "writers/writers.h"

#include <QTemporaryDir>

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr const char* kCpu = "/job:localhost/replica:0/task:0/device:CPU:0";
constexpr const char* kGpu = "/job:localhost/replica:0/task:0/device:GPU:0";

std::string textOf(const Report& report)
{
    return writeToString([&](Sink& sink) { writeText(report, sink); });
}

std::string logEntry(const std::string& name, const std::string& function)
{
    return "log_entries { name: '" + name + "' code_def { traces { file: 'm.py' lineno: 1 function: '" + function +
           "' } } }\n";
}

} // namespace

/// Where opscope differs from tfprof on purpose; docs/tfprof.md lists these.
class TfprofTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void anOpThatMatchesTwoRegexesCountsOnce()
    {
        QCOMPARE(outline(ask(openBytes(runMetadataOf({deviceStats(kCpu, {{"a:A", 10, 40}})})),
                             "op -account_type_regexes A,.*cpu.*")),
                 "A=40");
    }

    void anOpKeepsItsTimeOnEveryHostDevice()
    {
        const auto index = openBytes(runMetadataOf(
            {deviceStats(kCpu, {{"a:A", 10, 3}}), deviceStats(kGpu, {{"a:A", 10, 50}}),
             deviceStats("/device:TPU:0", {{"a:A", 10, 100}}), deviceStats("/device:XLA_CPU:0", {{"a:A", 10, 1000}})}));
        QCOMPARE(outline(ask(index, "op"), Figure::CpuTime), "A=1153");
        QCOMPARE(outline(ask(index, "op -account_type_regexes .*GPU:0"), Figure::Runs), "A=4");
    }

    void numberedStreamsCountOnlyWithoutStreamAll()
    {
        const auto index = openBytes(runMetadataOf({deviceStats("/device:GPU:0/stream:all", {{"a:A", 10, 7}}),
                                                    deviceStats("/device:GPU:0/stream:3", {{"a:A", 10, 7}}),
                                                    deviceStats("/device:GPU:1/stream:3", {{"b:B", 10, 9}}),
                                                    deviceStats("/device:GPU:1/memcpy", {{"b:B", 10, 500}})}));
        QCOMPARE(outline(ask(index, "op"), Figure::AcceleratorTime), "A=7; B=9");
        QCOMPARE(notesOf(index), "");
    }

    void theMeanIsOverTheStepsThatMentionAnOp()
    {
        const auto index = openFiles({{"run_2", runMetadataOf({deviceStats(kCpu, {{"a:A", 10, 2}, {"b:B", 20, 9}})})},
                                      {"run_10", runMetadataOf({deviceStats(kCpu, {{"a:A", 100, 5}})})}});
        QCOMPARE(outline(ask(index, "op")), "A=3; B=9");
        QCOMPARE(outline(ask(index, "op -step 1")), "A=5; B=0");
        QCOMPARE(outline(ask(index, "op -step all")), "A=7; B=9");
    }

    void inputShapesFollowTheSlotAndSkipControlInputs()
    {
        const auto index = openBytes("node { name: 's' op: 'Split' attr { key: '_output_shapes' value { list { shape { "
                                     "dim { size: 2 } } shape { dim { size: 9 } } } } } }"
                                     "node { name: 't' op: 'T' input: 's:1' input: '^s' }");
        EXPECT_HAS(QString::fromStdString(textOf(ask(index, "scope -select input_shapes"))), "  t (0:9)\n");
    }

    void cyclesGetARoot()
    {
        const auto index = openBytes("node { name: 'a' op: 'A' } node { name: 'x' op: 'X' input: 'y' input: 'a' } node "
                                     "{ name: 'y' op: 'Y' input: 'x' }");
        QCOMPARE(outline(ask(index, "graph"), Figure::Ops), "x=3; >a=1; >y=1");
    }

    void theCodeViewPlacesEveryOp()
    {
        const auto index = openFiles({{"run", runMetadataOf({deviceStats(kCpu, {{"f", 10, 1},
                                                                                {"gradients/f_grad/x", 20, 2},
                                                                                {"gradients/zz_grad/x", 30, 4},
                                                                                {"bare", 40, 8}})})},
                                      {"log", logEntry("f", "model") + logEntry("gradients/f_grad/x", "train") +
                                                  logEntry("gradients/zz_grad/x", "train")}});
        QCOMPARE(outline(ask(index, "code")),
                 "(no stack)=8; m.py:1:model=1; m.py:1:model (gradient)=2; m.py:1:train=4");
        QCOMPARE(outline(ask(index, "code -compat tf2")), "m.py:1:model=1; m.py:1:model (gradient)=2");
    }

    void onlyAccountedRealOpsAddUp()
    {
        const auto index = openBytes(
            "node { name: 'p/x' op: 'Placeholder' attr { key: 'shape' value { shape { dim { size: 5 } } } } }"
            "node { name: 'p/v' op: 'VariableV2' attr { key: 'shape' value { shape { dim { size: 3 } } } } }");
        QCOMPARE(outline(ask(index, "scope -max_depth 2"), Figure::Parameters), "p=3");
        QCOMPARE(outline(ask(index, "scope -max_depth 2"), Figure::Ops), "p=2");
    }

    void aRowWithoutBytesStillHasACumulativeShare()
    {
        const auto index =
            openBytes("step_stats { dev_stats { device: '/cpu:0' node_stats { node_name: 'a:A' all_start_micros: 1 }"
                      "node_stats { node_name: 'b:B' all_start_micros: 1 memory { total_bytes: 8 } } } }");
        EXPECT_HAS(QString::fromStdString(textOf(ask(index, "op -select bytes"))), "0B (100.00%, 0.00%)");
    }

    void eachLogHasItsOwnStrings()
    {
        const auto log = [](const std::string& op, const std::string& file) {
            return "log_entries { name: '" + op +
                   "' code_def { traces { file_id: 1 function_id: 1 } } } id_to_string { key: 1 value: '" + file +
                   "' }";
        };
        const auto index = openFiles({{"run", runMetadataOf({deviceStats(kCpu, {{"a", 10, 1}, {"b", 20, 2}})})},
                                      {"log1", log("a", "x")},
                                      {"log2", log("b", "y")}});
        QCOMPARE(outline(ask(index, "code")), "x:0:x=1; y:0:y=2");
    }

    void savingKeepsTheFlagAndToleratesAMissingInput()
    {
        const auto index = openFiles({{"graph", "node { name: 'a' op: 'A' input: 'nowhere' }"},
                                      {"run", runMetadataOf({deviceStats(kGpu, {{"a", 10, 5}})})}});
        const auto again = openBytes(writeToString([&](Sink& sink) { writeProfileProto(index->profile(), sink); }));
        EXPECT_HAS(notesOf(again), "streams were not recorded");
        QCOMPARE(outline(ask(again, "op")), "A=5");
    }

    void aSavedProfileGivesTheSameReportsAndTheSameBytes()
    {
        for (const std::string folder : {"recorded/towers/", "recorded/loop/"}) {
            std::vector<std::pair<std::string, std::string>> parts;
            for (const char* name : {"graph.pbtxt", "run_meta_0", "run_meta_1", "tfprof_log"})
                parts.emplace_back(name, contentOf(fixture(folder + name)));
            const auto index = openFiles(parts);
            const Writer save = [&](Sink& sink) { writeProfileProto(index->profile(), sink); };
            const auto again = openBytes(writeToString(save));
            QVERIFY(writeToString(save) == writeToString(save));
            QCOMPARE(notesOf(again), "");
            for (const std::string view : {"code", "op", "scope", "graph"}) {
                const std::string command =
                    view + " -max_depth all -select "
                           "micros,bytes,peak_bytes,output_bytes,params,float_ops,device,op_types,occurrence";
                QVERIFY(textOf(ask(index, command)) == textOf(ask(again, command)));
            }
        }
    }

    void slicesThatStartTogetherAreKeptAndLinkedForward()
    {
        const auto index = openFiles(
            {{"graph", "node { name: 'p' op: 'P' } node { name: 'c' op: 'C' input: 'p' }"},
             {"run", runMetadataOf({deviceStats(kCpu, {{"p", 10, 2}, {"c", 10, 3}, {"p", 20, 2}, {"c", 25, 1}})})}});
        const Slices& slices = index->profile().slices;
        QCOMPARE(slices.size(), 4U);
        QList<std::pair<Ticks, Ticks>> arrows;
        for (const Flow& flow : flowsOf(*index).all())
            arrows.append({departure(slices, flow), slices.start[flow.to]});
        QCOMPARE(arrows, (QList<std::pair<Ticks, Ticks>>{{0, 0}, {12, 15}}));
    }

    void optionsThatCrashTfprofLeaveTheRoot()
    {
        const auto index = open("recorded/mlp");
        QCOMPARE(ask(index, "code -max_depth 0").rows.size(), 1U);
        QCOMPARE(ask(index, "code -trim_name_regexes .*").rows.size(), 1U);
    }

    void aNegativeDurationIsZeroWithANote()
    {
        const auto index = openBytes(runMetadataOf({deviceStats(kCpu, {{"a:A", 10, -3}})}));
        QCOMPARE(outline(ask(index, "op")), "A=0");
        EXPECT_HAS(notesOf(index), "negative duration");
    }

    void namesAreCutBetweenCharacters()
    {
        const auto index = openFiles(
            {{"run", runMetadataOf({deviceStats(kCpu, {{"a", 10, 1}})})}, {"log", logEntry("a", "éééééééééé")}});
        QCOMPARE(outline(ask(index, "code -compat tf2")), "m.py:1:éééééééé...=1");
    }

    void aJobNamedLikeAGpuIsNone()
    {
        QCOMPARE(notesOf(openBytes(runMetadataOf({deviceStats("/job:gpu_w/replica:0/task:0/cpu:0", {{"a", 10, 1}})}))),
                 "");
    }

    void aNodeThatTheGraphLacksIsTypedByItsRecord()
    {
        const auto index = openBytes("dev_stats { device: '/cpu:0' node_stats { node_name: 'a:Wrong' all_start_micros: "
                                     "1 timeline_label: '[cpu 1B] a = Right(b, ^c)' }"
                                     "node_stats { node_name: 'b::Suffix#id=1' all_start_micros: 1 } node_stats { "
                                     "node_name: 'c' all_start_micros: 1 } }");
        QCOMPARE(outline(ask(index, "op")), "Right=1; Suffix=1; c=1");
        QCOMPARE(outline(ask(index, "graph")), "a=3; >b=1; >c=1");
    }

    void missingTimingsAndForeignRunsAreExplained()
    {
        EXPECT_HAS(notesOf(open("recorded/mlp/graph.pbtxt")), "no timings");
        EXPECT_HAS(refusalOf(contentOf(fixture("recorded/mlp/tfprof_log"))), "op log");
        EXPECT_HAS(notesOf(openFiles({{"graph", "node { name: 'other' op: 'A' }"},
                                      {"run", contentOf(fixture("recorded/mlp/run_meta_0"))}})),
                   "another graph");
    }

    void aSavedModelGivesItsGraph()
    {
        QCOMPARE(outline(ask(openBytes(std::string("\x08\x01\x12\x0a\x12\x08\x0a\x06\x0a\x01"
                                                   "a\x12\x01"
                                                   "A",
                                                   14)),
                             "op"),
                         Figure::Ops),
                 "A=1");
    }
};

QTEST_GUILESS_MAIN(TfprofTest)
#include "tfprof_test.moc"
