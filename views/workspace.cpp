#include "views/workspace.h"

#include "base/regex_list.h"
#include "command/command.h"
#include "command/option_table.h"
#include "costs/device_table.h"
#include "memory/pool.h"
#include "widgets/qt_text.h"

#include <QScopedValueRollback>
#include <fmt/format.h>

namespace opscope {

namespace {

Tab firstTabOf(const IndexPtr& index)
{
    if (index && index->profile().isReduced())
        return &kRanksView;
    const bool hasOnlyMemory =
        index && index->profile().slices.size() == 0 && std::ranges::any_of(index->profile().counters, Pools::isPool);
    return hasOnlyMemory ? &kMemoryView : kSummaryTab;
}

} // namespace

std::vector<Tab> allTabs()
{
    std::vector<Tab> tabs{kSummaryTab};
    tabs.insert(tabs.end(), views().begin(), views().end());
    return tabs;
}

QString menuTitleOf(Tab tab)
{
    return tab == kSummaryTab ? tr("S&ummary") : toQt(tab->title);
}

QString titleOfTab(Tab tab)
{
    return menuTitleOf(tab).remove('&');
}

Workspace::Workspace(QObject* parent) : QObject(parent), m_state{.place = {defaultOptions()}} {}

Options Workspace::defaultOptions()
{
    Options options;
    options.maxDepth = Options::kAnyDepth;
    options.orderBy = "micros";
    options.foldLibrary = true;
    options.mergeRepeats = true;
    options.openRepeats = true;
    return options;
}

Options Workspace::startingOptions() const
{
    Options options = defaultOptions();
    if (m_index && profile().mean == Mean::PerStep && !profile().isReduced())
        options.orderBy = kWallKey;
    if (m_index && offersSteadyStep(profile()))
        options.step.kind = StepChoice::Kind::Steady;
    return options;
}

std::string Workspace::orderOfChanges() const
{
    return std::string(startingOptions().orderBy == kWallKey ? kWallChangeKey : "delta");
}

Question Workspace::question(const View* view) const
{
    Options asked = options();
    asked.peaks.devices = m_userDevices;
    asked.roofline = asked.roofline && view->hasRoofline;
    if (!view->mergesRepeats)
        asked.mergeRepeats = asked.openRepeats = false;
    if (!view->hasFrames) {
        asked.foldLibrary = asked.bottomUp = false;
        asked.sourceText.reset();
    }
    if (!view->mainMeasure.empty() && asked.select == Options().select)
        asked.select = defaultsOf(view).select;
    // The order that all tabs start with means nothing to a view that is not about the time of ops.
    if (!view->measuresTime() && asked.orderBy == startingOptions().orderBy)
        asked.orderBy = defaultsOf(view).orderBy;
    if (!view->isTfprofs && asked.orderBy == kWallChangeKey)
        asked.orderBy = "delta";
    if (std::ranges::count(view->groupings, asked.groupBy) == 0)
        asked.groupBy = Grouping::None;
    return {m_index, m_baseline, view, asked};
}

std::vector<std::string> Workspace::commandWords() const
{
    std::vector<std::string> words;
    if (tab() != kSummaryTab) {
        words = wordsOf(question(tab()).options, tab());
    } else {
        words = wordsOf({.step = options().step,
                         .timeRange = options().timeRange,
                         .whatIfs = options().whatIfs,
                         .peaks = options().peaks,
                         .baselineStep = options().baselineStep,
                         .baselineAccountTypes = options().baselineAccountTypes});
        if (!options().baselineAccountTypes.empty())
            words.insert(words.end(), {"-account_type_regexes", findOption("account_type_regexes")->get(options())});
    }
    if (m_index && !profile().steps.source.marker.empty())
        words.insert(words.end(), {"-step_marker", profile().steps.source.marker});
    words.emplace(words.begin(), tab() == kSummaryTab ? "advise" : tab()->name);
    return words;
}

Options Workspace::fitted(Options options)
{
    const auto fit = [&](StepChoice& choice, const IndexPtr& index) {
        if (index && choice.kind == StepChoice::Kind::One && !index->profile().steps.find(choice.number)) {
            Q_EMIT notice(tr("There is no step %1 in this profile.").arg(choice.number));
            choice = {};
        }
    };
    fit(options.step, m_index);
    fit(options.baselineStep, m_baseline ? m_baseline : m_index);
    const bool comparing = Question{.baseline = m_baseline, .options = options}.compares();
    if (options.ordersByChange() && !comparing)
        options.orderBy = startingOptions().orderBy;
    // A what-if holds in every tab, so it must say which view's rows it names.
    const View* asked = m_state.place.tab == kSummaryTab ? &kCodeView : m_state.place.tab;
    const View* named = whatIfViewOf(asked, options);
    for (WhatIf& whatIf : options.whatIfs) {
        if (whatIf.view == nullptr)
            whatIf.view = named != nullptr ? named : asked;
    }
    // A comparison is per step unless a step is chosen, and the filter bar should say so.
    if (comparing && options.step == StepChoice())
        options.step.kind = StepChoice::Kind::Steady;
    options.output = {};
    return options;
}

void Workspace::open(IndexPtr index)
{
    m_index = std::move(index);
    m_baseline.reset();
    m_state = {.place = {startingOptions(), firstTabOf(m_index)}, .looks = m_state.looks};
    announceOpened();
}

void Workspace::announceOpened()
{
    m_past.clear();
    m_future.clear();
    m_lastAct = Act::None;
    Q_EMIT opened();
    Q_EMIT marksChanged();
    Q_EMIT lanesChanged();
    Q_EMIT historyChanged();
}

void Workspace::reopen(IndexPtr index, IndexPtr baseline)
{
    if (baseline)
        m_baseline = std::move(baseline);
    m_index = std::move(index);
    m_state.place = {fitted(options()), tab()};
    announceOpened();
}

void Workspace::setBaseline(IndexPtr baseline)
{
    m_baseline = std::move(baseline);
    Options& current = m_state.place.options;
    current.baselineStep = {};
    current.baselineAccountTypes.clear();
    if (m_baseline)
        current.orderBy = orderOfChanges();
    current = fitted(current);
    Q_EMIT questionChanged();
}

void Workspace::setUserDevices(std::shared_ptr<const std::vector<DeviceEntry>> devices)
{
    const auto isEmpty = [](const auto& table) { return !table || table->empty(); };
    if (isEmpty(devices) && isEmpty(m_userDevices))
        return;
    m_userDevices = std::move(devices);
    Q_EMIT questionChanged();
}

void Workspace::remember(Act act)
{
    // Quick changes of the filter or the zoom, such as typing a word or turning the wheel, make one entry in the
    // history.
    constexpr int kPauseMs = 900;
    constexpr std::size_t kMostSteps = 100;
    const bool continues =
        act == m_lastAct && (act == Act::Filter || act == Act::Zoom) && m_sinceLastAct.elapsed() < kPauseMs;
    if (m_inAction)
        return;
    m_lastAct = act;
    m_sinceLastAct.start();
    if (continues)
        return;
    if (m_past.size() == kMostSteps)
        m_past.erase(m_past.begin());
    m_past.push_back(m_state.place);
    m_future.clear();
    Q_EMIT historyChanged();
}

void Workspace::setOptions(Options options)
{
    options = fitted(std::move(options));
    if (options == m_state.place.options)
        return;
    remember(Act::Filter);
    if (options.step != m_state.place.options.step)
        m_state.place.zoom.reset();
    m_state.place.options = std::move(options);
    Q_EMIT questionChanged();
}

void Workspace::editOptions(const std::function<void(Options&)>& edit)
{
    Options edited = options();
    edit(edited);
    m_lastAct = Act::None;
    setOptions(std::move(edited));
    m_lastAct = Act::None;
}

void Workspace::apply(const std::vector<std::string>& command)
{
    const bool isSet = !command.empty() && command[0] == "set";
    const Command parsed = parseCommand(command, isSet ? options() : Options());
    if (parsed.verb != Command::Verb::Report && parsed.verb != Command::Verb::Advise && !isSet)
        throw UsageError(fmt::format("it does not start with {}, advise or set", fmt::join(viewNames(), ", ")));
    if (!isSet)
        setTab(parsed.verb == Command::Verb::Advise ? kSummaryTab : parsed.view);
    setOptions(parsed.options);
    if (parsed.stepMarker && m_index && *parsed.stepMarker != profile().steps.source.marker)
        Q_EMIT stepMarkerRequested(QString::fromStdString(*parsed.stepMarker));
}

void Workspace::followInRanks(const std::vector<RankId>& ranks, const Link& link)
{
    if (!profile().isReduced())
        return follow(link);
    std::vector<std::string> files;
    for (const RankId rank : ranks)
        files.push_back(profile().digests[rank]->file);
    Q_EMIT tracesRequested(files, link);
}

void Workspace::showRank(RankId rank, StepId step)
{
    const auto setOptions = [devices = devicesOfRank(profile(), rank),
                             choice = choiceOf(profile(), step)](Options& options) {
        options.accountTypes = devices;
        options.baselineAccountTypes.clear();
        options.step = choice;
    };
    followInRanks({rank}, {&kGraphView, setOptions});
}

void Workspace::compareRanks(RankId rank, RankId baseline)
{
    const auto setSteady = [](Options& options) { options.step = {StepChoice::Kind::Steady}; };
    followInRanks({rank, baseline}, linkToRanks(kOpView, profile(), rank, baseline).with(setSteady));
}

void Workspace::chooseStep(StepId step)
{
    editOptions([&](Options& options) { options.step = choiceOf(profile(), step); });
}

void Workspace::addWhatIf(const WhatIf& whatIf)
{
    editOptions([&](Options& options) {
        // Asking again about the same rows replaces the earlier answer.
        std::erase_if(options.whatIfs, [&](const WhatIf& each) {
            return each.view == whatIf.view && each.regex == whatIf.regex && each.ranks == whatIf.ranks;
        });
        options.whatIfs.push_back(whatIf);
    });
}

void Workspace::resetFilter()
{
    Options cleared = startingOptions();
    cleared.whatIfs = options().whatIfs;
    cleared.peaks = options().peaks;
    if (m_inAction)
        cleared.timeRange = options().timeRange;
    cleared.baselineStep = options().baselineStep;
    cleared.baselineAccountTypes = options().baselineAccountTypes;
    cleared.foldLibrary = options().foldLibrary;
    cleared.mergeRepeats = options().mergeRepeats;
    cleared.openRepeats = options().openRepeats;
    cleared.memoryBy = options().memoryBy;
    if (compares())
        cleared.orderBy = orderOfChanges();
    if (options().comparesWithItself() || m_inAction)
        cleared.step = options().step;
    if (!options().baselineAccountTypes.empty())
        cleared.accountTypes = options().accountTypes;
    m_lastAct = Act::None;
    setOptions(cleared);
}

void Workspace::follow(const Link& link)
{
    remember(Act::None);
    const QScopedValueRollback grouping(m_inAction, true);
    resetFilter();
    // A summary's figures are per step, and the view it leads to should show the same ones.
    if (profile().steps.size() > 1 && !link.view->isTimeline())
        editOptions([](Options& options) { options.step = stepOfSummary(options.step); });
    editOptions(link.setOptions);
    setTab(link.view);
}

void Workspace::setTab(Tab tab)
{
    if (tab == m_state.place.tab)
        return;
    remember(Act::SwitchTab);
    m_state.place.tab = tab;
    Q_EMIT tabChanged();
}

void Workspace::select(Selection selection)
{
    if (selection == m_state.place.selection)
        return;
    remember(Act::Select);
    m_state.place.selection = std::move(selection);
    Q_EMIT selectionChanged();
}

void Workspace::setZoom(std::optional<TimeScale> zoom)
{
    if (zoom == m_state.place.zoom)
        return;
    remember(Act::Zoom);
    m_state.place.zoom = zoom;
    Q_EMIT zoomChanged();
}

void Workspace::setMarks(std::vector<TimeMark> marks)
{
    m_state.marks = std::move(marks);
    Q_EMIT marksChanged();
}

void Workspace::setLanes(Arrangement lanes)
{
    m_state.lanes = std::move(lanes);
    Q_EMIT lanesChanged();
}

void Workspace::editLooks(const std::function<void(Looks&)>& edit)
{
    const Looks before = m_state.looks;
    edit(m_state.looks);
    if (m_state.looks != before)
        Q_EMIT looksChanged();
}

void Workspace::reveal(Tab tab)
{
    setTab(tab);
    Q_EMIT revealRequested();
}

void Workspace::revealTime(Interval time)
{
    setTab(&kGraphView);
    Q_EMIT timeRequested(time);
}

void Workspace::travel(std::vector<Place>& from, std::vector<Place>& to)
{
    if (from.empty())
        return;
    const Place& left = to.emplace_back(std::exchange(m_state.place, from.back()));
    from.pop_back();
    m_state.place.options = fitted(m_state.place.options);
    m_lastAct = Act::None;
    const bool sameQuestion = left.options == m_state.place.options;
    if (!sameQuestion)
        Q_EMIT questionChanged();
    Q_EMIT tabChanged();
    Q_EMIT selectionChanged();
    Q_EMIT zoomChanged();
    Q_EMIT historyChanged();
}

void Workspace::goBack()
{
    travel(m_past, m_future);
}

void Workspace::goForward()
{
    travel(m_future, m_past);
}

} // namespace opscope
