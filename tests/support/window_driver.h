#pragma once

#include "support/fixtures.h"
#include "views/page.h"
#include "views/tables/report_tree.h"
#include "views/timeline/timeline_view.h"
#include "window/main_window.h"

#include <QTemporaryDir>

namespace opscope::test {

/// Returns what the labels in the box say, a label to a line.
QString textIn(const QWidget& box);

/// Drives a real window, which has settings and a state folder of its own, as a user would. Every action waits for the
/// window's tasks.
class WindowDriver {
public:
    /// Puts each item model under QAbstractItemModelTester if `testModels`, which is slow on large reports.
    explicit WindowDriver(bool testModels = true);

    QTemporaryDir folder;
    std::unique_ptr<MainWindow> window;

    /// Closes the window, if there is one, and starts another on the same settings.
    void restart();
    void settle() const;
    void open(const std::string& fixtureName) const;
    /// Writes `content` into `folder`, and opens that.
    void openContent(const std::string& content, const QString& name = "input.json") const;
    void drop(const QStringList& paths, QWidget* target) const;
    void showTab(Tab tab) const;
    /// Replaces the text of the line edit with this object name.
    void type(const QString& field, const QString& text) const;
    void click(QWidget* widget, QPoint position = {}) const;
    void press(QWidget* widget, Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const;
    /// Triggers the action with this title in the open context menu, or else the one with this object name.
    void trigger(const QString& action) const;
    /// Opens the submenu with this object name and triggers the entry that starts with `title`.
    void triggerIn(const QString& menu, const QString& title) const;
    /// Answers the open file dialog.
    void chooseFile(const QString& path) const;
    void clickRow(std::string_view name) const;
    void clickSlice(SliceId slice) const;
    void openContextMenu(QWidget* viewport, QPoint position) const;

    template <class Widget>
    Widget* find(const QString& name = {}) const
    {
        auto* onPage = window->currentPage().findChild<Widget*>(name);
        return onPage != nullptr ? onPage : window->findChild<Widget*>(name);
    }
    Workspace& workspace() const { return window->workspace(); }
    ReportTree& tree() const { return *find<ReportTree>(); }
    const Report& report() const { return *tree().reportModel().report(); }
    TimelineView& timeline() const { return *find<TimelineView>(); }
    bool showsColumn(std::string_view id) const;
    void toggleColumn(const QString& title) const;
    QString currentRowName() const;
    QString details() const;
    /// Returns the message of the banner with this object name. It is empty if the banner is hidden.
    QString banner(const QString& name) const;

private:
    void start();

    bool m_testModels;
};

} // namespace opscope::test
