#include "views/workspace.h"

#include "base/regex_list.h"
#include "command/command.h"
#include "command/option_table.h"
#include "costs/device_table.h"
#include "selection/evidence.h"
#include "sql/examples.h"
#include "sql/slices_query.h"
#include "widgets/qt_text.h"

#include <QScopedValueRollback>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace opscope {

Workspace::Workspace(QObject* parent)
    : QObject(parent), m_following(new LatestTask(this)), m_state{.place = {defaultOptions()}}
{
    connect(m_following, &LatestTask::failed, this, &Workspace::notice);
}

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
    usualOrderOf(tab(), false).applyTo(options);
    if (m_index && offersSteadyStep(profile()))
        options.step.kind = StepChoice::Kind::Steady;
    return options;
}

Order Workspace::usualOrderOf(Tab tab, bool compares) const
{
    return {m_index ? tellingOrderOf(viewOf(tab), profile(), compares) : defaultOptions().orderBy};
}

Order Workspace::orderOf(Tab tab) const
{
    if (tab == this->tab())
        return Order::of(options());
    const bool comparing = m_baseline || options().comparesWithItself();
    const std::map<Tab, Order>& orders = m_state.place.orders;
    auto chosen = orders.find(tab);
    if (chosen == orders.end() && viewOf(tab)->measuresTime())
        chosen = orders.find(kSummaryTab);
    const bool holds = chosen != orders.end() && (comparing || !Options{.orderBy = chosen->second.by}.ordersByChange());
    return holds ? chosen->second : usualOrderOf(tab, comparing);
}

Question Workspace::question(const View* view) const
{
    Options asked = options();
    asked.peaks.devices = m_userDevices;
    orderOf(view).applyTo(asked);
    return {m_index, m_baseline, view, optionsFor(view, std::move(asked))};
}

Question Workspace::questionOfSummary() const
{
    Question asked = question(&kOpView);
    Options& options = asked.options;
    if (m_index && options.step.kind == StepChoice::Kind::All && !options.timeRange && !profile().steps.empty())
        options.timeRange = TimeRange::of({0, profile().end}, profile().ticksPerMicro);
    return asked;
}

SqlQuery Workspace::query() const
{
    const std::string& own = m_state.place.query;
    SqlQuery query{m_index, own.empty() ? std::string(sqlExamples().front().query) : own, options().peaks};
    query.peaks.devices = m_userDevices;
    return query;
}

std::vector<std::string> Workspace::commandWords() const
{
    std::vector<std::string> words;
    std::string_view verb = "advise";
    if (const View* view = tab().view) {
        verb = view->name;
        words = wordsOf(question(view).options, view);
    } else if (tab() == kSqlTab) {
        verb = "sql";
        words = wordsOf({.peaks = options().peaks});
        words.insert(words.end(), {"-query", query().text});
    } else {
        words = wordsOf({.step = options().step,
                         .timeRange = questionOfSummary().options.timeRange,
                         .whatIfs = options().whatIfs,
                         .peaks = options().peaks,
                         .baselineStep = options().baselineStep,
                         .baselineAccountTypes = options().baselineAccountTypes});
        if (!options().baselineAccountTypes.empty())
            words.insert(words.end(), {"-account_type_regexes", findOption("account_type_regexes")->get(options())});
    }
    if (m_index && !profile().steps.source.marker.empty())
        words.insert(words.end(), {"-step_marker", profile().steps.source.marker});
    words.emplace(words.begin(), verb);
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
    if (options.step.kind == StepChoice::Kind::Stepless && tab() == kSummaryTab) {
        Q_EMIT notice(tr("The Summary is of steps, and not of the time outside them."));
        options.step = {};
    }
    fit(options.baselineStep, m_baseline ? m_baseline : m_index);
    const bool comparing = Question{.baseline = m_baseline, .options = options}.compares();
    if (options.ordersByChange() && !comparing)
        usualOrderOf(tab(), false).applyTo(options);
    // A what-if holds in every tab, so it must say which view's rows it names.
    const View* asked = tab().view != nullptr ? tab().view : &kCodeView;
    const View* named = whatIfViewOf(asked, options);
    for (WhatIf& whatIf : options.whatIfs) {
        if (whatIf.view == nullptr)
            whatIf.view = named != nullptr ? named : asked;
    }
    // The Summary and the tables have different defaults, and one choice of steps must hold for all.
    if (options.step == StepChoice() && (comparing || (m_index && offersSteadyStep(profile()))))
        options.step =
            comparing || tab() == kSummaryTab ? StepChoice{StepChoice::Kind::Steady} : Period(profile(), {}).choice();
    options.output = {};
    return options;
}

void Workspace::open(IndexPtr index)
{
    m_index = std::move(index);
    m_baseline.reset();
    m_state = {.place = {.tab = firstTabOf(profile())}, .looks = m_state.looks};
    m_state.place.options = startingOptions();
    announceOpened();
}

void Workspace::restore(IndexPtr index, IndexPtr baseline, WindowState state)
{
    m_index = std::move(index);
    m_baseline = std::move(baseline);
    m_state = std::move(state);
    m_state.place.options = fitted(options());
    announceOpened();
    Q_EMIT looksChanged();
}

void Workspace::announceOpened()
{
    m_following->cancel();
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
    m_state.place = {
        .options = fitted(options()), .tab = tab(), .orders = m_state.place.orders, .query = m_state.place.query};
    announceOpened();
}

