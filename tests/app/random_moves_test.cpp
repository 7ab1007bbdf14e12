#include "support/expect.h"
#include "support/fixtures.h"
#include "support/window_driver.h"

#include <QAbstractButton>
#include <QAction>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QRegularExpression>

#include <QTimer>
#include <random>

using namespace opscope;
using namespace opscope::test;

namespace {

/// Makes the moves that a user can make, on whatever the window shows at the time. One seed gives the same dice, though
/// what they hit can depend on which background work has landed.
class RandomUser {
public:
    RandomUser(const WindowDriver& driver, unsigned seed) : m_driver(driver), m_window(*driver.window), m_random(seed)
    {
    }

    void move()
    {
        using Move = void (RandomUser::*)();
        // Clicks come several times, since they make the selections that the other moves then pull the ground from.
        static const std::vector<Move> kMoves{
            &RandomUser::switchTab,  &RandomUser::click,       &RandomUser::click,      &RandomUser::click,
            &RandomUser::pressKey,   &RandomUser::pressKey,    &RandomUser::drag,       &RandomUser::chooseInBox,
            &RandomUser::chooseStep, &RandomUser::clickButton, &RandomUser::typeFilter, &RandomUser::useContextMenu,
            &RandomUser::useMenuBar, &RandomUser::followLink,  &RandomUser::runExample};
        (this->*oneOf(kMoves))();
        closePopups();
        // Most users do not wait for a result before their next move, which is when results land on a changed state.
        if (below(4) == 0)
            QApplication::processEvents();
        else
            m_driver.settle();
        visitedTabs.insert(m_window.workspace().tab());
    }

    std::set<Tab> visitedTabs;

private:
    int below(qsizetype count)
    {
        return static_cast<int>(m_random() % static_cast<unsigned>(std::max<qsizetype>(count, 1)));
    }

    template <class List>
    typename List::value_type oneOf(const List& list)
    {
        return list.empty() ? typename List::value_type() : *std::next(list.begin(), below(std::ssize(list)));
    }

    /// Returns null if none is visible and enabled.
    template <class Widget>
    Widget* oneVisible(const QWidget& parent)
    {
        QList<Widget*> widgets = parent.findChildren<Widget*>();
        widgets.removeIf([](const Widget* widget) { return !widget->isVisible() || !widget->isEnabled(); });
        return oneOf(widgets);
    }

    /// Returns a widget of the current tab and a point in it. The upper part, where the rows are, is more likely.
    std::pair<QWidget*, QPoint> spot()
    {
        QWidget& page = *m_window.currentPage().picture();
        const QPoint onPage(below(page.width()), below(below(2) == 0 ? page.height() : page.height() / 3));
        QWidget* widget = page.childAt(onPage) != nullptr ? page.childAt(onPage) : &page;
        return {widget, widget->mapFrom(&page, onPage)};
    }

    void switchTab() { m_window.workspace().setTab(oneOf(allTabs())); }

    void click()
    {
        const auto [widget, position] = spot();
        const Qt::KeyboardModifiers modifiers = below(6) == 0 ? Qt::ControlModifier : Qt::NoModifier;
        if (below(8) == 0)
            QTest::mouseDClick(widget, Qt::LeftButton, modifiers, position);
        else
            QTest::mouseClick(widget, Qt::LeftButton, modifiers, position);
    }

    void drag()
    {
        const auto [widget, from] = spot();
        const QPoint to(below(widget->width()), below(widget->height()));
        const Qt::KeyboardModifiers modifiers = below(2) == 0 ? Qt::ShiftModifier : Qt::NoModifier;
        QTest::mousePress(widget, Qt::LeftButton, modifiers, from);
        QMouseEvent motion(QEvent::MouseMove, to, widget->mapToGlobal(to), Qt::NoButton, Qt::LeftButton, modifiers);
        QApplication::sendEvent(widget, &motion);
        QTest::mouseRelease(widget, Qt::LeftButton, modifiers, to);
    }

    void pressKey()
    {
        static const std::vector<Qt::Key> kKeys{
            Qt::Key_Up,      Qt::Key_Down,  Qt::Key_Left,   Qt::Key_Right,       Qt::Key_Return,
            Qt::Key_Escape,  Qt::Key_Home,  Qt::Key_End,    Qt::Key_W,           Qt::Key_S,
            Qt::Key_A,       Qt::Key_D,     Qt::Key_F,      Qt::Key_C,           Qt::Key_M,
            Qt::Key_P,       Qt::Key_Comma, Qt::Key_Period, Qt::Key_BracketLeft, Qt::Key_BracketRight,
            Qt::Key_Asterisk};
        QWidget* widget = spot().first;
        if (auto* area = qobject_cast<QAbstractScrollArea*>(widget->parentWidget()))
            widget = area;
        QTest::keyClick(widget, oneOf(kKeys));
    }

    void choose(QComboBox* box)
    {
        if (box == nullptr || box->count() == 0)
            return;
        // The last entry of the step box is "(no step)", which holds the least.
        const int position = below(3) == 0 ? box->count() - 1 : below(box->count());
        box->setCurrentIndex(position);
        Q_EMIT box->activated(position);
    }

    void chooseInBox() { choose(oneVisible<QComboBox>(m_window)); }
    void chooseStep() { choose(m_window.findChild<QComboBox*>("step")); }

