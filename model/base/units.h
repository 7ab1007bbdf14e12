#pragma once

#include "base/wide.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// These functions turn numbers into text and back. The short forms of times, bytes and counts are tfprof's: a whole
/// number below 1000, and from there on two decimals and a larger unit.
namespace opscope::units {

inline constexpr std::int64_t kPicosPerMicro = 1'000'000;

constexpr std::int64_t picosPerTick(std::int64_t ticksPerMicro)
{
    return kPicosPerMicro / ticksPerMicro;
}

std::string time(double micros);
/// Formats bytes in no unit above `MB`, as tfprof's own text reports do. `bytes` goes on to `GB` and `TB`.
std::string tfprofBytes(double count);
std::string bytes(double count);
std::string count(double value);
/// Formats a rate with three significant digits, or with all of its whole digits: `0.0102`, `90.3` or `1,250`.
std::string rate(double value);
/// `roundTime` and `roundBytes` are for large figures and for charts. They give at most three digits and a blank before
/// the unit, as in `37.7 ms` or `2 GB`.
std::string roundTime(double micros);
std::string roundBytes(double count);

/// A unit in which several figures are given, such as `ms`, which is 1000 microseconds.
struct Multiple {
    std::string_view name;
    double size = 1;
};
/// These functions return the largest unit in which a figure is at least 1.
Multiple multipleForTime(double micros);
Multiple multipleForBytes(double count);

/// Formats a difference in time with its sign: `+1.25ms`, `-3us` or `0us`.
std::string signedTime(double micros);
/// Formats a share as a percentage, so that 0.125 becomes `12.5%`.
std::string percent(double share, int decimals = 1);
/// Formats a number with commas between thousands.
std::string grouped(std::int64_t value);
/// Formats a count with its noun, which is in the plural where needed: "1 op" or "1,200 ops".
std::string counted(std::int64_t value, std::string_view noun);
/// Appends `ticks` as decimal microseconds with every digit. `ticksPerMicro` is a power of ten.
void appendExactMicros(std::string& out, Wide ticks, std::int64_t ticksPerMicro);
std::string exactMicros(Wide ticks, std::int64_t ticksPerMicro);

/// Formats a time with every digit, in the largest unit that keeps it at 1 or more, as in `1.25 ms`.
std::string exactTime(Wide ticks, std::int64_t ticksPerMicro);

/// Returns the picoseconds in a decimal number of microseconds such as `12.5` or `1e-06`, with no detour through a
/// double. Returns none for other text.
std::optional<Wide> parseMicros(std::string_view number);
/// Returns the picoseconds in a time such as `250` (microseconds), `1.5ms` or `2 s`. This function, `parseCount` and
/// `parseBytes` take what the functions above print, in upper or lower case, and numbers such as `1,000` and `1e3`.
/// They return none for text that they cannot read.
std::optional<Wide> parseTime(std::string_view text);
/// Parses a count such as `1500`, `1.5k` or `2.00b`, which is two billion.
std::optional<std::int64_t> parseCount(std::string_view text);
/// Parses a size such as `500B`, `2 MB` or `2 GiB`. As in reports, a `KB` is 1000 bytes.
std::optional<std::int64_t> parseBytes(std::string_view text);

} // namespace opscope::units
