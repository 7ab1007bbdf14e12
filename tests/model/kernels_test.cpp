#include "support/expect.h"
#include "support/fixtures.h"

#include "measures/occupancy.h"
#include "passes/short_names.h"
#include "passes/work_names.h"
#include "writers/writers.h"

#include <fmt/format.h>

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr const char* kH100 = R"("deviceProperties":[{"id":0,"name":"NVIDIA H100","computeMajor":9,"computeMinor":0,)"
                              R"("numSms":132,"maxThreadsPerMultiprocessor":2048,"warpSize":32,)"
                              R"("sharedMemPerMultiprocessor":233472}],)";

/// Two ops launch one GEMM with two configurations, and a third launches an attention kernel.
IndexPtr twoKernels(double lastGemmMicros = 60)
{
    const std::string large = R"("grid":[132,1,1],"block":[384,1,1],"registers per thread":168,"shared memory":200000)";
    const std::string small = R"("grid":[66,1,1],"block":[384,1,1],"registers per thread":168,"shared memory":200000)";
    return openBytes(trace(
        {
            stepMarker(1, 0, 500),
            hostOp("aten::mm", 10, 5, R"("Input Dims":[[8,16],[16,4]])"),
            runtimeCall("cudaLaunchKernel", 11, 2, 1),
            kernel("sm90_gemm", 17, 10, 1, small),
            hostOp("aten::mm", 20, 5, R"("Input Dims":[[8,16],[16,4]])"),
            runtimeCall("cudaLaunchKernel", 21, 2, 2),
            kernel("sm90_gemm", 31, 20, 2, small),
            stepMarker(2, 500, 500),
            hostOp("aten::addmm", 510, 5),
            runtimeCall("cudaLaunchKernel", 511, 2, 3),
            kernel("sm90_gemm", 512, lastGemmMicros, 3, large),
            hostOp("aten::sdpa", 520, 5),
            runtimeCall("cudaLaunchKernel", 521, 2, 4),
            kernel("void flash::flash_fwd_kernel<Traits<64, 128>, true>(Params)", 700, 10, 4),
        },
        kH100));
}

} // namespace

