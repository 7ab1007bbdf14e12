#pragma once

#include "diagnosis/summary.h"
#include "selection/selection.h"
#include "timeline/time_scale.h"
#include "views/window_state.h"

#include <QElapsedTimer>
#include <QObject>

namespace opscope {

/// In their order: the Summary, then the views.
std::vector<Tab> allTabs();
/// With `&` before the letter that a menu underlines.
QString menuTitleOf(Tab tab);
QString titleOfTab(Tab tab);

/// The summary covers what the graph view does: everything.
inline const View* viewOf(Tab tab)
{
    return tab == kSummaryTab ? &kGraphView : tab;
}

inline bool showsTimeline(Tab tab)
{
    return tab != kSummaryTab && tab->isTimeline();
}

/// The window shows the prediction once, above all tabs, so they need not work it out.
inline Question withoutWhatIfs(Question question)
{
    question.options.whatIfs.clear();
    return question;
}

/// What all tabs share: the recording, the filter, the selection and the zoom, with their history. Tabs change it
/// and follow its signals; they never talk to each other.
class Workspace : public QObject {
    Q_OBJECT

public:
    explicit Workspace(QObject* parent = nullptr);

    /// Sorted by time, to any depth, with library frames folded.
    static Options defaultOptions();
    /// The same, but sorted by wall time if the open recording is a trace.
    Options startingOptions() const;

    /// Null until something is open.
    const IndexPtr& index() const { return m_index; }
    const IndexPtr& baseline() const { return m_baseline; }
    const Profile& profile() const { return m_index->profile(); }
    const WindowState& state() const { return m_state; }
    const Options& options() const { return m_state.place.options; }
    Tab tab() const { return m_state.place.tab; }
    const Selection& selection() const { return m_state.place.selection; }
    /// None means all of it.
    const std::optional<TimeScale>& zoom() const { return m_state.place.zoom; }
    bool compares() const { return question(&kOpView).compares(); }
    /// Without the options that mean nothing to `view`.
    Question question(const View* view) const;
    /// The words that give the current tab on the command line, without the inputs.
    std::vector<std::string> commandWords() const;

    /// Shows another recording, with nothing kept but the looks.
    void open(IndexPtr index);
    /// Shows the same recording after it has been read again or given other steps. The tab, the marks, the lanes and as
    /// much of the filter as still applies are kept, and the selection and the history are cleared. `baseline` replaces
    /// the baseline unless it is null.
    void reopen(IndexPtr index, IndexPtr baseline);
    /// Null ends any comparison.
    void setBaseline(IndexPtr baseline);
    /// The user's own device table, which every question then carries.
    void setUserDevices(std::shared_ptr<const std::vector<DeviceEntry>> devices);
    /// An unknown step falls back to the default, with a `notice`.
    void setOptions(Options options);
    /// Changes some of the options. That is one step back, however soon after the last change it comes.
    void editOptions(const std::function<void(Options&)>& edit);
    /// Sets the tab and the whole filter from a command, whose inputs are ignored. Throws `UsageError`.
    void apply(const std::vector<std::string>& command);
    /// Clears the filter but for the step and any comparison, then applies the link.
    void follow(const Link& link);
    /// These show one rank's step on the timeline, and two ranks side by side. `step` may be none.
    void showRank(RankId rank, StepId step);
    void compareRanks(RankId rank, RankId baseline);
    void chooseStep(StepId step);
    void addWhatIf(const WhatIf& whatIf);
    void resetFilter();
    void setTab(Tab tab);
    void select(Selection selection);
    void setZoom(std::optional<TimeScale> zoom);
    void setMarks(std::vector<TimeMark> marks);
    void setLanes(Arrangement lanes);
    void editLooks(const std::function<void(Looks&)>& edit);
    /// Switches to `tab`, and has it bring the selection into view.
    void reveal(Tab tab);
    /// Shows this stretch of time on the timeline.
    void revealTime(Interval time);

    bool canGoBack() const { return !m_past.empty(); }
    bool canGoForward() const { return !m_future.empty(); }
    void goBack();
    void goForward();

Q_SIGNALS:
    /// Everything has changed.
    void opened();
    /// The options or the baseline.
    void questionChanged();
    void tabChanged();
    void selectionChanged();
    void zoomChanged();
    void marksChanged();
    void lanesChanged();
    void looksChanged();
    void historyChanged();
    void revealRequested();
    void timeRequested(opscope::Interval time);
    /// Asks for the recording again with these steps, or with its own if `regex` is empty.
    void stepMarkerRequested(const QString& regex);
    /// The job is reduced, so these traces must be opened before `link` can be followed.
    void tracesRequested(const std::vector<std::string>& files, const opscope::Link& link);
    void notice(const QString& message);

private:
    enum class Act : std::uint8_t { None, Filter, Select, Zoom, SwitchTab };

    std::string orderOfChanges() const;
    Options fitted(Options options);
    void followInRanks(const std::vector<RankId>& ranks, const Link& link);

    void announceOpened();
    void remember(Act act);
    void travel(std::vector<Place>& from, std::vector<Place>& to);

    IndexPtr m_index;
    IndexPtr m_baseline;
    std::shared_ptr<const std::vector<DeviceEntry>> m_userDevices;
    WindowState m_state;
    std::vector<Place> m_past;
    std::vector<Place> m_future;
    Act m_lastAct = Act::None;
    QElapsedTimer m_sinceLastAct;
    /// Changes that one action makes together are one step back.
    bool m_inAction = false;
};

} // namespace opscope
