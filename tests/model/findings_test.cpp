#include "support/expect.h"
#include "support/fixtures.h"

#include "analysis/summary.h"

using namespace opscope;
using namespace opscope::test;

namespace {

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

} // namespace

/// Each finding appears for a recording that has its problem, and not for one that is healthy.
class FindingsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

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
};

QTEST_GUILESS_MAIN(FindingsTest)
#include "findings_test.moc"
