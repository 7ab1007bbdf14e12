#include "support/expect.h"
#include "support/fixtures.h"

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

std::string externalId(int id)
{
    return fmt::format(R"("External id":{})", id);
}

/// One rank's op and kernel. Every rank states the same ids.
std::string rankOfMergedFile(const char* host, const char* gpu, const char* op, double kernelMicros)
{
    return onProcess(host, hostOp(op, 10, 30) + "," + runtimeCall("cudaLaunchKernel", 20, 10, 101)) + "," +
           onProcess(gpu, kernel("k", 50, kernelMicros, 101));
}

QStringList devicesOf(const IndexPtr& index)
{
    QStringList names;
    for (const std::string& name : summaryOf(index).deviceNames())
        names += QString::fromStdString(name);
    return names;
}

} // namespace

/// Which op, stack, device and step an accelerator's work belongs to.
class LaunchesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aKernelOutsideAnyOpHasTheStackOfItsLaunch()
    {
        std::vector events{pythonFrame("train.py(5): main", 1, 990), pythonFrame("ops.py(9): fused", 100, 60),
                           runtimeCall("cuLaunchKernel", 120, 20, 3), kernel("triton_add", 150, 500, 3)};
        const Lines expected{">ops.py:9:fused | 500"};
        const auto ofFused = [&] {
            return table(openBytes(trace(events)), "code", "name accelerator_micros").filter("fused");
        };
        QCOMPARE(ofFused(), expected);
        events.push_back(stepMarker(0, 0, 1000));
        QCOMPARE(ofFused(), expected);
    }

    void anExternalIdStandsInForAMissingLaunch()
    {
        const auto timeOfSum = [](int idOfLaunchedKernel) {
            const IndexPtr index =
                openBytes(trace({hostOp("mm", 0, 30, externalId(1)), runtimeCall("cudaLaunchKernel", 10, 10, 101),
                                 kernel("gemm", 30, 100, 101, externalId(idOfLaunchedKernel)),
                                 hostOp("sum", 40, 30, externalId(2)), kernel("reduce", 130, 70, 102, externalId(2))}));
            return table(index, "op -show_name_regexes sum", "accelerator_micros");
        };
        QCOMPARE(timeOfSum(1), Lines{"70"});
        // The launched kernel shows that this file's ids point at unrelated ops.
        QCOMPARE(timeOfSum(2), Lines{"0"});
    }

    void anExternalIdChoosesAmongTheOpsAroundALaunch()
    {
        const IndexPtr index = openBytes(
            trace({hostOp("outer", 0, 50, externalId(1)), hostOp("inner", 5, 30, externalId(2)),
                   runtimeCall("cudaLaunchKernel", 10, 10, 101), kernel("gemm", 30, 100, 101, externalId(1))}));
        QCOMPARE(table(index, "op -show_name_regexes outer", "accelerator_micros"), Lines{"100"});
    }

    void mergedRanksComeApart()
    {
        const Lines expected{"mm | 800", "softmax | 300"};
        const std::string command = "op -hide_name_regexes cuda.*";
        const IndexPtr labelled = openBytes(trace({rankOfMergedFile("\"[TP00] 41\"", "\"[TP00] 0\"", "mm", 800),
                                                   rankOfMergedFile("\"[TP01] 42\"", "\"[TP01] 0\"", "softmax", 300)}));
        QCOMPARE(table(labelled, command, "name accelerator_micros"), expected);
        QCOMPARE(devicesOf(labelled), (QStringList{"TP00/cpu", "TP00/gpu:0", "TP01/cpu", "TP01/gpu:0"}));

        const IndexPtr plain =
            openBytes(trace({rankOfMergedFile("41", "0", "mm", 800), rankOfMergedFile("42", "2", "softmax", 300)}));
        QCOMPARE(table(plain, command, "name accelerator_micros"), expected);
    }

    void anyDriverCallLaunches()
    {
        for (const char* category : {"xpu_driver", "privateuse1_driver"}) {
            const IndexPtr index =
                openBytes(trace({hostOp("mm", 0, 30), completeEvent(category, "start", 10, 10, R"("correlation":5)"),
                                 kernel("k", 30, 90, 5)}));
            QCOMPARE(table(index, "op -show_name_regexes mm", "accelerator_micros"), Lines{"90"});
        }
    }

    void aPeerCopyStaysOnItsGpu()
    {
        const std::string copy =
            completeEvent("gpu_memcpy", "Memcpy PtoP (Device -> Device)", 0, 9, R"("inDevice":3)", 8);
        QCOMPARE(devicesOf(openBytes(trace({hostOp("a", 0, 1), onProcess("3", copy)}))), (QStringList{"cpu", "gpu:3"}));
    }

    void rocmMemoryAndKernelsShareAGpu()
    {
        const std::string memory = R"({"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":1,)"
                                   R"("args":{"Device Type":1,"Device Id":0,"Bytes":64}})";
        const IndexPtr index = openBytes(trace({hostOp("mm", 0, 30), memory, runtimeCall("hipLaunchKernel", 10, 10, 5),
                                                kernel("k", 30, 9, 5, R"("device":2)")},
                                               R"("deviceProperties":[{"id":0,"name":"MI300X"}],)"));
        QCOMPARE(devicesOf(index), (QStringList{"cpu", "gpu:2"}));
        QCOMPARE(index->profile().strings[index->profile().gpus.at(0).model], "MI300X");
    }

    void concurrentOnnxRunsGoByThread()
    {
        const auto node = [](double start, double duration, int thread) {
            return completeEvent("Node", "n_kernel_time", start, duration, R"("op_name":"Conv")", thread);
        };
        const IndexPtr index =
            openBytes(trace({completeEvent("Session", "model_run", 0, 100), node(30, 60, 1),
                             completeEvent("Session", "model_run", 10, 100, "", 2), node(20, 7, 2)}));
        QCOMPARE(table(index, "op -step 0", "cpu_micros"), Lines{"60"});
        QCOMPARE(table(index, "op -step 1", "cpu_micros"), Lines{"7"});
    }

    void theTailOfAKernelsNameIsNoNode()
    {
        const std::string tail = "Packed<float, 2> const, lib::Device>, long>(lib::Eval<float>, long)";
        const IndexPtr index = openBytes(runMetadataOf({deviceStats("/gpu:0/stream:all", {{tail, 5, 300}})}));
        QCOMPARE(table(index, "op", "name accelerator_micros"), Lines{"(unattributed) | 300"});
        QCOMPARE(table(index, "kernels", "name"), Lines{QString::fromStdString(tail)});
    }
};

QTEST_GUILESS_MAIN(LaunchesTest)
#include "launches_test.moc"
