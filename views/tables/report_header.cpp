#include "views/tables/report_header.h"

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
            m_chosenWidths[columnAt(section).id] = widthPx;
    });
    // A reset of the model resizes sections too, until `showReport`.
    connect(&model, &QAbstractItemModel::modelAboutToBeReset, this, [this] { m_fitting = true; });
}

void ReportHeader::showReport()
{
    m_fitting = false;
    arrangeColumns();
    if (m_model.report())
        showSortOrder();
}

bool ReportHeader::applies(const ReportColumn& column) const
{
    return !column.applies || (m_model.report() && column.applies(*m_model.report()));
}

void ReportHeader::contextMenuEvent(QContextMenuEvent* event)
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    fillColumnMenu(*menu);
    menu->popup(event->globalPos());
}

void ReportHeader::arrangeColumns()
{
    const QScopedValueRollback fitting(m_fitting, true);
    const Report* report = m_model.report().get();
    for (int section = 0; section < count(); ++section) {
        const ReportColumn& column = columnAt(section);
        const bool yields = report != nullptr && report->baseline && column.yieldsToComparison;
        setSectionHidden(section,
                         !applies(column) || !m_chosenColumns.value(column.id, column.shownAtFirst && !yields));
    }
    fitTo(m_availablePx);
}

void ReportHeader::fitTo(int widthPx)
{
    const QScopedValueRollback fitting(m_fitting, true);
    const int digitPx = fontMetrics().horizontalAdvance('0');
    int freePx = m_availablePx = widthPx;
    int freeDigits = 0;
    std::vector<int> flexible;
    for (int section = count() - 1; section >= 0; --section) {
        const ReportColumn& column = columnAt(section);
        if (isSectionHidden(section))
            continue;
        if (column.isNumber || m_chosenWidths.contains(column.id)) {
            resizeSection(section, m_chosenWidths.value(column.id, column.widthInDigits * digitPx));
            freePx -= sectionSize(section);
        } else {
            flexible.push_back(section);
            freeDigits += column.widthInDigits;
        }
    }
    for (const int section : flexible) {
        const int digits = columnAt(section).widthInDigits;
        resizeSection(section, std::max(freePx * digits / freeDigits, digits * digitPx / 2));
        freePx -= sectionSize(section);
        freeDigits -= digits;
    }
}

void ReportHeader::fillColumnMenu(QMenu& menu)
{
    for (int section = 1; section < count(); ++section) {
        const ReportColumn& column = columnAt(section);
        if (!applies(column))
            continue;
        QAction* action = menu.addAction(column.title, this, [this, id = column.id](bool chosen) {
            m_chosenColumns[id] = chosen;
            arrangeColumns();
        });
        action->setCheckable(true);
        action->setChecked(!isSectionHidden(section));
    }
}

void ReportHeader::showSortOrder()
{
    const Options& options = m_model.report()->options;
    const auto sortsLike = [&](int section) {
        const ReportColumn& column = columnAt(section);
        return column.orderBy == options.orderBy &&
               (column.orderOn == options.orderOn || m_model.report()->view == View::Op);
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
    const ReportColumn& column = columnAt(section);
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
        const QString& id = columnAt(section).id;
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
        const QString& id = columnAt(section).id;
        if (state.contains(id + "/shown"))
            m_chosenColumns[id] = state[id + "/shown"].toBool();
        if (const int widthPx = state[id + "/width"].toInt(); widthPx > 0)
            m_chosenWidths[id] = widthPx;
    }
    arrangeColumns();
}

} // namespace opscope
