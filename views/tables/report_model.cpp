#include "views/tables/report_model.h"

#include "base/units.h"
#include "widgets/cost_bar_delegate.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QFont>

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr int kListedAtOnce = 2000;

} // namespace

// An index holds the report row of its parent, so that a "Show more" line needs no row of its own.

ReportModel::ReportModel(const View* view, QObject* parent)
    : QAbstractItemModel(parent), m_columns(windowColumnsOf(*view))
{
}

void ReportModel::setReport(std::shared_ptr<const Report> report, TableFormat format)
{
    beginResetModel();
    m_format = std::move(format);
    m_report = std::move(report);
    m_children.clear();
    m_texts.clear();
    endResetModel();
}

ReportModel::Children& ReportModel::childrenOf(RowId row) const
{
    const auto entry = m_children.try_emplace(row.index);
    Children& children = entry.first->second;
    if (entry.second) {
        children.all = m_report->children(row);
        children.listed = std::min(static_cast<int>(children.all.size()), kListedAtOnce);
        children.offersMore = children.listed < std::ssize(children.all);
    }
    return children;
}

RowId ReportModel::rowAt(const QModelIndex& index) const
{
    if (!index.isValid())
        return m_report ? Report::root() : RowId();
    const Children& siblings = childrenOf(RowId(index.internalId()));
    return index.row() < siblings.listed ? siblings.all[static_cast<std::size_t>(index.row())] : RowId();
}

QModelIndex ReportModel::indexOf(RowId row) const
{
    const RowId parent = m_report->rows[row].parent;
    if (!parent)
        return {};
    const std::vector<RowId>& siblings = childrenOf(parent).all;
    return createIndex(static_cast<int>(std::lower_bound(siblings.begin(), siblings.end(), row) - siblings.begin()), 0,
                       parent.index);
}

void ReportModel::listUpTo(RowId parent, int count)
{
    Children& children = childrenOf(parent);
    const int all = static_cast<int>(children.all.size());
    count = std::min(count, all);
    if (count <= children.listed)
        return;
    const QModelIndex above = indexOf(parent);
    beginRemoveRows(above, children.listed, children.listed);
    children.offersMore = false;
    endRemoveRows();
    beginInsertRows(above, children.listed, count == all ? count - 1 : count);
    children.listed = count;
    children.offersMore = count < all;
    endInsertRows();
}

QModelIndex ReportModel::reach(RowId row)
{
    std::vector<RowId> lineage;
    for (RowId at = row; at != Report::root(); at = m_report->rows[at].parent)
        lineage.push_back(at);
    for (auto at = lineage.rbegin(); at != lineage.rend(); ++at)
        listUpTo(m_report->rows[*at].parent, indexOf(*at).row() + 1);
    return indexOf(row);
}

void ReportModel::listMore(const QModelIndex& index)
{
    if (index.isValid() && !rowAt(index))
        listUpTo(RowId(index.internalId()), index.row() + kListedAtOnce);
}

QModelIndex ReportModel::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent) ? createIndex(row, column, rowAt(parent).index) : QModelIndex();
}

QModelIndex ReportModel::parent(const QModelIndex& child) const
{
    return child.isValid() ? indexOf(RowId(child.internalId())) : QModelIndex();
}

int ReportModel::rowCount(const QModelIndex& parent) const
{
    if (!hasChildren(parent))
        return 0;
    const Children& children = childrenOf(rowAt(parent));
    return children.listed + (children.offersMore ? 1 : 0);
}

int ReportModel::columnCount(const QModelIndex& /*parent*/) const
{
    return static_cast<int>(m_columns.size());
}

bool ReportModel::hasChildren(const QModelIndex& parent) const
{
    const RowId row = parent.column() > 0 ? RowId() : rowAt(parent);
    return row && m_report->rows[row].end > row.index + 1;
}

