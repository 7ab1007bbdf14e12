#pragma once

#include <QStyledItemDelegate>

namespace opscope {

/// Draws the cells of a table: a name with a quiet remark after it, or a figure with a bar before it.
class CostBarDelegate : public QStyledItemDelegate {
    Q_OBJECT

public:
    /// This role gives the length of the bar, from 0 to 1. The roles below it are left to the models' own use.
    static constexpr int kShareRole = Qt::UserRole + 100;
    /// This role gives the bar's colour, if that is not the usual one.
    static constexpr int kBarColorRole = kShareRole + 1;
    static constexpr int kRemarkRole = kShareRole + 2;
    /// This role is true for text such as `file.py:12`, whose end matters too, so that it is elided in the middle.
    static constexpr int kKeepsBothEndsRole = kShareRole + 3;

    /// A column with bars needs this many digits of width beyond those of its figures.
    static constexpr int kBarDigits = 11;

    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

} // namespace opscope
