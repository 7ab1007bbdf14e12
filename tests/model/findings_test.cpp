#include "support/expect.h"
#include "support/simulated_program.h"

using namespace opscope;
using namespace opscope::test;

namespace {

/// A step's body with one cause of slowness, whose size is `amount`.
using Cause = std::function<void(SimulatedProgram&, double amount)>;

constexpr double kModelMicros = 10'000;

/// The cause runs in the function `culprit`, and then the model runs.
IndexPtr stepsWith(const Cause& cause, double amount, int stepCount = 3)
{
    const auto body = [&](SimulatedProgram& program) {
        program.call("culprit", [&](SimulatedProgram&) { cause(program, amount); });
        program.call("model", [&](SimulatedProgram&) { program.launch("gemm", kModelMicros); });
    };
    return openBytes(SimulatedProgram::repeating(body, stepCount));
}

struct Case {
    const char* name;
    const char* kind;
    Cause cause;
    /// On either side of the rule's threshold.
    double harmless = 0;
    double harmful = 0;
    /// Worked out for `harmful`.
    double savingMicros = 0;
};

std::vector<Case> cases()
{
    const auto tinyKernels = [](SimulatedProgram& program, double count) {
        for (int done = 0; done < count; ++done)
            program.launch("add", 2);
    };
    // Without the waits, each 400us of the host would run beside a kernel.
    const auto readsInLoop = [](SimulatedProgram& program, double count) {
        for (int done = 0; done < count; ++done) {
            program.launch("sum", 500);
            program.synchronize();
            program.host("cpu_op", "aten::view", 80);
            program.python("log" + std::to_string(done), 320);
        }
    };
    return {
        {"input", "input", [](SimulatedProgram& p, double micros) { p.host("user_annotation", kFetch, micros); }, 250,
         400, 400},
        {"python", "python_code", [](SimulatedProgram& p, double micros) { p.python("inner", micros); }, 250, 400, 400},
        {"cpu op", "cpu_op", [](SimulatedProgram& p, double micros) { p.host("cpu_op", "aten::sort", micros); }, 250,
         4000, 4000},
        {"allocation", "allocation",
         [](SimulatedProgram& p, double micros) { p.host("cuda_runtime", "cudaMalloc", micros); }, 250, 400, 400},
        {"pageable", "copies",
         [](SimulatedProgram& p, double micros) { p.copy("Memcpy HtoD (Pageable -> Device)", micros); }, 250, 1000,
         510},
        {"pinned", "copies",
         [](SimulatedProgram& p, double micros) { p.copy("Memcpy HtoD (Pinned -> Device)", micros); }, 1000, 1300,
         1292},
        {"collective", "communication", [](SimulatedProgram& p, double micros) { p.launch("ncclAllReduce", micros); },
         1000, 1300, 1290},
        {"launches", "tiny_kernels", tinyKernels, 100, 200, 1600},
        {"synchronizes", "blocking", readsInLoop, 1, 3, 1240},
    };
}

} // namespace

