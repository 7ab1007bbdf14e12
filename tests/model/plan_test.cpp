#include "diagnosis/summary_wording.h"
#include "support/expect.h"
#include "support/simulated_program.h"

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

using Body = SimulatedProgram::Body;

/// Returns the summary of three steps of `body` on a GPU of this model and compute capability.
Summary stepsOf(const Body& body, std::string_view model = "Unknown GPU", int major = 8)
{
    const std::string gpu =
        fmt::format(R"("deviceProperties":[{{"id":0,"name":"{}","computeMajor":{},"computeMinor":0,"numSms":132}}],)",
                    model, major);
    return summaryOf(openBytes(SimulatedProgram::repeating(body, 3, SimulatedProgram::Markers::Written, gpu)));
}

QStringList kindsOf(const Summary& summary)
{
    return findingsOf(summary.index);
}

QString firstAdviceOf(const Summary& summary)
{
    return QString::fromStdString(summary.plan.findings.at(0).advice);
}

std::string matmulShapes(int rows, int inner, int columns)
{
    return fmt::format(R"("Input Dims":[[{0},{1}],[{1},{2}]],"Input type":["c10::BFloat16","c10::BFloat16"])", rows,
                       inner, columns);
}

void launchTinyKernels(SimulatedProgram& program)
{
    for (int count = 0; count < 300; ++count)
        program.launch("tiny", 2);
}

} // namespace

