#include "views/tables/table_page.h"

#include "base/units.h"
#include "command/option_table.h"
#include "query/figures/op_figures.h"
#include "query/figures/slice_measures.h"
#include "views/selection_menu.h"
#include "views/tables/report_chart.h"
#include "views/tables/report_tree.h"
#include "views/tables/roofline_chart.h"
#include "widgets/flame_graph.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QMenu>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolButton>

namespace opscope {

namespace {

/// Adds the rates to the question if the recording has flops, and drops the measures that it cannot give. Telling
/// whether it has flops may take a pass over its slices.
Question withRates(Question question)
{
    if (question.view->measuresTime() && recordsFigure(*question.index, Figure::Flops)) {
        for (const std::string_view key : rateKeys())
            question.options.select.emplace(key);
    }
    // A column that was chosen for a whole recording is dropped if a reduced job cannot fill it, or the table would be
    // refused.
    std::erase_if(question.options.select, [&](const std::string& key) {
        const Measure* measure = measureWithKey(key);
        return measure != nullptr && !canMeasure(question.index->profile(), *measure);
    });
    return question;
}

} // namespace

TablePage::TablePage(Workspace& workspace, const View* view, QWidget* parent)
    : Page(workspace, view, parent), m_view(view), m_tree(new ReportTree(view)), m_flame(new FlameGraph),
      m_roofline(new RooflineChart), m_empty(new EmptyMessage), m_body(new QStackedWidget), m_caption(new ElidedLabel),
      m_headline(newWrappingLabel({}))
{
    setObjectName(toQt(view->name));
    m_tree->setAccessibleName(tr("Rows of the %1 view").arg(objectName()));
    m_tree->setContextMenuPolicy(Qt::CustomContextMenu);
    m_body->addWidget(m_table = buildTable());
    m_body->addWidget(m_flame);
    m_body->addWidget(m_roofline);
    m_body->addWidget(m_empty);
    m_mainWidget = m_tree;
    buildToolRow(layOutWithToolRow(m_body));

    connect(m_tree, &ReportTree::picked, this, &TablePage::pick);
    connect(m_flame, &FlameGraph::picked, this, &TablePage::pick);
    connect(m_roofline, &RooflineChart::rowPicked, this, &TablePage::pick);
    connect(&m_tree->columns(), &ReportHeader::sortRequested, this,
            [this](const std::string& orderBy, Basis orderOn, bool reverse) {
                Options options = m_workspace.options();
                options.orderBy = orderBy;
                options.orderOn = orderOn;
                options.reverse = reverse;
                m_workspace.setOptions(options);
            });
    connect(&m_tree->columns(), &ReportHeader::measureNeeded, this, &TablePage::markStale);
    connect(m_tree, &QWidget::customContextMenuRequested, this, [this](QPoint position) {
        // A selection that came from another tab becomes the row's own, so that the menu names the row.
        const QModelIndex index = m_tree->currentIndex();
        if (const RowId clicked = index.isValid() ? m_tree->reportModel().rowAt(index) : RowId()) {
            pick(clicked);
            showSelectionMenu(m_workspace, this, m_tree->viewport()->mapToGlobal(position));
        }
    });
    connect(m_flame, &FlameGraph::menuRequested, this,
            [this](QPoint position) { showSelectionMenu(m_workspace, this, position); });
    for (const auto signal : {&Workspace::selectionChanged, &Workspace::tabChanged})
        connect(&workspace, signal, this, &TablePage::showSelection);
    connect(&workspace, &Workspace::revealRequested, this, [this] {
        m_revealing = isCurrent();
        if (m_revealing && !m_task->isBusy())
            showSelection();
    });
}

QWidget* TablePage::buildTable()
{
    m_chart = newReportChart(m_view->chart, m_workspace);
    if (m_chart == nullptr)
        return m_tree;
    connect(m_chart, &ReportChart::rowPicked, this, [this](RowId row) {
        pick(row);
        m_tree->showRow(row);
    });
    auto* both = new QSplitter(m_chart->list() != nullptr ? Qt::Vertical : Qt::Horizontal);
    both->addWidget(m_chart);
    if (m_chart->list() == nullptr) {
        both->addWidget(m_tree);
        both->setSizes({4800, 5200});
        return both;
    }
    auto* lists = new QSplitter;
    lists->addWidget(m_tree);
    lists->addWidget(m_chart->list());
    lists->setSizes({6200, 3800});
    both->addWidget(lists);
    both->setSizes({5800, 4200});
    return both;
}

void TablePage::buildToolRow(QHBoxLayout* row)
{
    row->setSpacing(kSnugPx + kTightPx);
    row->addWidget(buildHigherLevelsButton());
    m_caption->setObjectName("caption");
    m_caption->setForegroundRole(QPalette::PlaceholderText);
    m_headline->setObjectName("headline");
    // A view with a chart has a headline in place of a caption, and few switches beside it.
    if (m_chart != nullptr) {
        m_headline->setAlignment(Qt::AlignVCenter);
        row->addWidget(m_headline, 1);
        m_caption->setParent(this);
        m_caption->hide();
    } else {
        row->addWidget(m_caption, 1);
        m_headline->setContentsMargins(kSnugPx, 0, kSnugPx, kTightPx);
        static_cast<QBoxLayout*>(layout())->insertWidget(1, m_headline);
    }
    if (m_view->hasFrames) {
        row->addWidget(buildSwitch("fold_library", &Options::foldLibrary, tr("Fold libraries")));
        row->addWidget(buildSwitch("bottom_up", &Options::bottomUp, tr("Bottom-up")));
    }
    if (m_view->mergesRepeats)
        row->addWidget(buildRepeatsChoice());
    if (m_view->hasRoofline)
        row->addWidget(buildSwitch("roofline", &Options::roofline, tr("Roofline")));
    if (!m_view->groupings.empty())
        row->addWidget(buildGroupingChoice());
    if (!m_view->isList() && m_view->measuresTime())
        row->addWidget(buildFlameSwitch());
    row->addWidget(buildColumnsButton());
}

void TablePage::follow(std::string_view option, QWidget* control, const std::function<void(const Options&)>& display)
{
    const OptionSpec* spec = findOption(option);
    control->setObjectName(toQt(option));
    control->setToolTip(tooltipFor(toQt(spec->help)));
    for (const auto signal : {&Workspace::questionChanged, &Workspace::opened})
        connect(&m_workspace, signal, control, [=, this] { display(m_workspace.options()); });
}

QWidget* TablePage::buildSwitch(std::string_view option, bool Options::*member, const QString& title)
{
    auto* box = new QCheckBox(title);
    follow(option, box, [box, member](const Options& options) { box->setChecked(options.*member); });
    connect(box, &QCheckBox::clicked, this,
            [=, this](bool on) { m_workspace.editOptions([&](Options& options) { options.*member = on; }); });
    return box;
}

bool TablePage::showsFlameGraph() const
{
    return m_workspace.state().looks.flameGraphs.contains(m_view->name);
}

QWidget* TablePage::buildFlameSwitch()
{
    auto* box = new QCheckBox(tr("Flame graph"));
    box->setObjectName("flame");
    connect(box, &QCheckBox::toggled, this, [this](bool isOn) {
        m_workspace.editLooks([&](Looks& looks) {
            if (isOn)
                looks.flameGraphs.insert(m_view->name);
            else
                looks.flameGraphs.erase(m_view->name);
        });
    });
    connect(&m_workspace, &Workspace::looksChanged, box, [this, box] {
        box->setChecked(showsFlameGraph());
        chooseBody();
    });
    return box;
}

QWidget* TablePage::buildGroupingChoice()
{
    auto* choice = new QComboBox;
    choice->setAccessibleName(tr("Split each row by"));
    for (const Grouping grouping : m_view->groupings) {
        // The first grouping is the tab's default, so choosing it sets no option.
        const Grouping asked = choice->count() == 0 ? Grouping::None : grouping;
        const std::string word = findOption("group_by")->get({.groupBy = grouping});
        choice->addItem(tr("Split by %1").arg(grouping == Grouping::Shape ? tr("input shape") : toQt(word)),
                        static_cast<int>(asked));
    }
    follow("group_by", choice, [choice](const Options& options) {
        choice->setCurrentIndex(std::max(0, choice->findData(static_cast<int>(options.groupBy))));
    });
    connect(choice, &QComboBox::activated, this, [=, this] {
        m_workspace.editOptions(
            [&](Options& options) { options.groupBy = static_cast<Grouping>(choice->currentData().toInt()); });
    });
    return choice;
}

QWidget* TablePage::buildRepeatsChoice()
{
    enum Choice : std::uint8_t { Grouped, Summed, Apart };
    auto* choice = new QComboBox;
    choice->setAccessibleName(tr("Rows that differ only in a number"));
    choice->addItems({tr("Group repeats"), tr("Sum repeats"), tr("Repeats apart")});
    follow("merge_repeats", choice, [choice](const Options& options) {
        const Choice ifMerged = options.openRepeats ? Grouped : Summed;
        choice->setCurrentIndex(options.mergeRepeats ? ifMerged : Apart);
    });
    connect(choice, &QComboBox::activated, this, [this](int chosen) {
        m_workspace.editOptions([&](Options& options) {
            options.mergeRepeats = chosen != Apart;
            options.openRepeats = chosen == Grouped;
        });
    });
    return choice;
}

QWidget* TablePage::buildHigherLevelsButton()
{
    auto* button = new QToolButton;
    button->setObjectName("higherLevels");
    button->setAccessibleName(tr("Show the levels above"));
    button->setArrowType(Qt::UpArrow);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    connect(button, &QToolButton::clicked, m_tree, &ReportTree::showHigherLevels);
    connect(m_tree, &ReportTree::topRowChanged, button, [this, button] {
        const Report* report = m_tree->reportModel().report().get();
        const std::uint32_t depth = report != nullptr ? report->rows[m_tree->topRow()].depth : 0;
        button->setVisible(depth > 0);
        if (depth == 0)
            return;
        button->setText(tr("%1 above").arg(countedText(depth, "level")));
        button->setToolTip(tooltipFor(tr("These are the rows below %1").arg(shown(report->name(m_tree->topRow())))));
    });
    button->hide();
    return button;
}

QWidget* TablePage::buildColumnsButton()
{
    auto* button = new QToolButton;
    button->setObjectName("columns");
    button->setText(tr("Columns"));
    button->setPopupMode(QToolButton::InstantPopup);
    button->setMenu(new QMenu(button));
    connect(button->menu(), &QMenu::aboutToShow, this, [=, this] {
        button->menu()->clear();
        m_tree->columns().fillColumnMenu(*button->menu());
    });
    return button;
}

QWidget* TablePage::picture()
{
    return m_body;
}

QString TablePage::textToCopy() const
{
    return m_body->currentWidget() == m_table ? m_tree->selectedText() : Page::textToCopy();
}

void TablePage::refresh()
{
    Question question = asTabulated(m_workspace.question(m_view));
    if (tellingOrderOf(&kOpView, m_workspace.profile(), false) == kWallKey && m_view->measuresTime())
        question.options.select.emplace(kWallKey);
    if (m_view->rows == View::Rows::Kernels)
        question.options.select.emplace(kCopyRateKey);
    if (question.options.roofline)
        question.options.select.emplace("class");
    for (const std::string_view key : m_tree->columns().neededMeasures())
        question.options.select.emplace(key);
    struct Result {
        std::shared_ptr<const Report> report;
        TableFormat format;
        Roofline roofline;
    };
    m_task->start(
        [question](Progress& progress) {
            auto report = std::make_shared<const Report>(answer(withRates(question), progress));
            return Result{report, TableFormat(*report), question.options.roofline ? rooflineOf(*report) : Roofline()};
        },
        [this](Result result) {
            m_roofline->showRoofline(std::move(result.roofline), result.report.get());
            land(std::move(result.report), std::move(result.format));
        });
}

void TablePage::clear()
{
    auto previous = m_tree->reportModel().report();
    m_tree->setReport(nullptr);
    m_flame->setReport(nullptr);
    if (m_chart != nullptr)
        m_chart->showReport(nullptr);
    m_roofline->showRoofline({}, nullptr);
    m_task->discard(std::move(previous));
    m_isEmpty = false;
    chooseBody();
}

void TablePage::explainFailure(const QString& message)
{
    m_empty->explain(tr("This view cannot be shown"), message);
    m_isEmpty = true;
    chooseBody();
}

void TablePage::land(std::shared_ptr<const Report> report, TableFormat format)
{
    auto previous = m_tree->reportModel().report();
    m_tree->setReport(report, std::move(format));
    m_flame->setReport(report);
    if (m_chart != nullptr)
        m_chart->setVisible(m_chart->showReport(report));
    m_task->discard(std::move(previous));
    m_isEmpty = explainIfEmpty(*report);
    chooseBody();
    showSelection();
    const auto rows = static_cast<std::int64_t>(report->rows.size()) - 1;
    const std::int64_t nodes = report->possibleRowCount();
    if (m_chart != nullptr)
        return setStatus(countedText(rows, "row"));
    setStatus(tr("%1 of %2, %3 of time shown")
                  .arg(toQt(units::grouped(rows)), countedText(nodes, "row"), percentText(report->shownShare(), 0)));
}

bool TablePage::explainIfEmpty(const Report& report)
{
    const Profile& profile = report.profile();
    if (const auto emptyState = m_view->emptyStateFor != nullptr ? m_view->emptyStateFor(profile) : std::nullopt)
        m_empty->explain(toQt(emptyState->title), toQt(emptyState->advice));
    else if (report.memory && m_view->rows == View::Rows::Blocks)
        return false;
    else if (profile.ops.empty() && !profile.isReduced())
        m_empty->explain(tr("This recording has no ops"),
                         tr("Its slices are drawn in the Graph tab, but add to no sum."));
    else if (report.options.roofline && m_roofline->roofline().dots.empty())
        m_empty->explain(tr("There is nothing to draw under the roofline"), toQt(m_roofline->roofline().caption));
    else if (report.rows.size() == 1)
        m_empty->explain(
            tr("No row passes the filter"),
            tr("A filter applies to every tab, and each tab has names of its own. Loosen it, or press Reset."));
    else
        return false;
    return true;
}

void TablePage::chooseBody()
{
    const bool asFlame = showsFlameGraph();
    const Report* report = m_tree->reportModel().report().get();
    const bool asRoofline = report != nullptr && report->options.roofline;
    if (m_isEmpty)
        m_body->setCurrentWidget(m_empty);
    else if (asRoofline)
        m_body->setCurrentWidget(m_roofline);
    else if (asFlame)
        m_body->setCurrentWidget(m_flame);
    else
        m_body->setCurrentWidget(m_table);
    m_caption->clear();
    m_headline->clear();
    if (report != nullptr)
        describe(*report);
    m_headline->setVisible(m_chart != nullptr || !m_headline->text().isEmpty());
}

void TablePage::describe(const Report& report)
{
    const QWidget* body = m_body->currentWidget();
    QString caption = toQt(describeWhole(report));
    QStringList sentences;
    if (m_chart != nullptr)
        sentences += caption.endsWith('.') ? caption : caption + ".";
    if (body == m_roofline)
        sentences += toQt(m_roofline->roofline().caption);
    for (const std::string& note : report.ownNotes)
        sentences += tr("Note: %1.").arg(toQt(note));
    if (body == m_flame && report.isSortedByWall())
        caption.prepend(tr("Widths are wall time. "));
    if (body == m_flame && report.baseline)
        caption.prepend(tr("Red is slower, green faster. "));
    m_caption->setText(caption);
    m_headline->setText(html(sentences.join(' ').toStdString(), 1000));
}

void TablePage::pick(RowId row)
{
    const QScopedValueRollback picking(m_picking, true);
    m_workspace.select(row == Report::root() ? Selection() : Selection::ofRow(*m_tree->reportModel().report(), row));
    if (m_chart != nullptr)
        m_chart->setCurrentRow(row);
    if (m_body->currentWidget() != m_table)
        m_tree->showRow(row == Report::root() ? RowId() : row);
    m_flame->setCurrent(row);
}

void TablePage::showSelection()
{
    const Report* report = m_tree->reportModel().report().get();
    if (!isCurrent() || m_picking || report == nullptr || report->index != m_workspace.index())
        return;
    const std::vector<RowId> rows = m_workspace.selection().rowsIn(*report);
    const RowId row = rows.empty() ? RowId() : rows.front();
    m_tree->showRows(rows);
    m_flame->setCurrent(row);
    m_roofline->setCurrentRow(row);
    if (m_chart != nullptr)
        m_chart->setCurrentRow(row);
    if (m_task->isBusy() || !std::exchange(m_revealing, false) || row)
        return;
    Q_EMIT m_workspace.notice(m_view->splitsOps() ? tr("No row that passes the filter belongs to the selection.")
                                                  : tr("The filter hides the selection in this tab."));
}

} // namespace opscope
