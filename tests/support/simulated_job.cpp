#include "support/simulated_job.h"

#include "support/fixtures.h"

#include <QDir>

#include <fmt/format.h>

namespace opscope::test {

std::string SimulatedJob::traceOf(int rank, int firstStep) const
{
    const std::string stated =
        fmt::format(R"("Collective name":"{}","In msg nelems":{},"Out msg nelems":{},"dtype":"Float",)"
                    R"("Group size":{},"Process Group Name":"0")",
                    collective, inputElements, inputElements * (collective == "allgather" ? rankCount : 1), rankCount);
    const std::string input = fmt::format(R"("Input Dims":[[{}]],"Input type":["float"])", inputElements);
    std::vector<std::string> events;
    int correlation = 0;
    for (int step = firstStep; step < stepCount; ++step) {
        const double start = 100'000 + 1000 * step + clockErrorMicros(rank / 2);
        double lastArrival = 0;
        for (int other = 0; other < rankCount; ++other)
            lastArrival = std::max(lastArrival, start + 10 + computeMicros(other, step));
        events.push_back(pythonFrame("m.py(1): forward", start, 10));
        events.push_back(hostOp("aten::mm", start + 1, 9));
        events.push_back(runtimeCall("cudaLaunchKernel", start + 2, 8, ++correlation));
        events.push_back(kernel("gemm", start + 10, computeMicros(rank, step), correlation));
        double gpuTime = start + 10 + computeMicros(rank, step);
        for (int call = 0; call < collectivesInStep; ++call) {
            const double end = lastArrival + (call + 1) * transferMicros;
            events.push_back(completeEvent("user_annotation", "nccl:" + collective, start + 10 + 3 * call, 3, input));
            events.push_back(runtimeCall("cudaLaunchKernel", start + 11 + 3 * call, 2, ++correlation));
            events.push_back(
                kernel("ncclDevKernel_Generic", gpuTime, end - gpuTime, correlation, statesGroups ? stated : ""));
            gpuTime = end;
        }
        const double waitStart = start + 10 + 3 * collectivesInStep;
        events.push_back(runtimeCall("cudaDeviceSynchronize", waitStart, gpuTime - waitStart));
        events.push_back(runtimeCall("cudaLaunchKernel", gpuTime, 5, ++correlation));
        events.push_back(kernel("update", gpuTime + 5, start + 995 - gpuTime, correlation));
        events.push_back(runtimeCall("cudaDeviceSynchronize", gpuTime + 5, start + 995 - gpuTime));
        if (marksSteps)
            events.push_back(stepMarker(step, start, 1000));
    }
    return trace(events, fmt::format(R"("host_name":"host{}","distributedInfo":{{"rank":{},"world_size":{}}},)",
                                     rank / 2, rank, rankCount));
}

void SimulatedJob::writeInto(const QString& folder) const
{
    QDir().mkpath(folder);
    for (int rank = 0; rank < rankCount; ++rank)
        writeTo(QString("%1/rank%2.json").arg(folder).arg(rank), traceOf(rank));
}

} // namespace opscope::test
