#include "widgets/row_chart.h"

#include "widgets/flat_style.h"
#include "widgets/metrics.h"
#include "widgets/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <cmath>

namespace opscope {

RowChart::RowChart(Qt::Orientations zoomable, QWidget* parent) : ZoomableChart(zoomable, parent) {}

void RowChart::setContent(Content content)
{
    constexpr int kMostMeasuredRows = 100;
    m_content = std::move(content);
    m_focusedRow = std::clamp(m_focusedRow, 0, std::max(rowCount() - 1, 0));
    m_namesPx = m_remarksPx = 0;
    double longest = 0;
    for (int position = 0; const Row& row : m_content.rows) {
        longest = std::max(longest, row.length);
        if (position++ < kMostMeasuredRows || row.standsOut || position == rowCount()) {
            m_namesPx = std::max(m_namesPx, fontMetrics().horizontalAdvance(row.name));
            m_remarksPx = std::max(m_remarksPx, fontMetrics().horizontalAdvance(row.remark));
        }
    }
    m_across = {.most = std::max(longest, 1.0)};
    update();
}

void RowChart::setCurrentRow(int row)
{
    m_currentRow = row;
    update();
}

QRectF RowChart::plotArea() const
{
    constexpr double kTallestRowInLines = 2.2;
    const int linePx = fontMetrics().height();
    QRectF area = QRectF(rect()).adjusted(std::min(m_namesPx, width() / 4) + kMarginOfPagePx, linePx + kSnugPx,
                                          -std::min(m_remarksPx, width() / 3) - kMarginOfPagePx, -linePx - kSnugPx);
    area.setHeight(std::min(area.height(), kTallestRowInLines * linePx * rowCount()));
    return area;
}

QRectF RowChart::boxOf(int row) const
{
    const QRectF whole = wholeArea();
    const double rowPx = whole.height() / rowCount();
    return {plotArea().left(), whole.top() + row * rowPx, plotArea().width(), rowPx};
}

void RowChart::paintRow(QPainter& painter, const PlotFrame& plot, int position) const
{
    const Row& row = m_content.rows[static_cast<std::size_t>(position)];
    const QRectF strip = boxOf(position);
    const double marginPx = strip.height() > 3 ? std::ceil(strip.height() / 8) : 0;
    const auto fill = [&](double from, double length, const QColor& color) {
        const double leftPx = std::max(plot.xPxOf(from), plot.area.left());
        const double widthPx = std::min(plot.xPxOf(from + length), plot.area.right()) - leftPx;
        if (widthPx > 0)
            painter.fillRect(QRectF(leftPx, strip.top() + marginPx, widthPx > 4 ? widthPx - 1 : std::max(widthPx, 1.0),
                                    std::max(strip.height() - 2 * marginPx, row.standsOut ? 2.0 : 1.0)),
                             color);
    };
    fill(0, row.length, m_content.rest);
    for (const Part& part : row.parts)
        fill(part.from, part.length, part.color);

    if (strip.height() >= fontMetrics().height() - 2 || row.standsOut) {
        const double endPx = std::clamp(plot.xPxOf(row.length), plot.area.left(), plot.area.right());
        painter.setPen(row.standsOut ? colors::worse() : colors::mutedText());
        painter.drawText(QRectF(endPx + kSnugPx, strip.top(), width(), strip.height()),
                         Qt::AlignVCenter | Qt::TextDontClip, row.remark);
    }
}

void RowChart::paintChart(QPainter& painter)
{
    const PlotFrame plot = frame();
    paintLegend(painter, m_content.legend,
                QRectF(plot.area.left(), 2, width() - plot.area.left(), fontMetrics().height()));
    plot.paintAxes(painter, m_content.label, {});
    painter.setClipRect(QRectF(0, plot.area.top() - kTightPx, width(), plot.area.height() + kSnugPx));
    const Categories names{rowCount(), [this](int row) { return m_content.rows[static_cast<std::size_t>(row)].name; }};
    paintCategories(painter, names, QRectF(0, wholeArea().top(), plot.area.left() - kSnugPx, wholeArea().height()),
                    Qt::Vertical);

    // Of the rows that share a pixel one is drawn, and those that stand out come last so that nothing covers them.
    const double rowPx = boxOf(0).height();
    const int first = static_cast<int>(visiblePart().top() * rowCount());
    const int end = std::min(rowCount(), static_cast<int>(std::ceil(visiblePart().bottom() * rowCount())));
    for (int row = first; row < end; row += std::max(1, static_cast<int>(1 / rowPx)))
        paintRow(painter, plot, row);
    for (int row = first; row < end && rowPx < 2; ++row) {
        if (m_content.rows[static_cast<std::size_t>(row)].standsOut)
            paintRow(painter, plot, row);
    }
    const int outlined = hasFocus() ? m_focusedRow : m_currentRow;
    if (outlined >= 0 && outlined < rowCount())
        paintFocusRing(painter, boxOf(outlined).adjusted(kSnugPx - plot.area.left(), 0,
                                                         width() - plot.area.right() - kTightPx, 0));
}

std::pair<int, int> RowChart::partAt(QPointF position) const
{
    if (rowCount() == 0 || position.y() < plotArea().top() || position.y() >= plotArea().bottom())
        return {-1, -1};
    const int row =
        std::clamp(static_cast<int>((position.y() - wholeArea().top()) / boxOf(0).height()), 0, rowCount() - 1);
    const std::vector<Part>& parts = m_content.rows[static_cast<std::size_t>(row)].parts;
    const PlotFrame plot = frame();
    const auto part = std::ranges::find_if(parts, [&](const Part& each) {
        return plot.xPxOf(each.from) - 1 <= position.x() && position.x() <= plot.xPxOf(each.from + each.length) + 1;
    });
    return {row, part == parts.end() ? -1 : static_cast<int>(part - parts.begin())};
}

QString RowChart::describeAt(QPointF position) const
{
    const auto [row, part] = partAt(position);
    return row < 0 ? QString() : m_content.describe(row, part);
}

void RowChart::mousePressEvent(QMouseEvent* event)
{
    if (const auto [row, part] = partAt(event->position()); row >= 0 && event->button() == Qt::LeftButton) {
        m_focusedRow = row;
        update();
        Q_EMIT chosen(row, part, event->modifiers().testFlag(Qt::ControlModifier));
    }
}

void RowChart::keyPressEvent(QKeyEvent* event)
{
    if (rowCount() > 0 && (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down))
        m_focusedRow = std::clamp(m_focusedRow + (event->key() == Qt::Key_Up ? -1 : 1), 0, rowCount() - 1);
    else if (rowCount() > 0 && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter))
        Q_EMIT chosen(m_focusedRow, -1, event->modifiers().testFlag(Qt::ControlModifier));
    else
        QWidget::keyPressEvent(event);
    update();
}

} // namespace opscope
