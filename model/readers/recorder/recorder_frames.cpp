#include "readers/recorder/recorder_frames.h"

namespace opscope {
namespace {

/// These are functions of resources/python/opscope/recorder. A `Call` stands between a caller and the function that it
/// meant to call. `Work` holds all that the recorder does between two steps. It may begin with a `Wait` for the step's
/// own ops.
enum class RecordersPart : std::uint8_t { None, Call, Work, Wait };

RecordersPart partNamed(std::string_view name)
{
    if (name.ends_with(" _opscope_work"))
        return RecordersPart::Work;
    if (name.ends_with(" _opscope_wait"))
        return RecordersPart::Wait;
    return name.ends_with(" _opscope_call") ? RecordersPart::Call : RecordersPart::None;
}

/// Turns the first part of `work`, up to the end of `wait`, into a wait of the program's own.
void splitOffWait(Events& events, SliceId work, SliceId wait)
{
    ProfileBuilder& builder = events.builder;
    const Interval whole{events.slices.start[work], events.slices.end(work)};
    const Ticks waitEnd = events.slices.end(wait);
    builder.setName(wait, builder.intern("$block_until_ready"));
    builder.setStart(wait, whole.start);
    builder.setDuration(wait, waitEnd - whole.start);
    builder.setStart(work, waitEnd);
    builder.setDuration(work, whole.end - waitEnd);
}

} // namespace

std::optional<SteppingThread> removeRecordersFrames(Events& events)
{
    const Slices& slices = events.slices;
    const StringId nameOfWork = events.builder.intern("Profiler overhead: opscope record");
    Memo<StringId, RecordersPart> parts;
    PerSlice<std::uint8_t> isRemoved(events.sliceIds());
    std::optional<SteppingThread> stepping;
    std::size_t mostStretches = 0;
    for (const LaneId lane : events.lanes()) {
        std::size_t stretchCount = 0;
        SliceId work;
        bool mayWait = false;
        for (const SliceId slice : events.lane(lane).slices) {
            const RecordersPart part = parts.get(slices.name[slice], [&] { return partNamed(events.name(slice)); });
            // A step's marker begins inside one stretch of work, and outlasts it.
            if (work && slices.start[slice] < slices.end(work) && slices.end(slice) <= slices.end(work)) {
                if (part == RecordersPart::Wait && std::exchange(mayWait, false))
                    splitOffWait(events, work, slice);
                else
                    isRemoved[slice] = 1;
                continue;
            }
            isRemoved[slice] = part == RecordersPart::Call ? 1 : 0;
            if (part != RecordersPart::Work)
                continue;
            if (++stretchCount > mostStretches) {
                mostStretches = stretchCount;
                stepping = {lane, events.category(slice), events.name(slice).starts_with('$')};
            }
            work = slice;
            mayWait = true;
            events.builder.setName(slice, nameOfWork);
            events.setCategory(slice, events.builder.intern("overhead"));
        }
    }
    events.removeSlices([&](SliceId slice) { return isRemoved[slice] != 0; });
    return stepping;
}

} // namespace opscope
