#pragma once

#include <QStyledItemDelegate>

namespace opscope {

/// Draws a bar behind a cell whose model gives a share for it.
class CostBarDelegate : public QStyledItemDelegate {
    Q_OBJECT

public:
    /// From 0 to 1.
    static constexpr int kShareRole = Qt::UserRole;

    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

} // namespace opscope
