#pragma once

#include "views/workspace.h"

#include <QWidget>

class QTabBar;

namespace opscope {

class ElidedLabel;
class LinkButton;

/// Shows the tabs that the recording can fill, and beside them what the recording is.
class TabRow : public QWidget {
    Q_OBJECT

public:
    explicit TabRow(Workspace& workspace, QWidget* parent = nullptr);

    void describe(const QString& title, int noteCount);

Q_SIGNALS:
    void notesRequested();

private:
    void showTabs();

    Workspace& m_workspace;
    QTabBar* m_tabs;
    ElidedLabel* m_description;
    LinkButton* m_notes;
    LinkButton* m_stopComparing;
};

} // namespace opscope
