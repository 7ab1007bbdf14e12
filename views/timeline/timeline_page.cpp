#include "views/timeline/timeline_page.h"

#include "views/timeline/area_panel.h"
#include "views/timeline/baseline_lanes.h"
#include "views/timeline/timeline_chart.h"
#include "views/timeline/timeline_input.h"
#include "views/timeline/timeline_navigator.h"
#include "views/timeline/timeline_view.h"
#include "widgets/icons.h"
#include "widgets/labels.h"
#include "widgets/qt_text.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QStackedWidget>
#include <QToolButton>

#include <algorithm>

namespace opscope {

TimelinePage::TimelinePage(Workspace& workspace, QWidget* parent)
    : Page(workspace, &kGraphView, parent), m_chart(new TimelineChart(workspace)),
      m_navigator(new TimelineNavigator(workspace, *m_chart, *m_task)), m_body(new QStackedWidget),
      m_empty(new EmptyMessage), m_caption(new ElidedLabel), m_find(new QLineEdit),
      m_frames(new QCheckBox(tr("Library frames"))), m_streams(new QCheckBox(tr("Single streams"))),
      m_criticalPath(new QCheckBox(tr("Critical path"))), m_baseline(new QCheckBox(tr("Baseline"))),
      m_legend(new QLabel)
{
    setObjectName("graph");
    m_mainWidget = &m_chart->view();
    m_body->addWidget(m_chart);
    m_body->addWidget(m_empty);
    QHBoxLayout* toolRow = layOutWithToolRow(m_body);
    m_tools = toolRow->parentWidget();
    buildToolRow(toolRow);
    m_legend->setFont(fontOf(TextStyle::Small));
    m_legend->setContentsMargins(kSnugPx, 2, kSnugPx, 2);
    m_legend->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_chart->layout()->addWidget(m_legend);
    connect(&workspace, &Workspace::looksChanged, this, &TimelinePage::showLooks);
    for (const auto signal : {&Workspace::tabChanged, &Workspace::opened})
        connect(&workspace, signal, this, &TimelinePage::showPlace);
    connect(&workspace, &Workspace::selectionChanged, this, [this] {
        const Selection& selection = m_workspace.selection();
        // A row of SQL may name the call of a library's function, which the timeline does not draw by itself.
        const bool isQueriedCall =
            m_workspace.tab() == kSqlTab && selection.slice && m_workspace.profile().frameOf(selection.slice);
        const bool isOfLibrary = (selection.stacks || isQueriedCall) && selection.frame &&
                                 m_workspace.profile().frames[selection.frame].isLibrary;
        if (!selection.slice || isQueriedCall)
            m_selectedFrame = isOfLibrary ? selection.frame : FrameId();
        markStale();
    });
    showLooks();
    showPlace();
}

void TimelinePage::setWantedInDock(bool isWanted)
{
    m_isWantedInDock = isWanted;
    markStale();
}

void TimelinePage::showPlace()
{
    m_tools->setVisible(isCurrent());
    m_chart->setDocked(!isCurrent());
    markStale();
}

void TimelinePage::showLegend()
{
    const Timeline* timeline = m_chart->view().timeline();
    const bool hasHues = timeline != nullptr && m_workspace.state().looks.colours == ColourBy::Work;
    m_legend->setText(hasHues ? SliceColours::legendOf(*timeline) : QString());
    m_legend->setVisible(!m_legend->text().isEmpty());
}

TimelinePage::Request TimelinePage::request() const
{
    const Looks& looks = m_workspace.state().looks;
    const Options all = m_workspace.question(&kGraphView).options;
    Request request{m_workspace.baseline(), isCurrent() ? all : withoutRowFilters(all), looks.slices,
                    looks.showsBaseline};
    request.slices.selectedFrame = m_selectedFrame;
    request.slices.isBrief = !isCurrent();
    Options& options = request.options;
    const Options usual;
    if (m_workspace.tab().view == nullptr && options.baselineAccountTypes.empty())
        options.accountTypes = usual.accountTypes;
    Order::of(usual).applyTo(options);
    options.whatIfs.clear();
    options.select = usual.select;
    options.at = usual.at;
    options.pool = usual.pool;
    options.memoryBy = usual.memoryBy;
    return request;
}

void TimelinePage::buildToolRow(QHBoxLayout* row)
{
    row->setSpacing(kSnugPx);
    m_caption->setForegroundRole(QPalette::PlaceholderText);
    row->addWidget(m_caption, 1);
    m_find->setObjectName("find");
    m_find->setAccessibleName(tr("Find in the timeline"));
    m_find->setPlaceholderText(tr("Find"));
    m_find->setToolTip(tr("Finds names, kernels and the values of arguments. Enter goes to the next match"));
    m_find->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 10);
    m_find->setClearButtonEnabled(true);
    m_find->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 22);
    auto* matchCount = new QLabel;
    matchCount->setObjectName("matchCount");
    connect(m_navigator, &TimelineNavigator::matchesChanged, matchCount, &QLabel::setText);
    connect(m_find, &QLineEdit::textChanged, m_navigator, &TimelineNavigator::setSearchText);
    connect(m_find, &QLineEdit::returnPressed, this, [this] {
        const bool shifted = QApplication::keyboardModifiers().testFlag(Qt::ShiftModifier);
        m_navigator->findNext(shifted ? Direction::Back : Direction::Forward);
        m_chart->view().setFocus();
    });
    connect(&m_chart->input(), &TimelineInput::findNextRequested, m_navigator, &TimelineNavigator::findNext);

    row->addWidget(matchCount);
    row->addWidget(m_find);
    const auto addButton = [&](const QString& name, auto action) {
        auto* button = new QToolButton;
        button->setAccessibleName(name);
        button->setToolTip(name);
        button->setFocusPolicy(Qt::TabFocus);
        connect(button, &QToolButton::clicked, this, action);
        row->addWidget(button);
        return button;
    };
    addButton(tr("Previous match"), [this] { m_navigator->findNext(Direction::Back); })->setIcon(iconOf(Glyph::Back));
    addButton(tr("Next match"), [this] { m_navigator->findNext(Direction::Forward); })->setIcon(iconOf(Glyph::Forward));
    m_criticalPath->setObjectName("criticalPath");
    m_criticalPath->setToolTip(tr("Light what the step waits for, and dim the rest. The keys , and . step along it"));
    connect(m_criticalPath, &QCheckBox::toggled, this, [this](bool isOn) {
        m_workspace.editLooks([&](Looks& looks) {
            // Time in Python is owned by its frames, so without them the path would have holes.
            if (isOn && !looks.showsCriticalPath && !m_frames->isHidden())
                looks.slices.frames = SliceFilter::Frames::All;
            looks.showsCriticalPath = isOn;
        });
        m_chart->view().setFocus();
    });
    connect(&m_chart->input(), &TimelineInput::criticalPathToggled, this, &TimelinePage::toggleCriticalPath);
    connect(&m_chart->input(), &TimelineInput::stepAlongPathRequested, this, [this](Direction direction) {
        m_find->clear();
        m_criticalPath->setChecked(true);
        m_navigator->findNext(direction);
    });
    row->addWidget(m_criticalPath);

    m_frames->setObjectName("frames");
    m_frames->setToolTip(tr("Also draw the Python calls inside libraries, and not only those of your own code"));
    m_streams->setToolTip(tr("Also draw the numbered streams, which repeat stream:all"));
    connect(m_frames, &QCheckBox::toggled, this, [this](bool isOn) {
        m_workspace.editLooks(
            [isOn](Looks& looks) { looks.slices.frames = isOn ? SliceFilter::Frames::All : SliceFilter::Frames::Own; });
    });
    connect(m_streams, &QCheckBox::toggled, this, [this](bool isOn) {
        m_workspace.editLooks([isOn](Looks& looks) { looks.slices.redundantDevices = isOn; });
    });
    m_baseline->setObjectName("showsBaseline");
    m_baseline->setToolTip(tr("Draw the baseline below, aligned at the start of a step"));
    connect(m_baseline, &QCheckBox::toggled, this,
            [this](bool isOn) { m_workspace.editLooks([isOn](Looks& looks) { looks.showsBaseline = isOn; }); });
    for (QCheckBox* box : {m_baseline, m_frames, m_streams}) {
        box->setFocusPolicy(Qt::TabFocus);
        row->addWidget(box);
    }
    buildLooks(row);
    addButton(tr("Fit all of it into view"), [this] {
        m_workspace.setZoom(TimeScale::everything());
    })->setText(tr("Fit"));
}

