#include "profile/builder.h"

#include "base/input_limits.h"
#include "base/unicode.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>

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

std::uint32_t latestSampleOf(const Counter& counter)
{
    return static_cast<std::uint32_t>(std::max<std::size_t>(counter.samples.size(), 1) - 1);
}

/// A map that finds the rows of a table whose values have a `key()`.
template <class IdType, class Value>
using IndexByKey = absl::flat_hash_map<decltype(std::declval<Value>().key()), IdType>;

} // namespace

struct ProfileBuilder::Indexes {
    absl::flat_hash_map<std::vector<StringId>, ListId> lists;
    absl::flat_hash_map<std::pair<ListId, StringId>, ListId> insertions;
    /// The first path with each part is kept by that part, and only the others are hashed. A million paths with names
    /// of their own then need no table that outgrows the processor's cache.
    Column<StringId, PathId> firstPaths;
    absl::flat_hash_map<std::pair<PathId, StringId>, PathId> paths;
    absl::flat_hash_map<std::tuple<StringId, StringId, StringId, std::int32_t, bool>, FrameId> frames;
    absl::flat_hash_map<std::pair<StackId, FrameId>, StackId> stacks;
    absl::flat_hash_map<std::int64_t, StepId> steps;
    absl::flat_hash_map<std::vector<std::int64_t>, ShapeId> shapes;
    absl::flat_hash_map<std::vector<std::uint32_t>, SignatureId> signatures;
    IndexByKey<GpuId, Gpu> gpus;
    IndexByKey<LaunchConfigId, LaunchConfig> launchConfigs;
    IndexByKey<CopyId, Copy> copies;
    IndexByKey<CollectiveId, Collective> collectives;
    IndexByKey<StatedCostId, StatedCost> statedCosts;
    IndexByKey<CapturedCallId, CapturedCall> capturedCalls;
    IndexByKey<DetailsId, SliceDetails> details;
};

ProfileBuilder::ProfileBuilder(Progress& progress) : m_progress(progress), m_indexes(std::make_unique<Indexes>()) {}

ProfileBuilder::~ProfileBuilder() = default;

StringId ProfileBuilder::intern(std::string_view text)
{
    if (text.empty())
        return {};
    if (const StringId known = m_profile.strings->find(text))
        return known;
    limits::checkStringLength(text.size());
    if (unicode::isUtf8(text))
        return m_profile.strings.edit().intern(text);
    notes().add(repairs::kNotUtf8);
    return m_profile.strings.edit().intern(unicode::repairedUtf8(text));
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
        const auto sortsEarlier = [&](StringId other) { return (*this)[other] < (*this)[member]; };
        members.insert(std::partition_point(members.begin(), members.end(), sortsEarlier), member);
        result = list(members);
    }
    set = result;
}

PathId ProfileBuilder::path(PathId parent, StringId part)
{
    const std::uint32_t depth = parent ? m_profile.paths[parent].depth + 1 : 1;
    limits::checkScopeDepth(depth);
    if (part) {
        PathId& first = m_indexes->firstPaths.grownTo(part);
        if (!first)
            first = m_profile.paths.edit().add({parent, part, depth});
        if (m_profile.paths[first].parent == parent)
            return first;
    }
    return findOrAdd(m_indexes->paths, {parent, part}, m_profile.paths.edit(), Path{parent, part, depth});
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
    const std::tuple key(frame.file, frame.function, frame.source, frame.line, frame.isLine);
    return findOrAdd(m_indexes->frames, key, m_profile.frames, frame);
}

StackId ProfileBuilder::stack(StackId parent, FrameId frame)
{
    return findOrAdd(m_indexes->stacks, {parent, frame}, m_profile.stacks.edit(), Stack{parent, frame});
}

StepId ProfileBuilder::step(std::int64_t number)
{
    return findOrAdd(m_indexes->steps, number, m_profile.steps, Step{.number = number});
}

GpuId ProfileBuilder::gpu(const Gpu& gpu)
{
    return findOrAdd(m_indexes->gpus, gpu.key(), m_profile.gpus, gpu);
}

ShapeId ProfileBuilder::shape(const std::vector<std::int64_t>& sizes)
{
    return findOrAdd(m_indexes->shapes, sizes, m_profile.shapes, sizes);
}

SignatureId ProfileBuilder::signature(const Signature& signature)
{
    std::vector<std::uint32_t> key{signature.shapesText.index, signature.result.shape.index,
                                   signature.result.type.index};
    for (const Operand& operand : signature.operands)
        key.insert(key.end(), {operand.position, operand.shape.index, operand.type.index, operand.value.index,
                               operand.repeatedAxes, operand.isSparse ? 1U : 0U});
    return findOrAdd(m_indexes->signatures, key, m_profile.signatures, signature);
}

