#include "widgets/cost_bar_delegate.h"

#include "widgets/theme.h"

#include <QPainter>

#include <algorithm>

namespace opscope {

void CostBarDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    QStyleOptionViewItem cell = option;
    const bool selected = option.state.testFlag(QStyle::State_Selected);
    if (const double share = std::clamp(index.data(kShareRole).toDouble(), 0.0, 1.0); share > 0) {
        const QVariant ink = index.data(Qt::ForegroundRole);
        QColor color = ink.isValid() ? ink.value<QColor>() : colors::accent();
        if (selected)
            color = Qt::white;
        color.setAlpha(selected ? 70 : 56);
        QRectF bar = option.rect.adjusted(3, 3, -2, -3);
        bar.setWidth(std::max(1.0, bar.width() * share));
        if (selected) {
            painter->fillRect(option.rect, option.palette.highlight());
            cell.palette.setBrush(QPalette::Highlight, Qt::transparent);
        }
        painter->fillRect(bar, color);
    }
    cell.state.setFlag(QStyle::State_HasFocus, false);
    if (index.column() > 0)
        cell.textElideMode = index.data(kKeepsBothEndsRole).toBool() ? Qt::ElideMiddle : Qt::ElideRight;
    QStyledItemDelegate::paint(painter, cell, index);
}

QSize CostBarDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    return {QStyledItemDelegate::sizeHint(option, index).width(), option.fontMetrics.height() + 7};
}

} // namespace opscope
