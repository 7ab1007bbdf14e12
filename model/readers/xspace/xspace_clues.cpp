#include "readers/xspace/xspace_clues.h"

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

void findRoles(Events& events, const XSpaceLines& lines, Clues& clues)
{
    for (const RunId run : events.slices()) {
        const Work work = lines.workOf(run);
        if (work == Work::Host && events.name(run).starts_with('$')) {
            events.builder.markPythonFrame(run);
        } else if (work == Work::Host) {
            clues.roles[run] = SliceRole::HostWork;
            if (const auto id = events.number(run, kCorrelation))
                clues.launchCalls.push_back({run, *id});
        } else if (work == Work::GpuStream) {
            clues.roles[run] = SliceRole::StreamWork;
            if (const auto id = events.number(run, kCorrelation))
                clues.launchedWork.push_back({run, *id});
        } else if (work == Work::TpuOps) {
            clues.roles[run] = SliceRole::ProgramOp;
            clues.causes.push_back({run, lines.moduleAround(run)});
        }
    }
}

/// An arrow to or from one of these would only be clutter.
bool isBookkeeping(std::string_view name)
{
    return name.starts_with("ThreadpoolListener::") || name.starts_with("end: ");
}

/// Work that is handed to another thread states the same type and id on both sides, as producer and as consumer.
void findHandovers(Events& events, const XSpaceLines& lines, Clues& clues)
{
    using Context = std::pair<std::int64_t, std::int64_t>;
    const auto contextOf = [&](RunId run, const NumberKey& typeKey, const NumberKey& idKey) -> std::optional<Context> {
        const auto type = events.number(run, typeKey);
        const auto id = type ? events.number(run, idKey) : std::nullopt;
        if (!id)
            return std::nullopt;
        return Context(*type, *id);
    };

    absl::flat_hash_map<Context, RunId> producers;
    for (const RunId run : events.slices()) {
        if (const auto context = contextOf(run, kProducerType, kProducer))
            producers.emplace(*context, run);
    }
    for (const RunId run : events.slices()) {
        const auto context = contextOf(run, kConsumerType, kConsumer);
        const auto found = context ? producers.find(*context) : producers.end();
        if (found == producers.end() || found->second == run)
            continue;
        const RunId producer = found->second;
        // A device's work follows from its launch or its module, whatever else it states.
        if (lines.workOf(run) == Work::Host || lines.workOf(run) == Work::None)
            clues.causes.push_back({run, producer});
        if (!isBookkeeping(events.name(run)) && !isBookkeeping(events.name(producer)))
            events.builder.addFlow({producer, run, FlowKind::Other});
    }
}

/// The number of each group's step: the one in its name if those tell all groups apart, else its id.
std::map<std::int64_t, std::int64_t> stepNumbersOfGroups(const Events& events)
{
    static const RE2 kFinalNumber(R"((\d+)$)");
    std::map<std::int64_t, std::int64_t> numbers;
    for (const RunId run : events.slices()) {
        const auto group = events.number(run, kGroupId);
        if (!group)
            continue;
        std::int64_t& number = numbers.emplace(*group, *group).first->second;
        if (const std::string_view name = events.text(run, kStepName); !name.empty())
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

/// XProf also makes a group of each function that a step calls on another thread. A group that lies wholly inside
/// another is part of that one's step, and gets its number.
void mergeNestedGroups(const Events& events, std::map<std::int64_t, std::int64_t>& numbers)
{
    if (numbers.size() < 2)
        return;
    std::map<std::int64_t, Interval> extents;
    for (const RunId run : events.slices()) {
        const auto group = events.number(run, kGroupId);
        if (!group || numbers[*group] < 0)
            continue;
        const Interval time{events.runs.start[run], events.runs.end(run)};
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

/// In a file that XProf has grouped, the groups are the steps. Otherwise they are the events with a step number.
void findStepMarkers(Events& events, Clues& clues)
{
    const auto stepNumbered = [&](std::int64_t number) { return number >= 0 ? events.builder.step(number) : StepId(); };
    std::map<std::int64_t, std::int64_t> groups = stepNumbersOfGroups(events);
    mergeNestedGroups(events, groups);
    for (const RunId run : events.slices()) {
        if (const auto group = events.number(run, kGroupId)) {
            clues.stepRoots.push_back({run, stepNumbered(groups.at(*group))});
        } else if (const auto number = events.number(run, kStepNumber); number && groups.empty()) {
            clues.stepRoots.push_back({run, stepNumbered(*number)});
            clues.stepSpans.push_back(clues.stepRoots.back());
        }
    }
}

} // namespace

void findXSpaceClues(Events& events, const XSpaceLines& lines, Clues& clues)
{
    findRoles(events, lines, clues);
    findHandovers(events, lines, clues);
    findStepMarkers(events, clues);
}

} // namespace opscope
