#include "analysis/wall_time.h"

#include "profile/device_order.h"

#include <algorithm>
#include <map>
#include <set>

namespace opscope {
namespace {

Intervals withAdded(const Intervals& a, const Intervals& b)
{
    Intervals both(a.size() + b.size());
    std::merge(a.begin(), a.end(), b.begin(), b.end(), both.begin(),
               [](const Interval& x, const Interval& y) { return x.start < y.start; });
    return unionOf(std::move(both));
}

std::vector<Gap> gapsIn(const Intervals& windows, const Intervals& busy, const Runs& runs, std::vector<RunId> work)
{
    std::stable_sort(work.begin(), work.end(), [&](RunId a, RunId b) { return runs.start[a] < runs.start[b]; });
    std::vector<Gap> gaps;
    auto next = work.begin();
    auto stretch = busy.begin();
    for (const Interval& window : windows) {
        Ticks from = window.start;
        for (; stretch != busy.end() && stretch->start < window.end; from = (stretch++)->end) {
            while (next != work.end() && runs.start[*next] < stretch->start)
                ++next;
            if (stretch->start > from)
                gaps.push_back({{from, stretch->start}, next == work.end() ? RunId() : *next});
        }
        if (from < window.end)
            gaps.push_back({{from, window.end}});
    }
    return gaps;
}

AcceleratorUse measureAccelerator(const Profile& profile, const Device& device, const std::vector<LaneId>& lanes,
                                  const Intervals& windows, WorkKinds& kinds)
{
    const Runs& runs = profile.runs;
    std::map<WorkKind, Intervals> byKind;
    std::vector<RunId> work;
    for (const LaneId lane : lanes) {
        for (const RunId run : profile.lanes[lane].runs) {
            const WorkKind kind = runs.kind[run] == RunKind::Cpu ? WorkKind::Overhead : kinds.ofRun(run);
            // TensorFlow 1 records copies on lanes that add to no sum.
            if (runs.kind[run] == RunKind::Accelerator || (kind == WorkKind::Copy && !profile.lanes[lane].nests)) {
                byKind[kind].push_back({runs.start[run], runs.end(run)});
                work.push_back(run);
            }
        }
    }
    const auto covered = [&](WorkKind kind) { return intersection(unionOf(std::move(byKind[kind])), windows); };
    const Intervals compute = covered(WorkKind::Compute);
    const Intervals communication = covered(WorkKind::Communication);
    const Intervals either = withAdded(compute, communication);
    const Intervals busy = withAdded(either, covered(WorkKind::Copy));
    return {device.accelerator,
            device.rank,
            lengthOf(compute),
            lengthOf(either) - lengthOf(compute),
            lengthOf(busy) - lengthOf(either),
            lengthOf(windows) - lengthOf(busy),
            lengthOf(communication),
            gapsIn(windows, busy, runs, std::move(work))};
}

} // namespace

std::vector<AcceleratorUse> measureAccelerators(const Profile& profile, const Intervals& windows, WorkKinds& kinds)
{
    std::map<StringId, std::vector<LaneId>> lanesOf;
    std::set<StringId> recorded;
    for (const LaneId id : profile.lanes.ids()) {
        const Lane& lane = profile.lanes[id];
        const Device& device = profile.devices[lane.device];
        if (!device.accelerator || device.redundant || device.role == DeviceRole::Scheduling)
            continue;
        lanesOf[device.accelerator].push_back(id);
        const auto first = profile.runs.kind.begin();
        if (std::find(first + lane.runs.first, first + lane.runs.last, RunKind::Accelerator) != first + lane.runs.last)
            recorded.insert(device.accelerator);
    }
    std::vector<AcceleratorUse> uses;
    for (const DeviceId id : devicesInOrder(profile)) {
        if (const Device& device = profile.devices[id]; recorded.erase(device.accelerator) > 0)
            uses.push_back(measureAccelerator(profile, device, lanesOf[device.accelerator], windows, kinds));
    }
    return uses;
}

std::vector<LaneUse> measureHostLanes(const Profile& profile, const Intervals& windows)
{
    const Runs& runs = profile.runs;
    const StringId stepMarker = profile.strings.find(kStepMarkerType);
    std::vector<LaneUse> uses;
    for (const LaneId lane : profile.lanes.ids()) {
        Intervals busy;
        for (const RunId run : profile.lanes[lane].runs) {
            if (runs.kind[run] == RunKind::Cpu && profile.ops[runs.op[run]].type != stepMarker)
                busy.push_back({runs.start[run], runs.end(run)});
        }
        if (const Ticks ticks = busy.empty() ? 0 : lengthOf(intersection(unionOf(std::move(busy)), windows)); ticks > 0)
            uses.push_back({lane, ticks});
    }
    std::stable_sort(uses.begin(), uses.end(), [](const LaneUse& a, const LaneUse& b) { return a.busy > b.busy; });
    return uses;
}

} // namespace opscope
