#pragma once

#include <QString>

#include <functional>
#include <string>

namespace opscope::test {

/// Simulates a data-parallel job. In each step of 1000us every rank computes, and then all take part in collectives.
struct SimulatedJob {
    int rankCount = 4;
    int stepCount = 4;
    /// Returns the length of the kernel `gemm`, which is launched from the function `forward`.
    std::function<double(int rank, int step)> computeMicros = [](int, int) { return 300; };
    /// Returns how far a host's clock is off. Ranks 0 and 1 share a host, and so does each further pair.
    std::function<double(int host)> clockErrorMicros = [](int) { return 0; };
    int collectivesInStep = 1;
    double transferMicros = 50;
    int inputElements = 1'000'000;
    std::string collective = "allreduce";
    bool marksSteps = true;
    /// Without this flag, the kernels state nothing about their collective. Only an annotation then has the size, as in
    /// old traces.
    bool statesGroups = true;

    std::string traceOf(int rank, int firstStep = 0) const;
    /// Writes each rank's trace into `folder`, as `rank0.json` and so on.
    void writeInto(const QString& folder) const;
};

} // namespace opscope::test
