#pragma once

#include "costs/peak_choice.h"
#include "profile/profile_index.h"
#include "schedule/accelerator_use.h"

namespace opscope {

/// How much of what accelerators could compute in their wall time they did. Recomputed flops count.
struct Utilisation {
    double wallMicros = 0;
    double flops = 0;
    /// The time that the flops would take at the peak for their type.
    double microsAtPeak = 0;
    /// Of kernels that compute: all of them, those that have flops, and those whose peak is known as well.
    double kernelMicros = 0;
    double microsWithFlops = 0;
    double microsWithPeak = 0;

    Utilisation& operator+=(const Utilisation& other);
    /// Each is none if it is unknown.
    std::optional<double> teraflopsPerSecond() const;
    std::optional<double> shareOfPeak() const;
    std::optional<double> shareOfKernelTimeWithFlops() const;
};

/// One for each of `accelerators`, which were measured over `coverage`.
std::vector<Utilisation> measureUtilisation(const ProfileIndex& index, const std::vector<AcceleratorUse>& accelerators,
                                            const Coverage& coverage, const PeakChoice& peaks);
Utilisation sumOf(const std::vector<Utilisation>& parts);

} // namespace opscope
