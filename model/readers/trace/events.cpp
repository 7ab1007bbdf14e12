#include "readers/trace/events.h"

#include "profile/frame_name.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {

Events::Events(ProfileBuilder& profileBuilder)
    : builder(profileBuilder), runs(builder.draft().runs), m_firstRun(static_cast<std::uint32_t>(runs.size())),
      m_firstLane(static_cast<std::uint32_t>(builder.draft().lanes.size()))
{
}

LaneId Events::addLane(const Thread& thread, StringId name)
{
    m_threads.push_back(thread);
    return builder.draft().lanes.add({.name = name, .nests = !thread.async});
}

RunId Events::addSlice(const Run& run, StringId category, FactsId sliceFacts)
{
    if (runs.size() == kNoIndex - 1)
        throw FileError("it has more slices than the limit of 2^32");
    m_details.push_back({category, sliceFacts});
    return runs.add(run);
}

void Events::reserve(double factor)
{
    const auto grow = [factor](auto&... tables) {
        (tables.reserve(static_cast<std::size_t>(static_cast<double>(tables.size()) * factor)), ...);
    };
    grow(runs.start, runs.duration, runs.self, runs.lane, runs.op, runs.step, runs.name, runs.shapes, runs.arguments,
         runs.kind, runs.counted, m_details, marks);
}

void Events::sort()
{
    std::vector<RunId> order = runs.sortFrom(m_firstRun);
    for (RunId& run : order)
        run.index -= m_firstRun;
    reorder(m_details, 0, order);

    for (const LaneId id : lanes()) {
        lane(id).runs = runs.onLane(id, m_firstRun);
        if (!lane(id).name)
            lane(id).name = builder.intern(fmt::format("thread {}", builder[thread(id).id]));
    }
}

bool Events::anyProcess(bool (*nameTest)(std::string_view)) const
{
    return std::ranges::any_of(processes, [&](const Process& each) { return nameTest(builder[each.name]); });
}

std::string Events::processName(LaneId id)
{
    const Process& owner = process(id);
    return std::string(owner.name ? builder[owner.name] : owner.id ? builder[owner.id] : "process");
}

std::optional<std::int64_t> Events::size(RunId run, Key key)
{
    const std::optional<std::int64_t> bytes = number(run, key);
    if (bytes.value_or(0) >= 0)
        return bytes;
    builder.notes().add("a size that is negative, or past the limit of 2^63, was read as 0");
    return 0;
}

FrameId Events::frame(StringId frameName)
{
    if (!frameName)
        return {};
    FrameId& known = m_frames.grownTo(frameName);
    if (!known) {
        const FrameName parts = parseFrameName(builder[frameName]);
        known = builder.frame({builder.intern(parts.file), builder.intern(parts.function), {}, parts.line});
    }
    return known;
}

DeviceId Events::device(std::string_view deviceName, DeviceRole role, std::string_view title)
{
    DeviceId& id = m_devices[{std::string(deviceName), role}];
    if (!id) {
        const auto afterRank = [&](std::string_view text) {
            return builder.intern(fmt::format("{}{}{}", rank, rank.empty() || text.starts_with('/') ? "" : "/", text));
        };
        const StringId fullName = afterRank(deviceName);
        id = builder.addDevice({.name = fullName,
                                .title = title.empty() ? fullName : afterRank(title),
                                .accelerator = role == DeviceRole::Execution
                                                   ? builder.intern(shortDeviceName(builder[fullName]))
                                                   : StringId(),
                                .rank = builder.intern(rank),
                                .role = role},
                               clock);
    }
    return id;
}

void Events::placeOtherLanes(DeviceRole role)
{
    for (const LaneId id : lanes()) {
        if (!lane(id).device)
            lane(id).device = device(processName(id), role);
    }
}

} // namespace opscope
