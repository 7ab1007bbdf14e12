#pragma once

#include "timeline/timeline.h"
#include "views/workspace.h"

#include <QWidget>

class QScrollBar;

namespace opscope {

class OverviewStrip;
class TimeRuler;
class TimelineInput;
class TimelineView;

/// The timeline between its overview, ruler and scroll bar, all kept on the workspace's zoom and time range.
class TimelineChart : public QWidget {
    Q_OBJECT
public:
    explicit TimelineChart(Workspace& workspace, QWidget* parent = nullptr);

    TimelineView& view() const { return *m_view; }
    TimelineInput& input() const { return *m_input; }
    /// May be null. Returns what it let go of.
    std::shared_ptr<const void> setTimeline(const std::shared_ptr<const Timeline>& timeline);

private:
    void connectRuler();
    void showAxis();
    void showRange();

    Workspace& m_workspace;
    TimelineView* m_view;
    TimelineInput* m_input;
    TimeRuler* m_ruler;
    OverviewStrip* m_overview;
    QScrollBar* m_scrollBar;
};

} // namespace opscope
