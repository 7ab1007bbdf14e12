#include "support/expect.h"
#include "support/simulated_job.h"
#include "support/simulated_snapshot.h"
#include "support/window_driver.h"

#include "widgets/theme.h"
#include "window/samples.h"

#include <QAbstractButton>
#include <QAccessible>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QTabBar>

using namespace opscope;
using namespace opscope::test;

namespace {

double contrastBetween(const QColor& ink, const QColor& fill)
{
    return contrastOf(ink.rgb() & 0xffffffU, fill.rgb() & 0xffffffU);
}

bool isControl(const QWidget* widget)
{
    // A field's own buttons and those that scroll the tabs do what the keys of their parent do.
    if (qobject_cast<QLineEdit*>(widget->parent()) != nullptr || qobject_cast<QTabBar*>(widget->parent()) != nullptr)
        return false;
    if (const auto* tabs = qobject_cast<const QTabBar*>(widget))
        return tabs->count() > 1;
    return widget->inherits("QAbstractButton") || widget->inherits("QComboBox") || widget->inherits("QLineEdit") ||
           widget->inherits("QTreeView") || widget->inherits("QGraphicsView") ||
           widget->inherits("opscope::ZoomableChart");
}

/// Returns the controls that pressing Tab never reaches, and the widgets that it reaches but that have no name.
QStringList faultsOfAccess(const WindowDriver& driver)
{
    constexpr int kMostPresses = 300;
    QSet<QWidget*> reached;
    for (int presses = 0; presses < kMostPresses; ++presses) {
        QTest::keyClick(driver.window->windowHandle(), Qt::Key_Tab);
        reached += QApplication::focusWidget();
    }
    QStringList faults;
    for (QWidget* widget : driver.window->findChildren<QWidget*>()) {
        const QString what = QString("%1 %2").arg(widget->metaObject()->className(), widget->objectName());
        if (widget->isVisible() && widget->isEnabled() && isControl(widget) && !reached.contains(widget))
            faults += "out of reach: " + what;
        if (reached.contains(widget) &&
            QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
            faults += "no name: " + what;
    }
    return faults;
}

} // namespace

/// The window can be used by keyboard, with a screen reader, on a small screen and with weak sight.
class AccessTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void everyControlIsReachedAndNamedAndFitsASmallScreen_data()
    {
        QTest::addColumn<QString>("kind");
        for (const char* kind : {"trace", "tfprof", "job", "snapshot"})
            QTest::newRow(kind) << kind;
    }

    void everyControlIsReachedAndNamedAndFitsASmallScreen()
    {
        QFETCH(QString, kind);
        const WindowDriver driver(false);
        QCOMPARE(faultsOfAccess(driver).join(", "), "");
        if (kind == "trace")
            driver.window->open(bundledSamples().front().paths);
        else if (kind == "tfprof")
            driver.open("recorded/towers");
        else if (kind == "snapshot")
            driver.openContent(fragmentedSnapshot(), "snapshot.pickle");
        else {
            SimulatedJob{.rankCount = 4}.writeInto(driver.folder.filePath("job"));
            driver.window->open({driver.folder.filePath("job")});
        }
        driver.settle();
        driver.click(driver.find<QAbstractButton>("more"));
        for (const Tab tab : allTabs()) {
            driver.showTab(tab);
            auto* tree = driver.window->currentPage().findChild<ReportTree*>();
            if (tree != nullptr && tree->isVisible()) {
                driver.clickRow(driver.report().name(RowId(1)));
                QVERIFY2(tree->header()->length() <= tree->viewport()->width(), qPrintable(titleOfTab(tab)));
            }
            QCOMPARE(driver.window->size(), QSize(1280, 720));
            QCOMPARE(titleOfTab(tab) + faultsOfAccess(driver).join(", "), titleOfTab(tab));
        }
    }

    void textCanBeReadInBothThemes()
    {
        constexpr double kLeastContrast = 4.5;
        for (const Theme theme : {Theme::Light, Theme::Dark}) {
            applyTheme(theme);
            const QPalette palette = QApplication::palette();
            for (const QColor& ink : {colors::text(), colors::mutedText(), colors::accent(), colors::worse(),
                                      colors::better(), colors::warning(), palette.color(QPalette::PlaceholderText)}) {
                for (const QPalette::ColorRole role :
                     {QPalette::Base, QPalette::AlternateBase, QPalette::Window, QPalette::Button, QPalette::Highlight})
                    QVERIFY2(contrastBetween(ink, palette.color(role)) >= kLeastContrast,
                             qPrintable(ink.name() + " on " + palette.color(role).name()));
            }
            for (const HueEntry& entry : kHues) {
                for (const QColor& fill : {colors::of(entry.hue), colors::quiet(entry.hue)})
                    QVERIFY2(contrastBetween(colors::labelOn(fill), fill) >= kLeastContrast, qPrintable(fill.name()));
            }
        }
    }
};

QTEST_MAIN(AccessTest)
#include "access_test.moc"
