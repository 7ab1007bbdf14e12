#include "views/details/details_panel.h"

#include "base/regex_list.h"
#include "base/text.h"
#include "passes/short_names.h"
#include "profile/frames.h"
#include "timeline/colouring.h"
#include "views/details/details_text.h"
#include "widgets/charts.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "widgets/source_pane.h"
#include "widgets/theme.h"

#include <QScrollBar>
#include <QToolButton>
#include <QUrl>

namespace opscope {
namespace {

QWidget* newPartOfDetails()
{
    auto* part = new QWidget;
    stackTightly(part, {})->setSpacing(kTightPx);
    return part;
}

void empty(QWidget* part)
{
    // One of the part's own links may be what has changed the selection, so its widgets are deleted later.
    while (const std::unique_ptr<QLayoutItem> item{part->layout()->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
}

void addUnderHeading(QWidget* part, const QString& heading, QWidget* content)
{
    QLabel* label = newWrappingLabel(heading, TextStyle::Strong);
    label->setContentsMargins(0, kTightPx, 0, 0);
    part->layout()->addWidget(label);
    part->layout()->addWidget(content);
}

} // namespace

DetailsPanel::DetailsPanel(Workspace& workspace, QWidget* parent)
    : QScrollArea(parent), m_workspace(workspace), m_factsTask(new LatestTask(this)),
      m_sourceTask(new LatestTask(this)), m_head(newPartOfDetails()), m_tail(newPartOfDetails()),
      m_whatIfs(buildWhatIfButtons()), m_source(new SourcePane), m_sourceTitle(new ElidedLabel),
      m_findSource(new LinkButton(tr("Find its folder..."))), m_edit(new LinkButton(tr("Open in editor"))),
      m_sourceBox(buildSourceBox())
{
    setObjectName("details");
    setAccessibleName(tr("Details of the selection"));
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* sheet = new QWidget;
    QVBoxLayout* column = stackTightly(sheet, {m_head, m_whatIfs, m_sourceBox, m_tail});
    column->setContentsMargins(kLoosePx - kTightPx, 0, kSnugPx, kSnugPx);
    column->setSpacing(kSnugPx);
    column->addStretch(1);
    setWidget(sheet);
    putOnBackground(sheet);

    connect(m_factsTask, &LatestTask::failed, this, [this](const QString& message) {
        empty(m_head);
        empty(m_tail);
        m_head->layout()->addWidget(newWrappingLabel(message.toHtmlEscaped()));
    });
    connect(&workspace, &Workspace::opened, this, [this] { m_foundPaths.clear(); });
    connect(&workspace, &Workspace::selectionChanged, this, [this] { verticalScrollBar()->setValue(0); });
    for (const auto signal : {&Workspace::selectionChanged, &Workspace::questionChanged, &Workspace::opened})
        connect(&workspace, signal, this, &DetailsPanel::refresh);
    refresh();
}

QSize DetailsPanel::sizeHint() const
{
    const int digitPx = fontMetrics().horizontalAdvance('0');
    return {std::clamp(window()->width() * 3 / 10, 46 * digitPx, 70 * digitPx), 400};
}

QWidget* DetailsPanel::buildWhatIfButtons()
{
    auto* box = new QWidget;
    auto* row = new QHBoxLayout(box);
    row->setContentsMargins(0, 0, 0, 0);
    for (const auto& [title, factor] : {std::pair(tr("What if 2\u00d7 faster?"), 0.5), {tr("What if gone?"), 0.0}}) {
        auto* button = new QToolButton;
        button->setObjectName(factor == 0 ? "whatIfGone" : "whatIfFaster");
        button->setText(title);
        connect(button, &QToolButton::clicked, this, [this, chosen = factor] {
            if (const std::optional<WhatIf> whatIf = m_workspace.selection().whatIf(m_workspace.profile(), chosen))
                m_workspace.addWhatIf(*whatIf);
        });
        row->addWidget(button);
    }
    row->addStretch(1);
    return box;
}

QWidget* DetailsPanel::buildSourceBox()
{
    m_findSource->setToolTip(tr("Choose the folder that holds your source files"));
    m_edit->setObjectName("openInEditor");
    m_sourceTitle->setObjectName("sourceTitle");
    m_sourceTitle->setForegroundRole(QPalette::PlaceholderText);
    connect(m_findSource, &QAbstractButton::clicked, this, &DetailsPanel::sourceFolderRequested);
    connect(m_edit, &QAbstractButton::clicked, this,
            [this] { Q_EMIT editorRequested(m_sourcePath, m_source->currentLine()); });
    auto* title = new QWidget;
    title->setFont(fontOf(TextStyle::Small));
    auto* row = new QHBoxLayout(title);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(m_sourceTitle, 1);
    row->addWidget(m_findSource);
    row->addWidget(m_edit);
    auto* box = new QWidget;
    stackTightly(box, {title, m_source});
    return box;
}

void DetailsPanel::setSourceFolder(const QString& folder)
{
    m_sourceFolder = folder;
    m_foundPaths.clear();
    showFrame(m_frame);
}

void DetailsPanel::refresh()
{
    const Selection& selection = m_workspace.selection();
    showFrame(selection.frame);
    m_whatIfs->setVisible(selection.hasWork() && selection.whatIf(m_workspace.profile(), 0));
    if (selection.empty()) {
        m_factsTask->cancel();
        empty(m_head);
        empty(m_tail);
        return;
    }
    const Question question = asTabulated(m_workspace.question(selection.view != nullptr ? selection.view : &kOpView));
    m_factsTask->start([question, selection](Progress& progress) { return gatherFacts(question, selection, progress); },
                       [this](const SelectionFacts& facts) { showFacts(facts); });
}

void DetailsPanel::showFacts(const SelectionFacts& facts)
{
    empty(m_head);
    empty(m_tail);
    m_head->layout()->addWidget(newWrappingLabel(html(facts.heading, 160), TextStyle::Strong));
    if (!facts.place.empty())
        m_head->layout()->addWidget(newWrappingLabel(muted(html(facts.place, 600)), TextStyle::Small));
    if (!facts.keyFigures.empty())
        m_head->layout()->addWidget(newKeyFigures(facts.keyFigures, kLoosePx + kTightPx));

    if (!facts.selection.slice)
        showCharts(facts);
    QLabel* text = newWrappingLabel(detailsText(facts));
    connect(text, &QLabel::linkActivated, this, &DetailsPanel::follow);
    m_tail->layout()->addWidget(text);
}

void DetailsPanel::showCharts(const SelectionFacts& facts)
{
    const Profile& profile = facts.index->profile();
    std::vector<RankedBar> bars;
    for (const OpDetails::Timed& kernel :
         facts.ops ? std::span(facts.ops->kernels) : std::span<const OpDetails::Timed>()) {
        const double longestMicros = facts.ops->kernels.front().micros;
        bars.push_back(
            {shown(shortKernelName(kernel.name)), shown(kernel.name),
             longestMicros > 0 ? kernel.micros / longestMicros : 0,
             colors::of(colouringOf(*facts.index).hueOf(kernel.example)), roundTimeText(kernel.micros),
             [this, link = linkToRows(kKernelsView, {regexFor(kernel.name)})] { m_workspace.follow(link); }});
    }
    if (!bars.empty())
        addUnderHeading(m_tail, tr("Its kernels"), newRankedBars(bars));

    const Lengths& lengths = facts.lengths();
    constexpr std::size_t kFewestDrawnLengths = 8;
    if (lengths.count >= kFewestDrawnLengths && lengths.longestMicros > lengths.shortestMicros) {
        const char* noun = facts.calls.count > 0 ? "call" : facts.ops->slicesAreKernels ? "kernel" : "run";
        addUnderHeading(m_tail, tr("Lengths of %1").arg(countedText(static_cast<std::int64_t>(lengths.count), noun)),
                        new Histogram(lengths.histogram, lengths.shortestMicros, lengths.longestMicros));
    }
    if (!facts.ops || facts.ops->microsPerStep.size() < 2)
        return;
    std::vector<BarChart::Bar> steps;
    for (const StepId step : profile.steps.ids())
        steps.push_back({.value = facts.ops->microsPerStep[step.index], .isGreyedOut = !profile.steps[step].isSteady});
    auto* chart = new BarChart(steps, [index = facts.index, steps](int position) {
        const auto at = static_cast<std::size_t>(position);
        return BarChart::Caption{tr("Step %1").arg(index->profile().steps[StepId(at)].number),
                                 roundTimeText(steps[at].value)};
    });
    chart->setAccessibleName(tr("Op time in each step. Choose a step."));
    connect(chart, &BarChart::chosen, this,
            [this](int position) { m_workspace.chooseStep(StepId(static_cast<std::size_t>(position))); });
    addUnderHeading(m_tail, tr("Op time in each step"), chart);
}

void DetailsPanel::showFrame(FrameId frame)
{
    m_frame = frame;
    if (!frame || !m_workspace.profile().frames[frame].file) {
        m_sourceTask->cancel();
        m_sourceBox->hide();
        return;
    }
    const StringId file = m_workspace.profile().frames[frame].file;
    std::optional<std::string> knownPath;
    if (const auto found = m_foundPaths.find(file); found != m_foundPaths.end())
        knownPath = found->second;
    m_sourceTask->start(
        [index = m_workspace.index(), options = m_workspace.options(), file, folder = m_sourceFolder.toStdString(),
         knownPath](Progress& progress) {
            const std::string_view recorded = index->profile().strings[file];
            std::string path = knownPath ? *knownPath : findSource(recorded, folder, progress);
            if (path.empty())
                path = findSourceBeside(index->profile(), recorded);
            return openSource(index, file, path, options, progress);
        },
        [this, frame](SourceFile source) { showSource(frame, std::move(source)); });
}

void DetailsPanel::showSource(FrameId frame, SourceFile source)
{
    const Profile& profile = m_workspace.profile();
    const bool isFound = !source.path.empty();
    const bool hasText = isFound || profile.frames[frame].source;
    m_foundPaths[profile.frames[frame].file] = source.path;
    m_sourcePath = toQt(source.path);
    QString remark = source.hasChanged ? tr(", as recorded; the file has changed") : QString();
    if (!isFound)
        remark = hasText ? tr(", as recorded") : tr(" was not found");
    m_sourceTitle->setText(shown(text::baseName(profile.strings[profile.frames[frame].file])) + remark);
    m_edit->setVisible(isFound);
    m_findSource->setVisible(!isFound);
    m_source->setVisible(hasText);
    m_sourceBox->show();
    m_source->showLine(std::move(source), profile.frames[frame].line);
}

void DetailsPanel::follow(const QString& target)
{
    if (m_factsTask->isBusy())
        return;
    const QUrl link(target);
    const std::size_t index = link.path().toUInt();
    if (link.scheme() == "frame") {
        showFrame(FrameId(index));
        verticalScrollBar()->setValue(0);
    } else if (link.scheme() == "scope") {
        m_workspace.reveal(&kScopeView);
    } else if (link.scheme() == "peak") {
        Q_EMIT peakRequested();
    } else {
        m_workspace.select(link.scheme() == "op" ? Selection::ofOp(m_workspace.profile(), OpId(index))
                                                 : Selection::ofSlice(m_workspace.profile(), SliceId(index)));
        m_workspace.reveal(m_workspace.tab());
    }
}

void DetailsPanel::changeEvent(QEvent* event)
{
    QScrollArea::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && widget() != nullptr)
        refresh();
}

} // namespace opscope
