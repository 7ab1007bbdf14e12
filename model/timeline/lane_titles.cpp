#include "timeline/lane_titles.h"

#include "base/text.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

namespace opscope {
namespace {

struct ThreadFacts {
    bool marksSteps = false;
    Ticks forwardTime = 0;
    Ticks backwardTime = 0;
    /// On a stream, the kernels that compute take this long.
    Ticks kernelTime = 0;
};

ThreadFacts factsOf(const Profile& profile, const Lane& lane)
{
    const StringId stepMarker = profile.strings->find(kStepMarkerType);
    ThreadFacts facts;
    for (const SliceId slice : lane.slices) {
        if (profile.slices.kind[slice] == SliceKind::Accelerator && profile.slices.work[slice] == WorkKind::Compute)
            facts.kernelTime += profile.slices.self[slice];
        if (profile.slices.kind[slice] != SliceKind::Cpu)
            continue;
        const Op& op = profile.ops[profile.slices.op[slice]];
        facts.marksSteps = facts.marksSteps || op.type == stepMarker;
        (op.gradient ? facts.backwardTime : facts.forwardTime) += profile.slices.self[slice];
    }
    return facts;
}

struct ThreadName {
    /// Either the name or the number may be empty.
    std::string name;
    std::string number;
};

ThreadName parseThreadName(std::string_view recorded)
{
    static const RE2 kPyTorch(R"(thread (-?\d+)(?: \((.*)\))?)");
    static const RE2 kXla(R"((.+)/(-?\d+))");
    ThreadName parsed;
    if (!RE2::FullMatch(recorded, kPyTorch, &parsed.number, &parsed.name) &&
        !RE2::FullMatch(recorded, kXla, &parsed.name, &parsed.number))
        return {std::string(text::trimmed(recorded.starts_with("thread ") ? text::after(recorded, " ") : recorded))};
    return parsed;
}

} // namespace

std::vector<TitledLane> titledLanes(const Profile& profile, const std::vector<LaneId>& lanesOfDevice)
{
    std::vector<ThreadFacts> facts;
    std::vector<ThreadName> names;
    for (const LaneId id : lanesOfDevice) {
        const Lane& lane = profile.lanes[id];
        facts.push_back(lane.nests ? factsOf(profile, lane) : ThreadFacts());
        names.push_back(parseThreadName(lane.name ? profile.strings[lane.name] : "lane"));
    }

    // Only in a program that runs Python is the thread that does most of the forward work also the main one.
    const auto likeliest = std::ranges::max_element(
        facts, {}, [](const ThreadFacts& each) { return std::pair(each.marksSteps, each.forwardTime); });
    const bool hasMain =
        likeliest != facts.end() && (likeliest->marksSteps || (profile.runsPython && likeliest->forwardTime > 0));
    const auto main = hasMain ? static_cast<std::size_t>(likeliest - facts.begin()) : facts.size();

    std::map<std::string, int> threadsNamed;
    for (std::size_t i = 0; i < names.size(); ++i) {
        std::string& name = names[i].name;
        if (i == main)
            name = name.empty() ? "main thread" : fmt::format("main ({})", name);
        else if (facts[i].backwardTime > facts[i].forwardTime && (name.empty() || name.starts_with("python")))
            name = "backward";
        ++threadsNamed[name];
    }

    const bool areStreams = !lanesOfDevice.empty() &&
                            profile.devices[profile.lanes[lanesOfDevice.front()].device].role == DeviceRole::Execution;
    const std::string unnamed = areStreams ? "stream" : "thread";
    std::vector<TitledLane> lanes;
    for (const ThreadName& each : names) {
        const bool needsNumber = !each.number.empty() && (each.name.empty() || threadsNamed[each.name] > 1);
        lanes.push_back(
            {lanesOfDevice[lanes.size()],
             needsNumber ? fmt::format("{} {}", each.name.empty() ? unnamed : each.name, each.number) : each.name});
    }
    const auto busiest = std::ranges::max_element(facts, {}, &ThreadFacts::kernelTime);
    if (hasMain || areStreams) {
        const auto place = lanes.begin() + ((hasMain ? likeliest : busiest) - facts.begin());
        std::rotate(lanes.begin(), place, place + 1);
    }
    return lanes;
}

std::string deviceLabelOf(const Profile& profile, DeviceId device)
{
    std::string name = shortDeviceName(profile.strings[profile.devices[device].name]);
    // The label has little room, and the number of the GPU matters more than this word.
    constexpr std::string_view kAllStreams = "stream:all";
    if (name.ends_with(kAllStreams))
        name.replace(name.size() - kAllStreams.size(), kAllStreams.size(), "all");
    const std::string rank = fmt::format("{}/", profile.rankName(profile.devices[device].rank));
    return name.starts_with(rank) ? name.substr(rank.size()) : name;
}

} // namespace opscope
