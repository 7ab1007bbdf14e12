#include "readers/trace/marks.h"

#include "readers/trace/nesting.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <bit>

namespace opscope {
namespace {

RunId nextSlice(Events& events, const Mark& mark)
{
    const IdRange<RunId> range = events.lane(mark.lane).runs;
    const auto& starts = events.runs.start;
    const auto found = std::lower_bound(starts.begin() + range.first, starts.begin() + range.last, mark.time);
    return found == starts.begin() + range.last ? RunId() : RunId(static_cast<std::size_t>(found - starts.begin()));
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

void addFlows(Events& events)
{
    const std::vector<FlowLeg> legs = flowLegs(events, [](const Mark&) { return true; });
    if (legs.empty())
        return;
    const Nesting nesting(events, [](RunId) { return true; });
    for (const FlowLeg& leg : legs) {
        const RunId source = nesting.around(leg.from->lane, leg.from->time);
        const RunId target = leg.to->kind == Mark::Kind::FlowEndBeforeSlice
                                 ? nextSlice(events, *leg.to)
                                 : nesting.around(leg.to->lane, leg.to->time);
        if (source && target && source != target)
            events.builder.draft().flows.push_back({source, target, FlowKind::Other});
    }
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
            const bool oneName =
                mark.name == mark.category || builder[mark.category] == "value" || builder[mark.category] == "bytes";
            const StringId name =
                oneName ? mark.name : builder.intern(fmt::format("{} {}", builder[mark.name], builder[mark.category]));
            counter = builder.draft().counters.add({device, name, isBytes});
        }
        builder.draft().counters[counter].samples.push_back({mark.time, std::bit_cast<double>(mark.id)});
    }
}

} // namespace opscope
