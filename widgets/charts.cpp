#include "widgets/charts.h"

#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace opscope {

BarChart::BarChart(std::vector<Bar> bars, QWidget* parent) : QWidget(parent), m_bars(std::move(bars))
{
    setFixedHeight(fontMetrics().height() * 7);
    setFocusPolicy(Qt::TabFocus);
    setCursor(Qt::PointingHandCursor);
}

QRectF BarChart::columnOf(int position) const
{
    const double widthPx = std::min(fontMetrics().height() * 5.5, width() / static_cast<double>(m_bars.size()));
    return {position * widthPx, 0, widthPx, static_cast<double>(height())};
}

int BarChart::barAt(double xPx) const
{
    const auto position = static_cast<int>(xPx / columnOf(0).width());
    return xPx >= 0 && position < std::ssize(m_bars) ? position : -1;
}

bool BarChart::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    if (const int position = barAt(help->pos().x()); position >= 0) {
        const Bar& bar = m_bars[static_cast<std::size_t>(position)];
        QToolTip::showText(help->globalPos(), tooltipFor(bar.label + ": " + bar.valueText), this);
    }
    return true;
}

void BarChart::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const int linePx = fontMetrics().height();
    double highest = 1e-9;
    for (const Bar& bar : m_bars)
        highest = std::max(highest, bar.value);
    for (int position = 0; position < std::ssize(m_bars); ++position) {
        const Bar& bar = m_bars[static_cast<std::size_t>(position)];
        const QRectF column = columnOf(position);
        const double gapPx = column.width() > 4 ? column.width() / 8 : 0;
        const double barPx = std::max(1.0, (height() - 2 * linePx - 4) * bar.value / highest);
        const QRectF shape(column.left() + gapPx, height() - linePx - 2 - barPx,
                           std::max(1.0, column.width() - 2 * gapPx), barPx);
        painter.fillRect(shape,
                         colors::tinted(bar.isFlagged ? colors::warning() : colors::accent(), bar.isChosen ? 1 : 0.55));
        painter.setPen(bar.isChosen ? palette().color(QPalette::Text) : colors::mutedText());
        if (column.width() > fontMetrics().horizontalAdvance("000.00ms")) {
            painter.drawText(column, Qt::AlignHCenter | Qt::AlignBottom, bar.label);
            painter.drawText(QRectF(column.left(), shape.top() - linePx, column.width(), linePx), Qt::AlignCenter,
                             bar.valueText);
        } else if (position == 0 || position + 1 == std::ssize(m_bars)) {
            painter.drawText(QRectF(0, 0, column.right() + (position == 0 ? 200 : 0), height()),
                             (position == 0 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignBottom, bar.label);
        }
        if (hasFocus() && position == m_focused)
            painter.drawRect(column.adjusted(0, 0, -1, -1));
    }
}

void BarChart::mousePressEvent(QMouseEvent* event)
{
    if (const int position = barAt(event->position().x()); position >= 0)
        Q_EMIT chosen(position);
}

void BarChart::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
        m_focused =
            std::clamp(m_focused + (event->key() == Qt::Key_Left ? -1 : 1), 0, static_cast<int>(m_bars.size()) - 1);
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Space)
        Q_EMIT chosen(m_focused);
    else
        QWidget::keyPressEvent(event);
    update();
}

SplitBar::SplitBar(std::vector<Part> parts, QWidget* parent) : QWidget(parent), m_parts(std::move(parts))
{
    QStringList labels;
    for (const Part& part : m_parts)
        labels += part.label;
    setFixedHeight(fontMetrics().height() + 8);
    setAccessibleName(labels.join(", "));
    setToolTip(tooltipFor(labels.join('\n')));
}

void SplitBar::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), colors::tinted(colors::neutralFill(), 0.4));
    painter.setPen(colors::onFill());
    double leftPx = 0;
    for (const Part& part : m_parts) {
        const QRectF shape(leftPx, 0, part.share * width(), height());
        painter.fillRect(shape, part.color);
        for (const QString& label : {part.label, part.label.section(' ', -1)}) {
            if (fontMetrics().horizontalAdvance(label) + 6 < shape.width()) {
                painter.drawText(shape, Qt::AlignCenter, label);
                break;
            }
        }
        leftPx = shape.right();
    }
}

QImage sparkBars(const std::vector<double>& values, QSize size, double pixelRatio)
{
    QImage image(size * pixelRatio, QImage::Format_ARGB32_Premultiplied);
    image.setDevicePixelRatio(pixelRatio);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    const double highest = std::max(1e-9, *std::max_element(values.begin(), values.end()));
    const double columnPx = std::min(28.0, size.width() / static_cast<double>(values.size()));
    const QColor color = colors::tinted(colors::accent(), 0.6);
    double leftPx = 0;
    for (const double value : values) {
        const double barPx = value > 0 ? std::max(2.0, (size.height() - 1) * value / highest) : 0;
        painter.fillRect(QRectF(leftPx, size.height() - 1 - barPx, std::max(1.0, columnPx - 1), barPx), color);
        leftPx += columnPx;
    }
    painter.fillRect(QRectF(0, size.height() - 1, leftPx, 1), colors::rule());
    return image;
}

} // namespace opscope
