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
/// tfprof knows no unit above `MB`, which its own text reports keep to. `bytes` goes on to `GB` and `TB`.
std::string tfprofBytes(double count);
std::string bytes(double count);
std::string count(double value);
/// With three digits, or all whole ones: `0.0102`, `90.3`, `1,250`.
std::string rate(double value);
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
/// These three take all that the functions above print, in any case, and numbers such as `1,000` and `1e3`.
/// Picoseconds from `250` (microseconds), `1.5ms` or `2 s`.
std::optional<Wide> parseTime(std::string_view text);
/// From `1500`, `1.5k` or `2.00b`, which is two billion.
std::optional<std::int64_t> parseCount(std::string_view text);
/// From `500B`, `2 MB` or `2 GiB`. As in reports, a `KB` is 1000 bytes.
std::optional<std::int64_t> parseBytes(std::string_view text);

} // namespace opscope::units
