#pragma once

#include "timeline/navigation.h"
#include "views/latest_task.h"
#include "views/workspace.h"

namespace opscope {

class TimelineChart;
class TimelineInput;
class TimelineView;

/// Lights up the matches of Find or the selection, and moves the timeline to them. A move may need another step, so
/// it waits until that has been laid out.
class TimelineNavigator : public QObject {
    Q_OBJECT
public:
    /// `layingOut` is the task that gives the chart its timelines.
    TimelineNavigator(Workspace& workspace, TimelineChart& chart, const LatestTask& layingOut);

    /// Brings the selection and the highlight up to date. Call it whenever the chart has been given another timeline,
    /// or none.
    void followTimeline();
    void setSearchText(const QString& text);
    /// Turns the critical path on or off. While there is no search text, the path is lit in place of the selection's
    /// slices.
    void setShowsCriticalPath(bool shows);

    /// Goes through the matches of the search text or, without any, through the slices of the selected row.
    void findNext(Direction direction);
    void zoomToSelection();
    /// Selects the highest point of the selected counter, or of the memory counter that gets highest.
    void goToPeak();

Q_SIGNALS:
    /// The matches or the position among them have changed. `count` is text such as "3 of 12 slices", and is empty if
    /// nothing is lit.
    void matchesChanged(const QString& count);

private:
    void showSelection();
    void refreshHighlight();
    void followLitSlices();
    void followSelectedSlice();
    void announceMatches();
    /// Runs `action` once the timeline shows `step`, if that is not none, and nothing is being worked out.
    void whenShowing(StepId step, std::function<void()> action);
    void runPendingAction();
    void showSlice(SliceId slice);
    void showMatch(SliceId slice);
    void showTime(Interval time);

    Workspace& m_workspace;
    TimelineView& m_view;
    TimelineInput& m_input;
    const LatestTask& m_layingOut;
    LatestTask* m_highlighting;
    std::string m_searchText;
    bool m_showsCriticalPath = false;
    /// Holds the selection whose slices are lit. They stay lit while single ones of them are selected.
    Selection m_lit;
    /// This flag is set from a change of `m_lit` until the view has been moved to its slices.
    bool m_hasToFollow = false;
    std::function<void()> m_pendingAction;
};

} // namespace opscope
