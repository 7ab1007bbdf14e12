#include "views/tables/report_header.h"
#include "widgets/qt_text.h"

#include <QContextMenuEvent>
#include <QMenu>
#include <QScopedValueRollback>

#include <algorithm>

namespace opscope {

ReportHeader::ReportHeader(const ReportModel& model, QWidget* parent)
    : QHeaderView(Qt::Horizontal, parent), m_model(model)
{
    setSectionsMovable(true);

    setAccessibleName(tr("Columns"));
    connect(this, &QHeaderView::sectionClicked, this, &ReportHeader::requestSort);
    connect(this, &QHeaderView::sectionResized, this, [this](int section, int, int widthPx) {
        if (!m_fitting && widthPx > 0)
            m_chosenWidths[idAt(section)] = widthPx;
    });
    // A reset of the model resizes sections too, so no resize counts as the user's until `showReport`.
    connect(&model, &QAbstractItemModel::modelAboutToBeReset, this, [this] { m_fitting = true; });
}

void ReportHeader::showReport()
{
    m_fitting = false;
    arrangeColumns();
    if (m_model.report())
        showSortOrder();
}

bool ReportHeader::applies(const TableColumn& column) const
{
    if (m_model.report())
        return column.isWorthShowing(*m_model.report());
    return !column.needsBaseline && !column.isPointless;
}

std::vector<std::string_view> ReportHeader::neededMeasures() const
{
    std::vector<std::string_view> keys;
    for (int section = 0; section < count(); ++section) {
        if (const Measure* measure = columnAt(section).needs;
            measure != nullptr && m_chosenColumns.value(idAt(section)))
            keys.push_back(measure->key);
    }
    return keys;
}

void ReportHeader::contextMenuEvent(QContextMenuEvent* event)
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    fillColumnMenu(*menu);
    menu->popup(event->globalPos());
}

bool ReportHeader::isWanted(int section) const
{
    const TableColumn& column = columnAt(section);
    const Report* report = m_model.report().get();
    const bool yields = report != nullptr && report->baseline && column.isDetail;
    const bool isEmpty = report != nullptr && (column.isEmptyIn(*report) || !column.isFilledBy(*report));
    return applies(column) && m_chosenColumns.value(idAt(section), column.isShownAtFirst && !yields && !isEmpty);
}

int ReportHeader::leastWidthPx(int section) const
{
    const TableColumn& column = columnAt(section);
    const int usualPx = column.widthInDigits * fontMetrics().horizontalAdvance('0');
    // Names share long prefixes, such as `aten::`, so their column never gets as narrow as other text may.
    const int namePx = section == 0 ? 24 * fontMetrics().horizontalAdvance('0') : 0;
    return m_chosenWidths.value(idAt(section), column.stretches ? std::max(usualPx / 2, namePx) : usualPx);
}

void ReportHeader::arrangeColumns()
{
    const QScopedValueRollback fitting(m_fitting, true);
    int freePx = m_availablePx;
    for (int section = 0; section < count(); ++section)
        freePx -= isWanted(section) ? leastWidthPx(section) : 0;

    // Details that do not fit are left out, from the right, unless the user has asked for them.
    for (int section = count() - 1; section >= 0; --section) {
        const bool mayGo = columnAt(section).isDetail && !m_chosenColumns.contains(idAt(section));
        const bool makesRoom = isWanted(section) && mayGo && freePx < 0 && m_availablePx > 0;
        if (makesRoom)
            freePx += leastWidthPx(section);
        setSectionHidden(section, !isWanted(section) || makesRoom);
    }
    shareOut(std::max(freePx, 0));
}

void ReportHeader::shareOut(int freePx)
{
    const auto stretches = [&](int section) {
        return !isSectionHidden(section) && columnAt(section).stretches && !m_chosenWidths.contains(idAt(section));
    };
    int stretchingDigits = 0;
    for (int section = 0; section < count(); ++section)
        stretchingDigits += stretches(section) ? columnAt(section).widthInDigits : 0;

    for (int section = count() - 1; section >= 0; --section) {
        int extraPx = 0;
        if (stretches(section)) {
            extraPx = freePx * columnAt(section).widthInDigits / stretchingDigits;
            freePx -= extraPx;
            stretchingDigits -= columnAt(section).widthInDigits;
        }
        if (!isSectionHidden(section))
            resizeSection(section, leastWidthPx(section) + extraPx);
    }
}

void ReportHeader::fitTo(int widthPx)
{
    m_availablePx = widthPx;
    arrangeColumns();
}

void ReportHeader::fillColumnMenu(QMenu& menu)
{
    for (int section = 1; section < count(); ++section) {
        const TableColumn& column = columnAt(section);
        if (!applies(column))
            continue;
        QAction* action = menu.addAction(toQt(column.title), this, [this, section](bool chosen) {
            m_chosenColumns[idAt(section)] = chosen;
            arrangeColumns();
            if (chosen && m_model.report() && !columnAt(section).isFilledBy(*m_model.report()))
                Q_EMIT measureNeeded();
        });
        action->setCheckable(true);
        action->setChecked(!isSectionHidden(section));
    }
}

void ReportHeader::showSortOrder()
{
    const Options& options = m_model.report()->options;
    const auto sortsLike = [&](int section) {
        const TableColumn& column = columnAt(section);
        return column.orderBy == options.orderBy && column.applies(*m_model.report()) &&
               (column.orderOn == options.orderOn || m_model.report()->view->isList());
    };
    // Several columns may give one order. The one that was clicked keeps the mark.
    if (m_sortSection < 0 || !sortsLike(m_sortSection)) {
        m_sortSection = -1;
        for (int section = count() - 1; section >= 0; --section)
            m_sortSection = sortsLike(section) ? section : m_sortSection;
    }
    const bool descends = m_sortSection >= 0 && columnAt(m_sortSection).isNumber != options.reverse;
    setSortIndicator(m_sortSection, descends ? Qt::DescendingOrder : Qt::AscendingOrder);
}

void ReportHeader::requestSort(int section)
{
    if (!m_model.report())
        return;
    const TableColumn& column = columnAt(section);
    const bool reverse = std::exchange(m_sortSection, section) == section && !m_model.report()->options.reverse;
    const int clicked = m_sortSection;
    showSortOrder();
    m_sortSection = clicked;
    Q_EMIT sortRequested(column.orderBy, column.orderOn, reverse);
}

QVariantMap ReportHeader::columnState() const
{
    QVariantMap state;
    for (int section = 0; section < count(); ++section) {
        const QString id = idAt(section);
        if (m_chosenColumns.contains(id))
            state[id + "/shown"] = m_chosenColumns[id];
        if (m_chosenWidths.contains(id))
            state[id + "/width"] = m_chosenWidths[id];
    }
    return state;
}

void ReportHeader::restoreColumnState(const QVariantMap& state)
{
    for (int section = 0; section < count(); ++section) {
        const QString id = idAt(section);
        if (state.contains(id + "/shown"))
            m_chosenColumns[id] = state[id + "/shown"].toBool();
        if (const int widthPx = state[id + "/width"].toInt(); widthPx > 0)
            m_chosenWidths[id] = widthPx;
    }
    arrangeColumns();
}

} // namespace opscope
