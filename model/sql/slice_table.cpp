// Defines the table `slice`, whose columns the other tables of slices reuse.

#include "schedule/call_tree.h"
#include "sql/columns.h"
#include "sql/nanos.h"
#include "sql/path_rows.h"
#include "sql/schema.h"
#include "sql/tracks.h"

namespace opscope {
namespace {

/// Returns the opener of a column that has what `ofSlice` returns for a slice, and `ofInstant` for an instant.
template <class OfSlice, class OfInstant>
ColumnOpener readEvents(OfSlice ofSlice, OfInstant ofInstant)
{
    return [=](const SqlSource& source) -> ColumnReader {
        return [=, &profile = source.profile()](std::size_t row) -> SqlValue {
            if (row < profile.slices.size())
                return ofSlice(profile, SliceId(row));
            return ofInstant(profile, profile.instants[row - profile.slices.size()]);
        };
    };
}

/// Does what `readEvents` does, for a column in which instants have NULL.
template <class OfSlice>
ColumnOpener readSlices(OfSlice ofSlice)
{
    return readEvents(ofSlice, [](const Profile&, const InstantEvent&) { return SqlNull(); });
}

template <class Field>
ColumnOpener readPlaces(Field field)
{
    return readFrom(nestingOf, [field](const Profile&, const EventNesting& nesting, std::size_t row) {
        return field(nesting.places[EventId(row)]);
    });
}

ColumnOpener readCategories()
{
    return readEvents(
        [](const Profile& profile, SliceId slice) { return orNull(profile.strings[profile.slices.category[slice]]); },
        [](const Profile& profile, const InstantEvent& instant) { return orNull(profile.strings[instant.category]); });
}

ColumnReader readSliceNames(const SqlSource& source)
{
    return [&profile = source.profile(), readScope = readOpScopes(source)](std::size_t row) {
        const Slices& slices = profile.slices;
        if (row >= slices.size())
            return orNull(profile.strings[profile.instants[row - slices.size()].name]);
        const SliceId slice(row);
        if (const StringId inFile = slices.nameInFile[slice])
            return orNull(profile.strings[inFile]);
        return !slices.name[slice] && slices.op[slice] ? readScope(slices.op[slice].index)
                                                       : orNull(profile.strings[slices.name[slice]]);
    };
}

template <class OfDevice>
ColumnOpener readDevices(OfDevice ofDevice)
{
    return readEvents([=](const Profile& profile, SliceId slice) { return ofDevice(profile.deviceOf(slice)); },
                      [=](const Profile& profile, const InstantEvent& instant) {
                          return ofDevice(profile.devices[profile.lanes[instant.lane].device]);
                      });
}

/// Reads the stack under which the code view files each slice.
ColumnReader readSliceStacks(const SqlSource& source)
{
    const auto stackOfSlice = [&calls = callTreeOf(*source.index, source.progress)](const Profile& profile,
                                                                                    SliceId slice) {
        const OpId op = profile.slices.op[slice];
        return sqlId(op ? profile.codeStack(op) : calls.stackOf(slice));
    };
    return readSlices(stackOfSlice)(source);
}

constexpr std::string_view kGradientRoot = "(gradient)";

/// Reads each slice's frames. A gradient under the stack of its forward op has a root of its own, as in the code view.
ColumnReader readPythonStacks(const SqlSource& source)
{
    return [&profile = source.profile(), readFrames = lookedUp(readSliceStacks, readOwnStacks)(source),
            text = std::string()](std::size_t row) mutable -> SqlValue {
        const SqlValue frames = readFrames(row);
        const OpId op = row < profile.slices.size() ? profile.slices.op[SliceId(row)] : OpId();
        if (!op || !profile.ops[op].forward || std::holds_alternative<SqlNull>(frames))
            return frames;
        return text.assign(kGradientRoot).append(kFrameSeparator).append(std::get<std::string_view>(frames));
    };
}

/// Returns the step for which the rank's host spends nearly all of this time, or none. The profile gives no step to
/// Python's calls and to instants, since they add to no sum.
StepId stepOnHost(const Profile& profile, RankId rank, Interval time)
{
    constexpr double kLeastShare = 0.9;
    const std::span<const RankStep> steps = profile.steps.of(rank);
    const Ticks middle = time.start + time.length() / 2;
    const auto found =
        std::ranges::partition_point(steps, [&](const RankStep& step) { return step.hostEnd <= middle; });
    if (found == steps.end())
        return {};
    const Interval onHost{found == steps.begin() ? found->extent.start : std::prev(found)->hostEnd, found->hostEnd};
    const auto shared = static_cast<double>(overlapOf(onHost, time).length());
    return middle >= onHost.start && shared >= kLeastShare * static_cast<double>(time.length()) ? found->step
                                                                                                : StepId();
}

ColumnOpener readSteps()
{
    const auto ofSlice = [](const Profile& profile, SliceId slice) {
        const Slices& slices = profile.slices;
        if (slices.step[slice] || slices.kind[slice] != SliceKind::PythonFrame)
            return sqlId(slices.step[slice]);
        return sqlId(stepOnHost(profile, profile.rankOf(slice), {slices.start[slice], slices.end(slice)}));
    };
    const auto ofInstant = [](const Profile& profile, const InstantEvent& instant) {
        const RankId rank = profile.devices[profile.lanes[instant.lane].device].rank;
        return sqlId(stepOnHost(profile, rank, {instant.time, instant.time}));
    };
    return lookedUp(readEvents(ofSlice, ofInstant), readStepNumbers);
}

/// Holds the time of the critical path that each slice owns, as the mean over the ranks' paths.
struct WallTimesOfSlices {
    explicit WallTimesOfSlices(const SqlSource& source) : micros(source.profile().slices.size())
    {
        const Profile& profile = source.profile();
        const auto rankCount = static_cast<double>(coverageOfAllSteps(profile).size());
        forEachPathRow(source, [&](const PathRow& row) {
            if (row.slice())
                micros[row.slice()] += profile.micros(row.time.length()) / rankCount;
        });
    }

