#include "readers/xspace/xspace_relations.h"

#include "base/text.h"
#include "readers/xspace/xspace_keys.h"

#include <absl/container/flat_hash_map.h>
#include <re2/re2.h>

#include <set>

namespace opscope {
namespace {

using Work = XSpaceLines::Work;

using xspace::kCorrelation;
const NumberKey kProducerType{"_pt"};
const NumberKey kProducer{"_p"};
const NumberKey kConsumerType{"_ct"};
const NumberKey kConsumer{"_c"};
const NumberKey kGroupId{"group_id"};
const NumberKey kStepNumber{"step_num"};
const TextKey kStepName{"step_name"};

void findRoles(Events& events, const XSpaceLines& lines, SliceRelations& relations)
{
    for (const SliceId slice : events.sliceIds()) {
        const Work work = lines.workOf(slice);
        if (work == Work::Host && events.name(slice).starts_with('$')) {
            events.builder.markPythonFrame(slice);
        } else if (work == Work::Host) {
            relations.roles[slice] = SliceRole::HostWork;
            if (const auto id = events.number(slice, kCorrelation))
                relations.launchCalls.push_back({slice, *id});
        } else if (work == Work::GpuStream) {
            relations.roles[slice] = SliceRole::StreamWork;
            if (const auto id = events.number(slice, kCorrelation))
                relations.launchedWork.push_back({slice, *id});
        } else if (work == Work::TpuOps) {
            relations.roles[slice] = SliceRole::ProgramOp;
            relations.causes.push_back({slice, lines.moduleAround(slice)});
        }
    }
}

/// Says whether an event is only the runtime's bookkeeping. An arrow to or from such an event would be clutter.
bool isBookkeeping(std::string_view name)
{
    return name.starts_with("ThreadpoolListener::") || name.starts_with("end: ");
}

/// Links work that is handed to another thread with its cause. The producer and the consumer state the same type and
/// id.
void findHandovers(Events& events, const XSpaceLines& lines, SliceRelations& relations)
{
    using Context = std::pair<std::int64_t, std::int64_t>;
    const auto contextOf = [&](SliceId slice, const NumberKey& typeKey,
                               const NumberKey& idKey) -> std::optional<Context> {
        const auto type = events.number(slice, typeKey);
        const auto id = type ? events.number(slice, idKey) : std::nullopt;
        if (!id)
            return std::nullopt;
        return Context(*type, *id);
    };

    absl::flat_hash_map<Context, SliceId> producers;
    for (const SliceId slice : events.sliceIds()) {
        if (const auto context = contextOf(slice, kProducerType, kProducer))
            producers.emplace(*context, slice);
    }
    for (const SliceId slice : events.sliceIds()) {
        const auto context = contextOf(slice, kConsumerType, kConsumer);
        const auto found = context ? producers.find(*context) : producers.end();
        if (found == producers.end() || found->second == slice)
            continue;
        const SliceId producer = found->second;
        // A device's work follows from its launch or its module, whatever else it states.
        if (lines.workOf(slice) == Work::Host || lines.workOf(slice) == Work::None)
            relations.causes.push_back({slice, producer});
        if (!isBookkeeping(events.name(slice)) && !isBookkeeping(events.name(producer)))
            events.builder.addFlow({producer, slice, FlowKind::Other});
    }
}

/// Returns the step number of each group. That is the number in its name if those numbers tell all groups apart, and
/// otherwise its id.
std::map<std::int64_t, std::int64_t> stepNumbersOfGroups(const Events& events)
{
    static const RE2 kFinalNumber(R"((\d+)$)");
    std::map<std::int64_t, std::int64_t> numbers;
    for (const SliceId slice : events.sliceIds()) {
        const auto group = events.number(slice, kGroupId);
        if (!group)
            continue;
        std::int64_t& number = numbers.emplace(*group, *group).first->second;
        if (const std::string_view name = events.text(slice, kStepName); !name.empty())
            RE2::PartialMatch(name, kFinalNumber, &number);
    }

    std::set<std::int64_t> distinct;
    for (const auto& [group, number] : numbers)
        distinct.insert(number);
    if (distinct.size() < numbers.size()) {
        for (auto& [group, number] : numbers)
            number = group;
    }
    return numbers;
}

/// Gives a group that lies wholly inside another that one's step number. XProf also makes a group of each function that
/// a step calls on another thread, but such a group is part of the step.
void mergeNestedGroups(const Events& events, std::map<std::int64_t, std::int64_t>& numbers)
{
    if (numbers.size() < 2)
        return;
    std::map<std::int64_t, Interval> extents;
    for (const SliceId slice : events.sliceIds()) {
        const auto group = events.number(slice, kGroupId);
        if (!group || numbers[*group] < 0)
            continue;
        const Interval time{events.slices.start[slice], events.slices.end(slice)};
        Interval& extent = extents.try_emplace(*group, time).first->second;
        extent = {std::min(extent.start, time.start), std::max(extent.end, time.end)};
    }

    std::vector<std::pair<std::int64_t, Interval>> byStart(extents.begin(), extents.end());
    std::ranges::stable_sort(byStart, {},
                             [](const auto& each) { return std::pair(each.second.start, -each.second.end); });
    std::size_t outer = 0;
    for (std::size_t inner = 1; inner < byStart.size(); ++inner) {
        if (byStart[inner].second.end <= byStart[outer].second.end)
            numbers[byStart[inner].first] = numbers[byStart[outer].first];
        else
            outer = inner;
    }
}

/// Finds the step markers. In a file that XProf has grouped, the groups are the steps. Otherwise the steps are the
/// events with a step number.
void findStepMarkers(Events& events, SliceRelations& relations)
{
    const auto stepNumbered = [&](std::int64_t number) { return number >= 0 ? events.builder.step(number) : StepId(); };
    std::map<std::int64_t, std::int64_t> groups = stepNumbersOfGroups(events);
    mergeNestedGroups(events, groups);
    for (const SliceId slice : events.sliceIds()) {
        if (const auto group = events.number(slice, kGroupId)) {
            relations.stepRoots.push_back({slice, stepNumbered(groups.at(*group))});
        } else if (const auto number = events.number(slice, kStepNumber); number && groups.empty()) {
            relations.stepRoots.push_back({slice, stepNumbered(*number)});
            relations.stepIntervals.push_back(relations.stepRoots.back());
        }
    }
}

} // namespace

void findXSpaceRelations(Events& events, const XSpaceLines& lines, SliceRelations& relations)
{
    findRoles(events, lines, relations);
    findHandovers(events, lines, relations);
    findStepMarkers(events, relations);
}

} // namespace opscope
