#pragma once

#include "views/latest_task.h"
#include "views/workspace.h"

#include <QWidget>

class QHBoxLayout;
class QTreeWidget;

namespace opscope {

class ElidedLabel;
class TimelineInput;
class TimelineView;
struct AreaContent;

/// Shows a table of what lies in the area that was dragged on the timeline. It is hidden while there is no area.
class AreaPanel : public QWidget {
    Q_OBJECT

public:
    AreaPanel(Workspace& workspace, TimelineView& view, TimelineInput& input);

    /// Returns the selected rows, or all rows if none is selected, with tabs between the columns.
    QString text() const;

Q_SIGNALS:
    void timeRangeRequested(opscope::Interval time);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QHBoxLayout* buildToolRow();
    void refresh();
    void showContent(const AreaContent& content, Interval time);

    Workspace& m_workspace;
    TimelineView& m_view;
    TimelineInput& m_input;
    LatestTask* m_task;
    ElidedLabel* m_caption;
    QTreeWidget* m_table;
};

} // namespace opscope
