#include "views/timeline/timeline_view.h"

#include "base/units.h"
#include "ranks/job.h"
#include "views/timeline/path_line.h"
#include "widgets/chart_parts.h"
#include "widgets/flat_style.h"
#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QScrollBar>

#include <QResizeEvent>
#include <algorithm>

namespace opscope {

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
    if (!timeline)
        m_selection = {};
    setArea({});
    m_arrows.clear();
    m_canvas.highlight.reset();
    auto previous = std::exchange(m_canvas.timeline, std::move(timeline));
    findPartners();
    rebuildScene();
    return previous;
}

void TimelineView::rebuildScene()
{
    const QFont small = fontOf(TextStyle::Small);
    m_canvas.slices.reset(small);
    m_canvas.rowPx = QFontMetrics(small).height() + kTightPx;
    m_canvas.gutterPx = fontMetrics().horizontalAdvance('0') * 22;
    scene()->clear();
    m_pinnedItems.clear();
    m_canvas.foldedRankTops.clear();
    m_canvas.layout =
        timeline() != nullptr ? m_arrangement.layOut(*timeline(), m_canvas.rowPx, viewport()->height()) : Layout();
    for (const Band& band : m_canvas.layout.bands) {
        BandItem* item = nullptr;
        if (band.track)
            item = new TrackItem(m_canvas, band);
        else if (band.device)
            item = new DeviceItem(m_canvas, band);
        else
            item = new RankItem(m_canvas, band);
        scene()->addItem(item);
        if (band.isPinned)
            m_pinnedItems.push_back(item);
        if (band.rank && band.isFolded)
            m_canvas.foldedRankTops[band.rank] = band.topPx;
    }
    setSceneRect(0, 0, 1, m_canvas.layout.heightPx);
    verticalScrollBar()->setSingleStep(m_canvas.rowPx);
    movePinnedItems();
    applyZoom();
    Q_EMIT arrangementChanged();
}

void TimelineView::movePinnedItems()
{
    // If the pinned tracks leave no room for the others, they scroll away as the others do.
    const bool leavesRoom = m_canvas.layout.pinnedPx + 4 * m_canvas.rowPx <= viewport()->height();
    m_canvas.pinShiftPx = leavesRoom ? verticalScrollBar()->value() : 0;
    for (BandItem* item : m_pinnedItems)
        item->setY(m_canvas.topOf(item->band()));
}

void TimelineView::scrollContentsBy(int dx, int dy)
{
    movePinnedItems();
    QGraphicsView::scrollContentsBy(dx, dy);
}

void TimelineView::applyZoom()
{
    m_canvas.widthPx = viewport()->width();
    if (const Timeline* shown = timeline(); shown != nullptr && !m_followsScale) {
        m_canvas.scale = m_zoom ? m_zoom->keptWithin(shown->start, shown->end, m_canvas.plotPx())
                                : TimeScale::showing(shown->home.start, shown->home.end, m_canvas.plotPx());
    }
    viewport()->update();
    Q_EMIT axisChanged();
}

void TimelineView::setZoom(std::optional<TimeScale> zoom)
{
    m_zoom = zoom;
    applyZoom();
}

