#pragma once

#include <string>
#include <vector>

/// Simulated PyTorch traces in which ops with shapes run one after another on a GPU.
namespace opscope::test {

struct GpuOp {
    std::string type;
    /// As PyTorch writes them, such as `[[2,3],[3,4]]`. All tensors have `elementType`.
    std::string shapes;
    double kernelMicros = 0;
    std::string elementType = "c10::BFloat16";
    std::string kernelName = "kernel";
    /// The entries of `Concrete Inputs`, and further JSON members of the kernel.
    std::string values;
    std::string kernelArguments;
};

inline constexpr const char* kH100Name = "NVIDIA H100 80GB HBM3";

/// One step, in which the host launches each op in 10us and then waits for the last kernel.
std::string stepOnGpu(const std::vector<GpuOp>& ops, const std::string& gpuName = kH100Name, int multiprocessors = 132);

} // namespace opscope::test
