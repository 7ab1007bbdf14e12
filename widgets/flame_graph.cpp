#include "widgets/flame_graph.h"

#include "base/units.h"
#include "query/tables/window_table.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>

namespace opscope {

FlameGraph::FlameGraph(QWidget* parent) : QAbstractScrollArea(parent)
{
    setFrameShape(NoFrame);
    setAccessibleName(tr("Flame graph"));
}

void FlameGraph::setReport(std::shared_ptr<const Report> report)
{
    m_report = std::move(report);
    m_current = {};
    zoomTo(Report::root());
}

void FlameGraph::setCurrent(RowId row)
{
    m_current = row;
    if (row && m_zoomed != Report::root() && boxOf(row).isEmpty())
        zoomTo(Report::root());
    viewport()->update();
}

void FlameGraph::zoomTo(RowId row)
{
    m_zoomed = row;
    m_boxes.clear();
    if (m_report && isVisible()) {
        const double onePixelShare = 1.0 / std::max(1, viewport()->width());
        m_boxes = layOutFlame(*m_report, row, onePixelShare);
    }
    const int levels = m_boxes.empty() ? 0 : static_cast<int>(m_report->rows[m_boxes.back().row].depth) + 1;
    verticalScrollBar()->setRange(0, std::max(0, levels * rowHeightPx() - viewport()->height()));
    verticalScrollBar()->setPageStep(viewport()->height());
    verticalScrollBar()->setSingleStep(rowHeightPx());
    viewport()->update();
}

QRectF FlameGraph::shapeOf(const FlameBox& box) const
{
    const double topPx =
        static_cast<double>(m_report->rows[box.row].depth) * rowHeightPx() - verticalScrollBar()->value();
    return {box.left * viewport()->width(), topPx, box.width * viewport()->width(), static_cast<double>(rowHeightPx())};
}

QRectF FlameGraph::boxOf(RowId row) const
{
    const auto box = std::find_if(m_boxes.begin(), m_boxes.end(), [&](const FlameBox& b) { return b.row == row; });
    return box == m_boxes.end() ? QRectF() : shapeOf(*box);
}

RowId FlameGraph::rowAt(QPointF position) const
{
    const auto box =
        std::find_if(m_boxes.begin(), m_boxes.end(), [&](const FlameBox& b) { return shapeOf(b).contains(position); });
    return box == m_boxes.end() ? RowId() : box->row;
}

QColor FlameGraph::colorOf(const FlameBox& box) const
{
    if (m_report->baseline) {
        const Change change = m_report->change(box.row);
        if (!change.isReal())
            return colors::neutralFill();
        // The colour deepens with the change, up to a change of 100%.
        const double strength = std::min(1.0, std::abs(change.percent.value_or(100)) / 100);
        return colors::tinted(change.micros > 0 ? colors::worse() : colors::better(), 0.2 + 0.35 * strength);
    }
    if (box.row == Report::root())
        return colors::neutralFill();
    return box.gradient ? colors::quiet(Hue::Structure) : colors::amount();
}

void FlameGraph::paintEvent(QPaintEvent* /*event*/)
{
    constexpr double kNarrowestLabelPx = 28;
    QPainter painter(viewport());
    for (const FlameBox& box : m_boxes) {
        const QRectF shape = shapeOf(box).adjusted(0, 0, box.width * viewport()->width() > 3 ? -1 : 0, -1);
        if (shape.bottom() < 0 || shape.top() > viewport()->height())
            continue;
        const bool isAboveZoomed = m_report->rows[box.row].depth < m_report->rows[m_zoomed].depth;
        const QColor fill = colors::tinted(colorOf(box), isAboveZoomed ? 0.55 : 1);
        painter.fillRect(shape, fill);
        painter.setPen(QPen(colors::labelOn(fill), 2));
        if (box.row == m_current)
            painter.drawRect(shape.adjusted(1, 1, -1, -1));
        if (shape.width() < kNarrowestLabelPx)
            continue;
        const RowLabel name = box.row == Report::root() ? RowLabel{"All"} : labelOf(*m_report, box.row);
        const QString label = shown(name.name + " " + name.remark, 120) + "  " + roundTimeText(m_report->size(box.row));
        painter.drawText(shape.adjusted(4, 0, -2, 0), Qt::AlignVCenter,
                         fontMetrics().elidedText(label, Qt::ElideRight, static_cast<int>(shape.width()) - 6));
    }
}

bool FlameGraph::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::Show)
        zoomTo(m_zoomed);
    if (event->type() != QEvent::ToolTip)
        return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text;
    if (const RowId row = rowAt(help->pos())) {
        const auto time = [&](const Figures& figures) { return timeText(m_report->micros(figures)); };
        text = tr("%1\nTotal %2 (%3), self %4")
                   .arg(row == Report::root() ? tr("All") : shown(m_report->name(row)), time(m_report->total(row)),
                        percentText(m_report->share(m_report->total(row))), time(m_report->self(row)));
        if (m_report->isSortedByWall())
            text += tr("\nWall time %1").arg(timeText(m_report->size(row)));
        if (m_report->baseline)
            text += tr("\nChange %1 (%2)")
                        .arg(toQt(units::signedTime(m_report->change(row).micros)),
                             toQt(describePercent(m_report->change(row))));
    }
    QToolTip::showText(help->globalPos(), text.isEmpty() ? text : tooltipFor(text), this);
    return true;
}

void FlameGraph::resizeEvent(QResizeEvent* /*event*/)
{
    zoomTo(m_zoomed);
}

void FlameGraph::mousePressEvent(QMouseEvent* event)
{
    const RowId row = rowAt(event->position());
    if (!row)
        return;
    if (event->button() == Qt::LeftButton)
        zoomTo(row);
    m_current = row;
    Q_EMIT picked(row);
}

void FlameGraph::keyPressEvent(QKeyEvent* event)
{
    if (m_boxes.empty())
        return;
    const RowId from = m_current && !boxOf(m_current).isEmpty() ? m_current : m_zoomed;
    const auto box = std::find_if(m_boxes.begin(), m_boxes.end(), [&](const FlameBox& b) { return b.row == from; });
    const auto child =
        std::find_if(box, m_boxes.end(), [&](const FlameBox& b) { return m_report->rows[b.row].parent == from; });
    const auto ifOnSameLevel = [&](RowId row) {
        return m_report->rows[row].depth == m_report->rows[from].depth ? row : RowId();
    };
    RowId to;
    if (event->key() == Qt::Key_Up)
        to = m_report->rows[from].parent;
    else if (event->key() == Qt::Key_Down)
        to = child == m_boxes.end() ? RowId() : child->row;
    else if (event->key() == Qt::Key_Left)
        to = box == m_boxes.begin() ? RowId() : ifOnSameLevel((box - 1)->row);
    else if (event->key() == Qt::Key_Right)
        to = box + 1 == m_boxes.end() ? RowId() : ifOnSameLevel((box + 1)->row);
    else if (event->key() == Qt::Key_Return)
        zoomTo(from);
    else if (event->key() == Qt::Key_Home)
        zoomTo(Report::root());
    else
        QAbstractScrollArea::keyPressEvent(event);
    if (to) {
        m_current = to;
        Q_EMIT picked(to);
    }
    viewport()->update();
}

void FlameGraph::contextMenuEvent(QContextMenuEvent* event)
{
    if (m_current)
        Q_EMIT menuRequested(event->globalPos());
}

} // namespace opscope
