#include "views/timeline/timeline_page.h"

#include "base/units.h"
#include "views/timeline/timeline_input.h"
#include "views/timeline/timeline_view.h"
#include "widgets/labels.h"
#include "widgets/overview_strip.h"
#include "widgets/qt_text.h"
#include "widgets/time_ruler.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QScrollBar>
#include <QStackedWidget>
#include <QToolButton>

#include <algorithm>

namespace opscope {
namespace {

/// The scroll bar counts in fractions of the whole, since ticks would not fit it.
constexpr int kScrollSteps = 1'000'000;

} // namespace

TimelinePage::TimelinePage(Workspace& workspace, QWidget* parent)
    : Page(workspace, Tab::Graph, parent), m_view(new TimelineView), m_input(new TimelineInput(workspace, *m_view)),
      m_ruler(new TimeRuler), m_overview(new OverviewStrip), m_scrollBar(new QScrollBar(Qt::Horizontal)),
      m_body(new QStackedWidget), m_empty(new EmptyMessage), m_caption(new ElidedLabel), m_find(new QLineEdit),
      m_matchCount(new QLabel), m_frames(new QCheckBox(tr("Python frames"))),
      m_streams(new QCheckBox(tr("Single streams"))), m_highlightJob(new LatestJob(this))
{
    setObjectName("graph");
    setFocusProxy(m_view);
    m_scrollBar->setAccessibleName(tr("Position in time"));
    auto* chart = new QWidget;
    auto* stack = new QVBoxLayout(chart);
    stack->setContentsMargins(0, 0, 0, 0);
    stack->setSpacing(0);
    for (QWidget* part : std::initializer_list<QWidget*>{m_overview, m_ruler, m_view, m_scrollBar})
        stack->addWidget(part);
    m_body->addWidget(chart);
    m_body->addWidget(m_empty);
    buildToolRow(layOutWithToolRow(m_body));
    connectAxis();

    connect(&workspace, &Workspace::selectionChanged, this, &TimelinePage::showSelection);
    connect(&workspace, &Workspace::tabChanged, this, &TimelinePage::showSelection);
    connect(m_input, &TimelineInput::zoomToSelectionRequested, this, &TimelinePage::zoomToSelection);
    connect(&workspace, &Workspace::revealRequested, this, [this] {
        if (isCurrent())
            zoomToSelection();
    });
    connect(&workspace, &Workspace::timeRequested, this, [this](Ticks from, Ticks to) {
        const auto& steps = m_workspace.profile().steps;
        const auto step =
            std::find_if(steps.begin(), steps.end(), [&](const Step& s) { return s.start <= from && to <= s.end; });
        whenShowing(step == steps.end() ? StepId() : StepId(static_cast<std::size_t>(step - steps.begin())),
                    [=, this] { m_input->zoomTo(from, to); });
    });
}

void TimelinePage::buildToolRow(QHBoxLayout* row)
{
    row->setSpacing(6);
    row->addWidget(m_caption, 1);
    m_find->setObjectName("find");
    m_find->setAccessibleName(tr("Find in the timeline"));
    m_find->setPlaceholderText(tr("Find"));
    m_find->setClearButtonEnabled(true);
    m_find->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 22);
    m_matchCount->setObjectName("matchCount");
    connect(m_find, &QLineEdit::textChanged, this, &TimelinePage::refreshHighlight);
    connect(m_find, &QLineEdit::returnPressed, this,
            [this] { findNext(QApplication::keyboardModifiers().testFlag(Qt::ShiftModifier)); });
    row->addWidget(m_matchCount);
    row->addWidget(m_find);
    const auto addButton = [&](const QString& name, auto action) {
        auto* button = new QToolButton;
        button->setAccessibleName(name);
        button->setToolTip(name);
        connect(button, &QToolButton::clicked, this, action);
        row->addWidget(button);
        return button;
    };
    addButton(tr("Previous match"), [this] { findNext(true); })->setArrowType(Qt::LeftArrow);
    addButton(tr("Next match"), [this] { findNext(false); })->setArrowType(Qt::RightArrow);
    m_frames->setObjectName("frames");
    m_frames->setToolTip(tr("Draw the Python calls around the ops"));
    m_streams->setToolTip(tr("Also draw the numbered streams, which repeat stream:all"));
    for (QCheckBox* box : {m_frames, m_streams}) {
        connect(box, &QCheckBox::toggled, this, &TimelinePage::markStale);
        row->addWidget(box);
    }
    auto* arrows = new QComboBox;
    arrows->setObjectName("arrows");
    arrows->setAccessibleName(tr("Arrows"));
    arrows->addItems({tr("No arrows"), tr("Arrows of selection"), tr("All arrows")});
    arrows->setCurrentIndex(static_cast<int>(ArrowMode::Selection));
    connect(arrows, &QComboBox::currentIndexChanged, m_view,
            [this](int mode) { m_view->setArrowMode(static_cast<ArrowMode>(mode)); });
    row->addWidget(arrows);
    addButton(tr("Fit all of it into view"), [this] { m_workspace.setZoom({}); })->setText(tr("Fit"));
}

