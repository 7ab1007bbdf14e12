#include "views/tables/table_page.h"

#include "base/units.h"
#include "query/option_table.h"
#include "views/selection_menu.h"
#include "views/tables/report_tree.h"
#include "widgets/flame_graph.h"
#include "widgets/labels.h"
#include "widgets/qt_text.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QMenu>
#include <QScopedValueRollback>
#include <QStackedWidget>
#include <QToolButton>

namespace opscope {

TablePage::TablePage(Workspace& workspace, View view, QWidget* parent)
    : Page(workspace, tabOf(view), parent), m_view(view), m_tree(new ReportTree(view)), m_flame(new FlameGraph),
      m_empty(new EmptyMessage), m_body(new QStackedWidget), m_caption(new ElidedLabel)
{
    setObjectName(toQt(nameOf(view)));
    m_tree->setAccessibleName(tr("Rows of the %1 view").arg(objectName()));
    m_tree->setContextMenuPolicy(Qt::CustomContextMenu);
    m_body->addWidget(m_tree);
    m_body->addWidget(m_flame);
    m_body->addWidget(m_empty);
    setFocusProxy(m_tree);
    buildToolRow(layOutWithToolRow(m_body));

    connect(m_tree, &ReportTree::picked, this, &TablePage::pick);
    connect(m_flame, &FlameGraph::picked, this, &TablePage::pick);
    connect(&m_tree->columns(), &ReportHeader::sortRequested, this,
            [this](const std::string& orderBy, Basis orderOn, bool reverse) {
                Options options = m_workspace.options();
                options.orderBy = orderBy;
                options.orderOn = orderOn;
                options.reverse = reverse;
                m_workspace.setOptions(options);
            });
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
        if (m_revealing && !m_job->isBusy())
            showSelection();
    });
}

void TablePage::buildToolRow(QHBoxLayout* row)
{
    row->setSpacing(12);
    row->addWidget(m_caption, 1);
    const auto follow = [this](std::string_view option, QWidget* control, auto display) {
        control->setObjectName(toQt(option));
        control->setToolTip(tooltipFor(toQt(findOption(option)->help)));
        for (const auto signal : {&Workspace::questionChanged, &Workspace::opened})
            connect(&m_workspace, signal, control,
                    [=, this] { display(toQt(findOption(option)->get(m_workspace.options()))); });
    };
    const auto addSwitch = [&](std::string_view option, const QString& title) {
        auto* box = new QCheckBox(title);
        follow(option, box, [box](const QString& value) { box->setChecked(value == "true"); });
        connect(box, &QCheckBox::clicked, this, [=, this](bool on) {
            m_workspace.change({std::string("-").append(option), on ? "true" : "false"});
        });
        row->addWidget(box);
    };
    if (m_view == View::Code) {
        addSwitch("fold_library", tr("Fold library frames"));
        addSwitch("bottom_up", tr("Bottom-up"));
    }
    if (m_view == View::Op) {
        auto* grouping = new QComboBox;
        grouping->setAccessibleName(tr("Split each type by"));
        grouping->addItem(tr("Split by op"), "none");
        grouping->addItem(tr("Split by device"), "device");
        grouping->addItem(tr("Split by input shape"), "shape");
        grouping->addItem(tr("Split by kernel"), "kernel");
        follow("group_by", grouping,
               [grouping](const QString& value) { grouping->setCurrentIndex(std::max(0, grouping->findData(value))); });
        connect(grouping, &QComboBox::activated, this, [=, this] {
            m_workspace.change({"-group_by", grouping->currentData().toString().toStdString()});
        });
        row->addWidget(grouping);
    } else {
        m_flameSwitch = new QCheckBox(tr("Flame graph"));
        m_flameSwitch->setObjectName("flame");
        connect(m_flameSwitch, &QCheckBox::toggled, this, &TablePage::chooseBody);
        row->addWidget(m_flameSwitch);
    }
    auto* columns = new QToolButton;
    columns->setObjectName("columns");
    columns->setText(tr("Columns"));
    columns->setPopupMode(QToolButton::InstantPopup);
    columns->setMenu(new QMenu(columns));
    connect(columns->menu(), &QMenu::aboutToShow, this, [=, this] {
        columns->menu()->clear();
        m_tree->columns().fillColumnMenu(*columns->menu());
    });
    row->addWidget(columns);
}

