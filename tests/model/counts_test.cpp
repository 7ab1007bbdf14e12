#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_gpu.h"
#include "writers/writers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr const char* kHalf = "c10::BFloat16";
constexpr const char* kFloat8 = "c10::Float8_e4m3fn";
const std::string kH100 = fmt::format(R"("deviceProperties":[{{"id":0,"name":"{}","numSms":132}}],)", kH100Name);

struct Argument {
    std::string type;
    std::string shape = "[]";
    std::string value;
    std::string strides = "[1]";
};

Argument scalar(const char* value)
{
    return {"Scalar", "[]", value};
}

/// Returns PyTorch's description of a call, from the arguments that were given, by their positions.
std::string described(const std::map<int, Argument>& given)
{
    std::array<std::vector<std::string>, 4> lists;
    for (int position = 0; position <= given.rbegin()->first; ++position) {
        const Argument argument = given.contains(position) ? given.at(position) : Argument();
        lists[0].push_back(argument.shape);
        lists[1].push_back('"' + argument.type + '"');
        lists[2].push_back('"' + argument.value + '"');
        lists[3].push_back(argument.shape == "[]" ? "[]" : argument.strides);
    }
    return fmt::format(R"("Input Dims":[{}],"Input type":[{}],"Concrete Inputs":[{}],"Input Strides":[{}])",
                       fmt::join(lists[0], ","), fmt::join(lists[1], ","), fmt::join(lists[2], ","),
                       fmt::join(lists[3], ","));
}

IndexPtr oneOp(const std::string& type, const std::string& arguments, double kernelMicros = 100)
{
    return openBytes(trace({hostOp(type, 0, 20, arguments), runtimeCall("cudaLaunchKernel", 5, 5, 1),
                            kernel("kernel", 10, kernelMicros, 1, R"("device":0)")},
                           kH100));
}

/// Returns the fields of the op that has most accelerator time.
QString fieldsOf(const IndexPtr& index, const QString& fields)
{
    const std::string keys = QString(fields).replace(' ', ',').toStdString();
    return table(index, "op -order_by accelerator_micros -select " + keys, fields).value(0);
}

/// Returns `flops | bytes | runs without flops` for one call.
QString countsOf(const std::string& type, const std::map<int, Argument>& arguments)
{
    return fieldsOf(oneOp(type, described(arguments)), "float_ops accessed_bytes runs_without_flops");
}

QString counts(int flops, int bytes)
{
    return QString("%1 | %2 | 0").arg(flops).arg(bytes);
}

double bytesOf(const std::string& type, const std::map<int, Argument>& arguments)
{
    return fieldsOf(oneOp(type, described(arguments)), "accessed_bytes").toDouble();
}

/// Returns the share of its device's peak that a matmul at 50 teraflops in half precision has, or 0 if it has none.
double shareOn(const char* gpuName, int multiprocessors)
{
    const GpuOp product{"aten::mm", "[[10000,10000],[10000,10000]]", 40'000, "c10::Half"};
    return fieldsOf(openBytes(stepOnGpu({product}, gpuName, multiprocessors)), "peak_share").toDouble();
}

} // namespace

