#include "profile/builder.h"

#include "base/input_limits.h"
#include "base/unicode.h"
#include "base/units.h"
#include "profile/clocks.h"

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

Wide magnitude(std::int64_t value)
{
    return value < 0 ? -Wide{value} : Wide{value};
}

void requireFits(Wide sum, std::string_view what)
{
    if (sum > std::numeric_limits<std::int64_t>::max())
        throw FileError(fmt::format("its {} add up to more than the limit of 2^63", what));
}

/// Bounds the sum of magnitudes, which bounds every sum that a query can form.
void checkSums(const Profile& profile)
{
    Column<OpId, Wide> runCounts(profile.ops.size());
    Wide time = 0;
    Wide allRuns = 0;
    for (const RunId run : profile.runs.ids()) {
        if (!profile.runs.isSummed(run))
            continue;
        time += std::max(profile.runs.self[run], profile.runs.duration[run]);
        runCounts[profile.runs.op[run]] += 1;
    }
    Wide bytes = 0;
    for (const Tally& tally : profile.tallies) {
        runCounts[tally.op] += magnitude(tally.runs);
        bytes += std::max({magnitude(tally.requestedBytes), magnitude(tally.peakBytes), magnitude(tally.residualBytes),
                           magnitude(tally.outputBytes)});
    }
    requireFits(time, "times");
    requireFits(bytes, "byte counts");
    for (const Counter& counter : profile.counters) {
        Wide allocated = 0;
        for (const Allocation& allocation : counter.allocations)
            allocated += magnitude(allocation.bytes);
        requireFits(allocated, "allocations");
    }
    Wide flops = 0;
    Wide parameters = 0;
    for (const OpId op : profile.ops.ids()) {
        requireFits(allRuns += runCounts[op], "run counts");
        requireFits(flops += magnitude(profile.ops[op].flopsPerRun) * std::max<Wide>(runCounts[op], 1), "flops");
        requireFits(parameters += magnitude(profile.ops[op].parameters), "parameters");
    }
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
    if (text.size() > limits::kStringBytes) {
        throw FileError(
            fmt::format("it holds a string longer than the limit of {} MB", limits::kStringBytes / limits::kMegabyte));
    }
    if (unicode::isUtf8(text))
        return m_profile.strings.intern(text);
    notes().add("text that is not UTF-8 was read as Latin-1");
    return m_profile.strings.intern(unicode::repairedUtf8(text));
}

ListId ProfileBuilder::list(const std::vector<StringId>& members)
{
    return members.empty() ? ListId() : findOrAdd(m_indexes->lists, members, m_profile.lists, members);
}

void ProfileBuilder::insert(ListId& set, StringId member)
{
    // Every set on the way to a large one is kept, so their size must be bounded.
    constexpr std::size_t kMostMembers = 4096;

    const auto present = m_profile.list(set);
    if (!member || std::find(present.begin(), present.end(), member) != present.end())
        return;
    if (present.size() == kMostMembers)
        throw FileError(fmt::format("an op has more devices or types than the limit of {}", kMostMembers));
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
    if (depth > limits::kScopeDepth) {
        throw FileError(
            fmt::format("its scopes nest deeper than the limit of {} levels", units::grouped(limits::kScopeDepth)));
    }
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
    const auto& lanes = m_profile.runs.lane;
    for (const LaneId lane : m_profile.lanes.ids()) {
        const auto range = std::equal_range(lanes.begin(), lanes.end(), lane);
        m_profile.lanes[lane].runs = {static_cast<std::uint32_t>(range.first - lanes.begin()),
                                      static_cast<std::uint32_t>(range.second - lanes.begin())};
    }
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
    notes().sort();
    return std::make_shared<const Profile>(std::move(m_profile));
}

} // namespace opscope
