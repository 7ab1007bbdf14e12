#include "support/expect.h"
#include "support/fixtures.h"
#include "writers/writers.h"

#include <QDir>
#include <QTemporaryDir>

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr const char* kGemm = "ampere_sgemm_128x64_nn";
constexpr const char* kRelu = "void at::native::vectorized_elementwise_kernel<4, relu>(int)";

struct Node {
    std::string module;
    std::string op;
    std::string shapes;
    std::string kernel;
    double micros = 0;
    int stream = 7;
};

/// Returns two layers, whose matmuls have `48 * rows` and `96 * rows` flops.
std::vector<Node> twoLayers(int rows = 2)
{
    return {{"Linear_0", "aten::mm", fmt::format("[[{},4],[4,6]]", rows), kGemm, 100},
            {"ReLU_0", "aten::relu", fmt::format("[[{},6]]", rows), kRelu, 10},
            {"Linear_1", "aten::mm", fmt::format("[[{},6],[6,8]]", rows), kGemm, 300}};
}

/// Writes a simulated PyTorch trace that captures and replays graphs.
class GraphTrace {
public:
    /// ROCm names the kernel of each captured launch, and CUDA does not.
    GraphTrace& capture(const std::vector<Node>& nodes, bool namesKernels = false, const std::string& annotation = "")
    {
        const double start = m_now;
        m_events.push_back(runtimeCall("cudaStreamBeginCapture", m_now, 5, ++m_correlation));
        for (const Node& node : nodes) {
            m_now += 20;
            const std::string named = namesKernels ? ",\"kernel\":\"" + node.kernel + '"' : "";
            m_events.push_back(pythonFrame("nn.Module: " + node.module, m_now, 16));
            m_events.push_back(pythonFrame("model.py(5): forward", m_now + 1, 14));
            m_events.push_back(
                hostOp(node.op, m_now + 2, 12, R"("Input type":["float","float"],"Input Dims":)" + node.shapes));
            m_events.push_back(completeEvent("cuda_runtime", "cudaLaunchKernel", m_now + 3, 5,
                                             fmt::format(R"("correlation":{}{})", ++m_correlation, named)));
        }
        m_events.push_back(runtimeCall("cudaStreamEndCapture", m_now + 20, 5, ++m_correlation));
        m_now += 100;
        if (!annotation.empty())
            m_events.push_back(completeEvent("user_annotation", annotation, start - 1, m_now - start - 10));
        return *this;
    }

    /// Adds a step whose kernels start in the order of `nodes`. `nodeIds` is empty or has one id for each.
    GraphTrace& replay(const std::vector<Node>& nodes, const std::vector<int>& nodeIds = {},
                       const std::string& annotation = "")
    {
        const double start = m_now;
        if (!annotation.empty())
            m_events.push_back(completeEvent("user_annotation", annotation, m_now + 1, 12));
        m_events.push_back(pythonFrame("serve.py(9): decode", m_now + 2, 10));
        m_events.push_back(runtimeCall("cudaGraphLaunch", m_now + 3, 5, ++m_correlation));
        m_now += 20;
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            const std::string id =
                fmt::format(R"("graph id":{},"graph node id":{})", m_graphId, nodeIds.empty() ? 0 : nodeIds[i]);
            m_events.push_back(kernel(nodes[i].kernel, m_now, nodes[i].micros, m_correlation, id, nodes[i].stream));
            m_now += nodes[i].micros;
        }
        m_events.push_back(stepMarker(++m_step, start, m_now - start));
        return *this;
    }

    /// Makes the kernels of later replays state this id of their graph.
    GraphTrace& ofGraph(int id)
    {
        m_graphId = id;
        return *this;
    }

    std::string text() const { return trace(m_events); }
    IndexPtr open() const { return openBytes(text()); }

private:
    std::vector<std::string> m_events;
    double m_now = 10;
    int m_correlation = 0;
    int m_step = 0;
    int m_graphId = 0;
};

Lines opsOf(const IndexPtr& index, const std::string& step = "all")
{
    return table(index,
                 "op -show_name_regexes aten::.* -min_accelerator_micros 1 -order_by accelerator_micros -select "
                 "float_ops -step " +
                     step,
                 "name accelerator_micros float_ops");
}

Lines modulesOf(const IndexPtr& index)
{
    Lines lines = table(index,
                        "scope -step all -show_name_regexes '.*(Linear|ReLU)_.' -threshold_on total "
                        "-min_accelerator_micros 1 -order_by name",
                        "name total_accelerator_micros");
    return lines.replaceInStrings(QRegularExpression(".*/"), "");
}

