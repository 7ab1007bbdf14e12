#include "views/timeline/timeline_view.h"

#include "query/job/job.h"
#include "views/timeline/path_line.h"
#include "widgets/theme.h"

#include <QEvent>
#include <QScrollBar>

#include <algorithm>

namespace opscope {
namespace {

/// The scene's cost grows with its items, and nobody scrolls through more than this.
constexpr std::uint32_t kMostTracks = 5000;

} // namespace

TimelineView::TimelineView(QWidget* parent) : QGraphicsView(parent)
{
    setScene(new QGraphicsScene(this));
    setAlignment(Qt::AlignLeft | Qt::AlignTop);
    setFrameShape(NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setViewportUpdateMode(FullViewportUpdate);
    setInteractive(false);
    // A graphics view would swallow the files that are dropped on the window.
    setAcceptDrops(false);
    viewport()->setAcceptDrops(false);
    setAccessibleName(tr("Timeline"));
    rebuildScene();
}

std::shared_ptr<const void> TimelineView::setTimeline(std::shared_ptr<const Timeline> timeline)
{
    if (!timeline) {
        m_collapsed.clear();
        m_foldedByUser.clear();
        m_selection = {};
    }
    m_arrows.clear();
    m_canvas.highlight.reset();
    auto previous = std::exchange(m_canvas.timeline, std::move(timeline));
    findPartners();
    rebuildScene();
    return previous;
}

void TimelineView::rebuildScene()
{
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.9);
    m_canvas.slices.reset(small);
    m_canvas.rowPx = QFontMetrics(small).height() + 3;
    m_canvas.gutterPx = fontMetrics().horizontalAdvance('0') * 19;
    scene()->clear();
    m_canvas.trackTops.clear();
    m_canvas.foldedRankTops.clear();
    m_lacksTracks = false;
    double topPx = 0;
    const auto add = [&](BandItem* item) {
        item->setY(topPx);
        scene()->addItem(item);
        topPx += item->heightPx();
    };
    if (timeline() != nullptr) {
        DeviceId previousDevice;
        RankId previousRank;
        std::uint32_t openCount = 0;
        for (const TrackId id : timeline()->tracks.ids()) {
            const DeviceId device = timeline()->tracks[id].device;
            const RankId rank = timeline()->profile().devices[device].rank;
            const bool isInFoldedRank = isFolded(rank);
            if (rank != std::exchange(previousRank, rank) && !timeline()->activityOfRank.empty()) {
                if (isInFoldedRank)
                    m_canvas.foldedRankTops[rank] = topPx;
                add(new RankItem(m_canvas, rank, isInFoldedRank));
            }
            const bool isPastLimit = !isInFoldedRank && ++openCount > kMostTracks;
            const bool hidden = isInFoldedRank || isPastLimit || m_collapsed.contains(device);
            m_lacksTracks = m_lacksTracks || isPastLimit;
            if (device != previousDevice && !isPastLimit && !isInFoldedRank)
                add(new DeviceItem(m_canvas, device, hidden));
            previousDevice = device;
            m_canvas.trackTops.push_back(hidden ? -1 : topPx);
            if (!hidden)
                add(new TrackItem(m_canvas, id));
        }
    }
    setSceneRect(0, 0, 1, topPx);
    verticalScrollBar()->setSingleStep(m_canvas.rowPx);
    applyZoom();
}

void TimelineView::applyZoom()
{
    m_canvas.widthPx = viewport()->width();
    if (const Timeline* shown = timeline()) {
        m_canvas.scale = m_zoom ? m_zoom->keptWithin(shown->start, shown->end, m_canvas.plotPx())
                                : TimeScale::showing(shown->start, shown->end, m_canvas.plotPx());
    }
    viewport()->update();
    Q_EMIT axisChanged();
}

void TimelineView::setZoom(std::optional<TimeScale> zoom)
{
    m_zoom = zoom;
    applyZoom();
}

void TimelineView::setHighlight(std::shared_ptr<const Highlight> highlight)
{
    m_canvas.highlight = std::move(highlight);
    viewport()->update();
}

void TimelineView::setSelection(const Selection& selection)
{
    m_selection = selection;
    findPartners();
    viewport()->update();
}

void TimelineView::setRange(std::optional<Interval> range)
{
    m_range = range;
    viewport()->update();
}

void TimelineView::setArrowMode(ArrowMode mode)
{
    m_arrowMode = mode;
    viewport()->update();
}

void TimelineView::toggleDevice(DeviceId device)
{
    if (m_collapsed.erase(device) == 0)
        m_collapsed.insert(device);
    rebuildScene();
}

bool TimelineView::isFolded(RankId rank) const
{
    constexpr std::size_t kMostOpenRanks = 2;
    if (timeline() == nullptr || timeline()->activityOfRank.empty())
        return false;
    const auto chosen = m_foldedByUser.find(rank);
    return chosen != m_foldedByUser.end() ? chosen->second : timeline()->activityOfRank.size() > kMostOpenRanks;
}

void TimelineView::toggleRank(RankId rank)
{
    const bool wasFolded = isFolded(rank);
    m_foldedByUser[rank] = !wasFolded;
    rebuildScene();
}

void TimelineView::findPartners()
{
    const bool isCollective = timeline() != nullptr && m_selection.run &&
                              timeline()->profile().runs.work[m_selection.run] == WorkKind::Collective;
    m_partners = isCollective ? timeline()->index->job().partnersOf(m_selection.run) : std::vector<RunId>();
}

void TimelineView::scrollToRow(SliceRowId row)
{
    const TrackId track = timeline()->trackOf[row];
    scrollToTrack(track, row.index - timeline()->tracks[track].rows.first);
}

void TimelineView::scrollToTrack(TrackId track, std::uint32_t depth)
{
    if (const RankId rank = timeline()->profile().devices[timeline()->tracks[track].device].rank; isFolded(rank))
        toggleRank(rank);
    if (m_collapsed.contains(timeline()->tracks[track].device))
        toggleDevice(timeline()->tracks[track].device);
    const double topPx = m_canvas.trackTops[track] + 1.0 * depth * m_canvas.rowPx;
    const double offsetPx = topPx - verticalScrollBar()->value();
    if (offsetPx < 0 || offsetPx + m_canvas.rowPx > viewport()->height())
        verticalScrollBar()->setValue(static_cast<int>(topPx) - viewport()->height() / 2);
}

QRectF TimelineView::boxOf(RunId run) const
{
    return m_canvas.boxOf(run).translated(0, -verticalScrollBar()->value());
}

RunId TimelineView::runAt(QPoint position) const
{
    constexpr double kSlackPx = 3;
    const auto* item = dynamic_cast<const TrackItem*>(itemAt(position));
    if (item == nullptr || position.x() < m_canvas.gutterPx)
        return {};
    const auto depth = static_cast<std::uint32_t>(std::max(0.0, mapToScene(position).y() - item->y()) / m_canvas.rowPx);
    if (depth >= item->track().rows.size())
        return {};
    return timeline()->rows[SliceRowId(item->track().rows.first + depth)].nearest(
        timeline()->profile().runs, m_canvas.scale.timeAt(position.x() + 0.5 - m_canvas.gutterPx),
        static_cast<Ticks>(kSlackPx * m_canvas.scale.ticksPerPx));
}

void TimelineView::paintMarks(QPainter& painter, const QRectF& visible) const
{
    const auto xOf = [&](Ticks time) { return std::clamp(m_canvas.xOf(time), -1.0, visible.right() + 1); };
    if (m_range) {
        QColor veil = colors::accent();
        veil.setAlpha(30);
        painter.fillRect(
            QRectF(QPointF(xOf(m_range->start), visible.top()), QPointF(xOf(m_range->end), visible.bottom())), veil);
        for (const Ticks edge : {m_range->start, m_range->end})
            painter.fillRect(QRectF(xOf(edge), visible.top(), 1, visible.height()), colors::accent());
    }
    if (m_selection.counter)
        painter.fillRect(QRectF(xOf(m_selection.time), visible.top(), 1, visible.height()), palette().text());
    painter.setPen(QPen(palette().color(QPalette::Text), 1.5, Qt::DashLine));
    for (const RunId partner : m_partners) {
        const Profile& profile = timeline()->profile();
        const auto folded = m_canvas.foldedRankTops.find(profile.rankOf(partner));
        const double leftPx = xOf(profile.runs.start[partner]);
        const QRectF box = folded == m_canvas.foldedRankTops.end()
                               ? m_canvas.boxOf(partner)
                               : QRectF(leftPx, folded->second + 1,
                                        std::max(1.0, xOf(profile.runs.end(partner)) - leftPx), m_canvas.rowPx + 1);
        if (box.intersects(visible))
            painter.drawRect(box);
    }
    if (const QRectF box = m_selection.run ? m_canvas.boxOf(m_selection.run) : QRectF(); !box.isEmpty()) {
        painter.setPen(QPen(palette().color(QPalette::Text), 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(box);
    }
}

void TimelineView::paintEvent(QPaintEvent* event)
{
    m_canvas.drawn.clear();
    QGraphicsView::paintEvent(event);
}

void TimelineView::drawForeground(QPainter* painter, const QRectF& /*exposed*/)
{
    m_arrows.clear();
    if (timeline() == nullptr)
        return;
    const QRectF visible(m_canvas.gutterPx, verticalScrollBar()->value(), m_canvas.plotPx(), viewport()->height());
    painter->setClipRect(visible);
    if (m_canvas.highlight)
        paintCriticalPath(*painter, m_canvas);
    paintMarks(*painter, visible);
    auto [flows, complete] = chooseArrows(m_canvas, m_arrowMode, m_selection.run);
    m_arrows = std::move(flows);
    QColor faint = colors::mutedText();
    faint.setAlpha(150);
    painter->setRenderHint(QPainter::Antialiasing);
    for (const Flow& flow : m_arrows) {
        const bool isSelected = flow.from == m_selection.run || flow.to == m_selection.run;
        paintArrow(*painter, m_canvas, flow, isSelected ? palette().color(QPalette::Text) : faint);
    }
    if (complete && !m_lacksTracks)
        return;
    const QString remark = complete ? tr("Only the first %1 lanes are drawn; filter to see others").arg(kMostTracks)
                                    : tr("Some arrows are left out; zoom in to see all");
    const QRectF box = painter->boundingRect(visible.adjusted(0, 0, -10, -6), Qt::AlignRight | Qt::AlignBottom, remark);
    painter->fillRect(box.adjusted(-6, -2, 6, 2), colors::tinted(colors::warning(), 0.2));
    painter->setPen(palette().color(QPalette::Text));
    painter->drawText(box, remark);
}

void TimelineView::resizeEvent(QResizeEvent* event)
{
    QGraphicsView::resizeEvent(event);
    applyZoom();
}

void TimelineView::changeEvent(QEvent* event)
{
    QGraphicsView::changeEvent(event);
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange)
        rebuildScene();
}

} // namespace opscope