/// The verdict and the findings agree with each other, and fit the program that was recorded.
class PlanTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void eachFindingLeavesAShorterStep()
    {
        const Summary summary = stepsOf([](SimulatedProgram& program) {
            program.host("user_annotation", kFetch, 5000);
            program.python("augment", 3000);
            program.launch("gemm", 10'000);
        });
        QCOMPARE(kindsOf(summary), (QStringList{"input", "python_code"}));
        QCOMPARE(summary.stepMicros, 18'011);
        EXPECT_NEAR(summary.plan.findings[0].stepAfterMicros.value(), 13'011, 0.001);
        EXPECT_NEAR(summary.plan.findings[1].microsAtStake, 3000, 0.001);
        EXPECT_NEAR(summary.plan.findings[1].stepAfterMicros.value(), 10'011, 0.001);
    }

    void savingsThatOverlapAreNotAddedUp()
    {
        // Either cause alone outlasts the kernel by 4ms, so the second gains nothing after the first.
        const Summary summary = stepsOf([](SimulatedProgram& program) {
            program.launch("gemm", 10'000);
            program.host("user_annotation", kFetch, 7000);
            program.python("log", 7000);
        });
        QCOMPARE(summary.plan.findings.size(), 2U);
        EXPECT_NEAR(summary.plan.findings[1].microsAtStake, 4000, 0.001);
        EXPECT_NEAR(summary.plan.findings[1].stepAfterMicros.value(), 10'011, 0.001);
    }

    void aLoaderThatStallsInEverySecondStepIsOneFinding()
    {
        const Body body = [](SimulatedProgram& program) {
            program.host("user_annotation", kFetch, program.step % 2 == 0 ? 20'000.0 + 2000 * program.step : 10);
            program.launch("gemm", 10'000);
        };
        QCOMPARE(findingsOf(openBytes(SimulatedProgram::repeating(body, 7))), QStringList{"input"});
    }

    void theVerdictGoesByTheGainAndNotByTheShare()
    {
        // The host owns most of the path, but the first kernel hides behind it and takes nearly as long.
        const Summary summary = stepsOf([](SimulatedProgram& program) {
            program.launch("gemm", 5500);
            program.python("log", 6000);
            program.launch("gemm", 3000);
            program.synchronize();
            program.host("user_annotation", kFetch, 1000);
        });
        QCOMPARE(boundOf(summary.split), Bound::Host);
        QCOMPARE(summary.verdict.value().bound, Bound::Accelerator);
        EXPECT_HAS(QString::fromStdString(describeGains(summary)), "3.00ms if the GPU took no time");
    }

    void twoGroupsThatAreCloseAreBothNamed()
    {
        const Summary summary = stepsOf([](SimulatedProgram& program) {
            program.host("user_annotation", kFetch, 9000);
            program.launch("gemm", 10'000);
        });
        QCOMPARE(describeVerdict(summary),
                 "The step is bound by the GPU, which owns 53% of its 19.01ms, and also by input.");
    }

    void theProfilersCostAloneMakesNoFindingAndNoVerdict()
    {
        const auto withKernelOf = [](double micros) {
            return stepsOf([=](SimulatedProgram& program) {
                program.launch("gemm", micros);
                program.call("walk", [](SimulatedProgram& inner) {
                    for (int count = 0; count < 1000; ++count)
                        inner.python("leaf", 1);
                });
            });
        };
        QCOMPARE(kindsOf(withKernelOf(50)), QStringList{"python_code"});
        const Summary hidden = withKernelOf(700);
        QCOMPARE(kindsOf(hidden), QStringList());
        QCOMPARE(hidden.verdict.value().bound, Bound::Accelerator);
        EXPECT_HAS(QString::fromStdString(describeGains(hidden)), "cost of recording Python stacks");
    }

    void oneSlowCallAmongManyQuickOnesIsAPause()
    {
        const auto calling = [](double usualMicros) {
            return findingsOf(openBytes(SimulatedProgram::once([=](SimulatedProgram& program) {
                for (int count = 0; count < 10; ++count) {
                    program.launch("gemm", 1000);
                    program.synchronize();
                    program.python("format", count == 4 ? 5000 : usualMicros);
                }
            })));
        };
        QVERIFY(!calling(10).contains("python_code"));
        QVERIFY(calling(3000).contains("python_code"));
    }

    void thePlaceIsTheUsersCode_data()
    {
        QTest::addColumn<QString>("file");
        for (const char* file : {"tqdm/std.py", "random.py", "/env/lib/python3.12/site-packages/odd/x.py",
                                 "/cache/torchinductor_me/ab/x.py", "<eval_with_key>.3"})
            QTest::newRow(file) << file;
    }

    void thePlaceIsTheUsersCode()
    {
        QFETCH(QString, file);
        const Summary summary = stepsOf([&](SimulatedProgram& program) {
            program.call(
                "slow", [](SimulatedProgram& inner) { inner.host("python_function", "<built-in function sum>", 5000); },
                file.toStdString());
            program.launch("gemm", 10'000);
        });
        QCOMPARE(summary.plan.findings.at(0).place.frame, "m.py:1:train");
        QVERIFY(summary.plan.findings.at(0).place.libraryFrame.ends_with(":1:slow"));
    }

    void adviceFitsTheProgram()
    {
        EXPECT_HAS(firstAdviceOf(stepsOf(launchTinyKernels)), "as torch.compile(");
        EXPECT_HAS(firstAdviceOf(stepsOf([](SimulatedProgram& program) {
                       program.inside("cpu_op", "Torch-Compiled Region: 0/0", launchTinyKernels);
                   })),
                   "compiled already");
        const QString forDdp = firstAdviceOf(stepsOf([](SimulatedProgram& program) {
            program.inside("user_annotation", "DistributedDataParallel.forward",
                           [](SimulatedProgram& inner) { inner.launch("gemm", 5000); });
            program.launch("ncclAllReduce", 5000);
        }));
        QVERIFY(forDdp.contains("no_sync") && !forDdp.contains("async_op"));
    }

    void readingValuesOneByOneIsOneCauseWithoutAGraph()
    {
        const Summary summary = stepsOf([](SimulatedProgram& program) {
            for (int count = 0; count < 100; ++count)
                program.copy("Memcpy DtoH (Device -> Pageable)", 7, 4);
            program.launch("gemm", 1000);
        });
        QCOMPARE(kindsOf(summary), QStringList{"blocking"});
        EXPECT_NEAR(summary.plan.findings[0].microsAtStake, 1000, 0.15);
    }

    void fp32IsSeenFromKernelNames()
    {
        const auto running = [](const std::vector<const char*>& kernels, const char* model, int major) {
            return stepsOf(
                [&](SimulatedProgram& program) {
                    for (const char* name : kernels)
                        program.launch(name, 10'000);
                },
                model, major);
        };
        const Summary summary = running({"volta_scudnn_128x64_relu_small_nn_v1"}, "Unknown GPU", 7);
        QCOMPARE(summary.plan.findings.at(0).title, "Convolutions run in fp32, without the tensor cores");
        const Finding& finding = summary.plan.findings[0];
        QVERIFY(finding.range.value().leastMicros < finding.microsAtStake);
        QVERIFY(finding.microsAtStake < finding.range.value().mostMicros && finding.range.value().mostMicros < 10'000);
        QCOMPARE(kindsOf(running({"maxwell_sgemm_128x64_nn"}, "Unknown GPU", 6)), QStringList());
        QCOMPARE(kindsOf(running({"volta_sgemm_128x64_nn"}, "GeForce GTX 1660", 7)), QStringList());
        QCOMPARE(kindsOf(running({"ampere_sgemm_128x64_nn", "sm80_xmma_gemm_tf32f32"}, "Unknown GPU", 8)),
                 QStringList());
    }

    void regionsAreBreaksIfOneCallHoldsThemOrTheyAllDiffer()
    {
        const auto running = [](const std::vector<int>& frames) {
            return [=](SimulatedProgram& program) {
                for (const int frame : frames) {
                    program.inside("cpu_op", fmt::format("Torch-Compiled Region: {}/0", frame),
                                   [](SimulatedProgram& inner) {
                                       inner.host("cpu_op", "Pregraph bytecode", 600);
                                       inner.launch("gemm", 100);
                                   });
                    program.op("aten::gt", "compare", 5);
                }
            };
        };
        QCOMPARE(kindsOf(stepsOf(running({0, 1, 2, 3}))), QStringList{"graph_breaks"});
        QCOMPARE(kindsOf(stepsOf(running({0, 0, 0, 0}))), QStringList());
        QCOMPARE(kindsOf(stepsOf([&](SimulatedProgram& program) {
                     program.call("compile_wrapper", running({0, 0, 0, 0}), "torch/_dynamo/eval_frame.py");
                 })),
                 QStringList{"graph_breaks"});
    }

    void compiledKernelsAreNotFusedAgain()
    {
        const Body chain = [](SimulatedProgram& program) {
            for (const char* type : {"aten::copy_", "aten::pow", "aten::mean", "aten::mul"})
                program.op(type, "kernel", 1000);
        };
        QCOMPARE(kindsOf(stepsOf(chain)), QStringList{"unfused_elementwise"});
        EXPECT_NEAR(stepsOf(chain).plan.findings[0].microsAtStake, 2400, 0.01);
        QCOMPARE(kindsOf(stepsOf([&](SimulatedProgram& program) {
                     program.inside("cpu_op", "Torch-Compiled Region: 0/0", chain);
                 })),
                 QStringList());
    }

    void attentionCountsItsBackwardPass()
    {
        const auto shaped = [](const char* dims) {
            return fmt::format(R"("Input Dims":{},"Input type":["c10::BFloat16","c10::BFloat16"])", dims);
        };
        const auto savingWith = [&](bool hasBackward) {
            const Body body = [&](SimulatedProgram& program) {
                program.op("aten::bmm", "gemm", 100, shaped("[[8,512,64],[8,64,512]]"));
                program.op("aten::_softmax", "softmax", 1000, shaped("[[8,512,512]]"));
                program.op("aten::bmm", "gemm", 100, shaped("[[8,512,512],[8,512,64]]"));
                program.launch("gemm", 5000);
                if (hasBackward)
                    program.op("aten::_softmax_backward_data", "softmax", 1500, shaped("[[8,512,512],[8,512,512]]"));
            };
            return stepsOf(body).plan.findings.at(0).microsAtStake;
        };
        EXPECT_NEAR(savingWith(true) - savingWith(false), 1500, 0.01);
    }

    void onlyRowsThatGrowEvenlyShowAMissingCache()
    {
        const auto generating = [](const std::vector<int>& rows) {
            return kindsOf(stepsOf([&](SimulatedProgram& program) {
                for (const int count : rows)
                    program.op("aten::mm", "gemm", 1000, matmulShapes(count, 4096, 4096));
            }));
        };
        QCOMPARE(generating({4000, 4002, 4004, 4006, 4008}), QStringList{"no_kv_cache"});
        QCOMPARE(generating({1000, 2000, 3000, 4000, 5000}), QStringList());
        QCOMPARE(generating({4000, 2, 2, 2, 2}), QStringList());
        QCOMPARE(generating({4000, 4100, 4150, 4600, 4700}), QStringList());
    }

    void aKernelFarBelowItsRoofIsTheOneToStudy()
    {
        const auto taking = [](double micros, const char* model) {
            return stepsOf(
                       [=](SimulatedProgram& program) {
                           program.op("aten::mm", "void ns::my_gemm<$(date)>(int)", micros,
                                      matmulShapes(8192, 8192, 8192));
                       },
                       model)
                .plan.kernelToStudy;
        };
        QVERIFY(!taking(1500, "NVIDIA H100 80GB HBM3"));
        QVERIFY(!taking(15'000, "Unknown GPU"));
        QCOMPARE(taking(15'000, "NVIDIA H100 80GB HBM3").value().command,
                 "ncu --set full --kernel-name-base demangled -k regex:my_gemm -c 10 -o study YOUR_COMMAND");
    }

    void theSummarySaysWhatRanWhereAndWhatWasNotChecked()
    {
        const Summary summary = stepsOf(
            [](SimulatedProgram& program) {
                program.op("aten::mm", "gemm", 1000, matmulShapes(512, 512, 512));
                program.op("my::attention", "flash_fwd", 9000);
            },
            "Tesla T4");
        QCOMPARE(describeHardware(summary.profile()), "Tesla T4");
        QCOMPARE(summary.kernelClasses.at(0).name, "attention");
        QCOMPARE(summary.kernelClasses.at(0).share, 0.9);
        QCOMPARE(summary.kernelClasses.at(1).micros, 1000);
        EXPECT_HAS(QString::fromStdString(describeUtilisation(summary)), "No rate is given");
        QCOMPARE(describeUnchecked(summary.plan),
                 "Not checked: small_grid needs the kernels' grids and the GPU's model; out_of_memory, memory_growth, "
                 "memory_spike, fragmentation need memory events (profile_memory=True).");
        EXPECT_HAS(QString::fromStdString(describeUnchecked(stepsOf(launchTinyKernels).plan)),
                   "need shapes (record_shapes=True)");
    }

    void causesInRealRuns_data()
    {
        for (const char* column : {"before", "after", "kind", "frame"})
            QTest::addColumn<QString>(column);
        const auto row = [](const char* before, const char* after, const char* kind, const char* frame) {
            QTest::newRow(before) << before << after << kind << frame;
        };
        row("recompiles.json", "compiled_once.json", "compilation", "");
        row("jax_retraces.xplane.pb", "jax_healthy.xplane.pb", "compilation", "jax_steps.py:17:step_retrace");
        row("jax_not_jitted.xplane.pb", "jax_healthy.xplane.pb", "not_compiled", "jax_steps.py:11:update");
        row("graph_break.json", "one_graph.json", "graph_breaks", "compiled.py:13:norm_checked");
        row("generate_no_cache.json", "generate_cached.json", "no_kv_cache", "generate.py:7:answer");
        row("adamw_per_parameter.json", "adamw_fused.json", "unfused_optimizer", "vision.py:20:train_step");
    }

    void causesInRealRuns()
    {
        QFETCH(QString, before);
        QFETCH(QString, after);
        QFETCH(QString, kind);
        QFETCH(QString, frame);
        const Finding first = summaryOf(open("programs/" + before.toStdString())).plan.findings.at(0);
        QCOMPARE(QString::fromStdString(first.kind), kind);
        QCOMPARE(QString::fromStdString(first.place.frame), frame);
        QVERIFY(!findingsOf(open("programs/" + after.toStdString())).contains(kind));
    }

    void jaxsPythonGetsWallTimeWhileItsOpsRunElsewhere()
    {
        const Summary summary = summaryOf(open("programs/jax_retraces.xplane.pb"));
        const Report code = ask(summary.index, "code -step steady -select wall_micros -max_depth all "
                                               "-start_name_regexes .*step_retrace -show_name_regexes .*step_retrace");
        const RowId row = rowNamed(code, "jax_steps.py:17:step_retrace");
        QVERIFY(code.wall()->whole[code.rows[row].node] > 0.9 * summary.stepMicros);
        EXPECT_HAS(QString::fromStdString(describeVerdict(summary)), "mostly compiling");
    }
};

QTEST_GUILESS_MAIN(PlanTest)
#include "plan_test.moc"