    void clickButton()
    {
        // A button with a menu, or one that opens a dialog or an editor, would wait for the user.
        QAbstractButton* button = below(3) == 0 ? m_window.findChild<QAbstractButton*>("reset")
                                                : oneVisible<QAbstractButton>(m_window.currentPage());
        if (button != nullptr && button->findChild<QMenu*>() == nullptr)
            button->click();
    }

    void typeFilter()
    {
        static const std::vector<std::pair<QString, QString>> kEntries{{"show_name_regexes", "a"},
                                                                       {"show_name_regexes", "nothing is called so"},
                                                                       {"show_name_regexes", "("},
                                                                       {"hide_name_regexes", "e"},
                                                                       {"min_micros", "50"},
                                                                       {"max_depth", "2"},
                                                                       {"time_range", "0:1"},
                                                                       {"time_range", "100:2ms"},
                                                                       {"account_type_regexes", "gpu"},
                                                                       {"find", "m"}};
        const auto [name, text] = oneOf(kEntries);
        auto* field = m_window.findChild<QLineEdit*>(name);
        field->selectAll();
        if (below(2) == 0)
            QTest::keyClicks(field, text);
        else
            QTest::keyClick(field, Qt::Key_Delete);
    }

    /// Triggers one entry of the menu or of its submenus. Entries that would open a dialog or end the test are left
    /// out.
    void useMenu(QMenu* menu)
    {
        static const QRegularExpression kLeftOut(R"(\.\.\.$|Quit|Open|Theme|Paste)");
        while (menu != nullptr) {
            Q_EMIT menu->aboutToShow();
            QList<QAction*> actions = menu->actions();
            actions.removeIf([](const QAction* action) {
                return action->isSeparator() || !action->isEnabled() || action->text().remove('&').contains(kLeftOut);
            });
            QAction* action = oneOf(actions);
            menu = action != nullptr ? action->menu() : nullptr;
            if (action != nullptr && menu == nullptr)
                action->trigger();
        }
    }

    void useContextMenu()
    {
        const auto [widget, position] = spot();
        QTest::mouseClick(widget, Qt::LeftButton, {}, position);
        // Qt's own menus, such as a scroll bar's, do not return until they are closed.
        QTimer::singleShot(0, &m_window, closePopups);
        m_driver.openContextMenu(widget, position);
        useMenu(qobject_cast<QMenu*>(QApplication::activePopupWidget()));
    }

    void runExample() { useMenu(m_window.currentPage().findChild<QMenu*>("examples")); }

    void useMenuBar()
    {
        // The last menu is Help.
        const QList<QAction*> menus = m_window.menuBar()->actions();
        useMenu(menus[below(menus.size() - 1)]->menu());
    }

    void followLink()
    {
        static const QRegularExpression kLink("href=['\"]([^'\"]+)");
        if (auto* label = oneVisible<QLabel>(m_window.currentPage())) {
            if (const QRegularExpressionMatch link = kLink.match(label->text()); link.hasMatch())
                Q_EMIT label->linkActivated(link.captured(1));
        }
    }

    static void closePopups()
    {
        while (QWidget* popup = QApplication::activePopupWidget())
            popup->close();
    }

    const WindowDriver& m_driver;
    MainWindow& m_window;
    std::mt19937 m_random;
};

} // namespace

/// No order of moves may crash the window, hang it, or make Qt warn. `OPSCOPE_SEED` gives other moves.
class RandomMovesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aSelectionOutlivesItsStep_data()
    {
        QTest::addColumn<QString>("view");
        QTest::newRow("kernels") << "kernels";
        QTest::newRow("collectives") << "collectives";
    }

    void aSelectionOutlivesItsStep()
    {
        QFETCH(const QString, view);
        const WindowDriver driver;
        driver.open("worked/packed");
        driver.showTab(viewNamed(view.toStdString()));
        driver.clickRow(driver.report().name(RowId(1)));
        driver.workspace().apply({"set", "-step", "none"});
        driver.settle();
        EXPECT_HAS(driver.details(), "outside all steps");
    }

    void everyTabOfEveryFormatSurvives_data()
    {
        QTest::addColumn<QString>("name");
        for (const QString& name :
             traceFixtures() + QStringList{"recorded/towers", "stored/saved_v1.tfprof", "stored/timeline_v1_r2.json",
                                           "stored/job_v1.digest", "odd/one_block.pickle", "odd/four_ranks.tar.gz",
                                           "worked/packed", "worked/one_starts_later", "planted/kept_tensors.json"})
            QTest::newRow(qPrintable(name)) << name;
    }

    void everyTabOfEveryFormatSurvives()
    {
        constexpr int kMoveCount = 250;
        QFETCH(const QString, name);
        const WindowDriver driver(false);
        driver.open(name.toStdString());
        RandomUser user(driver, static_cast<unsigned>(qHash(name, 0)) +
                                    static_cast<unsigned>(qEnvironmentVariableIntValue("OPSCOPE_SEED")));
        for (const Tab tab : allTabs()) {
            driver.showTab(tab);
            user.visitedTabs.insert(driver.workspace().tab());
            for (std::size_t count = 0; count < kMoveCount / allTabs().size(); ++count)
                user.move();
        }
        driver.settle();
        QCOMPARE(user.visitedTabs.size(), allTabs().size());
        QVERIFY(driver.workspace().index() != nullptr);
    }
};

QTEST_MAIN(RandomMovesTest)
#include "random_moves_test.moc"
