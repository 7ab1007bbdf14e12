#pragma once

#include "base/units.h"
#include "base/wide.h"
#include "profile/ids.h"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace opscope {

struct StepChoice {
    /// `Default` means the mean for tfprof's files and the sum for traces. `Stepless` chooses what lies outside all
    /// steps. `Steady` is the mean without the start-up and the profiler's own time.
    enum class Kind : std::uint8_t { Default, Mean, All, One, Stepless, Steady };

    Kind kind = Kind::Default;
    std::int64_t number = 0;

    bool isMean() const { return kind == Kind::Mean || kind == Kind::Steady; }
    bool operator==(const StepChoice&) const = default;
};

/// Returns the steps that a summary is of if `asked` is chosen. It is per step, and by default of the steady ones.
inline StepChoice stepOfSummary(StepChoice asked)
{
    if (asked.kind == StepChoice::Kind::Default)
        return {StepChoice::Kind::Steady};
    return asked.kind == StepChoice::Kind::One || asked.isMean() ? asked : StepChoice{StepChoice::Kind::Mean};
}

/// A time range that the user has chosen, in picoseconds from the start of the recording.
struct TimeRange {
    Wide fromPicos = 0;
    Wide toPicos = 0;

    static TimeRange of(Interval time, std::int64_t ticksPerMicro)
    {
        const Wide picosPerTick = units::picosPerTick(ticksPerMicro);
        return {time.start * picosPerTick, time.end * picosPerTick};
    }

    /// Returns the range in ticks, with both ends clamped to lie between 0 and `latest`.
    Interval inTicks(std::int64_t ticksPerMicro, Ticks latest = std::numeric_limits<Ticks>::max()) const
    {
        const auto ticksOf = [&](Wide picos) {
            return static_cast<Ticks>(std::clamp<Wide>(picos / units::picosPerTick(ticksPerMicro), 0, latest));
        };
        return {ticksOf(fromPicos), ticksOf(toPicos)};
    }

    bool operator==(const TimeRange&) const = default;
};

} // namespace opscope
