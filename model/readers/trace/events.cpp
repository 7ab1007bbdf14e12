#include "readers/trace/events.h"

#include "profile/frame_name.h"
#include "profile/slice_order.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {

Events::Events(ProfileBuilder& profileBuilder)
    : builder(profileBuilder), slices(builder.profile().slices),
      m_firstSlice(static_cast<std::uint32_t>(slices.size())),
      m_firstLane(static_cast<std::uint32_t>(builder.profile().lanes.size()))
{
}

LaneId Events::addLane(const Thread& thread, StringId name)
{
    m_threads.push_back(thread);
    return builder.addLane({.name = name, .nests = !thread.async});
}

SliceId Events::addSlice(const Slice& slice, StringId category, FactsId sliceFacts)
{
    const SliceId id = builder.addSlice(slice);
    m_categories.set(id, category);
    m_factsOfSlices.set(id, sliceFacts);
    return id;
}

void Events::reserveForRest()
{
    constexpr int kSamplePercent = 5;
    // Room that stays unused takes no memory, whereas too little means copying everything once more.
    constexpr double kWantedPercent = 140;
    const int percent = m_hasReserved ? 0 : builder.progress().percent();
    if (percent < kSamplePercent)
        return;
    m_hasReserved = true;
    const double factor = kWantedPercent / percent;
    const auto grown = [factor](std::size_t size) {
        return static_cast<std::size_t>(static_cast<double>(size) * factor);
    };
    builder.reserveSlices(grown(slices.size()));
    facts.reserve(factor);
    marks.reserve(grown(marks.size()));
}

void Events::sort()
{
    if (const std::vector<SliceId> order = builder.sortSlices(m_firstSlice, m_firstLane); !order.empty()) {
        SliceOrder newOrder(m_firstSlice, order);
        newOrder.move(m_categories);
        newOrder.move(m_factsOfSlices);
    }
    for (const LaneId id : lanes()) {
        if (lane(id).name)
            continue;
        m_threads[id.index - m_firstLane].isUnnamed = true;
        builder.nameLane(id, builder.intern(fmt::format("thread {}", builder[thread(id).id])));
    }
}

void Events::removeSlices(const std::function<bool(SliceId)>& test)
{
    // On a lane after the last, the slices are sorted to the end.
    std::size_t keptCount = slices.size();
    for (const SliceId slice : sliceIds()) {
        if (test(slice)) {
            builder.setLane(slice, LaneId(lanes().last));
            --keptCount;
        }
    }
    sort();
    builder.truncateSlices(keptCount);
}

void Events::forgetFactsOfSlices()
{
    Facts ofMarks;
    for (Mark& mark : marks) {
        facts.forEach(mark.facts, [&](KeyId key, std::int64_t value) { ofMarks.add(key, value); });
        mark.facts = ofMarks.finish();
    }
    facts = std::move(ofMarks);
    m_factsOfSlices = {};
}

void Events::map(TraceMapping& mapping)
{
    runTracePasses(builder, sliceIds(), lanes(), clock, mapping);

    // So far only the frames that hold an op are known. The others are added, since a function that runs nothing but
    // Python owns time too.
    for (const SliceId slice : sliceIds()) {
        if (slices.kind[slice] == SliceKind::PythonFrame && slices.name[slice] && !builder.profile().frameOf(slice))
            builder.nameFrame(slices.name[slice], frame(slices.name[slice]));
    }
    keepWording();
}

void Events::keepWording()
{
    const bool isForSql = builder.profile().isKeptForSql;
    const StringId allocation = builder.profile().strings->find("[memory]");
    for (const Mark& mark : marks) {
        const bool isAllocation = allocation && mark.name == allocation;
        if (mark.kind == Mark::Kind::Instant && (isForSql || !isAllocation))
            builder.addInstant({mark.time, mark.lane, mark.name, mark.category, mark.arguments, isAllocation});
    }
    for (const LaneId id : lanes())
        builder.setRecordedThread(id, {process(id).id, process(id).name, thread(id).id, thread(id).isUnnamed});
    for (const SliceId slice : isForSql ? sliceIds() : IdRange<SliceId>())
        builder.setCategory(slice, category(slice));
}

bool Events::anyProcess(bool (*nameTest)(std::string_view)) const
{
    return std::ranges::any_of(processes, [&](const Process& each) { return nameTest(builder[each.name]); });
}

std::string Events::processName(LaneId id) const
{
    const Process& owner = process(id);
    if (owner.name)
        return std::string(builder[owner.name]);
    return std::string(owner.id ? builder[owner.id] : "process");
}

std::optional<std::int64_t> Events::size(SliceId slice, const NumberKey& key) const
{
    const std::optional<std::int64_t> bytes = number(slice, key);
    if (bytes.value_or(0) >= 0)
        return bytes;
    builder.notes().add("a size that is negative, or past the limit of 2^63, was read as 0");
    return 0;
}

void Events::addText(SliceId slice, const TextKey& key, StringId value)
{
    // An event's facts lie side by side, so they are copied to the end, where there is room for one more.
    facts.forEach(factsOf(slice), [&](KeyId earlierKey, std::int64_t earlier) { facts.add(earlierKey, earlier); });
    facts.add(key.id, value.index);
    m_factsOfSlices.set(slice, facts.finish());
}

FrameId Events::frame(StringId frameName)
{
    if (!frameName)
        return {};
    return m_frames.get(frameName, [&] {
        const FrameName parts = parseFrameName(builder[frameName]);
        return builder.frame({.file = builder.intern(parts.file),
                              .function = builder.intern(parts.function),
                              .source = builder.intern(parts.source.value_or("")),
                              .line = parts.line,
                              .isLine = parts.source.has_value()});
    });
}

DeviceId Events::device(LaneId lane, std::string_view deviceName, DeviceRole role, std::string_view title)
{
    const RankId owner = process(lane).rank ? process(lane).rank : rank;
    DeviceId& id = m_devices[{owner, std::string(deviceName), role}];
    if (id)
        return id;

    const auto afterRank = [&](std::string_view text) {
        std::string whole(builder.profile().rankName(owner));
        if (!whole.empty() && !text.starts_with('/'))
            whole += '/';
        return builder.intern(whole.append(text));
    };
    Device added{.name = afterRank(deviceName), .rank = owner, .role = role};
    added.title = title.empty() ? added.name : afterRank(title);
    if (role == DeviceRole::Execution)
        added.accelerator = builder.intern(shortDeviceName(builder[added.name]));
    id = builder.addDevice(added, clock);
    return id;
}

void Events::placeOtherLanes(DeviceRole role)
{
    for (const LaneId id : lanes()) {
        if (!lane(id).device)
            builder.placeLane(id, device(id, processName(id), role));
    }
}

} // namespace opscope
