#pragma once

#include "query/options.h"

#include <QKeySequence>
#include <QObject>

#include <functional>

class QAction;
class QMenu;

namespace opscope {

class MainWindow;
class Workspace;

/// The menu bar of a window, which owns it. Each action's object name is its title without punctuation.
class Menus : public QObject {
    Q_OBJECT

public:
    explicit Menus(MainWindow& window);

private:
    using Condition = std::function<bool()>;

    /// Unless `enabledIf` says otherwise, an action needs an open profile.
    QAction* add(QMenu* menu, const QString& title, const QKeySequence& shortcut, const std::function<void()>& action,
                 const Condition& enabledIf = {});
    /// A submenu that is filled each time it opens.
    void addLive(QMenu* menu, const QString& title, const std::function<void(QMenu&)>& fill,
                 const Condition& enabledIf = {});
    void addExport(QMenu* menu, const QString& title, const QKeySequence& shortcut, Output::Format format,
                   const QString& suffix);

    void buildFile(QMenu* menu);
    void buildEdit(QMenu* menu);
    void buildView(QMenu* menu);
    void buildGo(QMenu* menu);
    void buildHelp(QMenu* menu);
    void fillOwnBaselines(QMenu& menu);
    void fillFilters(QMenu& menu);
    void updateEnabled();

    MainWindow& m_window;
    Workspace& m_workspace;
    std::vector<std::pair<QAction*, Condition>> m_conditions;
};

} // namespace opscope
