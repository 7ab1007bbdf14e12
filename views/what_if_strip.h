#pragma once

#include "views/workspace.h"

#include <QWidget>

class QMenu;
class QToolButton;

namespace opscope {

class ElidedLabel;
class LatestTask;

/// Shows the workspace's what-ifs and the step that they predict. It is hidden while there are none.
class WhatIfStrip : public QWidget {
    Q_OBJECT

public:
    explicit WhatIfStrip(Workspace& workspace, QWidget* parent = nullptr);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();
    void listWhatIfs(QMenu& menu);

    Workspace& m_workspace;
    LatestTask* m_task;
    QToolButton* m_list;
    ElidedLabel* m_prediction;
    /// Holds the options that the shown prediction, or the one being worked out, depends on. Other options are left
    /// out, so that they do not start a replay.
    Options m_asked;
};

} // namespace opscope
