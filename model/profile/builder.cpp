#include "profile/builder.h"

#include "base/input_limits.h"
#include "base/unicode.h"
#include "base/units.h"
#include "profile/clocks.h"
#include "profile/flow_index.h"
#include "profile/sum_bounds.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace opscope {
namespace {

template <class Key, class IdType, class Value>
IdType findOrAdd(absl::flat_hash_map<Key, IdType>& index, const Key& key, Column<IdType, Value>& table,
                 const Value& value)
{
    IdType& id = index[key];
    if (!id)
        id = table.add(value);
    return id;
}

void measureSteps(Profile& profile)
{
    Column<StepId, bool> seen(profile.steps.size());
    for (const RunId run : profile.runs.ids()) {
        profile.end = std::max(profile.end, profile.runs.end(run));
        const StepId id = profile.runs.step[run];
        if (!id || profile.runs.kind[run] == RunKind::PythonFrame)
            continue;
        Step& step = profile.steps[id];
        step.start = seen[id] ? std::min(step.start, profile.runs.start[run]) : profile.runs.start[run];
        step.end = std::max(step.end, profile.runs.end(run));
        seen[id] = true;
    }
}

template <class Timed>
void sortByTime(std::vector<Timed>& items)
{
    const auto earlier = [](const Timed& a, const Timed& b) { return a.time < b.time; };
    if (!std::is_sorted(items.begin(), items.end(), earlier))
        std::stable_sort(items.begin(), items.end(), earlier);
}

} // namespace

struct ProfileBuilder::Indexes {
    absl::flat_hash_map<std::vector<StringId>, ListId> lists;
    absl::flat_hash_map<std::pair<ListId, StringId>, ListId> insertions;
    absl::flat_hash_map<std::pair<PathId, StringId>, PathId> paths;
    absl::flat_hash_map<std::tuple<StringId, StringId, StringId, std::int32_t>, FrameId> frames;
    absl::flat_hash_map<std::pair<StackId, FrameId>, StackId> stacks;
    std::map<std::int64_t, StepId> steps;
};

ProfileBuilder::ProfileBuilder(Progress& progress) : m_progress(progress), m_indexes(std::make_unique<Indexes>()) {}

ProfileBuilder::~ProfileBuilder() = default;

StringId ProfileBuilder::intern(std::string_view text)
{
    if (const StringId known = m_profile.strings.find(text); known || text.empty())
        return known;
    limits::checkStringLength(text.size());
    if (unicode::isUtf8(text))
        return m_profile.strings.intern(text);
    notes().add(repairs::kLatin1);
    return m_profile.strings.intern(unicode::repairedUtf8(text));
}

ListId ProfileBuilder::list(const std::vector<StringId>& members)
{
    return members.empty() ? ListId() : findOrAdd(m_indexes->lists, members, m_profile.lists, members);
}

void ProfileBuilder::insert(ListId& set, StringId member)
{
    const auto present = m_profile.list(set);
    if (!member || std::find(present.begin(), present.end(), member) != present.end())
        return;
    if (present.size() == limits::kSetMembers)
        throw FileError(fmt::format("an op has more devices or types than the limit of {}", limits::kSetMembers));
    ListId& result = m_indexes->insertions[{set, member}];
    if (!result) {
        std::vector<StringId> members(present.begin(), present.end());
        const auto place = std::partition_point(members.begin(), members.end(),
                                                [&](StringId id) { return (*this)[id] < (*this)[member]; });
        members.insert(place, member);
        result = list(members);
    }
    set = result;
}

PathId ProfileBuilder::path(PathId parent, StringId part)
{
    const std::uint32_t depth = parent ? m_profile.paths[parent].depth + 1 : 1;
    limits::checkScopeDepth(depth);
    return findOrAdd(m_indexes->paths, {parent, part}, m_profile.paths, Path{parent, part, depth});
}

PathId ProfileBuilder::splitPath(std::string_view name, PathId parent)
{
    for (std::size_t slash = name.find('/'); slash != std::string_view::npos; slash = name.find('/')) {
        parent = path(parent, name.substr(0, slash));
        name.remove_prefix(slash + 1);
    }
    return path(parent, name);
}

FrameId ProfileBuilder::frame(const Frame& frame)
{
    return findOrAdd(m_indexes->frames, {frame.file, frame.function, frame.source, frame.line}, m_profile.frames,
                     frame);
}

StackId ProfileBuilder::stack(StackId parent, FrameId frame)
{
    return findOrAdd(m_indexes->stacks, {parent, frame}, m_profile.stacks, Stack{parent, frame});
}

StepId ProfileBuilder::step(std::int64_t number)
{
    StepId& id = m_indexes->steps[number];
    if (!id)
        id = m_profile.steps.add({number});
    return id;
}

DeviceId ProfileBuilder::addDevice(const Device& device, const Clock& clock)
{
    m_clocks.push_back(clock);
    return m_profile.devices.add(device);
}

void ProfileBuilder::sortSteps()
{
    Column<StepId, StepId> renumbered(m_profile.steps.size());
    m_profile.steps.clear();
    for (const auto& entry : m_indexes->steps)
        renumbered[entry.second] = m_profile.steps.add({entry.first});
    for (StepId& step : m_profile.runs.step)
        step = step ? renumbered[step] : step;
    for (Tally& tally : m_profile.tallies)
        tally.step = tally.step ? renumbered[tally.step] : tally.step;
}

void ProfileBuilder::sortRuns()
{
    const std::vector<RunId> order = m_profile.runs.sortFrom(0);
    if (!order.empty()) {
        Column<RunId, RunId> renumbered(order.size());
        for (std::size_t position = 0; position < order.size(); ++position)
            renumbered[order[position]] = RunId(position);
        for (Flow& flow : m_profile.flows)
            flow = {renumbered[flow.from], renumbered[flow.to], flow.kind};
    }
    for (const LaneId lane : m_profile.lanes.ids())
        m_profile.lanes[lane].runs = m_profile.runs.onLane(lane);
}

std::shared_ptr<const Profile> ProfileBuilder::finish()
{
    m_progress.begin("Indexing", 4);
    notes().setFile({});
    for (Op& op : m_profile.ops)
        op.type = op.type ? op.type : intern("(unnamed)");
    sortSteps();
    m_indexes.reset();
    m_progress.advance(1);
    sortRuns();
    m_progress.advance(1);
    unifyClocks(m_profile, m_clocks);
    measureSteps(m_profile);
    m_progress.advance(1);
    for (Counter& counter : m_profile.counters) {
        sortByTime(counter.samples);
        sortByTime(counter.allocations);
    }
    checkSums(m_profile);
    if (hasTooManyArrows(m_profile))
        notes().add(fmt::format("tensors are not drawn, since they would make more than the limit of {} arrows",
                                units::grouped(limits::kArrows)));
    notes().sort();
    return std::make_shared<const Profile>(std::move(m_profile));
}

} // namespace opscope
