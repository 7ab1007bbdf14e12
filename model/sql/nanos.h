#pragma once

#include "sql/table.h"

namespace opscope {

/// Turns a profile's ticks into the nanoseconds of SQL. Moments are on the clock of the recording's first file, as
/// they are in Perfetto, unless that would not fit 63 bits.
class SqlNanos {
public:
    explicit SqlNanos(const Profile& profile)
        : m_picosPerTick(profile.picosPerTick()), m_nanosPerTick(m_picosPerTick / kPicosPerNano),
          m_originPicos(profile.origin * m_picosPerTick - profile.basePicos.value_or(0))
    {
        if (magnitude(m_originPicos) + Wide{profile.end} * m_picosPerTick > kMostNanos * kPicosPerNano)
            m_originPicos = 0;
        m_originNanos = rounded(m_originPicos);
    }

    std::int64_t at(Ticks time) const
    {
        if (m_nanosPerTick > 0)
            return clamped(m_originNanos + Wide{time} * m_nanosPerTick);
        return rounded(m_originPicos + Wide{time} * m_picosPerTick);
    }

    std::int64_t length(Ticks ticks) const
    {
        return m_nanosPerTick > 0 ? clamped(Wide{ticks} * m_nanosPerTick) : rounded(Wide{ticks} * m_picosPerTick);
    }

    /// Returns a length that the model has in microseconds, or NULL for NaN.
    static SqlValue ofMicros(double micros)
    {
        constexpr double kNanosPerMicro = 1000;
        return std::isnan(micros) ? SqlValue() : sqlInteger(std::llround(micros * kNanosPerMicro));
    }

private:
    static constexpr std::int64_t kPicosPerNano = 1000;
    static constexpr Wide kMostNanos = std::numeric_limits<std::int64_t>::max();

    static std::int64_t clamped(Wide nanos)
    {
        return static_cast<std::int64_t>(std::clamp(nanos, -kMostNanos, kMostNanos));
    }
    static std::int64_t rounded(Wide picos)
    {
        return clamped((picos + (picos < 0 ? -kPicosPerNano : kPicosPerNano) / 2) / kPicosPerNano);
    }

    std::int64_t m_picosPerTick;
    /// It is 0 if a tick is shorter than a nanosecond.
    std::int64_t m_nanosPerTick;
    Wide m_originPicos;
    std::int64_t m_originNanos = 0;
};

} // namespace opscope
