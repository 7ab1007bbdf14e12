#include "profile/sum_bounds.h"

#include "base/input_limits.h"

#include <algorithm>

namespace opscope {

void checkSums(const Profile& profile)
{
    Column<OpId, Wide> runCounts(profile.ops.size());
    Wide time = 0;
    Wide allRuns = 0;
    for (const RunId run : profile.runs.ids()) {
        if (!profile.runs.isSummed(run))
            continue;
        time += std::max(profile.runs.self[run], profile.runs.duration[run]);
        runCounts[profile.runs.op[run]] += 1;
    }
    Wide bytes = 0;
    for (const Tally& tally : profile.tallies) {
        runCounts[tally.op] += magnitude(tally.runs);
        bytes += std::max({magnitude(tally.requestedBytes), magnitude(tally.peakBytes), magnitude(tally.residualBytes),
                           magnitude(tally.outputBytes)});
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
    Wide parameters = 0;
    for (const OpId op : profile.ops.ids()) {
        limits::checkSum(allRuns += runCounts[op], "run counts");
        limits::checkSum(flops += magnitude(profile.ops[op].flopsPerRun) * std::max<Wide>(runCounts[op], 1), "flops");
        limits::checkSum(parameters += magnitude(profile.ops[op].parameters), "parameters");
    }
}

} // namespace opscope