void TimelinePage::buildLooks(QHBoxLayout* row)
{
    TimelineView* view = &m_chart->view();
    const auto addChoice = [&](const char* name, const QString& title, const QStringList& choices) {
        auto* choice = new QComboBox;
        choice->setObjectName(name);
        choice->setAccessibleName(title);
        choice->setToolTip(title);
        choice->addItems(choices);
        connect(choice, &QComboBox::activated, view, qOverload<>(&QWidget::setFocus));
        row->addWidget(choice);
        return choice;
    };
    m_arrows = addChoice("arrows", tr("Arrows: none, the selection's own, or all"),
                         {tr("No arrows"), tr("Own arrows"), tr("All arrows")});
    connect(m_arrows, &QComboBox::currentIndexChanged, this, [this](int mode) {
        m_workspace.editLooks([mode](Looks& looks) { looks.arrows = static_cast<ArrowMode>(mode); });
    });

    m_colours = addChoice("colours", tr("Colour slices by kind of work, by op or by scope"),
                          {tr("By kind"), tr("By op"), tr("By scope")});
    connect(m_colours, &QComboBox::currentIndexChanged, this, [this](int by) {
        m_workspace.editLooks([by](Looks& looks) { looks.colours = static_cast<ColourBy>(by); });
    });

    auto* hidden = new QToolButton;
    hidden->setObjectName("hiddenLanes");
    hidden->setAccessibleName(tr("Show the hidden lanes"));
    hidden->setToolTip(hidden->accessibleName());
    hidden->setFocusPolicy(Qt::TabFocus);
    row->insertWidget(1, hidden);
    hidden->hide();
    connect(hidden, &QToolButton::clicked, view, [view] { view->rearrange(&Arrangement::showHidden); });
    connect(view, &TimelineView::arrangementChanged, hidden, [hidden, view] {
        hidden->setText(tr("%1 hidden").arg(view->canvas().layout.hiddenCount));
        hidden->setVisible(view->canvas().layout.hiddenCount > 0);
    });
}

