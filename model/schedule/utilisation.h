#pragma once

#include "costs/peak_choice.h"
#include "profile/profile_index.h"
#include "schedule/accelerator_use.h"

namespace opscope {

/// Compares what accelerators computed with what they could have computed in their wall time. Recomputed flops count.
struct Utilisation {
    double wallMicros = 0;
    double flops = 0;
    /// The flops would take this long at the peak rate for their number type.
    double microsAtPeak = 0;
    /// These fields hold the time of the kernels that compute: of all of them, of those that have flops, and of those
    /// whose peak is known as well.
    double kernelMicros = 0;
    double microsWithFlops = 0;
    double microsWithPeak = 0;

    Utilisation& operator+=(const Utilisation& other);
    /// Each of these functions returns none if its figure is unknown.
    std::optional<double> teraflopsPerSecond() const;
    std::optional<double> shareOfPeak() const;
    std::optional<double> shareOfKernelTimeWithFlops() const;
};

/// Returns one utilisation for each of `accelerators`, which were measured over `coverage`.
std::vector<Utilisation> measureUtilisation(const ProfileIndex& index, const std::vector<AcceleratorUse>& accelerators,
                                            const Coverage& coverage, const PeakChoice& peaks);
Utilisation sumOf(const std::vector<Utilisation>& parts);

} // namespace opscope
