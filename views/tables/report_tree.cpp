#include "views/tables/report_tree.h"

#include "compare/comparison.h"
#include "widgets/cost_bar_delegate.h"
#include "widgets/qt_text.h"

#include <QKeyEvent>
#include <QScopedValueRollback>

#include <algorithm>

namespace opscope {
namespace {

constexpr int kLeastIndentPx = 7;

} // namespace

ReportTree::ReportTree(const View* view, QWidget* parent)
    : QTreeView(parent), m_model(new ReportModel(view, this)), m_header(new ReportHeader(*m_model, this))
{
    setHeader(m_header);
    // A view that does not sort by itself turns off both of these settings in the header that it is given.
    m_header->setSectionsClickable(true);
    m_header->setSortIndicatorShown(true);
    m_header->setStretchLastSection(false);
    QTreeView::setModel(m_model);
    setItemDelegate(new CostBarDelegate(this));
    setUniformRowHeights(true);
    setFrameShape(NoFrame);
    setSelectionMode(ExtendedSelection);
    connect(this, &QTreeView::clicked, m_model, &ReportModel::listMore);
    const auto track = [this](const QModelIndex& index, bool isOpen) {
        const RowId row = m_model->rowAt(index);
        // The asterisk key also expands a "Show more" line, which has no row.
        if (!row)
            return;
        const std::size_t identity = m_model->report()->identity(row);
        (isOpen ? m_collapsed : m_expanded).erase(identity);
        if (!m_quiet)
            (isOpen ? m_expanded : m_collapsed).insert(identity);
        if (isOpen)
            makeRoomFor(row, 1);
    };
    connect(this, &QTreeView::expanded, this, [track](const QModelIndex& index) { track(index, true); });
    connect(this, &QTreeView::collapsed, this, [track](const QModelIndex& index) { track(index, false); });
    connect(m_header, &QHeaderView::sectionResized, this, &ReportTree::fitIndentation);
    m_header->showReport();
}

void ReportTree::setReport(std::shared_ptr<const Report> report, TableFormat format)
{
    const QScopedValueRollback quiet(m_quiet, true);
    m_model->setReport(std::move(report), std::move(format));
    m_deepest = 1;
    m_header->showReport();
    fitIndentation();
    Q_EMIT topRowChanged();
    if (!m_model->report()) {
        m_expanded.clear();
        m_collapsed.clear();
        return;
    }

    expandRemembered();
    if (m_model->report()->baseline && !m_model->report()->view->isList())
        expandToChanges();
    else
        expandHottestPath();
}

int ReportTree::indentRoomPx() const
{
    return std::max(columnWidth(0) - 24 * fontMetrics().horizontalAdvance('0'), columnWidth(0) / 3);
}

std::uint32_t ReportTree::levelsThatFit() const
{
    constexpr int kFewestLevels = 8;
    return static_cast<std::uint32_t>(std::max(kFewestLevels, indentRoomPx() / kLeastIndentPx));
}

void ReportTree::fitIndentation()
{
    const std::uint32_t topDepth = m_model->report() ? m_model->report()->rows[topRow()].depth : 0;
    const int levels = std::max(1, static_cast<int>(m_deepest - topDepth));
    const int indentPx = std::max(kLeastIndentPx, std::min(indentRoomPx() / levels, fontMetrics().height() * 7 / 8));
    if (indentPx != indentation())
        setIndentation(indentPx);
}

void ReportTree::setTopRow(RowId row)
{
    // What is open below the new top row may be too deep for it.
    const QScopedValueRollback quiet(m_quiet, true);
    if (row < topRow() ||
        !m_model->report()->tree->holds(m_model->report()->rows[topRow()].node, m_model->report()->rows[row].node))
        collapseAll();
    setRootIndex(m_model->reach(row));
    m_deepest = m_model->report()->rows[row].depth + 1;
    Q_EMIT topRowChanged();
}

/// Narrows the indentation until the row and `levelsBelow` levels below it fit. If that is not enough, a lower row
/// becomes the top row.
void ReportTree::makeRoomFor(RowId row, std::uint32_t levelsBelow)
{
    const Report& report = *m_model->report();
    const Row& top = report.rows[topRow()];
    const std::uint32_t depth = report.rows[row].depth + levelsBelow;
    const bool isBelowTop = row.index + levelsBelow > topRow().index && row.index < top.end;
    if (!isBelowTop || depth - top.depth > levelsThatFit()) {
        const std::uint32_t topDepth = depth <= levelsThatFit() ? 0 : depth - levelsThatFit() / 2;
        RowId above = row;
        while (report.rows[above].depth > topDepth)
            above = report.rows[above].parent;
        setTopRow(above);
    }
    m_deepest = std::max(m_deepest, depth);
    fitIndentation();
}

void ReportTree::showHigherLevels()
{
    const RowId row = topRow();
    if (row == Report::root())
        return;
    setTopRow(Report::root());
    showRow(row);
}

void ReportTree::expandRemembered()
{
    constexpr int kMostTried = 5000;
    const Report& report = *m_model->report();
    int tried = 0;
    for (RowId row(1); row.index < report.rows.size() && !m_expanded.empty() && tried < kMostTried; ++tried) {
        const bool isOpen = report.rows[row].end > row.index + 1 && report.rows[row].depth < levelsThatFit() &&
                            m_expanded.contains(report.identity(row));
        if (isOpen)
            expand(m_model->reach(row));
        row = RowId(isOpen ? row.index + 1 : report.rows[row].end);
    }
}

void ReportTree::expandHottestPath()
{
    constexpr int kMostLevels = 40;
    const Report& report = *m_model->report();
    const auto heat = [&](RowId row) {
        if (const MeasureValues* main = report.figures.valuesOf(measureWithKey(report.view->mainMeasure));
            main != nullptr && !report.baseline)
            return main->whole[report.rows[row].node];
        if (!report.baseline)
            return report.size(row);
        return std::abs(report.isSortedByWall() ? report.wallChangeOf(report.rows[row].node)
                                                : report.change(row).micros);
    };
    // Opening a row of a list would push the others out of sight, unless its groups are few.
    int levels = report.options.bottomUp ? 1 : std::min(kMostLevels, static_cast<int>(levelsThatFit()) - 1);
    if (report.view->isList())
        levels = report.options.groupBy == Grouping::Op ? 0 : 1;
    RowId row = Report::root();
    for (int level = 0; level < levels; ++level) {
        std::vector<RowId> children = report.children(row);
        children.resize(std::min<std::size_t>(children.size(), 1000));
        if (children.empty())
            return;
        row = *std::max_element(children.begin(), children.end(), [&](RowId a, RowId b) { return heat(a) < heat(b); });
        if (heat(row) == 0 || m_collapsed.contains(report.identity(row)))
            return;
        expand(m_model->reach(row));
    }
}

void ReportTree::expandToChanges()
{
    const Report& report = *m_model->report();
    for (const RowId changed : concentratedChanges(report)) {
        for (RowId row = report.rows[changed].parent; row != Report::root() && report.rows[changed].depth < 100;
             row = report.rows[row].parent) {
            if (!m_collapsed.contains(report.identity(row)) && report.rows[row].depth < levelsThatFit())
                expand(m_model->reach(row));
        }
    }
}

void ReportTree::showRow(RowId row)
{
    // The depth is limited because a tree view works through a row's ancestors by recursion.
    constexpr std::uint32_t kDeepestShown = 400;
    const QScopedValueRollback quiet(m_quiet, true);
    if (!row)
        return selectionModel()->clear();
    while (m_model->report()->rows[row].depth > kDeepestShown)
        row = m_model->report()->rows[row].parent;
    if (row != Report::root())
        makeRoomFor(row, 0);
    const QModelIndex index = m_model->reach(row);
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    if (!viewport()->rect().intersects(visualRect(index)))
        scrollTo(index, PositionAtCenter);
    scrollTo(index);
}

void ReportTree::showRows(const std::vector<RowId>& rows)
{
    showRow(rows.empty() ? RowId() : rows.front());
    const QScopedValueRollback quiet(m_quiet, true);
    QItemSelection further;
    for (const RowId row : rows) {
        if (row != rows.front() && m_model->report()->rows[row].depth <= levelsThatFit())
            further.select(m_model->reach(row), m_model->reach(row));
    }
    selectionModel()->select(further, QItemSelectionModel::Select | QItemSelectionModel::Rows);
}

void ReportTree::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected)
{
    QTreeView::selectionChanged(selected, deselected);
    const RowId row = selected.isEmpty() ? RowId() : m_model->rowAt(selected.last().bottomRight());
    if (row && !m_quiet)
        Q_EMIT picked(row);
}