void TimelinePage::connectAxis()
{
    connect(&m_workspace, &Workspace::zoomChanged, this, [this] { m_view->setZoom(m_workspace.zoom()); });
    connect(&m_workspace, &Workspace::questionChanged, this, &TimelinePage::showRange);
    connect(m_view, &TimelineView::axisChanged, this, &TimelinePage::showAxis);
    const auto centreOn = [this](Ticks time) {
        if (const Canvas& canvas = m_view->canvas(); m_workspace.zoom())
            m_workspace.setZoom(TimeScale{time, 0, canvas.scale.ticksPerPx}.pannedBy(-canvas.plotPx() / 2));
    };
    connect(m_overview, &OverviewStrip::timeChosen, this, centreOn);
    connect(m_overview, &OverviewStrip::stepChosen, this, [this](StepId step) {
        m_workspace.change({"-step", std::to_string(m_workspace.profile().steps[step].number)});
    });
    connect(m_scrollBar, &QScrollBar::valueChanged, this, [=, this](int value) {
        if (const Timeline* timeline = m_view->timeline())
            centreOn(timeline->start + static_cast<Ticks>(Wide{timeline->end - timeline->start} *
                                                          (value + m_scrollBar->pageStep() / 2) / kScrollSteps));
    });
    connect(m_ruler, &TimeRuler::rangeDragged, this, [this](std::optional<Interval> range) {
        m_ruler->setRange(range);
        m_view->setRange(range);
    });
    connect(m_ruler, &TimeRuler::rangeChosen, this, [this](std::optional<Interval> range) {
        const std::int64_t perMicro = m_workspace.profile().ticksPerMicro;
        m_workspace.change(
            {"-time_range",
             range ? units::exactMicros(range->start, perMicro) + ":" + units::exactMicros(range->end, perMicro) : ""});
        showRange();
    });
}

SliceFilter::Settings TimelinePage::settings() const
{
    return {m_frames->isChecked(), m_streams->isChecked()};
}

QWidget* TimelinePage::picture()
{
    return m_body;
}

void TimelinePage::refresh()
{
    m_job->start(
        [question = m_workspace.question(View::Graph), chosen = settings()](Progress& progress) {
            return std::make_shared<const Timeline>(layOutTimeline(question.index, question.options, chosen, progress));
        },
        [this](std::shared_ptr<const Timeline> timeline) { land(std::move(timeline)); });
}

void TimelinePage::clear()
{
    m_highlightJob->cancel();
    m_pendingAction = {};
    m_litOps.reset();
    m_job->discard(m_view->setTimeline(nullptr));
    m_overview->setRecording(Profile(), {});
    m_caption->clear();
    showMatchCount();
}

void TimelinePage::explainFailure(const QString& message)
{
    m_empty->explain(tr("The timeline cannot be shown"), message);
    m_body->setCurrentWidget(m_empty);
}

void TimelinePage::land(std::shared_ptr<const Timeline> timeline)
{
    const Profile& profile = timeline->profile();
    m_highlightJob->cancel();
    const bool isFirst = m_view->timeline() == nullptr;
    m_job->discard(m_view->setTimeline(timeline));
    m_view->setZoom(m_workspace.zoom());
    // A profiler may run for seconds before the few milliseconds that matter.
    const bool opsAreASliver = timeline->opsStart < timeline->opsEnd &&
                               timeline->opsEnd - timeline->opsStart < (timeline->end - timeline->start) / 4;
    if (isFirst && opsAreASliver && !m_workspace.zoom())
        m_workspace.setZoom(TimeScale::showing(timeline->opsStart, timeline->opsEnd, m_view->canvas().plotPx()));
    m_overview->setRecording(profile, timeline->step);
    m_frames->setVisible(timeline->hasPythonFrames);
    m_streams->setVisible(
        std::any_of(profile.devices.begin(), profile.devices.end(), [](const Device& d) { return d.redundant; }));
    if (profile.runs.size() == 0)
        m_empty->explain(tr("This recording has no timings"),
                         tr("Drop a RunMetadata file, usually named run_meta, on the window to add its step."));
    else
        m_empty->explain(
            tr("No slice passes the filter"),
            tr("The timeline tests the full names of ops. Loosen the filter, choose another step, or press Reset."));
    m_body->setCurrentIndex(timeline->tracks.empty() || (timeline->sliceCount == 0 && profile.runs.size() > 0) ? 1 : 0);
    const QString step =
        timeline->step ? tr("Step %1").arg(profile.steps[timeline->step].number) : tr("Whole recording");
    m_caption->setText(timeline->isTypicalStep ? tr("%1, a typical one; the tables show the mean").arg(step) : step);
    setStatus(tr("%1 in %2")
                  .arg(toQt(units::counted(static_cast<std::int64_t>(timeline->sliceCount), "slice")),
                       toQt(units::time(profile.micros(timeline->end - timeline->start)))));
    showRange();
    showSelection();
    refreshHighlight();
}

