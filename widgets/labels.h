#pragma once

#include <QLabel>

namespace opscope {

/// Shows one line of plain text. When space is short, the text is elided and a tooltip shows all of it.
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

    /// Shows the reason and the advice, which are both plain text.
    void explain(const QString& reason, const QString& advice);
};

} // namespace opscope
