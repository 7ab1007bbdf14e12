#pragma once

#include <QStyledItemDelegate>

namespace opscope {

/// Draws a bar behind a cell whose model gives a share for it.
class CostBarDelegate : public QStyledItemDelegate {
    Q_OBJECT

public:
    /// This role gives the share of the cell that the bar fills, from 0 to 1.
    static constexpr int kShareRole = Qt::UserRole;
    /// This role is true for text such as `file.py:12`, whose end matters too, so that it is elided in the middle. The
    /// first column always keeps both ends.
    static constexpr int kKeepsBothEndsRole = Qt::UserRole + 1;

    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

} // namespace opscope
