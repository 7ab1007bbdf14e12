#pragma once

#include "query/rows/report.h"

namespace opscope {

/// What a roofline chart shows.
struct Roofline {
    /// One op type with one set of shapes.
    struct Dot {
        RowId row;
        double flopsPerByte = 0;
        double teraflops = 0;
        /// The time that its flops take, in the report's period.
        double micros = 0;
        /// Some lines with its name and its figures.
        std::string description;
    };
    /// Either figure is 0 if it is unknown.
    struct Roof {
        /// Such as `bf16 989 TFLOP/s`.
        std::string label;
        double teraflops = 0;
        double gbPerSecond = 0;

        /// The rate that the bandwidth allows at this intensity.
        double slopeAt(double flopsPerByte) const
        {
            return flopsPerByte * gbPerSecond * kBytesPerMicroInGb / kFlopsPerMicroInTeraflop;
        }

        bool operator==(const Roof&) const = default;
    };

    /// Longest first.
    std::vector<Dot> dots;
    /// One for each type of number that is used on each kind of device.
    std::vector<Roof> roofs;
    /// What the chart shows and lacks, or why it has no dots.
    std::string caption;
};

/// `report` is of the op view, with the option `roofline`.
Roofline rooflineOf(const Report& report);

} // namespace opscope
