#include "support/expect.h"
#include "support/fixtures.h"

#include "analysis/comparison.h"
#include "analysis/source_files.h"
#include "analysis/summary.h"

#include <QDir>
#include <QTemporaryDir>

#include <sys/stat.h>

using namespace opscope;
using namespace opscope::test;

namespace {

Summary summaryOf(const IndexPtr& index, const IndexPtr& baseline = nullptr)
{
    return summarize({index, baseline}, Progress());
}

QStringList findingsOf(const IndexPtr& index)
{
    QStringList kinds;
    for (const Finding& finding : summaryOf(index).findings)
        kinds += QString::fromStdString(finding.kind);
    return kinds;
}

/// A step of 1000us with a kernel from `kernelStart` to its end.
std::string stepWith(std::vector<std::string> events, double kernelStart = 10)
{
    events.push_back(slice("user_annotation", "ProfilerStep#1", 0, 1000));
    events.push_back(launch("aten::mm", 1, "gemm", kernelStart, 1000 - kernelStart));
    return trace(events);
}

std::string manyKernels(double duration)
{
    std::vector<std::string> events;
    for (int i = 0; i < 200; ++i)
        events.push_back(launch("aten::add", i * 20, "add", i * 20 + 3, duration));
    return trace(events);
}

/// Steps whose one op, called from `line`, takes these times.
IndexPtr stepsTaking(const std::vector<double>& times, int line = 1, const char* op = "a")
{
    std::vector<std::string> events;
    for (std::size_t step = 0; step < times.size(); ++step) {
        const double start = 1000.0 * static_cast<double>(step);
        events.push_back(slice("user_annotation", "ProfilerStep#" + std::to_string(step), start, times[step]));
        events.push_back(slice("python_function", "m.py(" + std::to_string(line) + "): f", start, times[step]));
        events.push_back(slice("cpu_op", op, start, times[step]));
    }
    return openBytes(trace(events));
}

} // namespace

class AnalysisTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void wallTimeSplitsExactly()
    {
        // Compute 100-400 and 300-500; communication 450-700; copies 50-150 and 650-800.
        const Summary summary = summaryOf(openBytes(
            trace({slice("user_annotation", "ProfilerStep#1", 0, 1000), launch("a", 1, "gemm", 100, 300),
                   launch("a", 4, "gemm", 300, 200), launch("b", 7, "ncclKernel_AllReduce", 450, 250),
                   launch("c", 10, "Memcpy HtoD", 50, 100), launch("c", 13, "Memcpy DtoH", 650, 150),
                   slice("python_function", "train.py(9): log", 850, 140), slice("cpu_op", "aten::to", 860, 100)})));
        const AcceleratorUse& use = summary.accelerators.at(0);
        QCOMPARE((QList{use.compute, use.communication, use.copies, use.idle}),
                 (QList<Ticks>{400'000, 200'000, 150'000, 250'000}));
        QCOMPARE(use.wall(), summary.wall);
        QCOMPARE(summary.longestGaps.at(0).time.length(), 200'000);
        QCOMPARE(summary.profile().name(summary.longestGaps[0].hostRun), "aten::to");
        QCOMPARE(summary.idleByFrame.at(0).name, "train.py:9:log");
    }

    void theRankThatOthersWaitForIsNamed()
    {
        const auto rank = [](double arrival) {
            return trace(
                {launch("a", 0, "gemm", 5, arrival - 5), launch("b", 3, "ncclAllReduce", arrival, 1000 - arrival)});
        };
        QCOMPARE(summaryOf(openFiles({{"rank0.json", rank(500)}, {"rank1.json", rank(900)}})).slowestRank, "rank1");
        QCOMPARE(summaryOf(openFiles({{"rank0.json", rank(900)}, {"rank1.json", rank(900)}})).slowestRank, "");
    }

    void aWarmUpStepIsAnOutlier()
    {
        const Summary summary = summaryOf(stepsTaking({900, 100, 104, 98}));
        for (const StepTime& step : summary.steps)
            QCOMPARE(step.isOutlier, step.number == 0);
        QVERIFY(!summary.acceleratorMicros);
        QCOMPARE(summary.hostLanes.size(), 1U);
    }

    void findings_data()
    {
        QTest::addColumn<QByteArray>("sick");
        QTest::addColumn<QByteArray>("healthy");
        const auto add = [](const char* kind, const std::string& sick, const std::string& healthy) {
            QTest::newRow(kind) << QByteArray::fromStdString(sick) << QByteArray::fromStdString(healthy);
        };
        add("cpu_op", stepWith({slice("cpu_op", "aten::sort", 20, 400)}),
            stepWith({slice("cpu_op", "aten::sort", 20, 40)}));
        add("low_accelerator_use", stepWith({}, 800), stepWith({}));
        add("tiny_kernels", manyKernels(2), manyKernels(19));
        const std::string wait = slice("cuda_runtime", "cudaStreamSynchronize", 20, 300);
        add("blocking", stepWith({wait}, 330), stepWith({wait}));
        const std::string fetch =
            slice("user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 20, 300);
        add("input", stepWith({fetch}, 330), stepWith({fetch}));
        add("unbalanced", stepWith({launch("aten::mm", 5, "gemm", 10, 600, 1)}),
            stepWith({launch("aten::mm", 5, "gemm", 10, 950, 1)}));
        add("copies", stepWith({launch("aten::to", 5, "Memcpy HtoD", 10, 300)}, 310),
            stepWith({launch("aten::to", 5, "Memcpy HtoD", 10, 300)}));
        add("communication", stepWith({launch("c", 5, "ncclAllReduce", 10, 300)}, 310),
            stepWith({launch("c", 5, "ncclAllReduce", 10, 300)}));
        add("unfused_batch_norm", runOf({deviceStats("/cpu:0", {{"BatchNorm/mul:Mul", 1, 5}})}),
            runOf({deviceStats("/cpu:0", {{"BatchNorm/x:FusedBatchNormV3", 1, 5}})}));
    }

    void findings()
    {
        QFETCH(QByteArray, sick);
        QFETCH(QByteArray, healthy);
        EXPECT_HAS(findingsOf(openBytes(sick.toStdString())).join(' '), QTest::currentDataTag());
        QCOMPARE(findingsOf(openBytes(healthy.toStdString())), QStringList());
    }

    void channelsLastMattersOnlyOnAGpu()
    {
        const auto convolution = [](const std::string& layout) {
            return openFiles(
                {{"graph", "node { name: 'c' op: 'Conv2D' attr { key: 'data_format' value { s: '" + layout + "' } } }"},
                 {"run",
                  runOf({deviceStats("/gpu:0", {{"c", 1, 5}}), deviceStats("/gpu:0/stream:all", {{"c", 2, 50}})})}});
        };
        QCOMPARE(findingsOf(convolution("NHWC")), QStringList{"nhwc_on_gpu"});
        QCOMPARE(findingsOf(convolution("NCHW")), QStringList());
    }

    void theSoftmaxOnTheCpuComesFirst()
    {
        const Finding first = summaryOf(open("manual/op")).findings.at(0);
        QCOMPARE(first.title, "SoftmaxCrossEntropyWithLogits runs on the CPU");
        EXPECT_HAS(QString::fromStdString(first.evidence), "36%");
    }

    void unrecordedStreamsAreNoEvidenceOfIdleness()
    {
        QVERIFY(!summaryOf(open("odd/no_gpu_streams.pbtxt")).acceleratorMicros);
        QCOMPARE(findingsOf(open("odd/no_gpu_streams.pbtxt")), QStringList());
    }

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

    void aGroupOfRunsHasItsOwnNoise()
    {
        const auto withSteadyShape = [](double steady) {
            std::vector<std::string> events;
            for (int step = 0; step < 3; ++step) {
                events.push_back(slice("user_annotation", "ProfilerStep#" + std::to_string(step), step * 1e4, 9000));
                events.push_back(slice("cpu_op", "a", step * 1e4, steady, R"("Input Dims":[[1]])"));
                events.push_back(slice("cpu_op", "a", step * 1e4 + 500, 1 + step * 4000, R"("Input Dims":[[2]])"));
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
        const auto job = openFiles(
            {{"rank0.json", trace({slice("cpu_op", "a", 0, 4)})}, {"rank1.json", trace({slice("cpu_op", "a", 0, 9)})}});
        QCOMPARE(ask(job, "scope -account_type_regexes rank1/.* -baseline_account_type_regexes rank0/.*")
                     .change(RowId(1))
                     .micros,
                 5);
    }

    void sourcesAreFoundBySuffixAndNeverSpecial()
    {
        const QTemporaryDir folder;
        for (const char* name : {"a/model.py", "b/model.py"}) {
            QDir().mkpath(folder.filePath(name).section('/', 0, -2));
            writeTo(folder.filePath(name), "x = 1\n");
        }
        QCOMPARE(mkfifo(qPrintable(folder.filePath("pipe.py")), 0600), 0);
        writeTo(folder.filePath("huge.py"), std::string(5 << 20, 'x'));
        const std::string root = folder.path().toStdString();
        QCOMPARE(findSource(R"(C:\elsewhere\b\model.py)", root, Progress()), root + "/b/model.py");
        for (const std::string& path :
             {root + "/pipe.py", root + "/huge.py", std::string("/dev/zero"), std::string("/proc/self/status")})
            QCOMPARE(findSource(path, root, Progress()), "");
    }
};

QTEST_GUILESS_MAIN(AnalysisTest)
#include "analysis_test.moc"
