#pragma once

#include <string>
#include <vector>

/// Describes one op of a simulated PyTorch trace, in which ops with shapes run one after another on a GPU.
namespace opscope::test {

struct GpuOp {
    std::string type;
    /// Holds the input shapes as PyTorch writes them, such as `[[2,3],[3,4]]`. All tensors have `elementType`.
    std::string shapes;
    double kernelMicros = 0;
    std::string elementType = "c10::BFloat16";
    std::string kernelName = "kernel";
    /// `values` holds the entries of `Concrete Inputs`, and `kernelArguments` holds further JSON members of the kernel.
    std::string values;
    std::string kernelArguments;
};

inline constexpr const char* kH100Name = "NVIDIA H100 80GB HBM3";

/// Returns a trace of one step, in which the host launches each op in 10us and then waits for the last kernel.
std::string stepOnGpu(const std::vector<GpuOp>& ops, const std::string& gpuName = kH100Name, int multiprocessors = 132);

} // namespace opscope::test