const Lines kOpsOfTwoLayers{"aten::mm | 400 | 288", "aten::relu | 10 | 0"};
const Lines kModulesOfTwoLayers{"Linear_0 | 100", "Linear_1 | 300", "ReLU_0 | 10"};

bool isUnmatched(const IndexPtr& index)
{
    return opsOf(index).isEmpty() && notesOf(index).contains("no capture could be verified");
}

/// Writes a server's folder, in which the captures for 2 and 8 rows lie beside a trace of a step with 2 and one with 5.
void writeServer(const QTemporaryDir& folder)
{
    QDir(folder.path()).mkpath("run/capture_traces");
    for (const int rows : {2, 8}) {
        writeTo(folder.filePath(QString("run/capture_traces/graph_%1.json").arg(rows)),
                GraphTrace().capture(twoLayers(rows), false, fmt::format("capture_{}_FULL", rows)).text());
    }
    writeTo(folder.filePath("run/trace.json"), GraphTrace()
                                                   .replay(twoLayers(), {}, "execute_2_context_0")
                                                   .replay(twoLayers(), {}, "execute_5_context_0")
                                                   .text());
}

IndexPtr openPath(const QString& path)
{
    Progress progress;
    return std::make_shared<const ProfileIndex>(loadProfile({{path.toStdString()}}, progress));
}

} // namespace

