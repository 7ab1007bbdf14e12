#include "views/tables/memory_charts.h"

#include "profile/frames.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

namespace opscope {
namespace {

Axis axisOf(Interval time)
{
    return {.least = static_cast<double>(time.start), .most = static_cast<double>(time.end)};
}

/// All owners have the hue of memory. Neighbours differ in how deep it is, and the legend lists them in their order.
QColor colorOfBand(std::size_t band, std::size_t bandCount)
{
    constexpr auto kDepths = std::to_array({1.0, 0.45, 0.78, 0.28, 0.62, 0.88});
    if (band == 0 || band + 1 == bandCount)
        return colors::tinted(colors::text(), band == 0 ? 0.3 : 0.16);
    const QColor memory = colors::isDark() ? colors::of(Hue::Memory).lighter(160) : colors::of(Hue::Memory);
    return colors::tinted(memory, kDepths[(band - 1) % kDepths.size()]);
}

QString describeBlock(const Profile& profile, const SegmentMap::Block& block)
{
    const QString size = toQt(units::bytes(static_cast<double>(block.bytes)));
    if (!block.op)
        return tr("%1, with no stack").arg(size);
    return tr("%1, taken by %2\n%3")
        .arg(size, shown(profile.strings[profile.ops[block.op].type], 80),
             shown(frameLabel(profile, ownFrame(profile, profile.codeStack(block.op))), 120));
}

} // namespace

AreaChart::Content contentOf(const MemoryChart& chart, const Profile& profile, const LiveMemory& memory)
{
    constexpr std::size_t kMostFailures = 20;
    const Pool& pool = *memory.pool;
    // The axis is in ticks, or in events where the recording has no times.
    const auto timeLabel = [lacksTimes = profile.lacksTimes, ticksPerMicro = profile.ticksPerMicro](double ticks) {
        const Ticks time = std::llround(ticks);
        return lacksTimes ? tr("event %1").arg(time) : toQt(units::exactTime(time, ticksPerMicro));
    };
    AreaChart::Content content{.limitName = tr("reserved"),
                               .capacity = static_cast<double>(pool.capacityBytes.value_or(0)),
                               .highest = static_cast<double>(pool.bytesAt(memory.peak)),
                               .across = axisOf(memory.interval),
                               .ofColumns = axisOf(chart.interval),
                               .acrossLabel = timeLabel,
                               .valueLabel = roundBytesText};
    for (std::size_t band = 0; band < chart.bands.size(); ++band)
        content.bands.push_back({shown(chart.bands[band], 120), colorOfBand(band, chart.bands.size())});
    for (const MemoryChart::Column& column : chart.columns) {
        content.columns.push_back({column.bytes, column.reservedBytes});
        content.highest = std::max(content.highest, column.reservedBytes);
    }
    const auto mark = [&](Ticks time, const QString& label, bool isAlarm) {
        if (time >= memory.interval.start && time <= memory.interval.end)
            content.marks.push_back({static_cast<double>(time), label, isAlarm});
    };
    for (const RankStep& step : profile.steps.of(pool.rank))
        mark(step.extent.start, tr("step %1").arg(profile.steps[step.step].number), false);
    const std::span failures(pool.counter().failures);
    for (const OutOfMemory& failure : failures.last(std::min(failures.size(), kMostFailures)))
        mark(pool.timeOf(failure.sample), tr("out of memory"), true);
    return content;
}

RowChart::Content contentOf(const std::shared_ptr<const SegmentMap>& map, const IndexPtr& index)
{
    const QColor inUse = colorOfBand(1, 3);
    RowChart::Content content{.rest = colors::neutralFill(),
                              .legend = {{tr("blocks in use"), inUse}, {toQt(map->describe()), colors::neutralFill()}},
                              .label = roundBytesText};
    for (const SegmentMap::Segment& segment : map->segments) {
        const auto bytes = static_cast<double>(segment.range.bytes);
        RowChart::Row& row = content.rows.emplace_back(RowChart::Row{.name = roundBytesText(bytes), .length = bytes});
        row.remark = tr("%1 in use").arg(percentText(static_cast<double>(segment.usedBytes) / bytes, 0)) +
                     (segment.range.isPrivate ? tr(", private") : QString());
        for (const SegmentMap::Block& block : segment.blocks)
            row.parts.push_back({static_cast<double>(block.offsetBytes), static_cast<double>(block.bytes), inUse});
    }
    content.describe = [map, index](int row, int part) {
        const SegmentMap::Segment& segment = map->segments[static_cast<std::size_t>(row)];
        if (part >= 0)
            return describeBlock(index->profile(), segment.blocks[static_cast<std::size_t>(part)]);
        return tr("A segment of %1 at 0x%2, with %3 in %4")
            .arg(roundBytesText(static_cast<double>(segment.range.bytes)), QString::number(segment.range.address, 16),
                 roundBytesText(static_cast<double>(segment.usedBytes)),
                 countedText(std::ssize(segment.blocks), "block"));
    };
    return content;
}

} // namespace opscope
