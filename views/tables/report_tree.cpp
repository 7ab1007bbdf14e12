#include "views/tables/report_tree.h"

#include "analysis/comparison.h"
#include "widgets/cost_bar_delegate.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QScopedValueRollback>

#include <algorithm>

namespace opscope {

ReportTree::ReportTree(View view, QWidget* parent) : QTreeView(parent), m_model(new ReportModel(view, this))
{
    QTreeView::setModel(m_model);
    setItemDelegate(new CostBarDelegate(this));
    setUniformRowHeights(true);
    setAlternatingRowColors(true);
    setFrameShape(NoFrame);
    setIndentation(fontMetrics().height() * 7 / 8);
    setTextElideMode(Qt::ElideMiddle);
    setSelectionMode(ExtendedSelection);
    header()->setStretchLastSection(false);
    header()->setSectionsClickable(true);
    header()->setSortIndicatorShown(true);
    header()->setContextMenuPolicy(Qt::CustomContextMenu);
    header()->setAccessibleName(tr("Columns"));

    connect(header(), &QHeaderView::sectionResized, this, [this](int section, int, int widthPx) {
        if (!m_fitting && !m_quiet && widthPx > 0)
            m_chosenWidths[m_model->columns()[static_cast<std::size_t>(section)].id] = widthPx;
    });
    connect(header(), &QHeaderView::sectionClicked, this, &ReportTree::requestSort);
    connect(header(), &QHeaderView::customContextMenuRequested, this, [this](QPoint position) {
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        fillColumnMenu(*menu);
        menu->popup(header()->mapToGlobal(position));
    });
    connect(this, &QTreeView::clicked, m_model, &ReportModel::listMore);
    const auto track = [this](const QModelIndex& index, bool isOpen) {
        const std::size_t identity = m_model->report()->identity(m_model->rowAt(index));
        (isOpen ? m_collapsed : m_expanded).erase(identity);
        if (!m_quiet)
            (isOpen ? m_expanded : m_collapsed).insert(identity);
    };
    connect(this, &QTreeView::expanded, this, [track](const QModelIndex& index) { track(index, true); });
    connect(this, &QTreeView::collapsed, this, [track](const QModelIndex& index) { track(index, false); });
    arrangeColumns();
}

void ReportTree::setReport(std::shared_ptr<const Report> report)
{
    const QScopedValueRollback quiet(m_quiet, true);
    m_model->setReport(std::move(report));
    if (!m_model->report()) {
        m_expanded.clear();
        m_collapsed.clear();
        return;
    }
    arrangeColumns();
    showSortOrder();
    expandRemembered();
    if (m_model->report()->baseline && m_model->report()->view != View::Op)
        expandToChanges();
    else
        expandHottestPath();
}

void ReportTree::expandRemembered()
{
    constexpr int kMostTried = 5000;
    const Report& report = *m_model->report();
    int tried = 0;
    for (RowId row(1); row.index < report.rows.size() && !m_expanded.empty() && tried < kMostTried; ++tried) {
        const bool isOpen = report.rows[row].end > row.index + 1 && m_expanded.contains(report.identity(row));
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
        return report.baseline ? std::abs(report.change(row).micros) : report.micros(report.weight(row));
    };
    // Opening a type would push the other types out of sight, unless its groups are few.
    const int levels = report.view == View::Op   ? (report.options.groupBy == Grouping::Op ? 0 : 1)
                       : report.options.bottomUp ? 1
                                                 : kMostLevels;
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
            if (!m_collapsed.contains(report.identity(row)))
                expand(m_model->reach(row));
        }
    }
}

void ReportTree::showRow(RowId row)
{
    // A tree view works through a row's ancestors by recursion.
    constexpr std::uint32_t kDeepestShown = 400;
    const QScopedValueRollback quiet(m_quiet, true);
    if (!row)
        return selectionModel()->clear();
    while (m_model->report()->rows[row].depth > kDeepestShown)
        row = m_model->report()->rows[row].parent;
    const QModelIndex index = m_model->reach(row);
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    scrollTo(index, PositionAtCenter);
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
    // The asterisk expands a whole subtree, which can take minutes, and copying is the window's.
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
                cells += textOf(section);
        }
        return cells.join('\t') + '\n';
    };
    QString text =
        line([&](int section) { return m_model->headerData(section, Qt::Horizontal, Qt::DisplayRole).toString(); });
    for (const QModelIndex& row : rows)
        text += line([&](int section) { return row.siblingAtColumn(section).data().toString(); });
    return text;
}

