#include "support/simulated_gpu.h"

#include "support/fixtures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace opscope::test {
namespace {

std::string argumentsOf(const GpuOp& op)
{
    if (op.shapes.empty())
        return {};
    std::vector<std::string> types;
    for (std::size_t at = op.shapes.find('[', 1); at != std::string::npos; at = op.shapes.find('[', at + 1))
        types.push_back(op.shapes[at + 1] == ']' ? R"("Scalar")" : '"' + op.elementType + '"');
    return fmt::format(R"("Input Dims":{},"Input type":[{}],"Concrete Inputs":[{}])", op.shapes, fmt::join(types, ","),
                       op.values);
}

} // namespace

std::string stepOnGpu(const std::vector<GpuOp>& ops, const std::string& gpuName, int multiprocessors)
{
    constexpr double kLaunchMicros = 10;
    std::vector<std::string> events;
    double hostTime = 0;
    double gpuTime = kLaunchMicros;
    int correlation = 0;
    for (const GpuOp& op : ops) {
        const std::string device = op.kernelArguments.empty() ? R"("device":0)" : R"("device":0,)" + op.kernelArguments;
        events.push_back(hostOp(op.type, hostTime, kLaunchMicros, argumentsOf(op)));
        events.push_back(runtimeCall("cudaLaunchKernel", hostTime + 1, kLaunchMicros - 1, ++correlation));
        hostTime += kLaunchMicros;
        gpuTime = std::max(gpuTime, hostTime);
        events.push_back(kernel(op.kernelName, gpuTime, op.kernelMicros, correlation, device));
        gpuTime += op.kernelMicros;
    }
    events.push_back(runtimeCall("cudaDeviceSynchronize", hostTime, gpuTime - hostTime));
    events.push_back(stepMarker(1, 0, gpuTime));
    return trace(events,
                 fmt::format(R"("deviceProperties":[{{"id":0,"name":"{}","numSms":{}}}],)", gpuName, multiprocessors));
}

} // namespace opscope::test
