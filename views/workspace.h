#pragma once

#include "diagnosis/summary.h"
#include "selection/selection.h"
#include "sql/statement.h"
#include "timeline/time_scale.h"
#include "views/latest_task.h"
#include "views/tabs.h"

#include <QElapsedTimer>
#include <QObject>

namespace opscope {

/// Holds what all tabs share: the recording, the filter, the selection and the zoom, with their history. Tabs change it
/// and follow its signals, and never talk to each other.
class Workspace : public QObject {
    Q_OBJECT

public:
    explicit Workspace(QObject* parent = nullptr);

    /// Returns options that sort by time, show any depth and fold library frames.
    static Options defaultOptions();
    /// Returns the default options, with the steps that suit the open recording and the order that suits the tab.
    Options startingOptions() const;

    /// Returns the open recording, or null until something is open.
    const IndexPtr& index() const { return m_index; }
    const IndexPtr& baseline() const { return m_baseline; }
    const Profile& profile() const { return m_index->profile(); }
    const WindowState& state() const { return m_state; }
    const Options& options() const { return m_state.place.options; }
    Tab tab() const { return m_state.place.tab; }
    const Selection& selection() const { return m_state.place.selection; }
    /// Returns the timeline's zoom. None shows the interval that the timeline opens on.
    const std::optional<TimeScale>& zoom() const { return m_state.place.zoom; }
    bool compares() const { return question(&kOpView).compares(); }
    /// Returns the current question for `view`, without the options that mean nothing to that view.
    Question question(const View* view) const;
    /// Returns the question for the Summary, which takes the sum of all steps as a time range that holds them all.
    Question questionOfSummary() const;
    /// Returns what the SQL tab asks, which is the first example until the user has run a query.
    SqlQuery query() const;
    /// Returns the words that give the current tab on the command line, without the inputs.
    std::vector<std::string> commandWords() const;

    /// Shows another recording, with nothing kept but the looks.
    void open(IndexPtr index);
    /// Shows another recording as the user left it. `state` must fit the recording, and `baseline` may be null.
    void restore(IndexPtr index, IndexPtr baseline, WindowState state);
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
    /// Goes to the link's tab and selects what it points at. The filter stays, unless it would hide all of that.
    void follow(const Link& link);
    /// `showRank` opens one rank's lanes on the timeline, and `step` may be none. `compareRanks` shows two ranks side
    /// by side.
    void showRank(RankId rank, StepId step);
    void compareRanks(RankId rank, RankId baseline);
    void chooseStep(StepId step);
    void addWhatIf(const WhatIf& whatIf);
    void resetFilter();
    void setTab(Tab tab);
    void select(Selection selection);
    /// Sets the selection as a consequence of the last change, with no entry of its own in the history.
    void adjustSelection(Selection selection);
    /// Goes to the SQL tab with this query and this selection.
    void setQuery(const std::string& query, Selection selection);
    /// Goes to the SQL tab with a query of the selection's slices, once that has been worked out.
    void querySelection();
    void setZoom(std::optional<TimeScale> zoom);
    /// Sets the zoom as a consequence of the last change, with no entry of its own in the history.
    void adjustZoom(std::optional<TimeScale> zoom);
    void setMarks(std::vector<TimeMark> marks);
    void setLanes(Arrangement lanes);
    void editLooks(const std::function<void(Looks&)>& edit);
    /// Switches to `tab`, and has it bring the selection into view.
    void reveal(Tab tab);

    bool canGoBack() const { return !m_past.empty(); }
    bool canGoForward() const { return !m_future.empty(); }
    void goBack();
    void goForward();

Q_SIGNALS:
    /// A recording has been opened or reopened, so everything may have changed.
    void opened();
    /// The options, the baseline or the user's device table have changed.
    void questionChanged();
    void queryChanged();
    void tabChanged();
    void selectionChanged();
    void zoomChanged();
    void marksChanged();
    void lanesChanged();
    void looksChanged();
    void historyChanged();
    void revealRequested();
    /// These ask the timeline to show an interval, and the lanes of a rank.
    void timeRequested(opscope::Interval time);
    void rankRequested(opscope::RankId rank);
    /// Asks for the recording again with the steps that `regex` marks, or with its own steps if `regex` is empty.
    void stepMarkerRequested(const QString& regex);
    /// The job is reduced, so these traces must be opened before `link` can be followed.
    void tracesRequested(const std::vector<std::string>& files, const opscope::Link& link);
    void notice(const QString& message);

private:
    enum class Act : std::uint8_t { None, Filter, Select, Zoom, SwitchTab };

    Order usualOrderOf(Tab tab, bool compares) const;
    Order orderOf(Tab tab) const;
    Options fitted(Options options);
    void requestTraces(const std::vector<RankId>& ranks, const Link& link);

    void announceOpened();
    void remember(Act act);
    void travel(std::vector<Place>& from, std::vector<Place>& to);

    /// Works out where a link or a query of the selection leads.
    LatestTask* m_following;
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