void ReportTree::arrangeColumns()
{
    const QScopedValueRollback fitting(m_fitting, true);
    const Report* report = m_model->report().get();
    for (int section = 0; section < m_model->columnCount(); ++section) {
        const ReportColumn& column = m_model->columns()[static_cast<std::size_t>(section)];
        const bool yields = report != nullptr && report->baseline && column.yieldsToComparison;
        const bool applies = !column.applies || (report != nullptr && column.applies(*report));
        setColumnHidden(section, !applies || !m_chosenColumns.value(column.id, column.shownAtFirst && !yields));
    }
    fitTextColumns();
}

void ReportTree::fitTextColumns()
{
    const QScopedValueRollback fitting(m_fitting, true);
    const int digitPx = fontMetrics().horizontalAdvance('0');
    int freePx = viewport()->width();
    int freeDigits = 0;
    std::vector<int> flexible;
    for (int section = m_model->columnCount() - 1; section >= 0; --section) {
        const ReportColumn& column = m_model->columns()[static_cast<std::size_t>(section)];
        if (isColumnHidden(section))
            continue;
        if (column.isNumber || m_chosenWidths.contains(column.id)) {
            setColumnWidth(section, m_chosenWidths.value(column.id, column.widthInDigits * digitPx));
            freePx -= columnWidth(section);
        } else {
            flexible.push_back(section);
            freeDigits += column.widthInDigits;
        }
    }
    for (const int section : flexible) {
        const int digits = m_model->columns()[static_cast<std::size_t>(section)].widthInDigits;
        setColumnWidth(section, std::max(freePx * digits / freeDigits, digits * digitPx / 2));
        freePx -= columnWidth(section);
        freeDigits -= digits;
    }
}

void ReportTree::resizeEvent(QResizeEvent* event)
{
    QTreeView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        fitTextColumns();
}

void ReportTree::fillColumnMenu(QMenu& menu)
{
    for (int section = 1; section < m_model->columnCount(); ++section) {
        const ReportColumn& column = m_model->columns()[static_cast<std::size_t>(section)];
        if (column.applies && (!m_model->report() || !column.applies(*m_model->report())))
            continue;
        QAction* action = menu.addAction(column.title, this, [this, id = column.id](bool chosen) {
            m_chosenColumns[id] = chosen;
            arrangeColumns();
        });
        action->setCheckable(true);
        action->setChecked(!isColumnHidden(section));
    }
}

void ReportTree::showSortOrder()
{
    const Options& options = m_model->report()->options;
    const auto sortsLike = [&](int section) {
        const ReportColumn& column = m_model->columns()[static_cast<std::size_t>(section)];
        return column.orderBy == options.orderBy &&
               (column.orderOn == options.orderOn || m_model->report()->view == View::Op);
    };
    // Several columns may give one order. The one that was clicked keeps the mark.
    if (m_sortSection < 0 || !sortsLike(m_sortSection)) {
        m_sortSection = -1;
        for (int section = m_model->columnCount() - 1; section >= 0; --section)
            m_sortSection = sortsLike(section) ? section : m_sortSection;
    }
    const bool descends =
        m_sortSection >= 0 && m_model->columns()[static_cast<std::size_t>(m_sortSection)].isNumber != options.reverse;
    header()->setSortIndicator(m_sortSection, descends ? Qt::DescendingOrder : Qt::AscendingOrder);
}

void ReportTree::requestSort(int section)
{
    if (!m_model->report())
        return;
    const ReportColumn& column = m_model->columns()[static_cast<std::size_t>(section)];
    const bool reverse = std::exchange(m_sortSection, section) == section && !m_model->report()->options.reverse;
    const int clicked = m_sortSection;
    showSortOrder();
    m_sortSection = clicked;
    Q_EMIT sortRequested(column.orderBy, column.orderOn, reverse);
}

QVariantMap ReportTree::columnState() const
{
    QVariantMap state;
    for (int section = 0; section < m_model->columnCount(); ++section) {
        const QString& id = m_model->columns()[static_cast<std::size_t>(section)].id;
        if (m_chosenColumns.contains(id))
            state[id + "/shown"] = m_chosenColumns[id];
        if (m_chosenWidths.contains(id))
            state[id + "/width"] = m_chosenWidths[id];
    }
    return state;
}

void ReportTree::restoreColumnState(const QVariantMap& state)
{
    for (int section = 0; section < m_model->columnCount(); ++section) {
        const QString& id = m_model->columns()[static_cast<std::size_t>(section)].id;
        if (state.contains(id + "/shown"))
            m_chosenColumns[id] = state[id + "/shown"].toBool();
        if (const int widthPx = state[id + "/width"].toInt(); widthPx > 0)
            m_chosenWidths[id] = widthPx;
    }
    arrangeColumns();
}

} // namespace opscope
