#include "widgets/heat_map.h"

#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <cmath>

namespace opscope {

HeatMap::HeatMap(QWidget* parent) : ZoomableChart(Qt::Horizontal, parent)
{
    setCursor(Qt::PointingHandCursor);
}

void HeatMap::setContent(Content content)
{
    m_content = std::move(content);
    if (m_focus.x() >= namesAcross().count || m_focus.y() >= namesDown().count)
        m_focus = {};
    update();
}

void HeatMap::setCurrentRow(int row)
{
    m_currentRow = row;
    update();
}

double HeatMap::valueAt(QPoint cell) const
{
    const QPoint at = turned(cell);
    const std::int64_t index = std::int64_t{at.x()} * m_content.columnNames.count + at.y();
    return m_content.values[static_cast<std::size_t>(index)];
}

QRectF HeatMap::plotArea() const
{
    const int linePx = fontMetrics().height();
    const QRectF room = QRectF(rect()).adjusted(5 * linePx, linePx + kSnugPx, -kLoosePx, -kSnugPx);
    const QSizeF largestCell(6 * linePx, 2.2 * linePx);
    return {room.topLeft(), room.size().boundedTo(
                                {largestCell.width() * namesAcross().count, largestCell.height() * namesDown().count})};
}

QRect HeatMap::visibleCells() const
{
    const int count = namesAcross().count;
    const int first = std::min(static_cast<int>(visiblePart().left() * count), count - 1);
    const int end = std::clamp(static_cast<int>(std::ceil(visiblePart().right() * count)), first + 1, count);
    return {first, 0, end - first, namesDown().count};
}

QRectF HeatMap::boxAt(QPoint cell) const
{
    const QRectF area = wholeArea();
    const QSizeF size(area.width() / static_cast<double>(namesAcross().count),
                      area.height() / static_cast<double>(namesDown().count));
    return {area.topLeft() + QPointF(cell.x() * size.width(), cell.y() * size.height()), size};
}

QRectF HeatMap::boxOf(int row, int column) const
{
    return boxAt(turned({row, column}));
}

std::optional<QPoint> HeatMap::cellAt(QPointF position) const
{
    if (m_content.values.empty() || !plotArea().contains(position))
        return std::nullopt;
    // A narrow cell that stands out can be hit from a few pixels away.
    constexpr double kReachPx = 2;
    const QRectF first = boxAt({});
    const auto indexAt = [](double px, double cellPx, int count) {
        return std::clamp(static_cast<int>(px / cellPx), 0, count - 1);
    };
    const auto cellNear = [&](double offsetPx) {
        const QPointF within = position - first.topLeft();
        return QPoint(indexAt(within.x() + offsetPx, first.width(), namesAcross().count),
                      indexAt(within.y(), first.height(), namesDown().count));
    };
    const auto prominence = [&](QPoint cell) { return std::fmax(std::abs(valueAt(cell) - m_content.usual), 0); };
    QPoint best = cellNear(0);
    for (QPoint cell = cellNear(-kReachPx); first.width() < 2 * kReachPx && cell.x() <= cellNear(kReachPx).x();
         ++cell.rx()) {
        if (prominence(cell) > prominence(best))
            best = cell;
    }
    return best;
}

QColor HeatMap::colorOf(double value) const
{
    if (std::isnan(value))
        return palette().color(QPalette::Base);
    const double distance = m_content.fullScale != 0 ? (value - m_content.usual) / m_content.fullScale : 0;
    constexpr double kFaintest = 0.06;
    if (std::abs(distance) < kFaintest)
        return colors::tinted(colors::neutralFill(), 0.4);
    return distance > 0 ? colors::tinted(colors::worse(), 0.1 + 0.85 * std::min(distance, 1.0))
                        : colors::tinted(colors::text(), 0.08 + 0.2 * std::min(-distance, 1.0));
}

QImage HeatMap::cellsAsImage() const
{
    // Each pixel of the image is drawn at least two wide, so that one odd cell among a thousand shows.
    const QSize cells = visibleCells().size();
    const int firstColumn = visibleCells().left();
    const QSize size = cells.boundedTo((plotArea().size() / 2).toSize()).expandedTo({1, 1});
    std::vector<double> strongest(static_cast<std::size_t>(size.width()) * static_cast<std::size_t>(size.height()),
                                  NAN);
    for (int y = 0; y < cells.height(); ++y) {
        for (int x = 0; x < cells.width(); ++x) {
            const qint64 pixel =
                qint64{y} * size.height() / cells.height() * size.width() + qint64{x} * size.width() / cells.width();
            double& kept = strongest[static_cast<std::size_t>(pixel)];
            const double value = valueAt({firstColumn + x, y});
            if (std::isnan(kept) || std::abs(value - m_content.usual) > std::abs(kept - m_content.usual))
                kept = value;
        }
    }
    QImage image(size, QImage::Format_RGB32);
    for (int pixel = 0; pixel < std::ssize(strongest); ++pixel)
        image.setPixelColor(pixel % size.width(), pixel / size.width(),
                            colorOf(strongest[static_cast<std::size_t>(pixel)]));
    return image;
}

void HeatMap::paintNames(QPainter& painter) const
{
    const QRectF area = plotArea();
    paintCategories(painter, namesDown(), QRectF(0, area.top(), area.left() - kSnugPx, area.height()), Qt::Vertical);
    painter.setClipRect(QRectF(area.left() - 1, 0, area.width() + 2, height()));
    paintCategories(painter, namesAcross(), QRectF(wholeArea().left(), 2, wholeArea().width(), fontMetrics().height()),
                    Qt::Horizontal);
}

void HeatMap::paintValues(QPainter& painter) const
{
    const QRectF first = boxAt({});
    if (std::min(first.width(), first.height()) < 8)
        return;
    const bool fits =
        first.width() > fontMetrics().horizontalAdvance("00.0 ms ") && first.height() > fontMetrics().height();
    for (int y = 0; y < namesDown().count; ++y) {
        for (int x = visibleCells().left(); x <= visibleCells().right(); ++x) {
            painter.setPen(palette().color(QPalette::Base));
            painter.drawRect(boxAt({x, y}));
            painter.setPen(colors::labelOn(colorOf(valueAt({x, y}))));
            if (const double value = valueAt({x, y}); fits)
                painter.drawText(boxAt({x, y}), Qt::AlignCenter,
                                 std::isnan(value) ? QString(u'\u2013') : m_content.label(value));
        }
    }
}

void HeatMap::paintChart(QPainter& painter)
{
    if (m_content.values.empty())
        return;
    paintNames(painter);
    painter.drawImage(boxAt(visibleCells().topLeft()) | boxAt(visibleCells().bottomRight()), cellsAsImage());
    paintValues(painter);
    if (m_currentRow >= 0 && m_currentRow < m_content.rowNames.count) {
        painter.setPen(QPen(palette().color(QPalette::Text), 1.5));
        painter.drawRect(boxOf(m_currentRow, 0) | boxOf(m_currentRow, m_content.columnNames.count - 1));
    }
    if (hasFocus()) {
        painter.setPen(QPen(palette().color(QPalette::Text), 1, Qt::DotLine));
        painter.drawRect(boxAt(m_focus).adjusted(1, 1, -1, -1));
    }
}

QString HeatMap::describeAt(QPointF position) const
{
    const std::optional<QPoint> cell = cellAt(position);
    if (!cell || std::isnan(valueAt(*cell)))
        return {};
    return tr("%1, %2: %3\nThe median is %4")
        .arg(m_content.rowNames.at(turned(*cell).x()), m_content.columnNames.at(turned(*cell).y()),
             m_content.label(valueAt(*cell)), m_content.label(m_content.usual));
}

void HeatMap::choose(Qt::KeyboardModifiers modifiers)
{
    const QPoint at = turned(m_focus);
    Q_EMIT chosen(at.x(), at.y(), modifiers.testFlag(Qt::ControlModifier));
}

void HeatMap::mousePressEvent(QMouseEvent* event)
{
    if (const std::optional<QPoint> cell = cellAt(event->position()); cell && event->button() == Qt::LeftButton) {
        m_focus = *cell;
        choose(event->modifiers());
    }
}

void HeatMap::keyPressEvent(QKeyEvent* event)
{
    static const QHash<int, QPoint> kMoves{
        {Qt::Key_Left, {-1, 0}}, {Qt::Key_Right, {1, 0}}, {Qt::Key_Up, {0, -1}}, {Qt::Key_Down, {0, 1}}};
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (m_content.values.empty() || !(isEnter || kMoves.contains(event->key())))
        return QWidget::keyPressEvent(event);
    if (isEnter)
        return choose(event->modifiers());
    const QPoint next = m_focus + kMoves[event->key()];
    if (QRect(0, 0, namesAcross().count, namesDown().count).contains(next))
        m_focus = next;
    update();
}

} // namespace opscope