/// The kernels view and the measures of kernels.
class KernelsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void oneRowHoldsAKernelWhoeverLaunchedIt()
    {
        QCOMPARE(table(twoKernels(), "kernels",
                       "short_name class run_count accelerator_micros share median_micros p99_micros max_micros "
                       "launch_delay_micros"),
                 (Lines{"sm90_gemm | matmul | 3 | 90 | 0.9 | 20 | 60 | 60 | 4",
                        "flash_fwd_kernel | attention | 1 | 10 | 0.1 | 10 | 10 | 10 | 177"}));
    }

    void theLaunchIsThatWithTheMostTimeAndOccupancyIsWeighted()
    {
        // One block of 384 threads fits, which is 0.1875 with a block for each multiprocessor and half that with 66.
        QCOMPARE(table(twoKernels(), "kernels", "grid block registers shared_memory_bytes launch_configs occupancy"),
                 (Lines{"132x1x1 | 384x1x1 | 168 | 200000 | 2 | 0.15625", "- | - | - | - | - | -"}));
    }

    void aRowOpensIntoItsOpsAndShapes()
    {
        QCOMPARE(
            table(twoKernels(), "kernels -group_by op -show_name_regexes matmul", "name run_count accelerator_micros"),
            (Lines{"sm90_gemm | 3 | 90", ">aten::addmm | 1 | 60", ">aten::mm (8x16, 16x4) | 2 | 30"}));
    }

    void filtersAndStepsApply()
    {
        const auto rowsOf = [](const std::string& options) {
            return table(twoKernels(), "kernels " + options, "short_name run_count accelerator_micros max_micros");
        };
        QCOMPARE(rowsOf("-show_name_regexes attention"), Lines{"flash_fwd_kernel | 1 | 10 | 10"});
        QCOMPARE(rowsOf("-hide_name_regexes flash_fwd_kernel"), Lines{"sm90_gemm | 3 | 90 | 60"});
        QCOMPARE(rowsOf("-step 1"), Lines{"sm90_gemm | 2 | 30 | 20"});
        QCOMPARE(rowsOf("-step -1 -min_micros 6"), Lines{"sm90_gemm | 1.5 | 45 | 60"});
        QCOMPARE(rowsOf("-account_type_regexes aten::addmm"), Lines{"sm90_gemm | 1 | 60 | 60"});
        QCOMPARE(rowsOf("-order_by launch_delay_micros -max_depth 0"), Lines{"flash_fwd_kernel | 1 | 10 | 10"});
    }

    void everyMeasureHasItsBaseline()
    {
        QCOMPARE(table(twoKernels(100), "kernels -step all -order_by delta",
                       "short_name delta_micros max_micros baseline_max_micros", twoKernels()),
                 (Lines{"sm90_gemm | 40 | 100 | 60", "flash_fwd_kernel | 0 | 10 | 10"}));
    }

    void aMeasureOfKernelsIsAColumnOfAnyView()
    {
        QCOMPARE(table(twoKernels(), "op -select short_name -order_by max_micros -max_depth 3",
                       "name short_name max_micros"),
                 (Lines{"aten::addmm | sm90_gemm | 60", "aten::mm | sm90_gemm | 20",
                        "aten::sdpa | flash_fwd_kernel | 10", "ProfilerStep* | - | -"}));
    }

    void anExportKeepsAllOfIt()
    {
        const IndexPtr index = twoKernels();
        const std::string exported =
            writeToString([&](Sink& sink) { writeTimeline(ask(index, "graph -max_depth all"), {}, sink); });
        const QString fields = "name class run_count accelerator_micros launch_delay_micros occupancy grid registers";
        QCOMPARE(table(openBytes(exported), "kernels -group_by op", fields),
                 table(index, "kernels -group_by op", fields));
    }

    void anXSpaceStatesItsLaunchesAsText()
    {
        const auto index = openBytes(trace({
            named("process_name", 1, 0, "/device:GPU:0"),
            named("thread_name", 1, 1, "Stream #7"),
            completeEvent("", "sgemm", 100, 30,
                          R"("tf_op":"d/MatMul:MatMul","kernel_details":"regs:64 static_shared:512 dynamic_shared:512 )"
                          R"(grid:8,2,1 block:256,1,1")"),
            completeEvent("", "MemcpyH2D", 200, 5, R"("memcpy_details":"kind_src:pinned kind_dst:device size:4096")"),
        }));
        QCOMPARE(
            table(index, "kernels -select copied_bytes", "name class grid registers shared_memory_bytes copied_bytes"),
            (Lines{"sgemm | matmul | 8x2x1 | 64 | 1024 | -", "MemcpyH2D | copy | - | - | - | 4096"}));
    }

    void aGridThatRocmStatesInThreadsIsShownInBlocks()
    {
        for (const auto& [call, grid] :
             {std::pair("hipExtModuleLaunchKernel", "4x3x1"), std::pair("hipLaunchKernel", "1024x3x1")}) {
            const IndexPtr index =
                openBytes(trace({hostOp("aten::mm", 0, 20), runtimeCall(call, 5, 5, 1),
                                 kernel("Cijk_", 10, 50, 1, R"("grid":[1024,3,1],"block":[256,1,1])")}));
            QCOMPARE(table(index, "kernels", "grid"), Lines{grid});
        }
    }

    void occupancyIsLimitedByWhateverRunsOutFirst()
    {
        const Gpu h100{.major = 9, .multiprocessors = 132};
        const auto of = [](const Gpu& gpu, std::int64_t blocks, std::int64_t threads, std::int64_t registers,
                           std::int64_t sharedBytes) {
            return occupancy({{blocks, 1, 1}, {threads, 1, 1}, registers, sharedBytes}, gpu).value_or(-1);
        };
        QCOMPARE(of(h100, 100'000, 256, 32, 0), 1.0);
        // 64 registers leave room for 32 warps of the 64.
        QCOMPARE(of(h100, 100'000, 256, 64, 0), 0.5);
        // Two blocks of 100 KiB fit into 228 KiB.
        QCOMPARE(of(h100, 100'000, 256, 32, 102'400), 0.25);
        // No more than 32 blocks are resident, however small.
        QCOMPARE(of(h100, 100'000, 32, 16, 0), 0.5);
        // The grid has one block for each multiprocessor.
        QCOMPARE(of(h100, 132, 256, 32, 0), 0.125);
        // From compute capability 10.1 on, 24 blocks are resident, and 48 warps.
        for (const auto& [major, minor] : {std::pair(10, 1), std::pair(11, 0), std::pair(12, 0)})
            QCOMPARE(of({.major = major, .minor = minor, .multiprocessors = 100}, 100'000, 32, 16, 0), 0.5);

        QCOMPARE(of(h100, 132, 256, 32, 1 << 20), -1);
        QCOMPARE(of({.major = 9, .minor = 4, .multiprocessors = 304, .warpSize = 64}, 304, 256, 32, 0), -1);
        QCOMPARE(of({.major = 99, .multiprocessors = 10}, 132, 256, 32, 0), -1);
    }

    void names_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("expected");
        const auto add = [](const char* name, const char* expected) { QTest::newRow(expected) << name << expected; };
        add("void at::native::vectorized_elementwise_kernel<4, at::native::FillFunctor<float>, std::array<char*, 1ul> "
            ">(int, at::native::FillFunctor<float>, std::array<char*, 1ul>)",
            "vectorized_elementwise_kernel<FillFunctor> elementwise");
        add("void at::native::reduce_kernel<512, 1, at::native::ReduceOp<float, at::native::MeanOps<float> > >(int)",
            "reduce_kernel<MeanOps> reduction");
        add("void at::native::(anonymous namespace)::vectorized_layer_norm_kernel<float, float>(int, float)",
            "vectorized_layer_norm_kernel normalisation");
        add("void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64_16x6_nt_align4>(Params)",
            "cutlass_80_tensorop_s1688gemm_64x64_16x6_nt_align4 matmul");
        add("sm80_xmma_fprop_implicit_gemm_tf32f32", "sm80_xmma_fprop_implicit_gemm_tf32f32 convolution");
        add("_ZN4vllm25paged_attention_v1_kernelIttLi128EEEvPT_", "paged_attention_v1_kernel attention");
        add("triton_poi_fused_add_native_layer_norm_3", "triton_poi_fused_add_native_layer_norm_3 elementwise");
        add("_ZN7ck_tile6kentryILi1ENS_12Rmsnorm2dFwdIiEEEEvT_", "Rmsnorm2dFwd normalisation");
        add("void fbgemm_gpu::bounds_check_indices_kernel<long>(int)", "bounds_check_indices_kernel other");
        add("std::enable_if<((4) > (1)), int>::type scan_kernel<4>(int)", "scan_kernel reduction");
        add("my_kernel(float*)", "my_kernel other");
        add("void <<<((", "void other");
    }

    void names()
    {
        QFETCH(QString, name);
        QFETCH(QString, expected);
        const std::string full = name.toStdString();
        const std::string shortName = shortKernelName(full);
        QCOMPARE(QString::fromStdString(fmt::format("{} {}", shortName, classOfKernel(shortName, full, ""))), expected);
    }
};

QTEST_GUILESS_MAIN(KernelsTest)
#include "kernels_test.moc"