QWidget* TablePage::picture()
{
    return m_body;
}

QString TablePage::textToCopy() const
{
    return m_body->currentWidget() == m_tree ? m_tree->selectedText() : Page::textToCopy();
}

void TablePage::refresh()
{
    Question question = m_workspace.question(m_view);
    if (m_view == View::Op && question.options.groupBy == Grouping::None)
        question.options.groupBy = Grouping::Op;
    m_job->start([question](Progress& progress) { return std::make_shared<const Report>(answer(question, progress)); },
                 [this](std::shared_ptr<const Report> report) { land(std::move(report)); });
}

void TablePage::clear()
{
    auto previous = m_tree->reportModel().report();
    m_tree->setReport(nullptr);
    m_flame->setReport(nullptr);
    m_job->discard(std::move(previous));
    m_isEmpty = false;
    chooseBody();
}

void TablePage::explainFailure(const QString& message)
{
    m_empty->explain(tr("This view cannot be shown"), message);
    m_isEmpty = true;
    chooseBody();
}

void TablePage::land(std::shared_ptr<const Report> report)
{
    auto previous = m_tree->reportModel().report();
    m_tree->setReport(report);
    m_flame->setReport(report);
    m_job->discard(std::move(previous));
    m_isEmpty = explainIfEmpty(*report);
    chooseBody();
    showSelection();
    const auto rows = static_cast<std::int64_t>(report->rows.size()) - 1;
    const auto nodes = static_cast<std::int64_t>(report->tree->nodes.size()) - 1;
    setStatus(tr("%1 of %2, %3 of time shown")
                  .arg(toQt(units::grouped(rows)), countedText(nodes, "row"), percentText(report->shownShare(), 0)));
}

bool TablePage::explainIfEmpty(const Report& report)
{
    const Profile& profile = report.profile();
    if (m_view == View::Code && profile.stacks.empty())
        m_empty->explain(tr("This recording has no Python stacks"), toQt(profile.stacksHint));
    else if (profile.ops.empty())
        m_empty->explain(tr("This recording has no ops"),
                         tr("Its slices are drawn in the Graph tab, but add to no sum."));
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
    const bool asFlame = m_flameSwitch != nullptr && m_flameSwitch->isChecked();
    m_body->setCurrentWidget(m_isEmpty ? static_cast<QWidget*>(m_empty)
                             : asFlame ? static_cast<QWidget*>(m_flame)
                                       : m_tree);
    const Report* report = m_tree->reportModel().report().get();
    if (report == nullptr)
        return m_caption->clear();
    QString caption =
        tr("%1 in all (%2)").arg(timeText(report->micros(report->total(Report::root()))), toQt(report->period));
    if (report->baseline)
        caption +=
            tr(", against %1 (%2)").arg(timeText(report->baselineMicros(Report::root())), toQt(report->baselinePeriod));
    if (asFlame)
        caption.prepend(report->baseline ? tr("Red is slower, green faster. ")
                                         : tr("Blue is forward, orange gradient. "));
    m_caption->setText(caption);
}

void TablePage::pick(RowId row)
{
    const QScopedValueRollback picking(m_picking, true);
    m_workspace.select(row == Report::root() ? Selection() : Selection::ofRow(*m_tree->reportModel().report(), row));
    if (m_body->currentWidget() == m_flame)
        m_tree->showRow(row == Report::root() ? RowId() : row);
    m_flame->setCurrent(row);
}

void TablePage::showSelection()
{
    const Report* report = m_tree->reportModel().report().get();
    if (!isCurrent() || m_picking || report == nullptr || report->index != m_workspace.index())
        return;
    const RowId row = m_workspace.selection().rowIn(*report);
    m_tree->showRow(row);
    m_flame->setCurrent(row);
    if (!m_job->isBusy() && std::exchange(m_revealing, false) && !row)
        Q_EMIT m_workspace.notice(tr("The filter hides the selection in this tab."));
}

} // namespace opscope
