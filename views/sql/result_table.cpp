#include "views/sql/result_table.h"

#include "base/text.h"
#include "base/unicode.h"
#include "widgets/cost_bar_delegate.h"
#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QHeaderView>
#include <QKeyEvent>

#include <numeric>

namespace opscope {

class ResultTable::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    std::shared_ptr<const ResultPage> setPage(std::shared_ptr<const ResultPage> next)
    {
        beginResetModel();
        std::swap(page, next);
        holdsNumbers.assign(page ? page->columns.size() : 0, true);
        m_decimals.assign(holdsNumbers.size(), 0);
        for (std::size_t position = 0; page && position < page->cells.size(); ++position) {
            const ResultPage::Cell& cell = page->cells[position];
            const std::size_t column = position % page->columns.size();
            holdsNumbers[column] = holdsNumbers[column] && (cell.isNumber || cell.isNull);
            m_decimals[column] = std::max(m_decimals[column], decimalsOf(cell));
        }
        endResetModel();
        return next;
    }

    int rowCount(const QModelIndex& parent) const override
    {
        return page && !parent.isValid() ? static_cast<int>(page->rowCount()) : 0;
    }
    int columnCount(const QModelIndex& parent) const override
    {
        return page && !parent.isValid() ? static_cast<int>(page->columns.size()) : 0;
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        constexpr int kMostCharactersInTip = 2000;
        if (!index.isValid())
            return {};
        const ResultPage::Cell& cell = cellAt(index);
        if (role == Qt::DisplayRole)
            return textOf(cell, static_cast<std::size_t>(index.column()));
        if (role == CostBarDelegate::kKeepsBothEndsRole)
            return true;
        if (role == Qt::ToolTipRole && !cell.isNumber && !cell.isNull)
            return tooltipFor(shown(cell.text, kMostCharactersInTip));
        if (role == Qt::ForegroundRole && (cell.isNull || cell.slice))
            return cell.isNull ? colors::mutedText() : colors::accent();
        return role == Qt::TextAlignmentRole ? alignmentOf(index.column()) : QVariant();
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({}))
            return {};
        if (role == Qt::DisplayRole)
            return shown(page->columns[static_cast<std::size_t>(section)].name);
        return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
    }

    /// Returns what the cell shows. Zeros are added to a real number, so that the points of a column line up.
    QString textOf(const ResultPage::Cell& cell, std::size_t column) const
    {
        constexpr std::size_t kMostDecimals = 9;
        const std::size_t decimals = decimalsOf(cell);
        const bool linesUp = decimals > 0 && m_decimals[column] <= kMostDecimals;
        return shown(linesUp ? cell.text + std::string(m_decimals[column] - decimals, '0') : cell.text);
    }

    const ResultPage::Cell& cellAt(const QModelIndex& index) const
    {
        return page->row(static_cast<std::size_t>(index.row()))[static_cast<std::size_t>(index.column())];
    }

    std::shared_ptr<const ResultPage> page;
    std::vector<bool> holdsNumbers;

