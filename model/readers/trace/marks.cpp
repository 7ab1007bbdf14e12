#include "readers/trace/marks.h"

#include "passes/nesting.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <bit>

namespace opscope {
namespace {

/// Returns the first slice of the mark's lane that starts at or after the mark, or none if there is no such slice.
SliceId nextSlice(const Events& events, const Mark& mark)
{
    const IdRange<SliceId> lane = events.lane(mark.lane).slices;
    const SliceId earlier = events.slices.lastStartedBy(lane, mark.time - 1);
    const std::uint32_t next = earlier ? earlier.index + 1 : lane.first;
    return next < lane.last ? SliceId(next) : SliceId();
}

/// Returns the name for one series of a counter event, which may have several. The series is left out of the name where
/// it adds nothing.
StringId counterName(ProfileBuilder& builder, const Mark& mark)
{
    const std::string_view series = builder[mark.category];
    if (mark.name == mark.category || series == "value" || series == "bytes")
        return mark.name;
    return builder.intern(fmt::format("{} {}", builder[mark.name], series));
}

} // namespace

std::vector<FlowLeg> flowLegs(const Events& events, const std::function<bool(const Mark&)>& wanted)
{
    std::vector<const Mark*> points;
    for (const Mark& mark : events.marks) {
        if (mark.isFlowPoint() && wanted(mark))
            points.push_back(&mark);
    }
    const auto order = [](const Mark* mark) {
        return std::tuple(mark->category.index, mark->id, mark->time, mark->kind != Mark::Kind::FlowStart);
    };
    std::stable_sort(points.begin(), points.end(), [&](const Mark* a, const Mark* b) { return order(a) < order(b); });
    std::vector<FlowLeg> legs;
    for (std::size_t i = 1; i < points.size(); ++i) {
        const Mark& from = *points[i - 1];
        const Mark& to = *points[i];
        const bool goesOn = from.kind == Mark::Kind::FlowStart || from.kind == Mark::Kind::FlowStep;
        if (from.category == to.category && from.id == to.id && goesOn && to.kind != Mark::Kind::FlowStart)
            legs.push_back({&from, &to});
    }
    return legs;
}

std::vector<Arrow> arrowsOf(const Events& events)
{
    const std::vector<FlowLeg> legs = flowLegs(events, [](const Mark&) { return true; });
    if (legs.empty())
        return {};

    // An arrow may end in any slice, even one that cannot be a parent, so the nesting is worked out anew here.
    const auto anySlice = [](SliceId) { return true; };
    PerSlice<SliceId> around(events.sliceIds());
    for (const LaneId lane : events.lanes())
        forEachParent(events.slices, events.lane(lane).slices, anySlice,
                      [&](SliceId slice, SliceId outer) { around[slice] = outer; });
    const auto sliceAt = [&](const Mark& mark) {
        if (mark.kind == Mark::Kind::FlowEndBeforeSlice)
            return nextSlice(events, mark);
        return innermostAt(events.slices, events.lane(mark.lane).slices, mark.time, anySlice, around);
    };

    std::vector<Arrow> arrows;
    for (const FlowLeg& leg : legs) {
        const Arrow arrow{sliceAt(*leg.from), sliceAt(*leg.to), leg.from->name};
        if (arrow.from && arrow.to && arrow.from != arrow.to)
            arrows.push_back(arrow);
    }
    return arrows;
}

void addCounters(Events& events, bool areBytes)
{
    ProfileBuilder& builder = events.builder;
    absl::flat_hash_map<std::tuple<DeviceId, StringId, StringId>, CounterId> counters;
    for (const Mark& mark : events.marks) {
        if (mark.kind != Mark::Kind::CounterValue)
            continue;
        const DeviceId device = events.lane(mark.lane).device;
        CounterId& counter = counters[{device, mark.name, mark.category}];
        if (!counter) {
            const bool isBytes = areBytes || builder[mark.category] == "bytes";
            counter = builder.addCounter({.device = device, .name = counterName(builder, mark), .isBytes = isBytes});
        }
        builder.addSample(counter, {mark.time, std::bit_cast<double>(mark.id)});
    }
}

} // namespace opscope
