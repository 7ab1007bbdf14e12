#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

namespace opscope {

/// Describes how a row's time differs from the baseline.
struct Change {
    enum class Presence : std::uint8_t { Both, New, Gone };

    double micros = 0;
    /// The change is given in percent of the baseline's time. It is none if the baseline has no time.
    std::optional<double> percent;
    /// Chance explains a change of up to this many microseconds. It is none if the baseline has too few steps.
    std::optional<double> noiseMicros;
    Presence presence = Presence::Both;
    /// This part of the change comes from more or fewer runs, and the rest from longer or shorter ones.
    double fromCountMicros = 0;

    static Change between(double beforeMicros, double nowMicros)
    {
        const double change = nowMicros - beforeMicros;
        return {change, beforeMicros > 0 ? std::optional(100 * change / beforeMicros) : std::nullopt};
    }
    double fromLengthMicros() const { return micros - fromCountMicros; }
    /// Says whether there is a change, but one that chance explains.
    bool isNoise() const { return micros != 0 && isWithinNoise(); }
    /// Says whether there is a change that, as far as can be told, is not due to chance.
    bool isReal() const { return micros != 0 && !isWithinNoise(); }
    bool isWithinNoise() const { return noiseMicros && std::abs(micros) <= *noiseMicros; }
};

/// Returns the change as text, such as `+12.5%`, `new` or `gone`.
std::string describePercent(const Change& change);

} // namespace opscope
