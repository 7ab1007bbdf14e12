#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

namespace opscope {

/// How a row differs from the baseline.
struct Change {
    enum class Presence : std::uint8_t { Both, New, Gone };

    double micros = 0;
    /// None if the baseline has no time.
    std::optional<double> percent;
    /// None if either side has too few steps to tell.
    std::optional<double> noiseMicros;
    Presence presence = Presence::Both;

    /// It is not 0, but chance explains it.
    bool isNoise() const { return micros != 0 && isWithinNoise(); }
    /// It is not 0, and as far as can be told no chance.
    bool isReal() const { return micros != 0 && !isWithinNoise(); }
    bool isWithinNoise() const { return noiseMicros && std::abs(micros) <= *noiseMicros; }
};

/// `+12.5%`, `new` or `gone`.
std::string describePercent(const Change& change);

} // namespace opscope