/// The flops and bytes of ops that a plain formula would count wrongly, and rates that cannot be true.
class CountsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void underAutocastTheInnerOpsTypeDecides()
    {
        const auto factors = [](const char* type) {
            return described({{0, {type, "[10000,10000]"}}, {1, {type, "[10000,10000]"}}});
        };
        const IndexPtr index =
            openBytes(trace({hostOp("aten::mm", 0, 40, factors("float")), hostOp("aten::mm", 10, 20, factors(kHalf)),
                             runtimeCall("cudaLaunchKernel", 15, 5, 1), kernel("gemm", 20, 4000, 1, R"("device":0)")},
                            kH100));
        EXPECT_NEAR(fieldsOf(index, "peak_share").toDouble(), 500 / 989.4, 1e-4);
        QCOMPARE(fieldsOf(index, "accessed_bytes").toDouble(), 3 * 2e8);
    }

    void scaledAndPackedMatmuls()
    {
        const char* fp4 = "c10::Float4_e2m1fn_x2";
        // 16 bytes along K are 32 values, and the result has two bytes an element.
        QCOMPARE(countsOf("aten::_scaled_mm", {{0, {fp4, "[4,16]"}}, {1, {fp4, "[16,8]"}}}),
                 counts(2 * 4 * 32 * 8, 64 + 128 + 64));
        QCOMPARE(
            countsOf("aten::_scaled_mm_v2", {{0, {kFloat8, "[4,16]"}}, {1, {kFloat8, "[16,8]"}}, {9, scalar("6")}}),
            counts(2 * 4 * 16 * 8, 64 + 128 + 32 * 4));
    }

    void aGroupedMatmulMeetsOneExpertWithEachRow()
    {
        const Argument offsets{"int", "[3]"};
        QCOMPARE(countsOf("aten::_grouped_mm", {{0, {kHalf, "[10,4]"}}, {1, {kHalf, "[3,4,6]"}}, {2, offsets}}),
                 counts(2 * 10 * 4 * 6, 2 * (40 + 72 + 60)));
        // The gradient of the weights is cut along K, and has a result for each expert.
        QCOMPARE(countsOf("aten::_grouped_mm", {{0, {kHalf, "[4,10]"}}, {1, {kHalf, "[10,6]"}}, {2, offsets}}),
                 counts(2 * 4 * 10 * 6, 2 * (40 + 60 + 72)));
        QCOMPARE(
            countsOf("aten::_scaled_grouped_mm", {{0, {kFloat8, "[10,4]"}}, {1, {kFloat8, "[3,4,6]"}}, {4, offsets}}),
            counts(2 * 10 * 4 * 6, 40 + 72 + 2 * 60));
    }

    void attentionCountsThePairsInItsWindow()
    {
        // There are 8 tokens and 2 heads of size 4, so a pair of tokens takes 32 flops.
        const Argument tokens{kHalf, "[1,8,2,4]"};
        const auto flash = [&](const char* isCausal, const char* before, const char* after) {
            return countsOf("aten::_flash_attention_forward", {{0, tokens},
                                                               {1, tokens},
                                                               {2, tokens},
                                                               {8, scalar(isCausal)},
                                                               {11, scalar(before)},
                                                               {12, scalar(after)}});
        };
        QCOMPARE(flash("False", "-1", "-1"), counts(32 * 64, 512));
        QCOMPARE(flash("True", "2", "0"), counts(32 * (1 + 2 + 6 * 3), 512));
        QCOMPARE(flash("False", "1", "1"), counts(32 * (2 + 6 * 3 + 2), 512));
        QCOMPARE(
            countsOf("aten::_efficient_attention_forward", {{0, tokens}, {1, tokens}, {2, tokens}, {9, scalar("1")}}),
            counts(32 * 32, 512));
    }

    void whatCannotBeCountedIsUnknownAndNotZero()
    {
        const Argument dense{"float", "[8,8]"};
        const Argument sparse{"float", "[8,8]", "", "[]"};
        QCOMPARE(countsOf("aten::mm", {{0, sparse}, {1, dense}}).right(1), "1");
        for (const char* type : {"aten::_weight_int4pack_mm", "aten::_cudnn_rnn", "vendor::fused_attention",
                                 "_vllm_fa3_C::fwd", "aiter::fmoe", "triton_red_fused_mm_0"})
            QCOMPARE(countsOf(type, {{0, dense}, {1, dense}}).right(1), "1");
        QCOMPARE(countsOf("aten::gamma", {{0, dense}}).right(1), "0");
    }

    void resultsBroadcastAndARepeatedAxisIsReadOnce()
    {
        QCOMPARE(bytesOf("aten::mul", {{0, {"float", "[5,1]"}}, {1, {"float", "[1,7]"}}}), 4 * (5 + 7 + 35));
        QCOMPARE(bytesOf("aten::mul", {{0, {"float", "[5,7]", "", "[0,1]"}}, {1, {"float", "[5,7]"}}}),
                 4 * (7 + 35 + 35));
        QCOMPARE(bytesOf("aten::mul", {{0, {kHalf, "[6]"}}, {1, {"float", "[6]"}}}), 6 * (2 + 4 + 4));
    }

    void aResultHasTheTypeThatPyTorchGivesIt()
    {
        const auto resultBytes = [](const char* op, const std::map<int, Argument>& arguments, int inputBytes) {
            return bytesOf(op, arguments) - inputBytes;
        };
        QCOMPARE(resultBytes("aten::div", {{0, {"unsigned char", "[10]"}}, {1, {"long int"}}}, 18), 40);
        QCOMPARE(resultBytes("aten::mul", {{0, {"bool", "[10]"}}, {1, {"double"}}}, 18), 40);
        QCOMPARE(resultBytes("aten::mul", {{0, {kHalf, "[10]"}}, {1, {"double"}}}, 28), 20);
        QCOMPARE(resultBytes("aten::where", {{0, {"bool", "[10]"}}, {1, scalar("1.")}, {2, scalar("0.")}}, 10), 40);
        QCOMPARE(resultBytes("aten::add", {{0, {kHalf, "[10]"}}, {1, {"c10::Half", "[10]"}}}, 40), 40);
        QCOMPARE(resultBytes("aten::mul", {{0, {"c10::complex<float>", "[10]"}}, {1, {"float", "[10]"}}}, 120), 80);
        QCOMPARE(resultBytes("aten::clamp", {{0, {"float", "[5,1]"}}, {1, {"float", "[1,7]"}}}, 48), 4 * 35);

        const Argument half{kHalf, "[4,4]"};
        const Argument quarter{kFloat8, "[4,4]"};
        QCOMPARE(resultBytes("aten::mm", {{0, half}, {1, half}, {2, scalar("6")}}, 64), 64);
        QCOMPARE(resultBytes("aten::addmm", {{0, half}, {1, half}, {2, half}, {3, scalar("6")}, {4, scalar("1")}}, 96),
                 32);
        QCOMPARE(resultBytes("aten::addmm", {{0, half}, {1, half}, {2, half}, {3, scalar("6")}, {5, scalar("1")}}, 96),
                 64);
        QCOMPARE(resultBytes("aten::_scaled_mm", {{0, quarter}, {1, quarter}, {7, scalar("False")}}, 32), 16);
    }

    void quantizedAndPagedAttentionHaveOtherArguments()
    {
        const Argument tokens{kFloat8, "[1,8,2,4]"};
        QCOMPARE(countsOf("aten::_flash_attention_forward",
                          {{0, tokens}, {1, tokens}, {2, tokens}, {8, scalar("True")}, {14, scalar("2")}}),
                 counts(32 * 21, 3 * 64 + 128));
        const Argument half{kHalf, "[1,8,2,4]"};
        QCOMPARE(countsOf("aten::_flash_attention_forward",
                          {{0, half}, {1, half}, {2, half}, {8, scalar("True")}, {15, {"int", "[1,1]"}}}),
                 "0 | - | 1");
    }

    void everyTypeNameHasItsSize()
    {
        const std::map<std::string, int> sizes{{"short int", 2},
                                               {"long int", 8},
                                               {"__int64", 8},
                                               {"unsigned char", 1},
                                               {"short unsigned int", 2},
                                               {"c10::complex<c10::Half>", 4},
                                               {"c10::complex<double>", 16},
                                               {"struct c10::Half", 2},
                                               {"c10::Float8_e8m0fnu", 1},
                                               {"c10::qint32", 4},
                                               {"bool", 1}};
        for (const auto& [type, bytes] : sizes)
            QCOMPARE(bytesOf("aten::relu", {{0, {type, "[10]"}}}), 2 * 10 * bytes);
    }

    void aTritonKernelMovesItsArguments()
    {
        const std::string arguments =
            described({{0, {"float", "[1000000]"}}, {1, {kHalf, "[1000000]"}}, {2, scalar("1000000")}});
        const IndexPtr index = oneOp("triton_poi_fused_add_0", arguments, 10);
        QCOMPARE(fieldsOf(index, "gb_per_s bound"), "600 | memory");
        QCOMPARE(fieldsOf(oneOp("triton_tem_fused_mm_1", arguments + R"(,"kernel_flop":5000,"kernel_num_gb":0.002)"),
                          "float_ops accessed_bytes"),
                 "5000 | 2000000");
        QCOMPARE(fieldsOf(oneOp("triton_poi_fused_embedding_2", arguments), "gb_per_s"), "-");
    }

    void aRateAboveThePeakIsADashAndANote()
    {
        const IndexPtr index = openBytes(stepOnGpu({{"aten::mm", "[[10000,10000],[10000,10000]]", 1000}}));
        QCOMPARE(fieldsOf(index, "float_ops teraflops_per_s peak_share runs_without_flops"), "0 | - | - | 1");
        EXPECT_HAS(QString::fromStdString(ask(index, "op -select peak_share").ownNotes.at(0)),
                   "faster than the device's peak");
        QCOMPARE(fieldsOf(openBytes(stepOnGpu({{"aten::relu", "[[1000000000]]", 100}})), "gb_per_s roofline_share"),
                 "- | -");
    }

    void aTypeWithoutAPeakIsNoFasterThanTheFastest()
    {
        const GpuOp product{"aten::mm", "[[10000,10000],[10000,10000]]", 1000};
        QCOMPARE(fieldsOf(openBytes(stepOnGpu({product}, "Tesla V100-SXM2-16GB", 80)), "teraflops_per_s"), "-");
    }

    void aPeerCopyIsNotSetAgainstTheMemory()
    {
        const auto copy = [](const char* name) {
            const IndexPtr index = openBytes(trace(
                {hostOp("send", 0, 20), runtimeCall("cudaMemcpyAsync", 5, 5, 1),
                 completeEvent("gpu_memcpy", name, 10, 1000, R"("correlation":1,"device":0,"bytes":335000000)", 7)},
                kH100));
            return table(index, "kernels -select gb_per_s,roofline_share", "gb_per_s roofline_share").value(0);
        };
        QCOMPARE(copy("Memcpy DtoD (Device -> Device)"), "670 | 0.2");
        QCOMPARE(copy("Memcpy PtoP (Device -> Device)"), "335 | -");
    }

    void onATpuACopyCountsOnceAndOnlyHbmMeetsItsPeak()
    {
        // The breakdown has 50,000 bytes in HBM, which is space 1, and 150,000 on the chip.
        const IndexPtr index = openBytes(R"(planes { name: "/device:TPU:0"
            stats { metadata_id: 4 double_value: 100 } stats { metadata_id: 5 double_value: 100 }
            stat_metadata { key: 1 value { id: 1 name: "hlo_category" } }
            stat_metadata { key: 2 value { id: 2 name: "bytes_accessed" } }
            stat_metadata { key: 3 value { id: 3 name: "memory_access_breakdown" } }
            stat_metadata { key: 4 value { id: 4 name: "peak_hbm_bw_gigabytes_per_second" } }
            stat_metadata { key: 5 value { id: 5 name: "peak_teraflops_per_second" } }
            event_metadata { key: 1 value { id: 1 name: "copy-start.1"
                stats { metadata_id: 1 str_value: "copy-start" } stats { metadata_id: 2 uint64_value: 9000 } } }
            event_metadata { key: 2 value { id: 2 name: "copy-done.1"
                stats { metadata_id: 1 str_value: "copy-done" } stats { metadata_id: 2 uint64_value: 9000 } } }
            event_metadata { key: 3 value { id: 3 name: "fusion.2"
                stats { metadata_id: 1 str_value: "loop fusion" } stats { metadata_id: 2 uint64_value: 200000 }
                stats { metadata_id: 3 bytes_value: "\n\x06\x10\x01\x18\xd0\x86\x03\n\x06\x10\x03\x18\xf0\x93\x09" } } }
            lines { id: 1 name: "XLA Ops"
                events { metadata_id: 1 offset_ps: 0 duration_ps: 1000 }
                events { metadata_id: 3 offset_ps: 1000 duration_ps: 1000000 }
                events { metadata_id: 2 offset_ps: 1001000 duration_ps: 2000 } } })");
        QCOMPARE(table(index, "op -order_by micros -select accessed_bytes,gb_per_s,roofline_share",
                       "accessed_bytes gb_per_s roofline_share"),
                 (Lines{"200000 | 200 | 0.5", "9000 | - | -", "- | - | -"}));
    }

    void devicesAndTheirPartitionsHaveTheirPeaks()
    {
        EXPECT_NEAR(shareOn("NVIDIA GB200", 152), 50 / 2500.0, 1e-4);
        EXPECT_NEAR(shareOn("NVIDIA H20", 78), 50 / 148.0, 1e-4);
        EXPECT_NEAR(shareOn("NVIDIA A800-SXM4-80GB", 108), 50 / 312.0, 1e-4);
        EXPECT_NEAR(shareOn("Tesla V100-DGXS-32GB", 80), 50 / 125.0, 1e-4);
        EXPECT_NEAR(shareOn("NVIDIA GeForce RTX 4090", 128), 50 / 165.2, 1e-4);
        EXPECT_NEAR(shareOn("NVIDIA A100-SXM4-40GB MIG 3g.20gb", 42), 50 / (312.0 * 42 / 108), 1e-4);
        EXPECT_NEAR(shareOn("NVIDIA A100-PG509-200 MIG 3g.20gb", 42), 50 / (312.0 * 42 / 108), 1e-4);
        EXPECT_NEAR(shareOn("AMD Instinct MI300X", 38), 50 / (1307.4 / 8), 1e-4);
        QCOMPARE(shareOn("NVIDIA GeForce RTX 4090 Laptop GPU", 76), 0);
    }

    void anExportKeepsStridesAndStatedCosts()
    {
        const Argument repeated{"float", "[5,7]", "", "[0,1]"};
        for (const IndexPtr& index :
             {oneOp("aten::relu", described({{0, repeated}})),
              oneOp("triton_poi_fused_0", described({{0, repeated}}) + R"(,"kernel_num_gb":0.002)")}) {
            const Report whole = ask(index, "graph -max_depth all");
            const IndexPtr again = openBytes(writeToString([&](Sink& sink) { writeTimeline(whole, {}, sink); }));
            QVERIFY(fieldsOf(index, "accessed_bytes").toDouble() > 0);
            QCOMPARE(fieldsOf(again, "accessed_bytes"), fieldsOf(index, "accessed_bytes"));
        }
    }
};

QTEST_GUILESS_MAIN(CountsTest)
#include "counts_test.moc"
