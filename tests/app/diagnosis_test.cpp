#include "support/expect.h"
#include "support/simulated_gpu.h"
#include "support/window_driver.h"
#include "views/tables/roofline_chart.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>

using namespace opscope;
using namespace opscope::test;

namespace {

/// One step of 1000us: two calls of `token`, whose second kernel the host waits for. The first kernel is off the path.
std::string recording()
{
    return trace({stepMarker(1, 0, 1000), pythonFrame("m.py(3): token", 0, 400), hostOp("aten::add", 0, 100),
                  runtimeCall("cudaLaunchKernel", 90, 10, 1), kernel("add", 100, 50, 1), hostOp("aten::sort", 100, 300),
                  pythonFrame("m.py(3): token", 400, 600), hostOp("aten::mm", 400, 100),
                  runtimeCall("cudaLaunchKernel", 490, 10, 2), kernel("gemm", 500, 500, 2),
                  runtimeCall("cudaDeviceSynchronize", 500, 500)});
}

void chooseForRow(const WindowDriver& driver, std::string_view row, const QString& action)
{
    driver.clickRow(row);
    driver.openContextMenu(driver.tree().viewport(), driver.tree().visualRect(driver.tree().currentIndex()).center());
    driver.trigger(action);
}

} // namespace

/// Wall time, what-ifs, the critical path, chosen steps and the roofline, in the window.
class DiagnosisTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aTraceOpensSortedByWallTime()
    {
        const WindowDriver driver;
        driver.openContent(recording());
        driver.showTab(&kOpView);
        QCOMPARE(driver.report().options.orderBy, kWallKey);
        const std::vector<RowId> types = driver.report().children(Report::root());
        QCOMPARE(driver.report().name(types.at(0)), "aten::mm");
        QCOMPARE(driver.report().name(types.at(1)), "aten::sort");
    }

    void aTraceOpensOnItsSteadyStep()
    {
        const WindowDriver driver;
        driver.openContent(trace({stepMarker(1, 0, 900), hostOp("a", 0, 900), stepMarker(2, 900, 100),
                                  hostOp("a", 900, 100), stepMarker(3, 1000, 100), hostOp("a", 1000, 100)}));
        driver.showTab(&kOpView);
        QCOMPARE(driver.find<QComboBox>("step")->currentText(), "Steady step (2 of 3)");
        QCOMPARE(driver.report().period, "mean of 2 steady steps");
    }

    void theCommandForTheKernelToStudyCanBeCopiedAsItIs()
    {
        const WindowDriver driver;
        const char* shapes = R"("Input Dims":[[4096,4096],[4096,4096]],"Input type":["c10::Half","c10::Half"])";
        driver.openContent(
            trace({hostOp("aten::mm", 0, 20, shapes), runtimeCall("cudaLaunchKernel", 5, 10, 1),
                   kernel("a_gemm_whose_name_is_longer_than_a_word_may_be", 20, 50'000, 1, R"("device":0)")},
                  R"("deviceProperties":[{"id":0,"name":"Tesla T4","numSms":40}],)"));
        QTRY_VERIFY(driver.window->findChild<QLineEdit*>("commandToCopy"));
        EXPECT_HAS(driver.find<QLineEdit>("commandToCopy")->text(),
                   " -k regex:a_gemm_whose_name_is_longer_than_a_word_may_be -c ");
    }

    void whatIfsAreCombinedListedAndCleared()
    {
        const WindowDriver driver;
        driver.openContent(recording());
        const auto* prediction = driver.find<QLabel>("prediction");
        QVERIFY(!prediction->isVisible());

        driver.showTab(&kOpView);
        chooseForRow(driver, "aten::sort", "What If This Were Gone?");
        EXPECT_HAS(prediction->text(), "700us a step instead of 1.00ms");
        driver.showTab(&kKernelsView);
        chooseForRow(driver, "gemm", "What If This Were 2x Faster?");
        EXPECT_HAS(prediction->text(), "450.00us a step");

        QMenu* list = driver.find<QToolButton>("whatIfList")->menu();
        Q_EMIT list->aboutToShow();
        QCOMPARE(list->actions().size(), 2);
        list->actions().first()->trigger();
        driver.settle();
        EXPECT_HAS(prediction->text(), "750.00us a step");
        driver.click(driver.find<QToolButton>("clearWhatIfs"));
        QVERIFY(!prediction->isVisible());
    }

    void keysStepAlongTheCriticalPath()
    {
        const WindowDriver driver;
        driver.openContent(recording());
        driver.showTab(&kGraphView);
        driver.press(&driver.timeline(), Qt::Key_P);
        QVERIFY(driver.find<QCheckBox>("criticalPath")->isChecked());
        QStringList visited;
        for (int presses = 0; presses < 10; ++presses) {
            driver.press(&driver.timeline(), Qt::Key_Period);
            visited += QString::fromStdString(driver.workspace().selection().title);
        }
        QVERIFY2(visited.contains("gemm") && visited.contains("aten::sort"), qPrintable(visited.join(' ')));
        QVERIFY(!visited.contains("add"));
    }

    void aDotOfTheRooflineSelectsItsOp()
    {
        const WindowDriver driver;
        driver.openContent(
            stepOnGpu({{"aten::mm", "[[4000,4000],[4000,4000]]", 400}, {"aten::bmm", "[[8,90,90],[8,90,90]]", 20}}));
        driver.showTab(&kOpView);
        QVERIFY(driver.showsColumn("teraflops_per_s"));
        driver.click(driver.find<QCheckBox>("roofline"), {6, 8});
        auto* chart = driver.find<RooflineChart>();
        QVERIFY(chart->isVisible());
        driver.click(chart, chart->centreOf(1).toPoint());
        driver.showTab(&kScopeView);
        QCOMPARE(driver.currentRowName(), "aten::bmm");
    }

    void peaksTypedInTheWindowAreKeptForTheDevice()
    {
        WindowDriver driver;
        const auto shareOfPeak = [&] {
            driver.showTab(&kOpView);
            return driver.report().figures.valuesOf(measureWithKey("peak_share"))->whole[ViewTree::root()];
        };
        const std::string content = stepOnGpu({{"aten::mm", "[[1000,1000],[1000,1000]]", 20}}, "Future GPU (v2)");
        driver.openContent(content);
        QVERIFY(std::isnan(shareOfPeak()));
        driver.trigger("Device Peaks");
        driver.find<QLineEdit>("bf16")->setText("400");
        driver.find<QDialogButtonBox>()->button(QDialogButtonBox::Save)->click();
        QCOMPARE(shareOfPeak(), 0.25);
        driver.restart();
        driver.openContent(content);
        QCOMPARE(shareOfPeak(), 0.25);
    }

    void aRowCanBeUsedAsTheStep()
    {
        const WindowDriver driver;
        driver.openContent(recording());
        driver.showTab(&kCodeView);
        chooseForRow(driver, "m.py:3:token", "Use as Step");
        QCOMPARE(driver.workspace().profile().steps.size(), 2U);
        driver.trigger("Use the Recording's Own Steps");
        QCOMPARE(driver.workspace().profile().steps.size(), 1U);
    }
};

QTEST_MAIN(DiagnosisTest)
#include "diagnosis_test.moc"