void ReportTree::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return)
        m_model->listMore(currentIndex());
    // Qt's asterisk key expands a whole subtree, which can take minutes, so its depth is limited. Copying is left to
    // the window.
    if (event->key() == Qt::Key_Asterisk)
        expandRecursively(currentIndex(), 2);
    else if (event->matches(QKeySequence::Copy))
        event->ignore();
    else
        QTreeView::keyPressEvent(event);
}

QString ReportTree::selectedText() const
{
    QModelIndexList rows = selectionModel()->selectedRows();
    std::sort(rows.begin(), rows.end(),
              [&](const QModelIndex& a, const QModelIndex& b) { return m_model->rowAt(a) < m_model->rowAt(b); });
    const auto line = [&](auto textOf) {
        QStringList cells;
        for (int place = 0; place < header()->count(); ++place) {
            if (const int section = header()->logicalIndex(place); !isColumnHidden(section))
                cells += textOf(section).trimmed();
        }
        return cells.join('\t') + '\n';
    };
    QString text = line([&](int section) { return toQt(m_model->columns()[static_cast<std::size_t>(section)].title); });
    for (const QModelIndex& row : rows)
        text += line([&](int section) { return m_model->fullTextOf(row.siblingAtColumn(section)); });
    return text;
}

void ReportTree::resizeEvent(QResizeEvent* event)
{
    QTreeView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        m_header->fitTo(viewport()->width());
}

} // namespace opscope
