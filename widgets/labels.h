#pragma once

#include <QLabel>

namespace opscope {

/// One line of plain text that gives way when space is short, and then shows all of itself as a tooltip.
class ElidedLabel : public QLabel {
    Q_OBJECT

public:
    explicit ElidedLabel(QWidget* parent = nullptr);

    QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// Fills an empty view with why it is empty and what to do.
class EmptyMessage : public QLabel {
    Q_OBJECT

public:
    explicit EmptyMessage(QWidget* parent = nullptr);

    /// Both are plain text.
    void explain(const QString& reason, const QString& advice);
};

} // namespace opscope
