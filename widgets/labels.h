#pragma once

#include "base/key_figure.h"
#include "widgets/metrics.h"

#include <QAbstractButton>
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

/// Looks like a link, and works like a button. Its text is plain, and is elided when space is short.
class LinkButton : public QAbstractButton {
    Q_OBJECT

public:
    explicit LinkButton(const QString& plain = {}, QWidget* parent = nullptr);

    void setPlainText(const QString& plain);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {0, sizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QString m_plain;
};

/// Returns a label of one or more lines of plain text, which do not wrap.
QLabel* newPlainLabel(const QString& plain, TextStyle style = TextStyle::Body,
                      QPalette::ColorRole ink = QPalette::Text);
/// Returns a label of rich text that wraps, and asks for no width of its own. Its links can be reached by keyboard.
QLabel* newWrappingLabel(const QString& richText, TextStyle style = TextStyle::Body);
/// Returns a thin line, which is upright with `Qt::Vertical`.
QWidget* newRule(Qt::Orientation orientation = Qt::Horizontal);
/// Returns a widget with each figure large above its caption.
QWidget* newKeyFigures(const std::vector<KeyFigure>& figures, int spacingPx);

/// Fills an empty view with why it is empty and what to do.
class EmptyMessage : public QLabel {
    Q_OBJECT

public:
    explicit EmptyMessage(QWidget* parent = nullptr);

    /// Shows the reason and the advice, which are both plain text.
    void explain(const QString& reason, const QString& advice);
};

} // namespace opscope
