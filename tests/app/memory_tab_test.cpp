#include "query/figures/live_memory.h"
#include "support/expect.h"
#include "support/simulated_snapshot.h"
#include "support/window_driver.h"
#include "widgets/area_chart.h"
#include "widgets/row_chart.h"

#include <QCheckBox>
#include <QToolButton>
#include <QTreeWidget>

using namespace opscope;
using namespace opscope::test;

class MemoryTabTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aSnapshotOpensAtItsPeakAndTheCursorMoves()
    {
        const WindowDriver driver;
        driver.openContent(fragmentedSnapshot(), "snapshot.pickle");
        QCOMPARE(driver.workspace().tab(), &kMemoryView);
        const auto liveBytes = [&] { return driver.report().memory->pool->bytesAt(driver.report().memory->moment); };
        QCOMPARE(liveBytes(), 700'000'000);
        auto* chart = driver.find<AreaChart>();
        QCOMPARE(chart->content().marks.size(), 1U);
        driver.click(chart, (chart->plotArea().topRight() + QPointF(-30, 30)).toPoint());
        QCOMPARE(liveBytes(), 400'000'000);
        QCOMPARE(driver.find<QTreeWidget>("allocations")->topLevelItemCount(), 1);
        driver.click(driver.find<QToolButton>("peak"));
        QCOMPARE(driver.find<QTreeWidget>("allocations")->topLevelItemCount(), 2);
        for (const Tab tab : allTabs())
            driver.showTab(tab);
        driver.showTab(&kMemoryView);
        QCOMPARE(liveBytes(), 700'000'000);
    }

    void aSnapshotShowsItsSegmentsAndOpensItsLargestHolder()
    {
        const WindowDriver driver;
        driver.openContent(fragmentedSnapshot(), "snapshot.pickle");
        QVERIFY(!driver.timeline().isVisible());
        const QModelIndex largest = driver.tree().model()->index(0, 0);
        QCOMPARE(driver.tree().isExpanded(largest), driver.tree().model()->hasChildren(largest));
        QVERIFY(!driver.find<RowChart>()->isVisible());
        driver.click(driver.find<QCheckBox>("segments"), {8, 8});
        QVERIFY(driver.find<RowChart>()->isVisible() && !driver.find<AreaChart>()->isVisible());
    }

    void anAllocationLeadsToItsOpOnTheTimeline()
    {
        const WindowDriver driver(false);
        driver.open("planted/kept_tensors.json");
        driver.showTab(&kMemoryView);
        driver.clickRow("planted.py:48:remember");
        auto* list = driver.find<QTreeWidget>("allocations");
        QCOMPARE(list->topLevelItem(0)->text(0), "1.57MB");
        QCOMPARE(list->topLevelItem(0)->text(2), "to the end");
        driver.click(list->viewport(), list->visualItemRect(list->topLevelItem(1)).center());
        EXPECT_HAS(driver.details(), "remember");
        driver.press(list, Qt::Key_Return);
        QCOMPARE(driver.workspace().tab(), &kGraphView);
        QVERIFY(!driver.timeline().boxOf(driver.workspace().selection().slice).isEmpty());
    }
};

QTEST_MAIN(MemoryTabTest)
#include "memory_tab_test.moc"