void Workspace::setBaseline(IndexPtr baseline)
{
    m_baseline = std::move(baseline);
    Options& current = m_state.place.options;
    current.baselineStep = {};
    current.baselineAccountTypes.clear();
    m_state.place.orders.clear();
    if (m_baseline)
        usualOrderOf(tab(), true).applyTo(current);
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
    if (options.comparesWithItself() != m_state.place.options.comparesWithItself())
        m_state.place.orders.clear();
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
    if (parsed.verb != Command::Verb::Report && parsed.verb != Command::Verb::Advise && !parsed.query && !isSet)
        throw UsageError(fmt::format("it does not start with {}, advise, sql or set", fmt::join(viewNames(), ", ")));
    if (parsed.query) {
        setQuery(*parsed.query, {});
        editOptions([&](Options& options) { options.peaks = parsed.options.peaks; });
    } else {
        if (!isSet)
            setTab(parsed.verb == Command::Verb::Advise ? kSummaryTab : parsed.view);
        setOptions(parsed.options);
    }
    if (parsed.stepMarker && m_index && *parsed.stepMarker != profile().steps.source.marker)
        Q_EMIT stepMarkerRequested(QString::fromStdString(*parsed.stepMarker));
}

void Workspace::requestTraces(const std::vector<RankId>& ranks, const Link& link)
{
    std::vector<std::string> files;
    files.reserve(ranks.size());
    for (const RankId rank : ranks)
        files.push_back(profile().digests[rank]->file);
    Q_EMIT tracesRequested(files, link);
}

void Workspace::showRank(RankId rank, StepId step)
{
    const auto setStep = [choice = step ? choiceOf(profile(), step) : options().step](Options& options) {
        options.step = choice;
    };
    if (profile().isReduced())
        return requestTraces({rank}, {&kGraphView, setStep});
    editOptions(setStep);
    Q_EMIT rankRequested(rank);
}

void Workspace::compareRanks(RankId rank, RankId baseline)
{
    const auto setSteady = [](Options& options) { options.step = {StepChoice::Kind::Steady}; };
    const Link link = linkToRanks(kOpView, profile(), rank, baseline).with(setSteady);
    if (profile().isReduced())
        requestTraces({rank, baseline}, link);
    else
        follow(link);
}

void Workspace::chooseStep(StepId step)
{
    editOptions([&](Options& options) { options.step = step ? choiceOf(profile(), step) : startingOptions().step; });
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
    cleared.baselineStep = options().baselineStep;
    cleared.baselineAccountTypes = options().baselineAccountTypes;
    cleared.foldLibrary = options().foldLibrary;
    cleared.mergeRepeats = options().mergeRepeats;
    cleared.openRepeats = options().openRepeats;
    cleared.memoryBy = options().memoryBy;
    usualOrderOf(tab(), compares()).applyTo(cleared);
    if (options().comparesWithItself())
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
    setTab(link.view);
    editOptions([&](Options& options) {
        // The Summary counts all ops, and so must the view that it leads to.
        if (options.baselineAccountTypes.empty())
            options.accountTypes = Options().accountTypes;
        arrangeFor(link, options);
    });
    select({});
    m_following->start([link, asked = asTabulated(question(link.view))](
                           Progress& progress) { return evidenceOf(link, asked, progress); },
                       [this](Evidence evidence) {
                           const QScopedValueRollback sameEntry(m_inAction, true);
                           if (evidence.isFilteredOut) {
                               setOptions(withoutRowFilters(options()));
                               Q_EMIT notice(tr("The filter hid the evidence and was cleared. Back restores it."));
                           }
                           select(std::move(evidence.selection));
                       });
}

void Workspace::setTab(Tab tab)
{
    if (tab == m_state.place.tab)
        return;
    remember(Act::SwitchTab);
    Place& place = m_state.place;
    if (place.tab != kSummaryTab || Order::of(place.options) != usualOrderOf(kSummaryTab, compares()))
        place.orders[place.tab] = Order::of(place.options);
    orderOf(tab).applyTo(place.options);
    place.tab = tab;
    const QScopedValueRollback sameEntry(m_inAction, true);
    setOptions(options());
    Q_EMIT tabChanged();
}

void Workspace::select(Selection selection)
{
    m_following->cancel();
    if (selection == m_state.place.selection)
        return;
    remember(Act::Select);
    m_state.place.selection = std::move(selection);
    Q_EMIT selectionChanged();
}

void Workspace::adjustSelection(Selection selection)
{
    const QScopedValueRollback sameEntry(m_inAction, true);
    select(std::move(selection));
}

void Workspace::setQuery(const std::string& query, Selection selection)
{
    if (query != this->query().text || tab() != kSqlTab)
        remember(Act::None);
    const QScopedValueRollback sameEntry(m_inAction, true);
    m_state.place.query = query;
    select(std::move(selection));
    Q_EMIT queryChanged();
    setTab(kSqlTab);
}

void Workspace::querySelection()
{
    m_following->start([index = m_index, selected = selection()](
                           Progress& progress) { return queryOfSlices(index, selected, progress); },
                       [this](const std::string& query) { setQuery(query, selection()); });
}

void Workspace::setZoom(std::optional<TimeScale> zoom)
{
    if (zoom == m_state.place.zoom)
        return;
    remember(Act::Zoom);
    m_state.place.zoom = zoom;
    Q_EMIT zoomChanged();
}

void Workspace::adjustZoom(std::optional<TimeScale> zoom)
{
    const QScopedValueRollback sameEntry(m_inAction, true);
    setZoom(zoom);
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

void Workspace::travel(std::vector<Place>& from, std::vector<Place>& to)
{
    if (from.empty())
        return;
    m_following->cancel();
    const Place& left = to.emplace_back(std::exchange(m_state.place, from.back()));
    from.pop_back();
    m_state.place.options = fitted(m_state.place.options);
    m_lastAct = Act::None;
    const bool sameQuestion = left.options == m_state.place.options && left.orders == m_state.place.orders;
    if (!sameQuestion)
        Q_EMIT questionChanged();
    Q_EMIT queryChanged();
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
