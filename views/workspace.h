#pragma once

#include "diagnosis/summary.h"
#include "selection/selection.h"
#include "timeline/time_scale.h"
#include "views/window_state.h"

#include <QElapsedTimer>
#include <QObject>

namespace opscope {

/// Returns the tabs in their order: the Summary, then the views.
std::vector<Tab> allTabs();
/// Returns the tab's title with `&` before the letter that a menu underlines.
QString menuTitleOf(Tab tab);
QString titleOfTab(Tab tab);

/// Returns the tab's view. For the Summary it is the graph view, since both cover everything.
inline const View* viewOf(Tab tab)
{
    return tab == kSummaryTab ? &kGraphView : tab;
}

inline bool showsTimeline(Tab tab)
{
    return tab != kSummaryTab && tab->isTimeline();
}

/// Returns the question without its what-ifs. The window shows the prediction once, above all tabs, so they need not
/// work it out.
inline Question withoutWhatIfs(Question question)
{
    question.options.whatIfs.clear();
    return question;
}

/// Holds what all tabs share: the recording, the filter, the selection and the zoom, with their history. Tabs change it
/// and follow its signals, and never talk to each other.
class Workspace : public QObject {
    Q_OBJECT

public:
    explicit Workspace(QObject* parent = nullptr);

    /// Returns options that sort by time, show any depth and fold library frames.
    static Options defaultOptions();
    /// Returns the default options, but sorted by wall time if the open recording is a trace.
    Options startingOptions() const;

    /// Returns the open recording, or null until something is open.
    const IndexPtr& index() const { return m_index; }
    const IndexPtr& baseline() const { return m_baseline; }
    const Profile& profile() const { return m_index->profile(); }
    const WindowState& state() const { return m_state; }
    const Options& options() const { return m_state.place.options; }
    Tab tab() const { return m_state.place.tab; }
    const Selection& selection() const { return m_state.place.selection; }
    /// Returns the timeline's zoom. None means that the whole timeline is shown.
    const std::optional<TimeScale>& zoom() const { return m_state.place.zoom; }
    bool compares() const { return question(&kOpView).compares(); }
    /// Returns the current question for `view`, without the options that mean nothing to that view.
    Question question(const View* view) const;
    /// Returns the words that give the current tab on the command line, without the inputs.
    std::vector<std::string> commandWords() const;

    /// Shows another recording, with nothing kept but the looks.
    void open(IndexPtr index);
    /// Shows the same recording after it has been read again or given other steps. The tab, the marks, the lanes and as
    /// much of the filter as still applies are kept, and the selection and the history are cleared. `baseline` replaces
    /// the baseline unless it is null.
    void reopen(IndexPtr index, IndexPtr baseline);
    /// Sets the recording to compare with, which ends any comparison within the open one. Null ends all comparing.
    void setBaseline(IndexPtr baseline);
    /// Sets the user's own device table, which every question then carries.
    void setUserDevices(std::shared_ptr<const std::vector<DeviceEntry>> devices);
    /// Replaces the options. An unknown step falls back to the default, with a `notice`. Calls in quick succession make
    /// one entry in the history.
    void setOptions(Options options);
    /// Changes some of the options. The change gets its own entry in the history, however soon after the last one it
    /// comes.
    void editOptions(const std::function<void(Options&)>& edit);
    /// Sets the tab and the whole filter from a command, whose inputs are ignored. Throws `UsageError`.
    void apply(const std::vector<std::string>& command);
    /// Clears the filter except for the step, the time range and any comparison, and then applies the link.
    void follow(const Link& link);
    /// `showRank` shows one rank's step on the timeline, and `step` may be none. `compareRanks` shows two ranks side by
    /// side.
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
    /// Shows this interval on the timeline.
    void revealTime(Interval time);

    bool canGoBack() const { return !m_past.empty(); }
    bool canGoForward() const { return !m_future.empty(); }
    void goBack();
    void goForward();

Q_SIGNALS:
    /// A recording has been opened or reopened, so everything may have changed.
    void opened();
    /// The options, the baseline or the user's device table have changed.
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
    /// Asks for the recording again with the steps that `regex` marks, or with its own steps if `regex` is empty.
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
    /// This flag is set while one action makes several changes, which then share one entry in the history.
    bool m_inAction = false;
};

} // namespace opscope
