#include "support/expect.h"
#include "support/window_driver.h"

#include "widgets/source_pane.h"
#include "window/samples.h"

#include <QAbstractButton>
#include <QLabel>
#include <QTextBlock>
#include <QToolButton>

using namespace opscope;
using namespace opscope::test;

namespace {

QList<QAbstractButton*> evidenceLinks(const WindowDriver& driver)
{
    return driver.window->findChildren<QAbstractButton*>("showEvidence");
}

/// Returns how many of the lit slices can be seen on the timeline.
std::ptrdiff_t litInSight(const WindowDriver& driver)
{
    const TimelineView& view = driver.timeline();
    if (!view.isVisible() || !view.canvas().highlight)
        return 0;
    return std::ranges::count_if(view.canvas().highlight->slices,
                                 [&](SliceId slice) { return view.boxOf(slice).intersects(view.viewport()->rect()); });
}

void clickInToolbar(const WindowDriver& driver, const QString& name)
{
    for (QToolButton* button : driver.find<QWidget>("toolbar")->findChildren<QToolButton*>()) {
        if (button->accessibleName() == name)
            return driver.click(button);
    }
    qFatal("the toolbar has no %s", qPrintable(name));
}

} // namespace

/// Clicks through docs/walkthrough.md, and through the findings of the first sample.
class WalkthroughTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void fromASlowRunToAFix()
    {
        const WindowDriver driver;
        // Step 1. The recording is the one that the manual offers to those without PyTorch.
        driver.open("walkthrough/before");

        // Step 2.
        const QString summary = textIn(driver.window->currentPage());
        EXPECT_HAS(summary, "The step is bound by the host");
        EXPECT_HAS(summary, "Python code in count_correct holds up the step");
        EXPECT_HAS(driver.find<QLabel>("saving")->text(), "17.8 ms");

        // Step 3.
        driver.click(evidenceLinks(driver).at(0));
        QCOMPARE(driver.workspace().tab(), &kCodeView);
        EXPECT_HAS(driver.currentRowName(), "train.py:20:count_correct");
        QVERIFY(litInSight(driver) > 0);
        EXPECT_HAS(driver.details(), "47% of the step");
        const auto* source = driver.find<SourcePane>();
        EXPECT_HAS(source->textCursor().block().text(), "predictions = [row.index");
        EXPECT_HAS(source->timeOf(20), "17.7 ms");

        // Step 4.
        driver.click(driver.find<QAbstractButton>("whatIfGone"));
        EXPECT_HAS(driver.find<QLabel>("prediction")->text(), "instead of 37.73ms");

        // Step 5.
        driver.open("walkthrough/after");
        clickInToolbar(driver, "Compare");
        driver.chooseFile(QString::fromStdString(fixture("walkthrough/before/trace.pt.trace.json.gz")));
        const QString comparison = textIn(driver.window->currentPage());
        EXPECT_HAS(comparison, "went from 37.78ms to 18.64ms");
        EXPECT_HAS(comparison, "was predicted to save 17.77ms");
    }

    void evidenceIsLitAndHidesNothing()
    {
        const WindowDriver driver(false);
        driver.window->open(bundledSamples().front().paths);
        driver.settle();
        QCOMPARE(evidenceLinks(driver).size(), 3);
        for (int finding = 0; finding < 3; ++finding) {
            driver.click(evidenceLinks(driver).at(finding));
            QVERIFY(!driver.currentRowName().isEmpty());
            QVERIFY(litInSight(driver) > 0);
            QVERIFY(driver.workspace().options() == withoutRowFilters(driver.workspace().options()));
            clickInToolbar(driver, "Back");
            QCOMPARE(driver.workspace().tab(), kSummaryTab);
        }
    }

    void detailsRepeatTheFindingAndShowItsLine()
    {
        const WindowDriver driver(false);
        driver.window->open(bundledSamples().front().paths);
        driver.settle();
        const QString place = textIn(*driver.find<QWidget>("finding"));
        driver.click(evidenceLinks(driver).at(0));
        EXPECT_HAS(driver.details(), "Matrix products run in fp32");
        EXPECT_HAS(driver.details(), "Such kernels own 84.67ms");
        QVERIFY(place.contains(driver.find<SourcePane>()->textCursor().block().text().trimmed()));
    }

    void aPurePythonFunctionHasSlicesAndDetails()
    {
        const WindowDriver driver(false);
        driver.open("planted/python_loop.json");
        driver.showTab(&kCodeView);
        driver.clickRow("planted.py:42:checksum");
        QVERIFY(litInSight(driver) > 0);
        EXPECT_HAS(driver.details(), "of the step");
        driver.openContextMenu(driver.tree().viewport(),
                               driver.tree().visualRect(driver.tree().currentIndex()).center());
        driver.trigger("Show in Timeline");
        EXPECT_HAS(QString::fromStdString(driver.workspace().selection().title), "checksum");
    }

    void theTimelineLiesUnderEveryTabUntilItIsSwitchedOff()
    {
        WindowDriver driver(false);
        driver.open("walkthrough/before");
        for (const Tab tab : allTabs()) {
            driver.showTab(tab);
            QVERIFY(driver.timeline().isVisible() && driver.timeline().timeline()->sliceCount > 0);
        }
        driver.trigger("Timeline");
        driver.restart();
        driver.open("walkthrough/before");
        QVERIFY(!driver.timeline().isVisible());
        driver.showTab(&kGraphView);
        QVERIFY(driver.timeline().isVisible() && driver.timeline().timeline()->sliceCount > 0);
    }
};

QTEST_MAIN(WalkthroughTest)
#include "walkthrough_test.moc"
