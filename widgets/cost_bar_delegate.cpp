#include "widgets/cost_bar_delegate.h"

#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QPainter>

#include <algorithm>

namespace opscope {
namespace {

void paintBarOfCell(QPainter& painter, const QRect& cell, const QModelIndex& index)
{
    const double share = std::clamp(index.data(CostBarDelegate::kShareRole).toDouble(), 0.0, 1.0);
    const int roomPx = cell.width() - painter.fontMetrics().horizontalAdvance("+000.00ms");
    if (!(share > 0) || roomPx <= 0)
        return;
    const QVariant color = index.data(CostBarDelegate::kBarColorRole);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color.isValid() ? color.value<QColor>() : colors::amount());
    painter.drawRoundedRect(QRectF(cell.left(), cell.center().y() - 3, std::max(1.0, roomPx * share), kSnugPx), 2, 2);
}

} // namespace

void CostBarDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    QStyleOptionViewItem cell = option;
    initStyleOption(&cell, index);
    const QRect box = cell.rect.adjusted(index.column() == 0 ? 2 : kSnugPx - 2, 0, 2 - kSnugPx, 0);
    painter->save();
    painter->setFont(cell.font);
    if (cell.state.testFlag(QStyle::State_Selected))
        painter->fillRect(cell.rect, cell.palette.highlight());
    paintBarOfCell(*painter, box, index);

    // A long name gives way to its remark as far as a third of the cell.
    const QFontMetrics metrics(cell.font);
    const QString remark = index.data(kRemarkRole).toString();
    const int remarkPx = remark.isEmpty() ? 0 : metrics.horizontalAdvance(remark) + kSnugPx + 1;
    const Qt::TextElideMode mode = index.data(kKeepsBothEndsRole).toBool() ? Qt::ElideMiddle : Qt::ElideRight;
    const QString text = elidedName(metrics, cell.text, mode, box.width() - std::min(remarkPx, box.width() / 3));
    painter->setPen(cell.palette.color(QPalette::Text));
    painter->drawText(box, static_cast<int>(cell.displayAlignment | Qt::AlignVCenter) | Qt::TextSingleLine, text);
    if (!remark.isEmpty()) {
        const QRect rest = box.adjusted(metrics.horizontalAdvance(text) + kSnugPx, 0, 0, 0);
        painter->setPen(colors::mutedText());
        painter->drawText(rest, Qt::AlignVCenter, metrics.elidedText(remark, Qt::ElideLeft, rest.width()));
    }
    painter->restore();
}

QSize CostBarDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    return {QStyledItemDelegate::sizeHint(option, index).width() + kSnugPx, option.fontMetrics.height() + kSnugPx};
}

} // namespace opscope