void TimelinePage::showAxis()
{
    const Timeline* timeline = m_view->timeline();
    if (timeline == nullptr)
        return;
    const Canvas& canvas = m_view->canvas();
    const Interval visible{std::max(canvas.scale.origin, timeline->start),
                           std::min(canvas.scale.timeAt(canvas.plotPx()), timeline->end)};
    m_ruler->setAxis(canvas.scale, timeline->profile().ticksPerMicro, canvas.gutterPx);
    m_overview->setVisibleRange(visible);
    const auto steps = [&](Ticks ticks) {
        return static_cast<int>(Wide{ticks} * kScrollSteps / std::max<Ticks>(timeline->end - timeline->start, 1));
    };
    const QSignalBlocker blocker(m_scrollBar);
    m_scrollBar->setPageStep(std::max(1, steps(visible.length())));
    m_scrollBar->setSingleStep(std::max(1, m_scrollBar->pageStep() / 8));
    m_scrollBar->setRange(0, kScrollSteps - m_scrollBar->pageStep());
    m_scrollBar->setValue(steps(visible.start - timeline->start));
}

void TimelinePage::showRange()
{
    std::optional<Interval> range;
    if (const auto& chosen = m_workspace.options().timeRange; chosen && m_workspace.index()) {
        const Profile& profile = m_workspace.profile();
        const auto ticks = [&](Wide picos) {
            return static_cast<Ticks>(std::clamp<Wide>(picos / profile.picosPerTick(), 0, profile.end));
        };
        range = {ticks(chosen->fromPicos), ticks(chosen->toPicos)};
    }
    m_ruler->setRange(range);
    m_view->setRange(range);
}

void TimelinePage::showSelection()
{
    if (m_view->timeline() == nullptr || !isCurrent())
        return;
    const Selection& selection = m_workspace.selection();
    m_view->setSelection(selection);
    const bool staysLit =
        selection.run && m_litOps && std::find(m_litOps->begin(), m_litOps->end(), selection.lead) != m_litOps->end();
    if (const auto lit = staysLit        ? m_litOps
                         : selection.run ? nullptr
                                         : selection.ops;
        std::exchange(m_litOps, lit) != lit)
        refreshHighlight();
    showMatchCount();
}

void TimelinePage::refreshHighlight()
{
    const std::string text = m_find->text().toStdString();
    const auto timeline = m_view->canvas().timeline;
    const auto land = [this](std::shared_ptr<const Highlight> highlight) {
        m_view->setHighlight(std::move(highlight));
        showMatchCount();
        runPendingAction();
    };
    if (!timeline || (text.empty() && !m_litOps)) {
        m_highlightJob->cancel();
        return land(nullptr);
    }
    m_highlightJob->start(
        [timeline, text, ops = m_litOps](Progress& progress) {
            return std::make_shared<const Highlight>(text.empty() ? highlightOps(*timeline, *ops, progress)
                                                                  : highlightText(*timeline, text, progress));
        },
        land);
}

void TimelinePage::showMatchCount()
{
    const Highlight* highlight = m_view->canvas().highlight.get();
    if (highlight == nullptr)
        return m_matchCount->clear();
    const auto place = std::find(highlight->runs.begin(), highlight->runs.end(), m_workspace.selection().run);
    const QString count = toQt(units::counted(std::ssize(highlight->runs), "slice"));
    m_matchCount->setText(place == highlight->runs.end()
                              ? count
                              : tr("%1 of %2").arg(toQt(units::grouped(place - highlight->runs.begin() + 1)), count));
}

void TimelinePage::focusFind()
{
    m_find->setFocus();
    m_find->selectAll();
}

