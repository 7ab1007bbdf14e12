#include "support/expect.h"
#include "support/simulated_job.h"
#include "support/window_driver.h"
#include "widgets/banner.h"
#include "widgets/heat_map.h"
#include "widgets/qt_text.h"
#include "widgets/row_chart.h"
#include "widgets/scatter_plot.h"

#include <QComboBox>
#include <QLabel>
#include <QPushButton>

using namespace opscope;
using namespace opscope::test;

namespace {

void openJob(const WindowDriver& driver, int rankCount)
{
    const SimulatedJob job{.rankCount = rankCount,
                           .computeMicros = [](int rank, int) { return rank == 2 ? 500 : 300; }};
    job.writeInto(driver.folder.filePath("job"));
    driver.window->open({driver.folder.filePath("job")});
    driver.settle();
}

void clickCell(const WindowDriver& driver, int rank, int step, Qt::KeyboardModifiers modifiers = {})
{
    auto* map = driver.find<HeatMap>();
    QTest::mouseClick(map, Qt::LeftButton, modifiers, map->boxOf(rank, step).center().toPoint());
    driver.settle();
}

/// The ranks whose tracks are open on the timeline.
QStringList ranksDrawn(const WindowDriver& driver)
{
    const Timeline& timeline = *driver.timeline().timeline();
    const Profile& profile = timeline.profile();
    QStringList names;
    for (const Band& band : driver.timeline().canvas().layout.bands) {
        if (band.track)
            names += toQt(profile.rankName(profile.devices[timeline.tracks[band.track].device].rank));
    }
    names.removeDuplicates();
    return names;
}

} // namespace

/// The Ranks and Collectives tabs, and ranks on the timeline.
class JobViewsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aCellLeadsToItsStepAndASecondRankToAComparison_data()
    {
        QTest::addColumn<int>("rankCount");
        QTest::newRow("held whole") << 4;
        QTest::newRow("reduced") << 40;
    }

    void aCellLeadsToItsStepAndASecondRankToAComparison()
    {
        QFETCH(int, rankCount);
        const WindowDriver driver;
        openJob(driver, rankCount);
        const bool isReduced = rankCount > 32;
        QCOMPARE(driver.workspace().profile().isReduced(), isReduced);
        QCOMPARE(driver.workspace().tab() == &kRanksView, isReduced);
        for (const Tab tab : allTabs())
            driver.showTab(tab);
        driver.showTab(&kRanksView);
        QCOMPARE(driver.report().name(RowId(1)), "rank2");

        driver.find<QComboBox>("heatOf")->setCurrentIndex(1);
        Q_EMIT driver.find<QComboBox>("heatOf")->activated(1);
        driver.settle();
        clickCell(driver, 1, 3);
        QVERIFY(driver.timeline().isVisible());
        QCOMPARE(ranksDrawn(driver), QStringList{"rank1"});
        QCOMPARE(driver.workspace().options().step.number, 3);

        for (QPushButton* button : driver.find<Banner>("messages")->findChildren<QPushButton*>()) {
            if (isReduced && button->text() == "Back to the Job")
                driver.click(button);
        }
        driver.showTab(&kRanksView);
        QCOMPARE(std::ssize(driver.report().rows), rankCount + 1);
        clickCell(driver, 2, 0, Qt::ControlModifier);
        QCOMPARE(driver.workspace().tab(), &kOpView);
        QCOMPARE(driver.report().change(rowNamed(driver.report(), "aten::mm")).micros, 200);
    }

    void aRanksBarOpensItsLanesBelowAndSetsNoFilter()
    {
        const WindowDriver driver;
        openJob(driver, 4);
        driver.showTab(&kRanksView);
        const Options before = driver.workspace().options();
        auto* bars = driver.find<RowChart>();
        QVERIFY(bars->isVisible() && ranksDrawn(driver).isEmpty());
        driver.press(bars, Qt::Key_Down);
        driver.press(bars, Qt::Key_Return);
        QCOMPARE(ranksDrawn(driver).size(), 1);
        QVERIFY(driver.workspace().tab() == &kRanksView && driver.workspace().options() == before);
    }

    void ranksFoldAndACollectiveMarksItsPartners()
    {
        const WindowDriver driver;
        openJob(driver, 4);
        driver.showTab(&kGraphView);
        TimelineView& view = driver.timeline();
        QCOMPARE(view.canvas().foldedRankTops.size(), 4U);
        driver.click(view.viewport(), {40, 8});
        QVERIFY(!view.arrangement().isFolded(*view.timeline(), RankId(0)));
        driver.clickSlice(jobOf(*driver.workspace().index()).calls.front().slice);
        QCOMPARE(view.partners().size(), 3U);
    }

    void theCriticalPathOfEveryRankLeadsThroughTheLateOne()
    {
        const WindowDriver driver;
        openJob(driver, 4);
        driver.showTab(&kGraphView);
        const QImage before = driver.timeline().grab().toImage();
        driver.press(&driver.timeline(), Qt::Key_P);
        const Canvas& canvas = driver.timeline().canvas();
        const Profile& profile = driver.workspace().profile();
        QCOMPARE(canvas.highlight->paths.size(), 4U);
        for (const std::vector<Highlight::PathPart>& path : canvas.highlight->paths) {
            for (const Highlight::PathPart& part : path)
                QVERIFY(profile.name(part.slice) != "gemm" || profile.rankName(profile.rankOf(part.slice)) == "rank2");
        }
        // All ranks are folded, so only the path's line can change the picture.
        QVERIFY(driver.timeline().grab().toImage() != before);
    }

    void aWhatIfMayNameTheRankOfASlice()
    {
        const WindowDriver driver;
        openJob(driver, 3);
        driver.showTab(&kGraphView);
        TimelineView& view = driver.timeline();
        driver.click(view.viewport(), {40, static_cast<int>(view.canvas().foldedRankTops.at(RankId(2))) + 8});
        const Profile& profile = driver.workspace().profile();
        SliceId gemm;
        for (const SliceId slice : profile.slices.ids()) {
            if (!gemm && profile.name(slice) == "gemm" && profile.rankOf(slice) == RankId(2))
                gemm = slice;
        }
        driver.clickSlice(gemm);
        driver.openContextMenu(view.viewport(), view.mapFromScene(view.canvas().boxOf(gemm).center()));
        driver.trigger("What If This Were Gone on rank2 Only?");
        EXPECT_HAS(driver.find<QLabel>("prediction")->text(), "800");
    }

    void aDotOfBandwidthSelectsItsKernels()
    {
        const WindowDriver driver;
        openJob(driver, 4);
        driver.showTab(&kCollectivesView);
        for (ScatterPlot* plot : driver.window->currentPage().findChildren<ScatterPlot*>()) {
            if (plot->isVisible())
                driver.click(plot, plot->centreOf(0).toPoint());
        }
        QCOMPARE(driver.currentRowName(), "all_reduce");
        QCOMPARE(driver.workspace().selection().slices->size(), 16U);
    }
};

QTEST_MAIN(JobViewsTest)
#include "job_views_test.moc"
