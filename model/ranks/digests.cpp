#include "ranks/digests.h"

#include "base/remote_path.h"
#include "costs/roofs.h"
#include "measures/measures.h"
#include "profile/profile_index.h"
#include "ranks/busy_time.h"
#include "ranks/job_checks.h"
#include "ranks/participants.h"
#include "steps/coverage.h"

#include <absl/container/flat_hash_map.h>

#include <cmath>
#include <filesystem>

namespace opscope {
namespace {

void findExposedTimes(const Profile& profile, const IntervalSet& compute, ParticipantDigest& participant)
{
    Ticks coveredUntil = 0;
    for (CollectiveCall& call : participant.calls) {
        const Interval time{profile.slices.start[call.slice], profile.slices.end(call.slice)};
        const Interval own = overlapOf(time, {coveredUntil, time.end});
        call.exposedNanos = nanosOf(profile, own.length() - compute.covered(own));
        coveredUntil = std::max(coveredUntil, time.end);
    }
}

/// Adds the accelerators' slices to the digests of their ranks. All slices of one kernel, launch configuration and
/// device go into one entry.
class KernelDigester {
public:
    KernelDigester(const ProfileIndex& index, Column<RankId, RankDigest>& digests)
        : m_profile(index.profile()), m_digests(digests)
    {
        const Slices& slices = m_profile.slices;
        for (const SliceId slice : slices.ids()) {
            if (slices.kind[slice] != SliceKind::Accelerator)
                continue;
            KernelStep& sums = sumsOf(slice);
            addToDigest(m_profile, slice, sums);
            if (sums.ops.empty() || sums.ops.back() != slices.op[slice].index)
                sums.ops.push_back(slices.op[slice].index);
        }
        if (m_profile.hasFlopsOfSlices())
            addFlops(costsOf(index));
        for (RankDigest& digest : digests) {
            for (KernelDigest& kernel : digest.kernels)
                std::ranges::for_each(kernel.steps, compact);
        }
    }

private:
    static void compact(KernelStep& sums)
    {
        std::ranges::sort(sums.ops);
        sums.ops.erase(std::unique(sums.ops.begin(), sums.ops.end()), sums.ops.end());
        sums.ops.shrink_to_fit();
        sums.lengths.shrink_to_fit();
    }

    void addFlops(const CostIndex& costs)
    {
        const Roofs roofs(m_profile, costs, {});
        for (const CostedId id : costs.slices.ids()) {
            const double flops = roofs.flopsOf(costs.slices[id]);
            for (const CostIndex::KernelShare& share : costs.kernels[id]) {
                if (flops > 0)
                    sumsOf(share.kernel).flops += std::llround(flops * share.fraction);
            }
        }
    }

    KernelStep& sumsOf(SliceId slice)
    {
        const RankId rank = m_profile.rankOf(slice);
        std::vector<KernelDigest>& kernels = m_digests[rank].kernels;
        const DeviceId device = m_profile.lanes[m_profile.slices.lane[slice]].device;
        const auto [kernel, isNewKernel] = m_kernelPositions.try_emplace(
            {m_profile.kernelNameOf(slice), m_profile.detailsOf(slice).launchConfig, device}, kernels.size());
        if (isNewKernel) {
            kernels.push_back(digestOfKernel(m_profile, slice));
            kernels.back().device = deviceNameWithin(m_profile, rank, m_profile.devices[device].name);
        }
        std::vector<KernelStep>& steps = kernels[kernel->second].steps;
        const auto [step, isNewStep] =
            m_stepPositions.try_emplace({rank, kernel->second, m_profile.slices.step[slice]}, steps.size());
        if (isNewStep)
            steps.push_back({m_profile.steps.numberOf(m_profile.slices.step[slice])});
        return steps[step->second];
    }

    const Profile& m_profile;
    Column<RankId, RankDigest>& m_digests;

    absl::flat_hash_map<std::tuple<StringId, LaunchConfigId, DeviceId>, std::size_t> m_kernelPositions;
    absl::flat_hash_map<std::tuple<RankId, std::size_t, StepId>, std::size_t> m_stepPositions;
};

} // namespace

Column<RankId, RankDigest> digestRanks(const Profile& profile, const Period& period)
{
    Column<RankId, RankDigest> digests;
    for (const Rank& rank : profile.ranks) {
        digests.push_back(
            {.name = std::string(profile.strings[rank.name]),
             .host = std::string(profile.strings[rank.host]),
             .worldSize = rank.worldSize,
             .ticksPerMicro = profile.ticksPerMicro,
             .hasMarkedSteps = !profile.steps.empty() && profile.steps.source.kind == StepSource::Kind::Producer,
             .startSeconds = startSecondsOf(profile, rank)});
    }
    const Coverage coverage = coverageOf(profile, period);
    for (const RankCoverage& rank : coverage) {
        for (const RankCoverage::Part& part : rank.parts)
            digests[rank.rank].steps.push_back({profile.steps.numberOf(part.step), profile.micros(part.time.length())});
    }

    const std::vector<ParticipantLanes> participants = participantsOf(profile);
    Column<RankId, int> participantCounts(profile.ranks.size());
    for (const ParticipantLanes& lanes : participants)
        ++participantCounts[lanes.rank];
    for (const ParticipantLanes& lanes : participants) {
        RankDigest& digest = digests[lanes.rank];
        ParticipantDigest& participant = digest.participants.emplace_back(collectivesOf(profile, lanes));
        BusyTime busy = busyTimeOf(profile, lanes);
        const IntervalSet compute(std::move(busy.compute));
        const IntervalSet exposed(std::move(busy.exposedCommunication));
        findExposedTimes(profile, compute, participant);

        const double participantCount = participantCounts[lanes.rank];
        for (std::size_t i = 0; i < digest.steps.size(); ++i) {
            const Interval time = coverageOfRank(coverage, lanes.rank)->parts[i].time;
            digest.steps[i].computeMicros += profile.micros(compute.covered(time)) / participantCount;
            digest.steps[i].communicationMicros += profile.micros(exposed.covered(time)) / participantCount;
        }
    }
    return digests;
}

std::vector<RankDigest> digestWhole(const ProfileIndex& index)
{
    const Profile& profile = index.profile();
    Column<RankId, RankDigest> digests = digestRanks(profile, Period(profile, {StepChoice::Kind::All}));
    const KernelDigester addsKernels(index, digests);
    for (const RankId rank : digests.ids()) {
        RankDigest& digest = digests[rank];
        digest.hasCopiedBytes = true;
        // Either each rank has a file of its own, or one file has them all.
        const std::string& file = profile.files[profile.files.size() == digests.size() ? rank.index : 0];
        std::error_code keptEmpty;
        digest.file = remotePathOf(file) ? file : std::filesystem::absolute(file, keptEmpty).string();
        for (ParticipantDigest& participant : digest.participants) {
            for (CollectiveCall& call : participant.calls)
                call.slice = {};
            participant.calls.shrink_to_fit();
        }
    }
    std::erase_if(digests, [](const RankDigest& digest) { return digest.steps.empty() && digest.kernels.empty(); });
    if (!digests.empty())
        digests.front().notes = profile.notes.all();
    return digests;
}

} // namespace opscope
