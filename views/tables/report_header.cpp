#include "views/tables/report_header.h"

#include "widgets/cost_bar_delegate.h"
#include "widgets/metrics.h"
#include "widgets/qt_text.h"

#include <QContextMenuEvent>
#include <QMenu>
#include <QScopedValueRollback>

#include <algorithm>

namespace opscope {

ReportHeader::ReportHeader(ReportModel& model, QWidget* parent) : QHeaderView(Qt::Horizontal, parent), m_model(model)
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
    if (m_model.report())
        showSortOrder();
    arrangeColumns();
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

bool ReportHeader::isOpening(int section) const
{
    return section == 0 || std::ranges::count(m_model.format().opening, columnAt(section).id) > 0;
}

bool ReportHeader::isWanted(int section) const
{
    // A table that is sorted by a column shows that column.
    const bool isUsual = isOpening(section) || (section == m_sortSection && m_model.report());
    return applies(columnAt(section)) && m_chosenColumns.value(idAt(section), isUsual);
}

int ReportHeader::leastWidthPx(int section) const
{
    constexpr int kFewestNameDigits = 30;
    constexpr int kFewestFigureDigits = 9;
    const TableColumn& column = columnAt(section);
    const int digitPx = fontMetrics().horizontalAdvance('0');
    const int headingPx =
        fontMetrics().horizontalAdvance(m_model.headerData(section, Qt::Horizontal, Qt::DisplayRole).toString()) +
        kLoosePx + (section == m_sortSection ? kLoosePx + kTightPx : 0);
    int digits = column.number && column.unit != Unit::Count ? kFewestFigureDigits : column.widthInDigits;
    if (section == 0)
        digits = std::min(kFewestNameDigits, static_cast<int>(m_model.format().longestName) + 4);
    else if (section == m_sectionWithBars)
        digits += CostBarDelegate::kBarDigits;
    return m_chosenWidths.value(idAt(section), std::max(digits * digitPx, headingPx));
}

void ReportHeader::arrangeColumns()
{
    const QScopedValueRollback fitting(m_fitting, true);
    // The bars go to the column that sorts if that can have any, and otherwise to the first that can.
    m_sectionWithBars = -1;
    for (int section = 0; section < count(); ++section) {
        if (isWanted(section) && columnAt(section).bar && (m_sectionWithBars < 0 || section == m_sortSection))
            m_sectionWithBars = section;
    }
    m_model.setSectionWithBars(m_sectionWithBars);

    int freePx = m_availablePx;
    for (int section = 0; section < count(); ++section)
        freePx -= isWanted(section) ? leastWidthPx(section) : 0;

    // Columns that do not fit are left out, from the right, unless they sort or the user has asked for them.
    for (int section = count() - 1; section >= 0; --section) {
        const bool mayGo = section > 0 && section != m_sortSection && section != m_sectionWithBars &&
                           !m_chosenColumns.contains(idAt(section));
        const bool makesRoom = isWanted(section) && mayGo && freePx < 0 && m_availablePx > 0;
        if (makesRoom)
            freePx += leastWidthPx(section);
        setSectionHidden(section, !isWanted(section) || makesRoom);
    }
    shareOut(std::max(freePx, 0));
}

void ReportHeader::shareOut(int freePx)
{
    // Names get no more room than they need, so that they stay near their figures.
    constexpr int kMostFurtherDigits = 14;
    const int digitPx = fontMetrics().horizontalAdvance('0');
    const QString typicalName = "self.linear_layer(x, mask)";
    const auto letterCount = static_cast<int>(std::min<std::size_t>(m_model.format().longestName, 200) + 6);
    const int namesPx =
        letterCount * fontMetrics().horizontalAdvance(typicalName) / static_cast<int>(typicalName.size()) * 11 / 10;
    for (int section = 0; section < count(); ++section) {
        if (isSectionHidden(section))
            continue;
        int wishedPx = section == 0 ? std::max(namesPx - leastWidthPx(0), 0) : digitPx * 2;
        if (section > 0 && (section == m_sectionWithBars || columnAt(section).stretches))
            wishedPx = kMostFurtherDigits * digitPx;
        const int extraPx = m_chosenWidths.contains(idAt(section)) ? 0 : std::min(wishedPx, freePx);
        freePx -= extraPx;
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
    qDeleteAll(menu.findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    std::map<std::string_view, QMenu*> groups;
    for (int section = 1; section < count(); ++section) {
        const TableColumn& column = columnAt(section);
        if (!applies(column))
            continue;
        if (!isOpening(section) && !groups.contains(groupOf(column)))
            groups[groupOf(column)] = new QMenu(toQt(groupOf(column)), &menu);
        QMenu* group = isOpening(section) ? &menu : groups[groupOf(column)];
        QAction* action = group->addAction(toQt(column.title), this, [this, section](bool chosen) {
            m_chosenColumns[idAt(section)] = chosen;
            arrangeColumns();
            if (chosen && m_model.report() && !columnAt(section).isFilledBy(*m_model.report()))
                Q_EMIT measureNeeded();
        });
        action->setCheckable(true);
        action->setChecked(!isSectionHidden(section));
    }
    menu.addSeparator();
    for (const auto& [title, group] : groups)
        menu.addMenu(group);
    menu.addSeparator();
    menu.addAction(tr("Usual Columns"), this, [this] {
        m_chosenColumns.clear();
        m_chosenWidths.clear();
        arrangeColumns();
    });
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