void TimelinePage::changeEvent(QEvent* event)
{
    Page::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        showLegend();
}

QString TimelinePage::textToCopy() const
{
    return m_chart->areaPanel().isVisible() ? m_chart->areaPanel().text() : Page::textToCopy();
}

void TimelinePage::showLooks()
{
    const Looks looks = m_workspace.state().looks;
    const Looks before = std::exchange(m_shownLooks, looks);
    m_frames->setChecked(looks.slices.frames == SliceFilter::Frames::All);
    m_streams->setChecked(looks.slices.redundantDevices);
    m_criticalPath->setChecked(looks.showsCriticalPath);
    m_baseline->setChecked(looks.showsBaseline);
    m_arrows->setCurrentIndex(static_cast<int>(looks.arrows));
    m_colours->setCurrentIndex(static_cast<int>(looks.colours));
    showLegend();
    m_chart->view().setArrowMode(looks.arrows);
    m_chart->view().setColouring(looks.colours);
    m_chart->baselineLanes().view().setColouring(looks.colours);
    if (looks.slices != before.slices || looks.showsBaseline != before.showsBaseline)
        markStale();
    if (looks.showsCriticalPath != before.showsCriticalPath)
        m_navigator->setShowsCriticalPath(looks.showsCriticalPath);
}

