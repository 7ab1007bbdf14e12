#include "passes/sum_bounds.h"

#include "base/input_limits.h"
#include "profile/digest.h"

#include <algorithm>

namespace opscope {

namespace {

void checkDigest(const Profile& profile, const RankDigest& digest, Wide& time, Wide& flops)
{
    for (const KernelDigest& kernel : digest.kernels) {
        for (const KernelStep& step : kernel.steps) {
            for (const Ticks length : step.lengths)
                time += Wide{length} * (profile.ticksPerMicro / digest.ticksPerMicro);
            flops += step.flops;
            limits::checkSum(time, "times");
            limits::checkSum(flops, "flops");
        }
    }
}

} // namespace

void checkSums(const Profile& profile)
{
    Column<OpId, Wide> runCounts(profile.ops.size());
    Wide time = 0;
    Wide allRuns = 0;
    for (const SliceId slice : profile.slices.ids()) {
        if (!profile.slices.isSummed(slice))
            continue;
        time += std::max(profile.slices.self[slice], profile.slices.duration[slice]);
        runCounts[profile.slices.op[slice]] += 1;
    }
    Wide bytes = 0;
    for (const OpRecord& record : profile.opRecords) {
        runCounts[record.op] += magnitude(record.runCount);
        bytes += std::max({magnitude(record.requestedBytes), magnitude(record.peakBytes),
                           magnitude(record.residualBytes), magnitude(record.outputBytes)});
    }
    limits::checkSum(time, "times");
    limits::checkSum(bytes, "byte counts");
    for (const Counter& counter : profile.counters) {
        Wide allocated = 0;
        for (const Allocation& allocation : counter.allocations)
            allocated += magnitude(allocation.bytes);
        limits::checkSum(allocated, "allocations");
    }
    Wide flops = 0;
    for (const auto& digest : profile.digests)
        checkDigest(profile, *digest, time, flops);
    if (profile.hasFlopsOfSlices())
        flops += limits::kFlopsOfSlices;
    Wide parameters = 0;
    for (const OpId op : profile.ops.ids()) {
        allRuns += runCounts[op];
        flops += magnitude(profile.ops[op].flopsPerRun) * std::max<Wide>(runCounts[op], 1);
        parameters += magnitude(profile.ops[op].parameters);
        // Checking after each op keeps the wide sums themselves from overflowing.
        limits::checkSum(allRuns, "run counts");
        limits::checkSum(flops, "flops");
        limits::checkSum(parameters, "parameters");
    }
}

} // namespace opscope