QString ReportModel::textOf(RowId row, int section) const
{
    const TableColumn& column = m_columns[static_cast<std::size_t>(section)];
    if (column.isNumber)
        return toQt(m_format.columns[static_cast<std::size_t>(section)].textOf(column, *m_report, row));
    const std::pair key(row.index, section);
    if (!m_texts.contains(key))
        m_texts.insert(key, shown(section == 0 ? labelOf(*m_report, row).name : column.text(*m_report, row)));
    return m_texts.value(key);
}

QString ReportModel::fullTextOf(const QModelIndex& index) const
{
    const RowId row = rowAt(index);
    const TableColumn& column = m_columns[static_cast<std::size_t>(index.column())];
    return row && column.isFilledBy(*m_report) ? shown(column.text(*m_report, row)) : QString();
}

QVariant ReportModel::barColorOf(RowId row, const TableColumn& column) const
{
    if (column.needsBaseline)
        return inkOf(row, column);
    if (column.unit == Unit::Bytes)
        return colors::of(Hue::Memory);
    const std::optional<Hue> hue = m_report->view->rows == View::Rows::Kernels ? hueOf(*m_report, row) : std::nullopt;
    return hue ? colors::of(*hue) : QVariant();
}

QVariant ReportModel::inkOf(RowId row, const TableColumn& column) const
{
    if (m_report->baseline && (column.id == "delta" || column.id == "percent")) {
        const Change change = m_report->change(row);
        if (!change.isReal())
            return colors::mutedText();
        return change.micros > 0 ? colors::worse() : colors::better();
    }
    if (column.id == kWallChangeKey) {
        const double change = m_report->wallChangeOf(m_report->rows[row].node);
        if (change != 0 && !std::isnan(change))
            return change > 0 ? colors::worse() : colors::better();
    }
    return !column.isNumber && column.id != "name" ? colors::mutedText() : QVariant();
}

QVariant ReportModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const RowId row = rowAt(index);
    const TableColumn& column = m_columns[static_cast<std::size_t>(index.column())];
    if (!row) {
        const auto left = std::ssize(childrenOf(RowId(index.internalId())).all) - index.row();
        if (index.column() == 0 && role == Qt::DisplayRole)
            return tr("Show more (%1 left)").arg(toQt(units::grouped(left)));
        return role == Qt::ForegroundRole ? colors::accent() : QVariant();
    }
    if (!column.isFilledBy(*m_report))
        return {};
    switch (role) {
    case Qt::DisplayRole:
        return textOf(row, index.column());
    case Qt::ToolTipRole:
        return tooltipFor(index.column() == 0 ? shown(m_report->name(row), 600) : fullTextOf(index));
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignVCenter | (column.isNumber ? Qt::AlignRight : Qt::AlignLeft));
    case Qt::ForegroundRole:
        return inkOf(row, column);
    case Qt::FontRole:
        if (m_report->baseline && column.id == "name" && m_report->change(row).presence != Change::Presence::Both) {
            QFont marked;
            marked.setItalic(true);
            marked.setStrikeOut(m_report->change(row).presence == Change::Presence::Gone);
            return marked;
        }
        return {};
    case CostBarDelegate::kShareRole:
        return index.column() == m_sectionWithBars ? column.bar(*m_report, row) : QVariant();
    case CostBarDelegate::kBarColorRole:
        return barColorOf(row, column);
    case CostBarDelegate::kRemarkRole:
        return index.column() == 0 ? shown(labelOf(*m_report, row).remark, 60) : QVariant();
    case CostBarDelegate::kKeepsBothEndsRole:
        return column.id == "place" || (index.column() == 0 && !m_report->node(row).frame);
    default:
        return {};
    }
}

QVariant ReportModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const TableColumn& column = m_columns[static_cast<std::size_t>(section)];
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignVCenter | (column.isNumber ? Qt::AlignRight : Qt::AlignLeft));
    if (role == Qt::DisplayRole)
        return toQt(m_report ? m_format.columns[static_cast<std::size_t>(section)].headingOf(column) : column.title);
    if (role == Qt::ForegroundRole)
        return colors::mutedText();
    return role == Qt::ToolTipRole && !column.help.empty() ? tooltipFor(toQt(column.help)) : QVariant();
}

} // namespace opscope