/// Each finding appears for a recording that has its problem, and not for one just short of that.
class FindingsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void causes_data()
    {
        QTest::addColumn<int>("position");
        int position = 0;
        for (const Case& each : cases())
            QTest::newRow(each.name) << position++;
    }

    void causes()
    {
        QFETCH(int, position);
        const Case tried = cases().at(position);
        QCOMPARE(findingsOf(stepsWith(tried.cause, tried.harmless)), QStringList());
        const IndexPtr sick = stepsWith(tried.cause, tried.harmful);
        QCOMPARE(findingsOf(sick), QStringList{tried.kind});
        const Finding finding = summaryOf(sick).plan.findings.front();
        QCOMPARE(finding.place.frame, "m.py:1:culprit");
        QVERIFY2(std::abs(finding.microsAtStake / tried.savingMicros - 1) < 0.03,
                 qPrintable(QString::number(finding.microsAtStake)));
    }

    void hostWorkBesideAKernelIsNoProblem()
    {
        const auto body = [](SimulatedProgram& program) {
            program.launch("gemm", kModelMicros);
            program.host("user_annotation", kFetch, 4000);
            program.python("log", 4000);
        };
        QCOMPARE(findingsOf(openBytes(SimulatedProgram::repeating(body))), QStringList());
    }

    void allocatingInTheFirstStepIsAWarmUp()
    {
        const Cause firstOnly = [](SimulatedProgram& program, double micros) {
            if (program.step == 1)
                program.host("cuda_runtime", "cudaMalloc", micros);
        };
        QCOMPARE(findingsOf(stepsWith(firstOnly, 3000)), QStringList());
    }

    void aSlowStepIsNamedWithWhatItDid()
    {
        for (const auto& [function, cause] :
             {std::pair("save_checkpoint", "a checkpoint"), std::pair("compile_frame", "a recompilation")}) {
            const Cause once = [name = function](SimulatedProgram& program, double micros) {
                if (program.step == 4)
                    program.python(name, micros);
            };
            QVERIFY(!findingsOf(stepsWith(once, 4000, 6)).contains("slow_step"));
            QCOMPARE(findingsOf(stepsWith(once, 6000, 6)), QStringList{"slow_step"});
            const Summary summary = summaryOf(stepsWith(once, 6000, 6));

            QCOMPARE(summary.plan.findings[0].title, std::string("Step 4 is slow because of ") + cause);
            QCOMPARE(std::round(summary.plan.findings[0].microsAtStake), 1000);
        }
    }

    void acceleratorsShouldHaveEqualWork()
    {
        const Cause second = [](SimulatedProgram& program, double micros) { program.launch("gemm", micros, 1); };
        QCOMPARE(findingsOf(stepsWith(second, 8000)), QStringList());
        QCOMPARE(findingsOf(stepsWith(second, 7000)), QStringList{"unbalanced"});
    }

    void idlenessThatNothingExplainsIsASentenceAndNoFinding()
    {
        const auto startingAt = [](double start) {
            return openBytes(
                trace({stepMarker(1, 0, 1000), launch("aten::mm", start, "gemm", start + 2, 998 - start)}));
        };
        QCOMPARE(summaryOf(startingAt(450)).plan.unexplained, "");
        QCOMPARE(findingsOf(startingAt(550)), QStringList());
        EXPECT_HAS(QString::fromStdString(summaryOf(startingAt(550)).plan.unexplained), "no rule explains 55");
    }

    void theVerdictNamesWhatGainsMost()
    {
        const auto boundWith = [](const char* name, double amount) {
            const std::vector<Case> all = cases();
            const Case& found = *std::ranges::find(all, std::string_view(name), &Case::name);
            return summaryOf(stepsWith(found.cause, amount)).verdict.value().bound;
        };
        QCOMPARE(boundWith("input", 9000), Bound::Accelerator);
        QCOMPARE(boundWith("input", 11'000), Bound::Input);
        QCOMPARE(boundWith("python", 11'000), Bound::Host);
        QCOMPARE(boundWith("collective", 11'000), Bound::Communication);
    }

    void causesPlantedInRealRunsComeFirst()
    {
        const auto first = [](const std::string& name) {
            const Finding finding = summaryOf(open("planted/" + name + ".json")).plan.findings.at(0);
            return finding.kind + " " + finding.place.frame;
        };
        QCOMPARE(first("python_loop"), "python_code planted.py:42:checksum");
        QCOMPARE(first("slow_loader"), "input planted.py:25:__getitem__");
        QCOMPARE(first("gc_pause"), "slow_step planted.py:54:step");
        QCOMPARE(findingsOf(open("planted/healthy.json")), QStringList());
        QCOMPARE(findingsOf(open("planted/no_steps.json")), QStringList());
    }

    void batchNormShouldBeFused()
    {
        const auto graphWith = [](const char* op) {
            return openBytes(runMetadataOf({deviceStats("/cpu:0", {{op, 1, 5}})}));
        };
        QCOMPARE(findingsOf(graphWith("BatchNorm/mul:Mul")), QStringList{"unfused_batch_norm"});
        QCOMPARE(findingsOf(graphWith("BatchNorm/x:FusedBatchNormV3")), QStringList());
    }
    void channelsLastMattersOnlyOnAGpu()
    {
        const auto convolution = [](const std::string& layout) {
            return openFiles(
                {{"graph", "node { name: 'c' op: 'Conv2D' attr { key: 'data_format' value { s: '" + layout + "' } } }"},
                 {"run", runMetadataOf({deviceStats("/gpu:0", {{"c", 1, 5}}),
                                        deviceStats("/gpu:0/stream:all", {{"c", 2, 50}})})}});
        };
        QCOMPARE(findingsOf(convolution("NHWC")), QStringList{"nhwc_on_gpu"});
        QCOMPARE(findingsOf(convolution("NCHW")), QStringList());
    }

    void theSoftmaxOnTheCpuIsNamed()
    {
        const IndexPtr index = open("manual/op");
        QCOMPARE(findingsOf(index), QStringList{"cpu_op"});
        const Finding softmax = summaryOf(index).plan.findings.at(0);
        QCOMPARE(softmax.title, "SoftmaxCrossEntropyWithLogits runs on the CPU");
        EXPECT_HAS(QString::fromStdString(softmax.evidence), "36%");
    }

    void unrecordedStreamsAreNoEvidenceOfIdleness()
    {
        QVERIFY(!summaryOf(open("odd/no_gpu_streams.pbtxt")).acceleratorMicros);
        QCOMPARE(findingsOf(open("odd/no_gpu_streams.pbtxt")), QStringList());
    }
};

QTEST_GUILESS_MAIN(FindingsTest)
#include "findings_test.moc"
