#pragma once

#include "timeline/timeline.h"
#include "views/workspace.h"

#include <QWidget>

class QScrollBar;
class QSplitter;

namespace opscope {

class AreaPanel;
class BaselineLanes;
class MarkStrip;
class OverviewStrip;
class TimeRuler;
class TimelineInput;
class TimelineView;

/// Puts the timeline between its overview, ruler and scroll bar, and keeps them all on the workspace's zoom and time
/// range.
class TimelineChart : public QWidget {
    Q_OBJECT
public:
    explicit TimelineChart(Workspace& workspace, QWidget* parent = nullptr);

    TimelineView& view() const { return *m_view; }
    TimelineInput& input() const { return *m_input; }

    BaselineLanes& baselineLanes() const { return *m_baselineLanes; }
    AreaPanel& areaPanel() const { return *m_areaPanel; }
    /// Shows `timeline`, which may be null. Returns the previous one, so that the caller can free it off the window's
    /// thread.
    std::shared_ptr<const void> setTimeline(const std::shared_ptr<const Timeline>& timeline);

    /// A docked chart has little height, so it has no overview and no scroll bar, and an area's table goes beside it.
    void setDocked(bool isDocked);
    void setTitle(const QString& title);

private:
    void connectRuler();
    void connectMarks();
    void countOnly(std::optional<Interval> range);
    void showAxis();
    void showRange();

    Workspace& m_workspace;
    TimelineView* m_view;
    TimelineInput* m_input;
    TimeRuler* m_ruler;
    OverviewStrip* m_overview;
    QScrollBar* m_scrollBar;
    MarkStrip* m_marks;
    AreaPanel* m_areaPanel;
    BaselineLanes* m_baselineLanes;
    QSplitter* m_withArea;
};

} // namespace opscope
