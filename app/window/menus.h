#pragma once

#include "query/options.h"

#include <QHash>
#include <QKeySequence>
#include <QObject>

#include <functional>

class QAction;
class QMenu;

namespace opscope {

class MainWindow;
class Workspace;

/// Builds the menu bar and the toolbar of a window, and is owned by that window. Each action's object name is its title
/// without punctuation.
class Menus : public QObject {
    Q_OBJECT

public:
    explicit Menus(MainWindow& window);

private:
    using Condition = std::function<bool()>;

    /// `add` adds an action, and `addList` a submenu that is filled when it opens. Both are enabled only while a
    /// recording is open.
    QAction* add(QMenu* menu, const QString& title, const QKeySequence& shortcut, const std::function<void()>& action);
    QAction* addList(QMenu* menu, const QString& title, void (*fill)(QMenu&, MainWindow&));
    /// `enableIf` replaces the condition under which an action is enabled, and `always` removes it.
    void enableIf(Condition condition, QAction* action);
    QAction* always(QAction* action);
    /// Enables `action` only while a recording is open, and returns it.
    QAction* whileOpen(QAction* action);
    void addExport(QMenu* menu, const QString& title, const QKeySequence& shortcut, Output::Format format,
                   const QString& suffix);

    QString stemOfRecording() const;
    void saveWorkspace();
    void askForRemotePath();

    void buildToolbar();
    void buildFile(QMenu* menu);
    void buildEdit(QMenu* menu);
    void buildView(QMenu* menu);
    void buildGo(QMenu* menu);
    void buildHelp(QMenu* menu);
    void updateEnabled();

    MainWindow& m_window;
    Workspace& m_workspace;
    QHash<QAction*, Condition> m_conditions;
};

} // namespace opscope