LaunchConfigId ProfileBuilder::launchConfig(const LaunchConfig& config)
{
    return findOrAdd(m_indexes->launchConfigs, config.key(), m_profile.launchConfigs, config);
}

CopyId ProfileBuilder::copy(const Copy& copy)
{
    return findOrAdd(m_indexes->copies, copy.key(), m_profile.copies, copy);
}

CapturedCallId ProfileBuilder::capturedCall(const CapturedCall& call)
{
    return findOrAdd(m_indexes->capturedCalls, call.key(), m_profile.capturedCalls, call);
}

CollectiveId ProfileBuilder::collective(const Collective& collective)
{
    return findOrAdd(m_indexes->collectives, collective.key(), m_profile.collectives, collective);
}

StatedCostId ProfileBuilder::statedCost(const StatedCost& cost)
{
    return findOrAdd(m_indexes->statedCosts, cost.key(), m_profile.statedCosts, cost);
}

DeviceId ProfileBuilder::addDevice(const Device& device, const Clock& clock)
{
    m_clocks.push_back(clock);
    return m_profile.devices.add(device);
}

std::size_t ProfileBuilder::setInputs(OpId op, std::span<const Input> inputs)
{
    const std::size_t first = m_profile.inputs.size();
    m_profile.ops.edit()[op].firstInput = static_cast<std::uint32_t>(first);
    m_profile.ops.edit()[op].inputCount = static_cast<std::uint32_t>(inputs.size());
    m_profile.inputs.edit().insert(m_profile.inputs.end(), inputs.begin(), inputs.end());
    return first;
}

SliceId ProfileBuilder::addSlice(const Slice& slice)
{
    if (m_profile.slices.size() == kNoIndex - 1)
        throw FileError("it has more slices than the limit of 2^32");
    return m_profile.slices.add(slice);
}

std::vector<SliceId> ProfileBuilder::sortSlices(std::uint32_t firstSlice, std::uint32_t firstLane)
{
    std::vector<SliceId> order = m_profile.slices.sortFrom(firstSlice);

    for (LaneId lane(firstLane); lane.index < m_profile.lanes.size(); ++lane.index)
        m_profile.lanes[lane].slices = m_profile.slices.onLane(lane, firstSlice);
    return order;
}

DetailsId ProfileBuilder::details(const SliceDetails& details)
{
    const bool isEmpty = details.key() == SliceDetails().key();
    return isEmpty ? DetailsId() : findOrAdd(m_indexes->details, details.key(), m_profile.sliceDetails, details);
}

void ProfileBuilder::replaceNameInFile(SliceId slice, StringId name)
{
    if (m_profile.isKeptForSql)
        m_profile.slices.nameInFile.edit().set(slice, m_profile.slices.name[slice]);
    setName(slice, name);
}

void ProfileBuilder::setOp(SliceId slice, OpId op, SliceKind kind, bool counted)
{
    m_profile.slices.op.edit()[slice] = op;
    m_profile.slices.kind.edit()[slice] = kind;
    m_profile.slices.counted.edit()[slice] = counted ? 1 : 0;
}

ArgumentsId ProfileBuilder::addArguments(ArgumentStore::Block block)
{
    const ArgumentsId first(m_profile.arguments->nextIndex());
    m_profile.arguments.edit().append(std::move(block));
    return first;
}

std::size_t ProfileBuilder::addAllocation(CounterId counter, const Allocation& allocation)
{
    std::vector<Allocation>& blocks = m_profile.counters.edit()[counter].allocations;
    blocks.push_back(allocation);
    blocks.back().birthSample = latestSampleOf(m_profile.counters.edit()[counter]);
    return blocks.size() - 1;
}

void ProfileBuilder::endAllocation(CounterId counter, std::size_t position, Ticks death)
{
    m_profile.counters.edit()[counter].allocations[position].death = death;
    m_profile.counters.edit()[counter].allocations[position].deathSample =
        latestSampleOf(m_profile.counters.edit()[counter]);
}

void ProfileBuilder::addFailure(CounterId counter, OutOfMemory failure)
{
    failure.sample = latestSampleOf(m_profile.counters.edit()[counter]);
    m_profile.counters.edit()[counter].failures.push_back(failure);
}

void ProfileBuilder::describeRank(RankId rank, StringId host, std::int64_t worldSize)
{
    m_profile.ranks[rank].host = host;
    m_profile.ranks[rank].worldSize = worldSize;
}

Draft ProfileBuilder::finish()
{
    notes().setFile({});
    for (Op& op : m_profile.ops.edit()) {
        if (!op.type)
            op.type = intern("(unnamed)");
    }
    m_profile.steps.byRank.resize(m_profile.ranks.size());
    m_indexes.reset();
    return {std::move(m_profile), std::move(m_clocks), std::move(m_statedRanks)};
}

} // namespace opscope
