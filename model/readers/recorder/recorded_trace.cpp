#include "readers/recorder/recorded_trace.h"

#include "readers/pytorch/kineto_keys.h"
#include "readers/recorder/recorded_lines.h"
#include "readers/recorder/recorded_modules.h"
#include "readers/xspace/xspace_keys.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

namespace opscope {
namespace {

const NumberKey kNumberOfStep{"step_num"};

/// Removes the marker of a step that the recording holds only a part of, with all that the host began from there on.
void removeUnfinishedStep(Events& events, std::int64_t number)
{
    const std::string markerName = fmt::format("ProfilerStep#{}", number);
    Ticks start = std::numeric_limits<Ticks>::max();
    for (const SliceId slice : events.sliceIds()) {
        if (events.name(slice) == markerName || events.number(slice, kNumberOfStep) == number)
            start = std::min(start, events.slices.start[slice]);
    }
    // An accelerator may still be at work on earlier steps, so only the work that was launched later goes.
    absl::flat_hash_map<std::int64_t, Ticks> launchTimes;
    const auto launchOf = [&](SliceId slice) {
        const auto id = events.number(slice, kineto::kCorrelation);
        return id ? id : events.number(slice, xspace::kCorrelation);
    };
    for (const SliceId slice : events.sliceIds()) {
        if (const auto id = launchOf(slice)) {
            Ticks& time = launchTimes.try_emplace(*id, events.slices.start[slice]).first->second;
            time = std::min(time, events.slices.start[slice]);
        }
    }
    events.removeSlices([&](SliceId slice) {
        const auto id = launchOf(slice);
        return (id ? launchTimes[*id] : events.slices.start[slice]) >= start;
    });
}

/// Gives their source text to the frames that a compiler has stated for its ops.
void addSourceOfStatedFrames(ProfileBuilder& builder, const RecorderData& data)
{
    absl::flat_hash_map<std::pair<StringId, std::int32_t>, std::string_view> sources;
    for (const RecorderData::Place& place : data.places)
        sources[{builder.intern(place.file), place.line}] = place.source;
    for (const FrameId id : builder.profile().frames.ids()) {
        const Frame& frame = builder.profile().frames[id];
        if (const auto source = sources.find(std::pair(frame.file, frame.line)); source != sources.end())
            builder.setSource(id, builder.intern(source->second));
    }
}

} // namespace

void mapWithRecorderData(Events& events, const std::optional<std::string>& recorderData,
                         const std::function<void()>& map)
{
    ProfileBuilder& builder = events.builder;
    const std::optional<RecorderData> data =
        recorderData ? parseRecorderData(*recorderData, builder.notes()) : std::nullopt;
    if (!data) {
        map();
        return;
    }

    const std::optional<SteppingThread> thread = removeRecordersFrames(events);
    if (thread) {
        addSourceOfStatedFrames(builder, *data);
        addRecordedLines(events, *data, *thread);
    }
    if (data->unfinishedStep)
        removeUnfinishedStep(events, *data->unfinishedStep);
    RecordedModules modules(events, *data);
    map();
    modules.addParameters();

    const Rank rank = builder.profile().ranks[events.rank];
    builder.describeRank(events.rank, rank.host ? rank.host : builder.intern(data->host), rank.worldSize);
    builder.setUnprofiledSteps(events.rank, data->unprofiledMicros);
    builder.provenance().versions = builder[builder.intern(data->versions)];
    builder.setStepSource({.description = std::string(builder[builder.intern(data->step)])});
}

} // namespace opscope
