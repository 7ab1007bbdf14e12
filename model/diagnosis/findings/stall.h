#pragma once

#include "diagnosis/findings/inspection.h"

namespace opscope {

/// Describes one run of a kernel that took far longer than the same kernel otherwise does on its accelerator.
struct Stall {
    PieceId piece;
    double micros = 0;
    double usualMicros = 0;

    double lostMicros() const { return micros - usualMicros; }
};

/// Returns the stall that lost most time among the kernels that pass `test`, or none if no kernel stalled.
std::optional<Stall> longestStall(const Inspection& inspection, const PieceTest& test);

} // namespace opscope
