#include "costs/device_table.h"
#include "query/rows/roofline.h"
#include "readers/device_file.h"
#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_gpu.h"
#include "writers/device_file.h"

#include <QTemporaryDir>

using namespace opscope;
using namespace opscope::test;

namespace {

/// 2 * 10^12 flops, which take an H100 2021us in bfloat16.
constexpr const char* kLargeProduct = "[[10000,10000],[10000,10000]]";

/// The measure of the first row of the op view that is sorted by accelerator time.
double measured(const IndexPtr& index, const std::string& key, const std::string& options = "")
{
    const Report report = ask(index, "op -order_by accelerator_micros -select " + key + " " + options);
    return report.figures.valuesOf(measureWithKey(key))->whole[report.rows[RowId(1)].node];
}

double totalFlops(const IndexPtr& index, const std::string& view)
{
    const Report report = ask(index, view + " -max_depth all");
    return report.value(report.total(Report::root()), Figure::Flops);
}

} // namespace

/// Flops, bytes, peaks and what follows from them. Expected values are worked out from docs/roofline.md.
class CostsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void formulas_data()
    {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QString>("shapes");
        QTest::addColumn<QString>("values");
        QTest::addColumn<int>("flops");
        QTest::addColumn<int>("elementsAccessed");
        const auto row = [](const char* type) -> QTestData& { return QTest::newRow(type) << QString("aten::") + type; };
        row("mm") << "[[2,3],[3,5]]"
                  << "" << 60 << 6 + 15 + 10;
        row("addmm") << "[[5],[2,3],[3,5]]"
                     << "" << 60 << 5 + 6 + 15 + 10;
        row("bmm") << "[[7,2,3],[7,3,5]]"
                   << "" << 420 << 7 * 31;
        row("mv") << "[[2,3],[3]]"
                  << "" << 12 << 6 + 3 + 2;
        // A stride of 2 and padding of 1 turn 8x8 into 4x4.
        row("convolution") << "[[1,3,8,8],[4,3,3,3],[4],[],[],[],[],[],[]]"
                           << R"("","","","[2, 2]","[1, 1]","[1, 1]","False","[0, 0]","1")" << 2 * 64 * 27
                           << 192 + 108 + 4 + 64;
        row("convolution_backward")
            << "[[1,4,4,4],[1,3,8,8],[4,3,3,3],[],[],[],[],[],[],[],[]]"
            << R"("","","","[4]","[2, 2]","[1, 1]","[1, 1]","False","[0, 0]","1","[False, True, True]")" << 2 * 64 * 27
            << 64 + 192 + 108;
        row("_scaled_dot_product_flash_attention") << "[[1,2,8,4],[1,2,8,4],[1,2,8,4],[],[]]"
                                                   << R"("","","","0.","True")" << 4 * 2 * 64 * 4 / 2 << 4 * 64;
        row("add_") << "[[4,8],[8],[]]"
                    << "" << 0 << 32 + 8 + 32;
        row("_softmax") << "[[4,8],[],[]]"
                        << "" << 0 << 64;
        row("sum") << "[[4,8]]"
                   << "" << 0 << 32;
    }

    void formulas()
    {
        QFETCH(QString, type);
        QFETCH(QString, shapes);
        QFETCH(QString, values);
        QFETCH(int, flops);
        QFETCH(int, elementsAccessed);
        const IndexPtr index = openBytes(stepOnGpu({{.type = type.toStdString(),
                                                     .shapes = shapes.toStdString(),
                                                     .kernelMicros = 50,
                                                     .values = values.toStdString()}}));
        QCOMPARE(totalFlops(index, "op"), flops);
        QCOMPARE(measured(index, "accessed_bytes"), 2 * elementsAccessed);
    }

    void nestedOpsCountOnceInEveryView()
    {
        const std::string arguments = R"("Input Dims":[[2,3],[3,5]],"Input type":["float","float"])";
        const IndexPtr index =
            openBytes(trace({hostOp("aten::matmul", 0, 40, arguments), hostOp("aten::mm", 1, 30, arguments),
                             hostOp("aten::mm", 2, 20, arguments), runtimeCall("cudaLaunchKernel", 3, 5, 1),
                             kernel("gemm", 10, 50, 1)}));
        for (const char* view : {"code", "op", "scope", "kernels", "op -group_by shape"})
            QCOMPARE(totalFlops(index, view), 60);
    }

    void ratesAreSetAgainstThePeakOfTheirType()
    {
        const IndexPtr half = openBytes(stepOnGpu({{"aten::mm", kLargeProduct, 4000}}));
        QCOMPARE(measured(half, "teraflops_per_s"), 500);
        QCOMPARE(measured(half, "gb_per_s"), 150);
        QCOMPARE(measured(half, "peak_share"), 500 / 989.4);
        QCOMPARE(measured(half, "roofline_share"), 500 / 989.4);
        QCOMPARE(measured(half, "peak_share", "-peak_teraflops 1000"), 0.5);
        QCOMPARE(table(half, "op -show_name_regexes aten::mm -select bound", "bound"), Lines{"compute"});
        QCOMPARE(table(half, "op -show_name_regexes aten::mm -select bound -peak_gb_per_s 200", "bound"),
                 Lines{"memory"});

        const auto floatShare = [](double micros, const char* kernelName) {
            return measured(openBytes(stepOnGpu({{"aten::mm", kLargeProduct, micros, "float", kernelName}})),
                            "peak_share");
        };
        QCOMPARE(floatShare(40'000, "sgemm"), 50 / 67.0);
        QCOMPARE(floatShare(40'000, "gemm_tf32"), 50 / 494.7);
        QCOMPARE(floatShare(10'000, "sgemm"), 200 / 494.7);
    }

    void anUnknownDeviceGetsRatesAndNoShare()
    {
        const std::vector<GpuOp> ops{{"aten::mm", kLargeProduct, 4000}};
        const IndexPtr index = openBytes(stepOnGpu(ops, "Future GPU"));
        QCOMPARE(table(index, "op -show_name_regexes aten::mm -select teraflops_per_s,peak_share,roofline_share,bound",
                       "teraflops_per_s peak_share roofline_share bound"),
                 Lines{"500 | - | - | -"});
        QVERIFY(!sumOf(summaryOf(index).utilisation).shareOfPeak());
    }

    void opsWithoutShapesMarkTheTotalAndLowerNoRate()
    {
        const IndexPtr index = openBytes(stepOnGpu({{"aten::mm", kLargeProduct, 4000}, {"aten::mm", "", 1000}}));
        QCOMPARE(measured(index, "teraflops_per_s"), 500);
        QCOMPARE(measured(index, "runs_without_flops"), 1);
        const Utilisation use = sumOf(summaryOf(index).utilisation);
        QCOMPARE(use.shareOfKernelTimeWithFlops(), 0.8);
        QCOMPARE(*use.shareOfPeak(), 2e6 / 5010 / 989.4);
    }

    void aRecordingWithoutShapesNamesTheOption()
    {
        const std::string bare = stepOnGpu({{"aten::mm", "", 1000}});
        EXPECT_HAS(runProgram({"op", "-", "-select", "float_ops"}, QByteArray::fromStdString(bare)).errors,
                   "record_shapes=True");
    }

    void absurdShapesGiveNoFigure()
    {
        for (const char* shapes : {"[[4000000000,4000000000],[4000000000,4000000000]]", "[[-1,3],[3,5]]", "[[2,3]]"}) {
            const IndexPtr index = openBytes(stepOnGpu({{"aten::mm", shapes, 50}}));
            QCOMPARE(totalFlops(index, "op"), 0);
            QVERIFY(std::isnan(measured(index, "teraflops_per_s")));
        }
    }

    void theRooflineHasADotForEachShapeAndARoofForEachType()
    {
        const IndexPtr index = openBytes(stepOnGpu({{"aten::mm", kLargeProduct, 4000},
                                                    {"aten::mm", kLargeProduct, 4000},
                                                    {"aten::mm", "[[300,300],[300,300]]", 200, "float"},
                                                    {"aten::relu", "[[300,300]]", 20}}));
        const Roofline chart = rooflineOf(ask(index, "op -roofline"));
        QCOMPARE(chart.dots.size(), 2U);
        QCOMPARE(chart.dots[0].micros, 8000);
        QCOMPARE(chart.dots[1].flopsPerByte, 50);
        QCOMPARE(chart.roofs.size(), 2U);
    }

    void theRooflineSaysThatItLeavesOutBriefDots()
    {
        const IndexPtr index =
            openBytes(stepOnGpu({{"aten::mm", kLargeProduct, 4000}, {"aten::mm", "[[300,300],[300,300]]", 20}}));
        const Roofline chart = rooflineOf(ask(index, "op -roofline"));
        QCOMPARE(chart.dots.size(), 1U);
        QCOMPARE(chart.dots[0].micros, 4000);
        EXPECT_HAS(QString::fromStdString(chart.caption), "Left out: 1 dot ");
    }

    void theRooflineIsNotCutByTheDefaultDepth()
    {
        std::vector<GpuOp> ops{{"aten::mm", kLargeProduct, 4000}};
        for (char letter = 'a'; letter < 'm'; ++letter)
            ops.push_back({std::string("aten::") + letter, "", 20});
        QCOMPARE(rooflineOf(ask(openBytes(stepOnGpu(ops)), "op -roofline")).dots.size(), 1U);
    }

    void findings_data()
    {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<QByteArray>("harmless");
        QTest::addColumn<QByteArray>("harmful");
        QTest::addColumn<double>("savingMicros");
        const auto row = [](const char* kind, const std::vector<GpuOp>& harmless, const std::vector<GpuOp>& harmful,
                            double saving) {
            const auto besideModel = [](std::vector<GpuOp> ops) {
                ops.insert(ops.begin(), {"aten::mm", kLargeProduct, 4000});
                return QByteArray::fromStdString(stepOnGpu(ops));
            };
            QTest::newRow(kind) << kind << besideModel(harmless) << besideModel(harmful) << saving;
        };
        row("fp32_matmul", {{"aten::mm", kLargeProduct, 40'000, "float", "gemm_tf32"}},
            {{"aten::mm", kLargeProduct, 40'000, "float", "sgemm"}}, 40'000 - 2e6 / 494.7 / 0.5);
        const char* unaligned = "[[10000,10000],[10000,10001]]";
        row("unaligned_matmul", {{"aten::mm", unaligned, 5500}}, {{"aten::mm", unaligned, 6000}},
            6000 - 2e6 / 989.4 / 0.6);
        const GpuOp add{"aten::relu", "[[10000,10000]]", 200};
        row("unfused_elementwise", {add, add, add}, {add, add, add, add, add}, 4 * 160);
        const auto converting = [](double micros) {
            return GpuOp{"aten::convolution", "", micros, "", "nchwToNhwcKernel"};
        };
        row("layout_conversion", {converting(100)}, {converting(200)}, 200);
        const auto onBlocks = [](const std::string& count) {
            return GpuOp{.type = "aten::cumsum",
                         .kernelMicros = 1000,
                         .kernelArguments = R"("block":[256,1,1],"grid":[)" + count + ",1,1]"};
        };
        row("small_grid", {onBlocks("67")}, {onBlocks("66")}, 500);
        // The softmax goes, and the two matmuls of 2 * 10^11 flops each reach a quarter of the peak.
        const GpuOp scores{"aten::bmm", "[[100,4000,64],[100,64,4000]]", 2000};
        const GpuOp values{"aten::bmm", "[[100,4000,4000],[100,4000,64]]", 2000};
        row("unfused_attention", {scores, {"aten::relu", "[[100,4000,4000]]", 3000}, values},
            {scores, {"aten::_softmax", "[[100,4000,4000]]", 3000}, values}, 7000 - 4.096e5 / 989.4 / 0.25);
    }

    void findings()
    {
        QFETCH(QString, kind);
        QFETCH(QByteArray, harmless);
        QFETCH(QByteArray, harmful);
        QFETCH(double, savingMicros);
        QCOMPARE(findingsOf(openBytes(harmless.toStdString())), QStringList());
        const IndexPtr sick = openBytes(harmful.toStdString());
        QCOMPARE(findingsOf(sick), QStringList{kind});
        const double saving = summaryOf(sick).plan.findings[0].microsAtStake;
        QVERIFY2(std::abs(saving / savingMicros - 1) < 0.01, qPrintable(QString::number(saving)));
    }

    void everyBuiltInDeviceHasASource()
    {
        QVERIFY(builtInDevices().size() > 10);
        for (const DeviceEntry& entry : builtInDevices())
            QVERIFY2(!entry.sources.empty(), entry.name.c_str());
    }

    void theUsersTableSurvivesSavingAndABadOneIsNamed()
    {
        const QTemporaryDir folder;
        const QString path = folder.filePath("devices.json");
        writeDeviceFile(builtInDevices(), path.toStdString());
        const DeviceTable again = readDeviceFile(path.toStdString());
        QVERIFY(std::ranges::equal(again, builtInDevices(), {}, &DeviceEntry::peaks, &DeviceEntry::peaks));

        for (const char* content :
             {"", "[]", R"({"devices":[{"match":"*"}]})", R"({"devices":[{"match":"a","bf16":-1}]})",
              R"({"devices":[{"match":"a","bf17":1}]})", R"({"version":2,"devices":[]})"}) {
            writeTo(path, content);
            QVERIFY_THROWS_EXCEPTION(FileError, readDeviceFile(path.toStdString()));
        }
    }
};

QTEST_GUILESS_MAIN(CostsTest)
#include "costs_test.moc"
