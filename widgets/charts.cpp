#include "widgets/charts.h"

#include "widgets/chart_parts.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace opscope {

BarChart::BarChart(std::vector<Bar> bars, std::function<Caption(int)> captionOf, QWidget* parent)
    : QWidget(parent), m_bars(std::move(bars)), m_captionOf(std::move(captionOf))
{
    for (const Bar& bar : m_bars)
        m_highest = std::max(m_highest, bar.value);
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
        const Caption caption = m_captionOf(position);
        QToolTip::showText(help->globalPos(), tooltipFor(caption.label + ": " + caption.valueText), this);
    }
    return true;
}

QRectF BarChart::shapeOf(int position) const
{
    const int linePx = fontMetrics().height();
    const QRectF column = columnOf(position);
    const double gapPx = column.width() > 4 ? column.width() / 8 : 0;
    const double value = m_bars[static_cast<std::size_t>(position)].value;
    const double barPx = std::max(1.0, (height() - 2 * linePx - 4) * value / m_highest);
    return {column.left() + gapPx, height() - linePx - 2 - barPx, std::max(1.0, column.width() - 2 * gapPx), barPx};
}

void BarChart::paintCaptions(QPainter& painter) const
{
    const int count = static_cast<int>(m_bars.size());
    const int linePx = fontMetrics().height();
    const Categories names{count, [this](int position) { return m_captionOf(position).label; }};
    paintCategories(painter, names, QRectF(0, height() - linePx, columnOf(count - 1).right(), linePx), Qt::Horizontal);
    if (columnOf(0).width() <= fontMetrics().horizontalAdvance("000.00ms"))
        return;
    for (int position = 0; position < count; ++position) {
        const QRectF column = columnOf(position);
        const bool isChosen = m_bars[static_cast<std::size_t>(position)].isChosen;
        painter.setPen(isChosen ? palette().color(QPalette::Text) : colors::mutedText());
        painter.drawText(QRectF(column.left(), shapeOf(position).top() - linePx, column.width(), linePx),
                         Qt::AlignCenter, m_captionOf(position).valueText);
    }
}

void BarChart::paintEvent(QPaintEvent* /*event*/)
{
    if (m_bars.empty())
        return;
    QPainter painter(this);
    // Of the bars that share a pixel, the one that stands out most is drawn.
    const auto prominence = [](const Bar& bar) { return std::tuple(bar.isChosen, bar.isFlagged, bar.value); };
    const auto barsPerPx = std::max<std::ptrdiff_t>(1, std::ssize(m_bars) / std::max(width(), 1));
    for (auto first = m_bars.begin(); first != m_bars.end();) {
        const auto last = first + std::min(barsPerPx, m_bars.end() - first);
        const auto bar = std::ranges::max_element(first, last, {}, prominence);
        const QColor color = bar->isFlagged ? colors::warning() : colors::accent();
        painter.fillRect(shapeOf(static_cast<int>(bar - m_bars.begin())),
                         colors::tinted(bar->isGreyedOut ? colors::mutedText() : color, bar->isChosen ? 1 : 0.55));
        first = last;
    }
    paintCaptions(painter);
    if (hasFocus())
        painter.drawRect(columnOf(m_focused).adjusted(0, 0, -1, -1));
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