QWidget* TimelinePage::picture()
{
    return m_body;
}

void TimelinePage::refresh()
{
    struct Sides {
        std::shared_ptr<Timeline> recording;
        std::shared_ptr<const AlignedBaseline> baseline;
    };
    const Request asked = request();
    if (std::exchange(m_requested, asked) == asked)
        return;
    const Question question{m_workspace.index(), asked.baseline, &kGraphView, asked.options};
    m_baseline->setVisible(question.compares());
    m_task->start(
        [question, asked](Progress& progress) {
            Sides sides{
                std::make_shared<Timeline>(layOutTimeline(question.index, question.options, asked.slices, progress))};
            if (question.compares() && asked.showsBaseline)
                sides.baseline = std::make_shared<const AlignedBaseline>(layOutBaseline(
                    question, *sides.recording,
                    {asked.slices.frames, asked.slices.redundantDevices, {}, asked.slices.isBrief}, progress));
            return sides;
        },
        [this](Sides sides) {
            m_task->discard(m_chart->baselineLanes().setBaseline(std::move(sides.baseline)));
            land(std::move(sides.recording));
        });
}

void TimelinePage::clear()
{
    m_requested.reset();
    m_selectedFrame = {};
    m_task->discard(m_chart->baselineLanes().setBaseline(nullptr));
    m_task->discard(m_chart->setTimeline(nullptr));
    m_navigator->followTimeline();
    m_caption->clear();
    m_chart->setTitle({});
    showLegend();
}

void TimelinePage::explainFailure(const QString& message)
{
    m_empty->explain(tr("The timeline cannot be shown"), message);
    m_body->setCurrentWidget(m_empty);
}

void TimelinePage::land(std::shared_ptr<const Timeline> timeline)
{
    const Profile& profile = timeline->profile();
    m_task->discard(m_chart->setTimeline(timeline));
    m_frames->setVisible(timeline->hasPythonFrames);
    m_streams->setVisible(
        std::any_of(profile.devices.begin(), profile.devices.end(), [](const Device& d) { return d.redundant; }));
    if (profile.slices.size() == 0)
        m_empty->explain(tr("This recording has no timings"),
                         tr("Drop a RunMetadata file, usually named run_meta, on the window to add its step."));
    else
        m_empty->explain(
            tr("No slice passes the filter"),
            tr("The timeline tests the full names of ops. Loosen the filter, choose another step, or press Reset."));
    m_body->setCurrentIndex(timeline->tracks.empty() || (timeline->sliceCount == 0 && profile.slices.size() > 0) ? 1
                                                                                                                 : 0);
    const QString step =
        timeline->step ? tr("Step %1").arg(profile.steps[timeline->step].number) : tr("Whole recording");
    QString caption = timeline->isTypicalStep ? tr("%1, a typical one; the tables show the mean").arg(step) : step;
    if (timeline->homeStep && profile.steps.size() > 1)
        caption = tr("Whole recording; it opens on step %1").arg(profile.steps[timeline->homeStep].number);
    m_caption->setText(caption);
    m_chart->setTitle(timeline->step ? step : QString());
    showLegend();
    setStatus(tr("%1 in %2")
                  .arg(countedText(static_cast<std::int64_t>(timeline->sliceCount), "slice"),
                       timeText(profile.micros(timeline->recordedEnd() - timeline->start))));
    m_navigator->followTimeline();
}

void TimelinePage::toggleCriticalPath()
{
    m_criticalPath->toggle();
}

void TimelinePage::focusFind()
{
    m_find->setFocus();
    m_find->selectAll();
}

} // namespace opscope
