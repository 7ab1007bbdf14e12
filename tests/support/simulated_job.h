#pragma once

#include <QString>

#include <functional>
#include <string>

namespace opscope::test {

/// A simulated data-parallel job. In each step of 1000us every rank computes, and then all meet in collectives.
struct SimulatedJob {
    int rankCount = 4;
    int stepCount = 4;
    /// The length of the kernel `gemm`, which is launched from the function `forward`.
    std::function<double(int rank, int step)> computeMicros = [](int, int) { return 300; };
    /// Ranks 0 and 1 share a host, and so do each further two.
    std::function<double(int host)> clockErrorMicros = [](int) { return 0; };
    int collectivesInStep = 1;
    double transferMicros = 50;
    int inputElements = 1'000'000;
    std::string collective = "allreduce";
    bool marksSteps = true;
    /// Without this the kernels state nothing, and only an annotation has the size, as in old traces.
    bool statesGroups = true;

    std::string traceOf(int rank, int firstStep = 0) const;
    /// As `rank0.json` and so on.
    void writeInto(const QString& folder) const;
};

} // namespace opscope::test