private:
    static std::size_t decimalsOf(const ResultPage::Cell& cell)
    {
        return cell.isNumber && !text::contains(cell.text, "e") ? text::after(cell.text, ".").size() : 0;
    }

    QVariant alignmentOf(int column) const
    {
        const bool isNumber = holdsNumbers[static_cast<std::size_t>(column)];
        return static_cast<int>((isNumber ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    }

    std::vector<std::size_t> m_decimals;
};

ResultTable::ResultTable(QWidget* parent) : QTreeView(parent), m_model(new Model(this))
{
    setObjectName("result");
    setAccessibleName(tr("Rows of the query"));
    QTreeView::setModel(m_model);
    setItemDelegate(new CostBarDelegate(this));
    setIndentation(kTightPx);
    setUniformRowHeights(true);
    setFrameShape(NoFrame);
    setSelectionMode(ExtendedSelection);
    header()->setStretchLastSection(false);
    header()->setSectionsMovable(false);
}

std::shared_ptr<const ResultPage> ResultTable::showPage(std::shared_ptr<const ResultPage> page)
{
    auto previous = m_model->setPage(std::move(page));
    fitColumns();
    scrollToTop();
    return previous;
}

const ResultPage* ResultTable::page() const
{
    return m_model->page.get();
}

/// Gives each column the width of its longest value. Columns of text share what room that leaves.
void ResultTable::fitColumns()
{
    constexpr int kFewestDigitsOfText = 20;
    constexpr int kPaddingPx = kLoosePx + kSnugPx;
    const ResultPage* shownPage = page();
    if (shownPage == nullptr)
        return;
    std::vector<int> widthsPx;
    for (std::size_t column = 0; column < shownPage->columns.size(); ++column) {
        QString longest;
        for (std::size_t row = 0; row < shownPage->rowCount(); ++row) {
            const ResultPage::Cell& cell = shownPage->row(row)[column];
            if (!cell.isNumber && std::ssize(cell.text) <= longest.size())
                continue;
            if (QString text = m_model->textOf(cell, column); text.size() > longest.size())
                longest = std::move(text);
        }
        const int titlePx = header()->fontMetrics().horizontalAdvance(shown(shownPage->columns[column].name, 40));
        widthsPx.push_back(std::max(fontMetrics().horizontalAdvance(longest), titlePx) + kPaddingPx);
    }
    const auto widthOf = [&](std::size_t column, int mostTextPx) {
        return m_model->holdsNumbers[column] ? widthsPx[column] : std::min(widthsPx[column], mostTextPx);
    };
    const auto totalWidth = [&](int mostTextPx) {
        int totalPx = 0;
        for (std::size_t column = 0; column < widthsPx.size(); ++column)
            totalPx += widthOf(column, mostTextPx);
        return totalPx;
    };
    const int digitPx = fontMetrics().horizontalAdvance('0');
    int mostTextPx = kFewestDigitsOfText * digitPx;
    while (mostTextPx < viewport()->width() && totalWidth(mostTextPx + digitPx) <= viewport()->width())
        mostTextPx += digitPx;
    for (std::size_t column = 0; column < widthsPx.size(); ++column)
        setColumnWidth(static_cast<int>(column), widthOf(column, mostTextPx));
}

std::vector<std::size_t> ResultTable::selectedRows() const
{
    std::set<std::size_t> rows;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row)
            rows.insert(static_cast<std::size_t>(row));
    }
    return {rows.begin(), rows.end()};
}

std::vector<SliceId> ResultTable::selectedSlices() const
{
    return page() != nullptr ? slicesIn(*page(), selectedRows()) : std::vector<SliceId>();
}

SliceId ResultTable::sliceAt(const QModelIndex& cell) const
{
    if (!cell.isValid())
        return {};
    SliceId slice = m_model->cellAt(cell).slice;
    for (const ResultPage::Cell& other : page()->row(static_cast<std::size_t>(cell.row())))
        slice = slice ? slice : other.slice;
    return slice;
}

QString ResultTable::selectedText() const
{
    if (page() == nullptr)
        return {};
    std::vector<std::size_t> rows = selectedRows();
    if (rows.empty()) {
        rows.resize(page()->rowCount());
        std::iota(rows.begin(), rows.end(), std::size_t{0});
    }
    QStringList cells;
    for (const ResultColumn& column : page()->columns)
        cells += toQt(unicode::printable(column.name));
    QString text = cells.join('\t') + '\n';
    for (const std::size_t row : rows) {
        cells.clear();
        for (const ResultPage::Cell& cell : page()->row(row))
            cells += cell.isNull ? QString() : toQt(unicode::printable(cell.text));
        text += cells.join('\t') + '\n';
    }
    return text;
}

void ResultTable::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected)
{
    QTreeView::selectionChanged(selected, deselected);
    if (selectionModel()->hasSelection())
        Q_EMIT picked();
}

void ResultTable::keyPressEvent(QKeyEvent* event)
{
    // Copying is left to the window.
    if (event->matches(QKeySequence::Copy))
        event->ignore();
    else
        QTreeView::keyPressEvent(event);
}

void ResultTable::resizeEvent(QResizeEvent* event)
{
    QTreeView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        fitColumns();
}

} // namespace opscope
