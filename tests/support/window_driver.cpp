#include "support/window_driver.h"

#include "widgets/banner.h"
#include "widgets/theme.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QSettings>
#include <QTest>
#include <QTextDocumentFragment>

namespace opscope::test {

QString textIn(const QWidget& box)
{
    QStringList texts;
    for (const QLabel* label : box.findChildren<QLabel*>()) {
        const bool isRich = label->textFormat() == Qt::RichText;
        if (label->isVisibleTo(&box))
            texts += isRich ? QTextDocumentFragment::fromHtml(label->text()).toPlainText() : label->text();
    }
    return texts.join('\n').remove(QChar(0x200b));
}

WindowDriver::WindowDriver(bool testModels) : m_testModels(testModels)
{
    qputenv("XDG_CONFIG_HOME", folder.path().toUtf8());
    qputenv("XDG_STATE_HOME", folder.filePath("state").toUtf8());
    applyTheme(Theme::Light);
    start();
    window->resize(1280, 720);
}

void WindowDriver::start()
{
    window = std::make_unique<MainWindow>();
    for (ReportModel* model : m_testModels ? window->findChildren<ReportModel*>() : QList<ReportModel*>())
        new QAbstractItemModelTester(model, QAbstractItemModelTester::FailureReportingMode::Fatal, model);
    window->restoreSettings();
    window->show();
    if (!QTest::qWaitForWindowActive(window.get()))
        qFatal("the window did not open");
}

void WindowDriver::restart()
{
    if (window)
        window->close();
    window.reset();
    start();
}

void WindowDriver::settle() const
{
    QApplication::processEvents();
    if (!QTest::qWaitFor([&] { return isIdle(*window); }, 120'000))
        qFatal("the window stays busy");
    QApplication::processEvents();
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

void WindowDriver::open(const std::string& fixtureName) const
{
    window->open({QString::fromStdString(fixture(fixtureName))});
    settle();
}

void WindowDriver::openContent(const std::string& content, const QString& name) const
{
    writeTo(folder.filePath(name), content);
    window->open({folder.filePath(name)});
    settle();
}

void WindowDriver::drop(const QStringList& paths, QWidget* target) const
{
    QMimeData data;
    QList<QUrl> urls;
    for (const QString& path : paths)
        urls += QUrl::fromLocalFile(path);
    data.setUrls(urls);
    // The events are sent to the native window, so that they find their widget as a real drop's would.
    const QPoint position = target->mapTo(window.get(), target->rect().center());
    // Qt 6.4 has no other constructor.
    QT_WARNING_PUSH
    QT_WARNING_DISABLE_DEPRECATED
    QDragEnterEvent enter(position, Qt::CopyAction, &data, Qt::LeftButton, {});
    QT_WARNING_POP
    QApplication::sendEvent(window->windowHandle(), &enter);
    QDropEvent release(position, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window->windowHandle(), &release);
    settle();
}

void WindowDriver::showTab(Tab tab) const
{
    press(window.get(), shortcutOf(tab)[0].key(), Qt::ControlModifier);
}

void WindowDriver::type(const QString& field, const QString& text) const
{
    auto* edit = find<QLineEdit>(field);
    edit->selectAll();
    if (text.isEmpty())
        QTest::keyClick(edit, Qt::Key_Delete);
    QTest::keyClicks(edit, text);
    settle();
}

void WindowDriver::click(QWidget* widget, QPoint position) const
{
    QTest::mouseClick(widget, Qt::LeftButton, {}, position);
    settle();
}

void WindowDriver::press(QWidget* widget, Qt::Key key, Qt::KeyboardModifiers modifiers) const
{
    // Without a window manager, a popup that was closed stays active, and the window's shortcuts do not work.
    const auto isActive = [this] { return QApplication::activeWindow() == window.get(); };
    if (!isActive()) {
        window->activateWindow();
        static_cast<void>(QTest::qWaitFor(isActive));
    }
    QTest::keyClick(widget, key, modifiers);
    settle();
}

void WindowDriver::trigger(const QString& action) const
{
    QAction* found = window->findChild<QAction*>(action);
    if (auto* menu = window->findChild<QMenu*>("selectionMenu")) {
        for (QAction* entry : menu->actions())
            found = entry->text() == action ? entry : found;
        menu->close();
    }
    if (found == nullptr || !found->isEnabled())
        qFatal("the action %s is missing or disabled", qPrintable(action));
    found->trigger();
    settle();
}

void WindowDriver::triggerIn(const QString& menu, const QString& title) const
{
    auto* list = window->findChild<QMenu*>(menu);
    Q_EMIT list->aboutToShow();
    for (QAction* action : list->actions() + list->findChildren<QAction*>()) {
        if (action->isVisible() && action->text().remove('&').startsWith(title)) {
            action->trigger();
            return settle();
        }
    }
    qFatal("the menu has no %s", qPrintable(title));
}

void WindowDriver::chooseFile(const QString& path) const
{
    auto* dialog = window->findChild<QFileDialog*>();
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
    static_cast<QDialog*>(dialog)->accept();
    settle();
}

void WindowDriver::clickRow(std::string_view name) const
{
    const QModelIndex index = tree().reportModel().reach(rowNamed(report(), name));
    tree().scrollTo(index);
    click(tree().viewport(), tree().visualRect(index).center());
}

void WindowDriver::clickSlice(SliceId slice) const
{
    timeline().scrollToRow(timeline().timeline()->rowOf[slice]);
    click(timeline().viewport(), timeline().boxOf(slice).center().toPoint());
}

void WindowDriver::openContextMenu(QWidget* viewport, QPoint position) const
{
    QContextMenuEvent request(QContextMenuEvent::Mouse, position, viewport->mapToGlobal(position));
    QApplication::sendEvent(viewport, &request);
}

bool WindowDriver::showsColumn(std::string_view id) const
{
    const std::vector<TableColumn>& columns = tree().reportModel().columns();
    const auto column = std::ranges::find(columns, id, &TableColumn::id);
    return column != columns.end() && !tree().isColumnHidden(static_cast<int>(column - columns.begin()));
}

void WindowDriver::toggleColumn(const QString& title) const
{
    QMenu menu;
    tree().columns().fillColumnMenu(menu);
    for (QAction* action : menu.findChildren<QAction*>()) {
        if (action->isCheckable() && action->text() == title) {
            action->trigger();
            return settle();
        }
    }
    qFatal("there is no column %s", qPrintable(title));
}

QString WindowDriver::currentRowName() const
{
    const QModelIndexList selected = tree().selectionModel()->selectedRows();
    return selected.isEmpty() ? QString()
                              : QString::fromStdString(report().name(tree().reportModel().rowAt(selected[0])));
}

QString WindowDriver::details() const
{
    return textIn(*find<QWidget>("details"));
}

QString WindowDriver::banner(const QString& name) const
{
    const auto* strip = find<Banner>(name);
    return strip->isVisible() ? strip->message() : QString();
}

} // namespace opscope::test