/// The kernels of a graph replay get their ops from its capture, or none.
class ReplaysTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aCaptureInTheSameTraceGivesOpsModulesStacksAndFlops()
    {
        for (const bool namesKernels : {false, true}) {
            const IndexPtr index = GraphTrace().capture(twoLayers(), namesKernels).replay(twoLayers()).open();
            QVERIFY(!notesOf(index).contains("no capture"));
            // The captured ops ran nothing, so their flops count once.
            QCOMPARE(opsOf(index), kOpsOfTwoLayers);
            QCOMPARE(modulesOf(index), kModulesOfTwoLayers);
            EXPECT_HAS(outline(ask(index, "code -step 1"), Figure::AcceleratorTime),
                       "serve.py:9:decode=410; >model.py:5:forward=410");
        }
    }

    void eachReplayCountsItsOwnFlops()
    {
        const IndexPtr index = GraphTrace().capture(twoLayers()).replay(twoLayers()).replay(twoLayers()).open();
        QCOMPARE(opsOf(index, "2"), kOpsOfTwoLayers);
        QCOMPARE(opsOf(index).first(), "aten::mm | 800 | 576");
    }

    void nodeIdsOrderBranchesThatRunInAnyOrder()
    {
        std::vector<Node> reversed = twoLayers();
        std::ranges::reverse(reversed);
        reversed.front().stream = 8;
        QCOMPARE(modulesOf(GraphTrace().capture(twoLayers()).replay(reversed, {13, 12, 11}).open()),
                 kModulesOfTwoLayers);
        QVERIFY(isUnmatched(GraphTrace().capture(twoLayers()).replay(reversed).open()));
    }

    void aMatchThatNamesDoNotBearOutIsNotMade()
    {
        std::vector<Node> swapped = twoLayers();
        std::swap(swapped[0], swapped[1]);
        std::vector<Node> fewer = twoLayers();
        fewer.pop_back();
        std::vector<Node> nameless = twoLayers();
        for (Node& node : nameless)
            node.kernel = "kernel";
        for (const std::vector<Node>& replayed : {swapped, fewer, nameless})
            QVERIFY(isUnmatched(GraphTrace().capture(twoLayers()).replay(replayed).open()));
        QVERIFY(isUnmatched(GraphTrace().capture(twoLayers(), true).replay(nameless).open()));
    }

    void capturesThatFitEquallyWellGiveNoMatch()
    {
        QVERIFY(isUnmatched(GraphTrace().capture(twoLayers(2)).capture(twoLayers(8)).replay(twoLayers()).open()));
        QVERIFY(isUnmatched(GraphTrace().replay(twoLayers()).capture(twoLayers()).open()));
    }

    void theOrderInAStepVerifiesNothingOutsideAServer()
    {
        std::vector<Node> other = twoLayers();
        other[0].module = "Decoder_0";
        const QString text = QString::fromStdString(
            GraphTrace().capture(twoLayers()).capture(other).replay(other).replay(twoLayers()).text());
        QVERIFY(isUnmatched(openBytes(QString(text).replace("ProfilerStep#", "part").toStdString())));
    }

    void graphIdsPairReplaysWithTheirOwnCaptures()
    {
        GraphTrace both;
        both.capture(twoLayers(2)).capture(twoLayers(8)).ofGraph(5).replay(twoLayers()).ofGraph(2).replay(twoLayers());
        QCOMPARE(opsOf(both.open(), "1").value(0), "aten::mm | 400 | 1152");
        QCOMPARE(opsOf(both.open(), "2"), kOpsOfTwoLayers);

        // Graph 2 runs before the capture, and so stays without one.
        GraphTrace older;
        older.ofGraph(2).replay(twoLayers()).capture(twoLayers()).replay(twoLayers()).ofGraph(5).replay(twoLayers());
        QCOMPARE(opsOf(older.open(), "2"), Lines());
        QCOMPARE(opsOf(older.open(), "3"), kOpsOfTwoLayers);

        QVERIFY(isUnmatched(
            GraphTrace().capture(twoLayers()).ofGraph(2).replay(twoLayers()).ofGraph(5).replay(twoLayers()).open()));
    }

    void aListedBatchWithoutItsFileGetsNoOthersShapes()
    {
        const QTemporaryDir folder;
        writeServer(folder);
        const auto listing = [&](const char* mode) {
            writeTo(folder.filePath("run/capture_traces/execution_details.json"),
                    fmt::format(R"([{{"file":"graph_2.json","batch_size":2,"mode":"FULL"}},)"
                                R"({{"file":"graph_6.json","batch_size":"6","mode":"{}"}},)"
                                R"({{"file":"graph_8.json","batch_size":8.0,"mode":"FULL"}}])",
                                mode));
            return opsOf(openPath(folder.filePath("run")), "2").value(0);
        };
        QCOMPARE(listing("FULL"), "");
        QCOMPARE(listing("PIECEWISE"), "aten::mm | 400 | 1152");
    }

    void withoutACaptureTheNoteSaysHowToRecordOne()
    {
        EXPECT_HAS(notesOf(GraphTrace().replay(twoLayers()).open()), "capture_traces");
    }

    void aServersStepGetsTheCaptureOfItsPaddedBatch()
    {
        const QTemporaryDir folder;
        writeServer(folder);
        runShell("tar czf run.tgz run && zip -qr run.zip run", folder.path());
        for (const char* input : {"run/trace.json", "run", "run.tgz", "run.zip"}) {
            const IndexPtr index = openPath(folder.filePath(input));
            QCOMPARE(opsOf(index, "1"), kOpsOfTwoLayers);
            QCOMPARE(opsOf(index, "2").first(), "aten::mm | 400 | 1152");
        }
    }

    void aDamagedCaptureCostsOnlyItsMatch()
    {
        const QTemporaryDir folder;
        writeServer(folder);
        writeTo(folder.filePath("run/capture_traces/graph_8.json"),
                GraphTrace().capture(twoLayers(8)).text().substr(0, 400));
        const IndexPtr index = openPath(folder.filePath("run/trace.json"));
        QCOMPARE(opsOf(index, "1"), kOpsOfTwoLayers);
        QCOMPARE(opsOf(index, "2"), Lines());
        EXPECT_HAS(notesOf(index), "1 of 2 graph replays");
    }

    void anExportKeepsWhatTheCaptureGave()
    {
        const Report whole =
            ask(GraphTrace().capture(twoLayers()).replay(twoLayers()).open(), "graph -max_depth all -step all");
        for (const IndexPtr& index : {openBytes(writeToString([&](Sink& sink) { writeTimeline(whole, {}, sink); })),
                                      open("stored/timeline_v1_r5.json")}) {
            QCOMPARE(opsOf(index), kOpsOfTwoLayers);
            QCOMPARE(modulesOf(index), kModulesOfTwoLayers);
        }
    }

    void withoutACaptureTheRepeatingRunIsTheLayer()
    {
        std::vector<Node> nodes{{.kernel = "embed", .micros = 7}};
        for (int layer = 0; layer < 6; ++layer)
            nodes.insert(nodes.end(), {{.kernel = "attend", .micros = layer == 4 ? 90.0 : 30.0},
                                       {.kernel = "project", .micros = 20}});
        nodes.push_back({.kernel = "sample", .micros = 3});
        const IndexPtr index = GraphTrace().replay(nodes).open();
        for (const std::string view : {"scope", "code"}) {
            Lines rows = table(
                index,
                view + " -merge_repeats -order_by accelerator_micros -threshold_on total -min_accelerator_micros 1",
                "name total_accelerator_micros repeats odd_repeat");
            rows.replaceInStrings(QRegularExpression("^>*(.*/)?"), "");
            QCOMPARE(rows.mid(rows.size() - 5),
                     (Lines{"(layer *) | 360 | 6 | (layer 4)", "attend | 240 | - | -", "project | 120 | - | -",
                            "embed | 7 | - | -", "sample | 3 | - | -"}));
        }
    }
};

QTEST_GUILESS_MAIN(ReplaysTest)
#include "replays_test.moc"
