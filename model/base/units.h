#pragma once

#include "base/wide.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Numbers as text. The three short forms are tfprof's: whole below 1000, else two decimals and a unit.
namespace opscope::units {

inline constexpr std::int64_t kPicosPerMicro = 1'000'000;

constexpr std::int64_t picosPerTick(std::int64_t ticksPerMicro)
{
    return kPicosPerMicro / ticksPerMicro;
}

std::string time(double micros);
std::string bytes(double count);
std::string count(double value);
/// `+1.25ms`, `-3us` or `0us`.
std::string signedTime(double micros);
/// `12.5%`, for a share of 0.125.
std::string percent(double share, int decimals = 1);
/// With commas between thousands.
std::string grouped(std::int64_t value);
/// "1 op", "1,200 ops".
std::string counted(std::int64_t value, std::string_view noun);
/// Appends `ticks` as decimal microseconds with every digit. `ticksPerMicro` is a power of ten.
void appendExactMicros(std::string& out, Wide ticks, std::int64_t ticksPerMicro);
std::string exactMicros(Wide ticks, std::int64_t ticksPerMicro);

/// With every digit, in the largest unit that keeps it at 1 or more: `1.25 ms`.
std::string exactTime(Wide ticks, std::int64_t ticksPerMicro);

/// Picoseconds from a decimal number of microseconds such as `12.5` or `1e-06`, with no detour through a double.
std::optional<Wide> parseMicros(std::string_view number);
/// Picoseconds from `250` (microseconds), `1.5ms` or `2 s`.
std::optional<Wide> parseTime(std::string_view text);
/// From `1500`, `1.5k`, `2 MB` and the like. Factors are powers of 1000, as in reports.
std::optional<std::int64_t> parseAmount(std::string_view text);

} // namespace opscope::units
