#pragma once

#include "base/hues.h"
#include "query/rows/report.h"

namespace opscope {

/// Holds what a roofline chart shows.
struct Roofline {
    /// A dot stands for one op type with one set of shapes.
    struct Dot {
        RowId row;
        double flopsPerByte = 0;
        double teraflops = 0;
        /// The dot's flops take this many microseconds in the report's period.
        double micros = 0;
        /// The description has a few lines with the dot's name and figures.
        std::string description;
        /// The dot has the hue of its main kernel, or that of the host if it has no kernel.
        Hue hue = Hue::HostCompute;
    };
    /// Holds a device's limits for one type of number. Either limit is 0 if it is unknown.
    struct Roof {
        /// The label names the type and its peak, as in `bf16 989 TFLOP/s`.
        std::string label;
        double teraflops = 0;
        double gbPerSecond = 0;

        /// Returns the rate, in TFLOP/s, that the bandwidth allows at this intensity.
        double slopeAt(double flopsPerByte) const
        {
            return flopsPerByte * gbPerSecond * kBytesPerMicroInGb / kFlopsPerMicroInTeraflop;
        }

        bool operator==(const Roof&) const = default;
    };

    /// The dots are sorted by time, with the longest first.
    std::vector<Dot> dots;
    /// There is one roof for each type of number that is used on each kind of device.
    std::vector<Roof> roofs;
    /// The caption says what the chart shows and lacks, or why it has no dots.
    std::string caption;
};

/// Returns the chart for `report`, which must be of the op view and have the option `roofline`.
Roofline rooflineOf(const Report& report);

} // namespace opscope