void TimelinePage::whenShowing(StepId step, std::function<void()> action)
{
    const Profile& profile = m_workspace.profile();
    const StepId shown = Period(profile, withDrawableStep(profile, m_workspace.options()).step).step();
    if (step && shown && step != shown)
        m_workspace.change({"-step", std::to_string(profile.steps[step].number)});
    m_pendingAction = std::move(action);
    runPendingAction();
}

void TimelinePage::runPendingAction()
{
    if (m_pendingAction && m_view->timeline() != nullptr && !m_job->isBusy() && !m_highlightJob->isBusy())
        std::exchange(m_pendingAction, {})();
}

void TimelinePage::showRun(RunId run)
{
    whenShowing(m_workspace.profile().runs.step[run], [this, run] {
        const Runs& runs = m_workspace.profile().runs;
        const Ticks room = runs.duration[run] * 2;
        const double widthPx = static_cast<double>(runs.duration[run]) / m_view->canvas().scale.ticksPerPx;
        if (widthPx < 8)
            m_input->zoomTo(runs.start[run] - room, runs.end(run) + room);
        m_input->goTo(run);
        if (!m_view->timeline()->rowOf[run])
            Q_EMIT m_workspace.notice(tr("The filter hides this slice."));
    });
}

void TimelinePage::findNext(bool backwards)
{
    whenShowing({}, [this, backwards] {
        const auto highlight = m_view->canvas().highlight;
        if (!highlight || highlight->runs.empty())
            return;
        const std::vector<RunId>& matches = highlight->runs;
        const Runs& runs = m_workspace.profile().runs;
        auto place = std::find(matches.begin(), matches.end(), m_workspace.selection().run);
        const bool isOnMatch = place != matches.end();
        if (!isOnMatch)
            place = std::partition_point(matches.begin(), matches.end(),
                                         [&](RunId run) { return runs.start[run] < m_view->canvas().scale.origin; });
        const std::ptrdiff_t next = place - matches.begin() + (backwards ? std::ssize(matches) - 1 : isOnMatch ? 1 : 0);
        showRun(matches[static_cast<std::size_t>(next) % matches.size()]);
    });
}

RunId TimelinePage::longestSelectedRun() const
{
    const Timeline& timeline = *m_view->timeline();
    const Runs& runs = timeline.profile().runs;
    const auto standing = [&](RunId run) {
        return std::pair(static_cast<bool>(timeline.rowOf[run]), runs.duration[run]);
    };
    const OpId lead = m_workspace.selection().lead;
    const auto candidates = lead ? timeline.index->runsByOp()[lead] : std::span<const RunId>();
    const auto longest = std::max_element(candidates.begin(), candidates.end(),
                                          [&](RunId a, RunId b) { return standing(a) < standing(b); });
    return longest == candidates.end() ? RunId() : *longest;
}

void TimelinePage::zoomToSelection()
{
    whenShowing({}, [this] {
        const RunId run = m_workspace.selection().run ? m_workspace.selection().run : longestSelectedRun();
        if (!run)
            return Q_EMIT m_workspace.notice(tr("The selection has no slice."));
        whenShowing(m_workspace.profile().runs.step[run], [this, run] {
            m_input->zoomTo(m_workspace.profile().runs.start[run], m_workspace.profile().runs.end(run));
            showRun(run);
        });
    });
}

void TimelinePage::goToPeak()
{
    whenShowing({}, [this] {
        const Profile& profile = m_workspace.profile();
        const auto standing = [&](const Track& track) {
            const bool holdsBlocks = track.counter && !profile.counters[track.counter].allocations.empty();
            return std::tuple(static_cast<bool>(track.counter), track.counter == m_workspace.selection().counter,
                              holdsBlocks, track.plot ? track.plot->peak().value : 0);
        };
        const auto& tracks = m_view->timeline()->tracks;
        const auto track = std::max_element(tracks.begin(), tracks.end(),
                                            [&](const Track& a, const Track& b) { return standing(a) < standing(b); });
        if (track == tracks.end() || !track->counter)
            return Q_EMIT m_workspace.notice(tr("This recording has no memory counters."));
        m_workspace.select(Selection::ofCounter(profile, track->counter, track->plot->peak().time));
        if (const Canvas& canvas = m_view->canvas(); m_workspace.zoom())
            m_workspace.setZoom(
                TimeScale{track->plot->peak().time, 0, canvas.scale.ticksPerPx}.pannedBy(-canvas.plotPx() / 2));
        m_view->scrollToTrack(TrackId(static_cast<std::size_t>(track - tracks.begin())));
    });
}

} // namespace opscope
