#include "readers/trace/marks.h"

#include "readers/trace/nesting.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <bit>

namespace opscope {
namespace {

bool isFlowPoint(const Mark& mark)
{
    return mark.phase == 's' || mark.phase == 't' || mark.phase == 'f' || mark.phase == 'g';
}

RunId nextSlice(Events& events, const Mark& mark)
{
    const IdRange<RunId> range = events.lane(mark.lane).runs;
    const auto& starts = events.runs.start;
    const auto found = std::lower_bound(starts.begin() + range.first, starts.begin() + range.last, mark.time);
    return found == starts.begin() + range.last ? RunId() : RunId(static_cast<std::size_t>(found - starts.begin()));
}

} // namespace

void forEachFlowLeg(Events& events, const std::function<bool(const Mark&)>& wanted,
                    const std::function<void(const Mark&, const Mark&)>& use)
{
    std::vector<const Mark*> points;
    for (const Mark& mark : events.marks) {
        if (isFlowPoint(mark) && wanted(mark))
            points.push_back(&mark);
    }
    const auto order = [](const Mark* mark) {
        return std::tuple(mark->category.index, mark->id, mark->time, mark->phase != 's');
    };
    std::stable_sort(points.begin(), points.end(), [&](const Mark* a, const Mark* b) { return order(a) < order(b); });
    for (std::size_t i = 1; i < points.size(); ++i) {
        const Mark& from = *points[i - 1];
        const Mark& to = *points[i];
        if (from.category == to.category && from.id == to.id && (from.phase == 's' || from.phase == 't') &&
            to.phase != 's')
            use(from, to);
    }
}

void addFlows(Events& events, FlowKind kind)
{
    if (std::none_of(events.marks.begin(), events.marks.end(), isFlowPoint))
        return;
    const Nesting nesting(events, [](RunId) { return true; });
    forEachFlowLeg(
        events, [](const Mark&) { return true; },
        [&](const Mark& from, const Mark& to) {
            const RunId source = nesting.around(from.lane, from.time);
            const RunId target = to.phase == 'g' ? nextSlice(events, to) : nesting.around(to.lane, to.time);
            if (source && target && source != target)
                events.builder.draft().flows.push_back({source, target, kind});
        });
}

void addCounters(Events& events, bool areBytes)
{
    ProfileBuilder& builder = events.builder;
    absl::flat_hash_map<std::tuple<DeviceId, StringId, StringId>, CounterId> counters;
    for (const Mark& mark : events.marks) {
        if (mark.phase != 'C')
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
