#include "passes/unrecorded.h"

#include "base/memo.h"
#include "base/parallel.h"
#include "passes/work_names.h"
#include "profile/intervals.h"

#include <fmt/format.h>

namespace opscope {
namespace {

struct Call {
    Interval time;
    CallPurpose purpose = CallPurpose::Other;
    /// The time at which the first of the call's work starts. It is none if the call has no work.
    std::optional<Ticks> workStart;

    bool isLaunch() const { return purpose == CallPurpose::StartKernel || purpose == CallPurpose::StartGraph; }
    bool marksCapture() const { return purpose == CallPurpose::BeginCapture || purpose == CallPurpose::EndCapture; }
};

struct LaunchCounts {
    std::int64_t all = 0;
    std::int64_t captured = 0;
    std::int64_t dropped = 0;
};

/// Adds `call`, or merges it into the call around it. A runtime call may be recorded around the driver call that does
/// its work, and one entry then stands for both.
void addCall(std::vector<Call>& ofLane, const Call& call)
{
    Call* outer = ofLane.empty() ? nullptr : &ofLane.back();
    if (outer == nullptr || call.time.end > outer->time.end || call.time.start >= outer->time.end)
        ofLane.push_back(call);
    else if (!outer->workStart)
        outer->workStart = call.workStart;
}

/// Says whether each launch has its work, and no graph was captured. That is so in most recordings, whose calls then
/// need not be listed.
bool hasAllKernels(const Profile& profile)
{
    const Slices& slices = profile.slices;
    Column<SliceId, bool> hasWork(slices.size());
    for (const SliceId slice : slices.ids()) {
        if (slices.kind[slice] == SliceKind::Accelerator && slices.launcher[slice])
            hasWork[slices.launcher[slice]] = true;
    }
    Memo<StringId, CallPurpose> purposes;
    for (const SliceId slice : slices.ids()) {
        if (slices.work[slice] != WorkKind::Launch && slices.work[slice] != WorkKind::Wait)
            continue;
        const StringId type = profile.ops[slices.op[slice]].type;
        const Call call{.purpose = purposes.get(type, [&] { return purposeOfCall(profile.strings[type]); })};
        if (call.marksCapture() || (call.isLaunch() && !hasWork[slice]))
            return false;
    }
    return true;
}

/// Returns each rank's launches and the calls that begin and end its captures, lane by lane.
Column<RankId, std::vector<Call>> callsByRank(const Profile& profile)
{
    const Slices& slices = profile.slices;
    Column<SliceId, SliceId> firstWorkOf;
    for (const SliceId slice : slices.ids()) {
        const SliceId launch = slices.launcher[slice];
        if (launch && (!firstWorkOf.grownTo(launch) || slices.start[slice] < slices.start[firstWorkOf[launch]]))
            firstWorkOf[launch] = slice;
    }

    Column<RankId, std::vector<Call>> calls(profile.ranks.size());
    Memo<StringId, CallPurpose> purposes;
    for (const Lane& lane : profile.lanes) {
        std::vector<Call> ofLane;
        for (const SliceId slice : lane.slices) {
            if (slices.work[slice] != WorkKind::Launch && slices.work[slice] != WorkKind::Wait)
                continue;
            const StringId type = profile.ops[slices.op[slice]].type;
            Call call{{slices.start[slice], slices.end(slice)},
                      purposes.get(type, [&] { return purposeOfCall(profile.strings[type]); })};
            if (slice.index < firstWorkOf.size() && firstWorkOf[slice])
                call.workStart = slices.start[firstWorkOf[slice]];
            if (call.isLaunch() || call.marksCapture())
                addCall(ofLane, call);
        }
        std::vector<Call>& ofRank = calls[profile.devices[lane.device].rank];
        ofRank.insert(ofRank.end(), ofLane.begin(), ofLane.end());
    }
    return calls;
}

/// Returns the intervals in which the accelerator's work is unknown, and adds the launches to `counts`. Each interval
/// lasts from a launch without a kernel until the work of a later launch starts, or else until `rankEnd`.
Intervals timeOfMissingKernels(std::vector<Call> calls, Ticks rankEnd, LaunchCounts& counts)
{
    std::ranges::stable_sort(calls, {}, [](const Call& call) { return call.time.start; });
    Intervals unknown;
    bool isCapturing = false;
    bool isUnknown = false;
    for (const Call& call : calls) {
        if (call.purpose == CallPurpose::BeginCapture || call.purpose == CallPurpose::EndCapture)
            isCapturing = call.purpose == CallPurpose::BeginCapture;
        if (!call.isLaunch())
            continue;
        ++counts.all;
        if (call.workStart) {
            if (std::exchange(isUnknown, false))
                unknown.back().end = *call.workStart;
            continue;
        }
        ++(isCapturing ? counts.captured : counts.dropped);
        if (!std::exchange(isUnknown, true))
            unknown.push_back({call.time.start, rankEnd});
    }
    return unknown;
}

struct AcceleratorRecords {
    bool hasMemory = false;
    bool hasWork = false;
    Intervals workOfUnknownKind;
};

Column<RankId, AcceleratorRecords> acceleratorRecordsByRank(const Profile& profile)
{
    Column<RankId, AcceleratorRecords> records(profile.ranks.size());
    for (const Counter& counter : profile.counters) {
        const Device& device = profile.devices[counter.device];
        if (device.role == DeviceRole::Execution && !counter.allocations.empty())
            records[device.rank].hasMemory = true;
    }
    for (const SliceId slice : profile.slices.ids()) {
        if (profile.slices.kind[slice] == SliceKind::Accelerator)
            records[profile.rankOf(slice)].hasWork = true;
        else if (profile.slices.details[slice] && profile.detailsOf(slice).statedWork)
            records[profile.rankOf(slice)].workOfUnknownKind.push_back(
                {profile.slices.start[slice], profile.slices.end(slice)});
    }
    return records;
}

Intervals timeOfAcceleratorWork(const Profile& profile, RankId rank)
{
    Intervals work;
    for (const Lane& lane : profile.lanes) {
        for (const SliceId slice : profile.devices[lane.device].rank == rank ? lane.slices : IdRange<SliceId>()) {
            if (profile.slices.kind[slice] == SliceKind::Accelerator)
                work.push_back({profile.slices.start[slice], profile.slices.end(slice)});
        }
    }
    return unionOf(std::move(work));
}

void noteMissingKernels(Notes& notes, const LaunchCounts& counts)
{
    if (counts.dropped > 0) {
        notes.add(fmt::format("no kernel was recorded for {} of {} launches; the time after them is not counted as "
                              "idle, and steps that it affects get no advice",
                              units::grouped(counts.dropped), units::grouped(counts.all)));
    }
    if (counts.captured > 0) {
        notes.add(
            fmt::format("{} of {} launches were captured into a graph and ran no kernel; that time gets no advice",
                        units::grouped(counts.captured), units::grouped(counts.all)));
    }
}

} // namespace

void findUnrecordedTime(Profile& profile)
{
    if (profile.isTfprofGraph)
        return;
    auto recordsToCome = inBackground([&] { return acceleratorRecordsByRank(profile); });
    Column<RankId, std::vector<Call>> calls(profile.ranks.size());
    if (!hasAllKernels(profile))
        calls = callsByRank(profile);
    Column<RankId, AcceleratorRecords> records = recordsToCome.get();
    LaunchCounts counts;
    for (const RankId id : profile.ranks.ids()) {
        Rank& rank = profile.ranks[id];
        const bool isHostAlone = records[id].hasMemory && !records[id].hasWork && calls[id].empty();
        Intervals unknown = timeOfMissingKernels(std::move(calls[id]), rank.recorded.end, counts);
        unknown.insert(unknown.end(), records[id].workOfUnknownKind.begin(), records[id].workOfUnknownKind.end());
        if (isHostAlone) {
            unknown.push_back(rank.recorded);
            profile.notes.add("a GPU's memory was used but its kernels were not recorded, so there is no advice; add "
                              "ProfilerActivity.CUDA to the profiler's activities");
        }
        if (profile.isCapped && !profile.steps.of(id).empty())
            unknown.push_back({profile.steps.of(id).back().window.start, rank.recorded.end});
        rank.unrecorded.clear();
        if (!unknown.empty())
            rank.unrecorded = without(unionOf(std::move(unknown)), timeOfAcceleratorWork(profile, id));
    }
    noteMissingKernels(profile.notes, counts);
}

} // namespace opscope