    Column<SliceId, double> micros;
};

ColumnReader readWallTimes(const SqlSource& source)
{
    const auto& wall = source.index->cached<WallTimesOfSlices>([&] { return WallTimesOfSlices(source); });
    return readSlices([&wall](const Profile&, SliceId slice) { return SqlNanos::ofMicros(wall.micros[slice]); })(
        source);
}

std::vector<SqlColumn> perfettosSliceColumns()
{
    using enum SqlType;
    const ColumnOpener starts =
        readEvents([](const Profile& profile, SliceId slice) { return profile.slices.start[slice]; },
                   [](const Profile&, const InstantEvent& instant) { return instant.time; });
    const ColumnOpener durations =
        readEvents([](const Profile& profile, SliceId slice) { return profile.slices.duration[slice]; },
                   [](const Profile&, const InstantEvent&) { return Ticks{0}; });
    const ColumnOpener argumentSets =
        readEvents([](const Profile& profile, SliceId slice) { return sqlId(profile.slices.arguments[slice]); },
                   [](const Profile&, const InstantEvent& instant) { return sqlId(instant.arguments); });
    using Place = EventNesting::Place;
    return {
        {"id", RowNumber, "The slice's id.", readRowNumbers, true},
        {"ts", Time, "Its start, on the file's clock and with any correction that opscope has made.",
         lookedUp(starts, readMoments)},
        {"dur", Integer, "Its length.", lookedUp(durations, readLengths)},
        {"track_id", Integer, "Its row of `thread_track`.", readPlaces([](Place place) { return sqlId(place.track); })},
        {"category", Text, "The category that the file gives it, such as `cpu_op` or `kernel`.", readCategories()},
        {"name", Text, "Its name.", readSliceNames},
        {"depth", Integer, "The number of slices around it on its track.",
         readPlaces([](Place place) { return sqlInteger(place.depth); })},
        {"parent_id", Key, "The innermost slice around it on its track.",
         readPlaces([](Place place) { return sqlId(place.parent); }), true},
        {"arg_set_id", Key, "Its rows of `args`.", argumentSets},
    };
}

std::vector<SqlColumn> ownSliceColumns()
{
    using enum SqlType;
    const ColumnOpener ops =
        readSlices([](const Profile& profile, SliceId slice) { return sqlId(profile.slices.op[slice]); });
    const ColumnOpener selfTimes = readSlices([](const Profile& profile, SliceId slice) {
        return profile.slices.isSummed(slice) ? SqlValue(profile.slices.self[slice]) : SqlValue();
    });
    const auto workOf = [](const Profile& profile, SliceId slice) {
        return kWorkKindNames[static_cast<std::size_t>(profile.slices.work[slice])];
    };
    const auto isBackward = [](const Profile& profile, SliceId slice) {
        const OpId op = profile.slices.op[slice];
        return sqlInteger(op && profile.ops[op].gradient);
    };
    return {
        {"rank", Integer, "The number of its rank. Unless all ranks state one, they are counted from 0.",
         lookedUp(readDevices([](const Device& device) { return sqlId(device.rank); }), readRankNumbers)},
        {"step", Integer,
         "The number of its step. A kernel is in the step that launched it, and a Python call that spans steps is in "
         "none.",
         readSteps()},
        {"device_name", Text, "The host or accelerator that it ran on.",
         lookedUp(readDevices([](const Device& device) { return sqlId(device.name); }), readStrings)},
        {"op", Text, "The type of its op, as in the op view. A kernel has the op that launched it.",
         lookedUp(ops, readOpTypes)},
        {"scope", Text, "The full name of its op, as in the scope view.", lookedUp(ops, readOpScopes)},
        {"line", Text, "The innermost frame of your own code, or else of a library, as `file:line:function`.",
         lookedUp(readSliceStacks, readOwnLines)},
        {"work", Text,
         "Its kind of work: `compute`, `copy`, `collective`, `wait`, `input`, `launch`, `allocation`, `python`, "
         "`overhead`, `dispatch`, `executing`, `compiling`, `loading` or `profiler`.",
         readSlices(workOf)},
        {"launcher_id", Key, "For an accelerator's work, the host's slice that started it.",
         readSlices([](const Profile& profile, SliceId slice) { return sqlId(profile.slices.launcher[slice]); }), true},
        {"self_dur", Integer,
         "What it adds to its op's time, which leaves out the ops inside it. Python frames have NULL.",
         lookedUp(selfTimes, readLengths)},
        {"wall_dur", Integer,
         "The part of `critical_path` that it owns. In a job, that is the mean over the ranks. Time in which nothing "
         "was recorded has no slice.",
         readWallTimes},
        {"input_shapes", Text, "The shapes that its op was called with.",
         lookedUp(readSlices([](const Profile& profile, SliceId slice) { return sqlId(profile.shapesOf(slice)); }),
                  readStrings)},
        {"is_backward", Integer, "1 if its op computes a gradient.", readSlices(isBackward)},
        {"python_stack", Text,
         "All frames of your own code, from the outermost on, joined by ` > `. A gradient has `(gradient)` and then "
         "the frames of its forward op.",
         readPythonStacks},
        {"op_id", Integer, "A number that it shares with the slices of the same scope, type and stack.", ops},
    };
}

} // namespace

const SqlTable& sliceTable()
{
    static const SqlTable kTable = [] {
        SqlTable table{"slice", "Each timed event: an op, a Python call, a kernel or a copy. An instant has no length.",
                       1e6, [](const SqlSource& source) { return eventCountOf(source.profile()); },
                       perfettosSliceColumns()};
        std::ranges::move(ownSliceColumns(), std::back_inserter(table.columns));
        table.columns.push_back({"cat", SqlType::Text, "Perfetto's other name for `category`.", readCategories()});
        table.columns.push_back(
            {"slice_id", SqlType::RowNumber, "Perfetto's other name for `id`.", readRowNumbers, true});
        return table;
    }();
    return kTable;
}

} // namespace opscope