void TimelineView::followScale(const TimeScale& scale)
{
    m_followsScale = true;
    m_canvas.scale = scale;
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

void TimelineView::setColouring(ColourBy by)
{
    m_canvas.slices.colourBy(by);
    viewport()->update();
}

void TimelineView::setMarkTimes(std::vector<Ticks> times)
{
    m_markTimes = std::move(times);
    viewport()->update();
}

void TimelineView::setArea(std::optional<Area> area)
{
    if (!area && !m_area)
        return;
    m_area = std::move(area);
    viewport()->update();
    Q_EMIT areaChanged();
}

void TimelineView::rearrange(const std::function<void(Arrangement&)>& change)
{
    Arrangement changed = m_arrangement;
    change(changed);
    Q_EMIT rearranged(changed);
}

void TimelineView::setArrangement(const Arrangement& arrangement)
{
    m_arrangement = arrangement;
    rebuildScene();
}

void TimelineView::findPartners()
{
    const bool isCollective = timeline() != nullptr && m_selection.slice &&
                              timeline()->profile().slices.work[m_selection.slice] == WorkKind::Collective;
    m_partners = isCollective ? jobOf(*timeline()->index).partnersOf(m_selection.slice) : std::vector<SliceId>();
}

void TimelineView::scrollToRow(SliceRowId row)
{
    const TrackId track = timeline()->trackOf[row];
    scrollToTrack(track, row.index - timeline()->tracks[track].rows.first);
}

void TimelineView::scrollToTrack(TrackId track, std::uint32_t depth)
{
    if (m_canvas.layout.bandOf(track) == nullptr)
        rearrange([&](Arrangement& lanes) { lanes.reveal(*timeline(), timeline()->tracks[track]); });
    const Band* band = m_canvas.layout.bandOf(track);
    if (band == nullptr)
        return;
    const int coveredPx = band->isPinned ? 0 : m_canvas.layout.pinnedPx;
    const int belowTopPx = static_cast<int>(depth) * band->rowPx;
    const int offsetPx = topOf(*band) + belowTopPx;
    // The view moves no further than it must, so that the accelerator's lanes stay in sight if they can.
    const int excessPx = offsetPx + std::min(band->heightPx - belowTopPx, 2 * band->rowPx) - viewport()->height();
    if (offsetPx < coveredPx)
        verticalScrollBar()->setValue(band->topPx + belowTopPx - coveredPx);
    else if (offsetPx + band->rowPx > viewport()->height())
        verticalScrollBar()->setValue(verticalScrollBar()->value() + excessPx);
}

void TimelineView::scrollToRank(RankId rank)
{
    if (m_arrangement.isFolded(*timeline(), rank))
        rearrange([&](Arrangement& lanes) { lanes.toggleRank(*timeline(), rank); });
    const std::vector<Band>& bands = m_canvas.layout.bands;
    if (const auto title = std::ranges::find(bands, rank, &Band::rank); title != bands.end())
        verticalScrollBar()->setValue(title->topPx - m_canvas.layout.pinnedPx);
}

int TimelineView::topOf(const Band& band) const
{
    return m_canvas.topOf(band) - verticalScrollBar()->value();
}

const Band* TimelineView::bandAt(int yPx) const
{
    // The pinned bands come first in the layout, so they are found before the bands that they cover.
    const std::vector<Band>& bands = m_canvas.layout.bands;
    const auto found = std::ranges::find_if(
        bands, [&](const Band& band) { return topOf(band) <= yPx && yPx < topOf(band) + band.heightPx; });
    return found == bands.end() ? nullptr : &*found;
}

SliceRowId TimelineView::rowBeside(SliceRowId row, Direction direction) const
{
    const int step = static_cast<int>(direction);
    const TrackId track = timeline()->trackOf[row];
    const IdRange<SliceRowId> own = timeline()->tracks[track].rows;
    if (const std::int64_t next = std::int64_t{row.index} + step; next >= own.first && next < own.last)
        return SliceRowId(static_cast<std::size_t>(next));
    const Layout& layout = m_canvas.layout;
    for (int position = layout.positionOf[track] + step; position >= 0 && position < std::ssize(layout.bands);
         position += step) {
        const TrackId other = layout.bands[static_cast<std::size_t>(position)].track;
        if (const auto rows = other ? timeline()->tracks[other].rows : IdRange<SliceRowId>(); !rows.empty())
            return SliceRowId(direction == Direction::Back ? rows.last - 1 : rows.first);
    }
    return {};
}

const InstantEvent* TimelineView::instantAt(QPoint position) const
{
    constexpr int kSlackPx = 5;
    const Band* band = bandAt(position.y());
    if (band == nullptr || !band->track || position.x() < m_canvas.gutterPx ||
        position.y() > topOf(*band) + 2 * kSlackPx)
        return nullptr;
    const std::span<const InstantEvent> instants = timeline()->tracks[band->track].instants;
    const auto next = std::ranges::lower_bound(
        instants, m_canvas.scale.timeAt(position.x() - m_canvas.gutterPx - kSlackPx), {}, &InstantEvent::time);
    return next != instants.end() && m_canvas.xOf(next->time) <= position.x() + kSlackPx ? &*next : nullptr;
}

QRectF TimelineView::boxOf(SliceId slice) const
{
    return m_canvas.boxOf(slice).translated(0, -verticalScrollBar()->value());
}

SliceId TimelineView::sliceAt(QPoint position) const
{
    constexpr double kSlackPx = 3;
    const Band* band = bandAt(position.y());
    if (band == nullptr || !band->track || position.x() < m_canvas.gutterPx)
        return {};
    const IdRange<SliceRowId> rows = timeline()->tracks[band->track].rows;
    const auto depth = static_cast<std::uint32_t>((position.y() - topOf(*band)) / band->rowPx);
    if (depth >= rows.size())
        return {};
    return timeline()->rows[SliceRowId(rows.first + depth)].nearest(
        timeline()->profile().slices, m_canvas.scale.timeAt(position.x() + 0.5 - m_canvas.gutterPx),
        static_cast<Ticks>(kSlackPx * m_canvas.scale.ticksPerPx));
}

QString TimelineView::describeEventAt(QPoint position) const
{
    const Profile& profile = timeline()->profile();
    const auto time = [&](Ticks ticks) { return toQt(units::exactTime(ticks, profile.ticksPerMicro)); };
    if (const InstantEvent* instant = instantAt(position))
        return QString("<qt><b>%1</b><br>%2")
            .arg(html(profile.strings[instant->name], 240), tr("at %1").arg(time(instant->time)));
    if (const SliceId slice = sliceAt(position)) {
        const OpId op = profile.slices.op[slice];
        const std::string_view type = op ? profile.strings[profile.ops[op].type] : "";
        return QString("<qt><b>%1</b><br>%2%3")
            .arg(html(profile.name(slice), 240),
                 type.empty() || type == profile.name(slice) ? QString() : html(type, 80) + "<br>",
                 tr("%1, from %2").arg(time(profile.slices.duration[slice]), time(profile.slices.start[slice])));
    }
    const Band* band = position.x() >= m_canvas.gutterPx ? bandAt(position.y()) : nullptr;
    const Ticks moment = m_canvas.scale.timeAt(position.x() - m_canvas.gutterPx);
    for (const ExplainedGap& gap :
         band != nullptr && band->track ? timeline()->tracks[band->track].gaps : std::span<const ExplainedGap>()) {
        if (gap.time.start <= moment && moment < gap.time.end)
            return tooltipFor(shown(labelsOf(profile, gap).front()));
    }
    return {};
}

bool TimelineView::toggleHeadingAt(QPoint position)
{
    const Band* found = bandAt(position.y());
    Band band = found != nullptr ? *found : Band();
    if (band.opensDevice && position.x() < kFoldHandlePx)
        band.device = timeline()->tracks[band.track].device;
    if (band.device)
        rearrange([&](Arrangement& lanes) { lanes.toggleDevice(*timeline(), band.device); });
    else if (band.rank)
        rearrange([&](Arrangement& lanes) { lanes.toggleRank(*timeline(), band.rank); });
    return band.device || band.rank;
}

void TimelineView::paintArea(QPainter& painter, const QRectF& visible) const
{
    if (!m_area)
        return;
    const double leftPx = std::clamp(m_canvas.xOf(m_area->time.start), -1.0, visible.right() + 1);
    const double rightPx = std::clamp(m_canvas.xOf(m_area->time.end), -1.0, visible.right() + 1);
    QRectF box;
    for (const TrackId track : m_area->tracks) {
        if (const Band* band = m_canvas.layout.bandOf(track))
            box |= QRectF(leftPx, m_canvas.topOf(*band), rightPx - leftPx, band->heightPx - 1);
    }
    QColor veil = colors::accent();
    veil.setAlpha(45);
    painter.fillRect(box, veil);
    painter.setPen(colors::accent());
    painter.drawRect(box);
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
    for (const Ticks time : m_markTimes)
        painter.fillRect(QRectF(xOf(time), visible.top(), 1, visible.height()), colors::warning());
    if (m_selection.counter)
        painter.fillRect(QRectF(xOf(m_selection.time), visible.top(), 1, visible.height()), palette().text());
    painter.setPen(QPen(palette().color(QPalette::Text), 1.5, Qt::DashLine));
    for (const SliceId partner : m_partners) {
        const QRectF box = m_canvas.boxOrFoldedPlaceOf(partner);
        if (box.intersects(visible))
            painter.drawRect(box);
    }
    if (const QRectF box = m_selection.slice ? m_canvas.boxOf(m_selection.slice) : QRectF(); !box.isEmpty()) {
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
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange))
        paintFocusRing(*painter, visible.adjusted(-m_canvas.gutterPx, 0, 0, 0));
    painter->setClipRect(visible);
    if (m_canvas.highlight)
        paintCriticalPath(*painter, m_canvas);
    paintArea(*painter, visible);
    paintMarks(*painter, visible);
    auto [flows, complete] = chooseArrows(m_canvas, m_arrowMode, m_selection.slice);
    m_arrows = std::move(flows);
    QColor faint = colors::mutedText();
    faint.setAlpha(150);
    painter->setRenderHint(QPainter::Antialiasing);
    for (const Flow& flow : m_arrows) {
        const bool isSelected = flow.from == m_selection.slice || flow.to == m_selection.slice;
        paintArrow(*painter, m_canvas, flow, isSelected ? palette().color(QPalette::Text) : faint);
    }
    if (complete && !m_canvas.layout.lacksTracks)
        return;
    const QString remark =
        complete ? tr("Only the first %1 lanes are drawn; filter to see others").arg(Arrangement::kMostTracks)
                 : tr("Some arrows are left out; zoom in to see all");
    paintRemark(*painter, visible, remark);
}

void TimelineView::resizeEvent(QResizeEvent* event)
{
    QGraphicsView::resizeEvent(event);
    if (event->size().height() != event->oldSize().height())
        rebuildScene();
    else
        applyZoom();
}

void TimelineView::changeEvent(QEvent* event)
{
    QGraphicsView::changeEvent(event);
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange)
        rebuildScene();
}

} // namespace opscope
