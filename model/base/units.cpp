#include "base/units.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <re2/re2.h>

namespace opscope::units {
namespace {

/// This many digits keep parsed values, and small multiples of them, inside 128 bits.
constexpr int kMostDigits = 32;

struct Suffix {
    std::string_view name;
    /// The suffix multiplies by 10 to this power, and then by `factor`.
    int exponent;
    std::int64_t factor = 1;
};

/// Formats a value below 1000: whole if it is whole, and otherwise with enough decimals to show it.
std::string small(double value, std::string_view unit)
{
    // Adding zero turns -0 into 0.
    if (value == std::floor(value))
        return fmt::format("{:.0f}{}", value + 0.0, unit);
    const int decimals = std::abs(value) < 0.1 ? 3 : 2;
    return fmt::format("{:.{}f}{}", value, decimals, unit);
}

/// The number `significand` times 10 to the power of `exponent`.
struct Decimal {
    Wide significand = 0;
    int significantDigits = 0;
    std::int64_t exponent = 0;
};

/// Reads digits with at most one point among them. Digits past `kMostDigits` count only for their place.
std::optional<Decimal> parseDigits(std::string_view written)
{
    Decimal decimal;
    bool hasDigit = false;
    bool inFraction = false;
    for (const char c : written) {
        if (c == '.' && !inFraction) {
            inFraction = true;
            continue;
        }
        if (!text::isDigit(c))
            return std::nullopt;
        hasDigit = true;
        if (inFraction)
            --decimal.exponent;
        if (decimal.significantDigits == kMostDigits) {
            ++decimal.exponent;
            continue;
        }
        decimal.significand = decimal.significand * 10 + (c - '0');
        if (decimal.significand != 0)
            ++decimal.significantDigits;
    }
    if (!hasDigit)
        return std::nullopt;
    return decimal;
}

/// Rounds to a whole number, with halves going up. The result is none if it would have more than `kMostDigits` digits.
std::optional<Wide> rounded(const Decimal& decimal)
{
    Wide value = decimal.significand;
    if (value == 0)
        return 0;
    if (decimal.significantDigits + decimal.exponent > kMostDigits)
        return std::nullopt;
    for (std::int64_t exponent = decimal.exponent; exponent > 0; --exponent)
        value *= 10;
    for (std::int64_t exponent = decimal.exponent; exponent < 0 && value != 0; ++exponent) {
        const bool isLastDivision = exponent == -1;
        value = (isLastDivision ? value + 5 : value) / 10;
    }
    return value;
}

/// Returns the decimal `number` times 10^exponent, rounded to a whole number. It is none if it is invalid or too large.
std::optional<Wide> parseScaled(std::string_view number, std::int64_t exponent)
{
    // A larger power could overflow the sum of exponents.
    constexpr std::int64_t kLargestPower = 1000;
    const bool negative = number.starts_with('-');
    if (negative || number.starts_with('+'))
        number.remove_prefix(1);
    const std::size_t powerMark = number.find_first_of("eE");
    std::optional<Decimal> decimal = parseDigits(number.substr(0, powerMark));
    if (!decimal)
        return std::nullopt;
    decimal->exponent += exponent;
    if (powerMark != std::string_view::npos) {
        const std::optional<std::int64_t> power = text::toInteger(number.substr(powerMark + 1));
        if (!power)
            return std::nullopt;
        decimal->exponent += std::clamp(*power, -kLargestPower, kLargestPower);
    }
    const std::optional<Wide> value = rounded(*decimal);
    if (value && negative)
        return -*value;
    return value;
}

/// Drops commas, but only between groups of three digits. `1,5` may mean one and a half, and must not become 15.
std::string withoutThousandsCommas(std::string number)
{
    static const RE2 kGrouped(R"([+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?)");
    if (RE2::FullMatch(number, kGrouped))
        std::erase(number, ',');
    return number;
}

std::optional<Wide> parseWithSuffix(std::string_view written, std::initializer_list<Suffix> suffixes)
{
    // A fraction must outlive the multiplication by a factor, so the number is read with this many more digits.
    constexpr int kSpareDigits = 12;
    constexpr Wide kSpareScale = 1'000'000'000'000;
    const std::string lower = text::lowered(text::trimmed(written));
    const std::size_t numberEnd = lower.find_last_of("0123456789.") + 1;
    const std::string number = withoutThousandsCommas(lower.substr(0, numberEnd));
    const std::string_view unit = text::trimmed(std::string_view(lower).substr(numberEnd));

    const auto* suffix = std::ranges::find(suffixes, unit, &Suffix::name);
    if (suffix == suffixes.end())
        return std::nullopt;
    if (suffix->factor == 1)
        return parseScaled(number, suffix->exponent);
    const std::optional<Wide> fine = parseScaled(number, suffix->exponent + kSpareDigits);
    Wide product = 0;
    if (!fine || __builtin_mul_overflow(*fine, Wide{suffix->factor}, &product))
        return std::nullopt;
    return product / kSpareScale;
}

std::optional<std::int64_t> ifItFits(std::optional<Wide> value)
{
    if (!value || *value != static_cast<std::int64_t>(*value))
        return std::nullopt;
    return static_cast<std::int64_t>(*value);
}

} // namespace

std::string time(double micros)
{
    if (micros < 1e3)
        return small(micros, "us");
    return micros < 1e6 ? fmt::format("{:.2f}ms", micros / 1e3) : fmt::format("{:.2f}sec", micros / 1e6);
}

std::string bytes(double count)
{
    if (std::abs(count) < 1e9)
        return tfprofBytes(count);
    return std::abs(count) < 1e12 ? fmt::format("{:.2f}GB", count / 1e9) : fmt::format("{:.2f}TB", count / 1e12);
}

namespace {

Multiple largestMultipleIn(double value, std::initializer_list<Multiple> ascending)
{
    // A value that three digits would round up to 1000 belongs to the next unit.
    constexpr double kRoundsToOne = 0.9995;
    Multiple largest = *ascending.begin();
    for (const Multiple& multiple : ascending) {
        if (std::abs(value) >= kRoundsToOne * multiple.size)
            largest = multiple;
    }
    return largest;
}

std::string inThreeDigits(double value, Multiple multiple)
{
    const double scaled = value / multiple.size;
    return std::abs(scaled) >= 100 ? fmt::format("{:.0f} {}", scaled, multiple.name)
                                   : fmt::format("{:.3g} {}", std::round(scaled * 1e3) / 1e3, multiple.name);
}

} // namespace

Multiple multipleForTime(double micros)
{
    return largestMultipleIn(micros, {{"us", 1}, {"ms", 1e3}, {"s", 1e6}});
}

Multiple multipleForBytes(double count)
{
    return largestMultipleIn(count, {{"B", 1}, {"KB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}});
}

std::string roundTime(double micros)
{
    return inThreeDigits(micros, multipleForTime(micros));
}

std::string roundBytes(double count)
{
    return inThreeDigits(count, multipleForBytes(count));
}

std::string tfprofBytes(double count)
{
    if (std::abs(count) < 1e3)
        return small(count, "B");
    return std::abs(count) < 1e6 ? fmt::format("{:.2f}KB", count / 1e3) : fmt::format("{:.2f}MB", count / 1e6);
}

std::string count(double value)
{
    if (value < 1e3)
        return small(value, "");
    if (value < 1e6)
        return fmt::format("{:.2f}k", value / 1e3);
    return value < 1e9 ? fmt::format("{:.2f}m", value / 1e6) : fmt::format("{:.2f}b", value / 1e9);
}

std::string rate(double value)
{
    constexpr double kLeastWhole = 99.95;
    constexpr double kMostWhole = 1e15;
    return value >= kLeastWhole && value < kMostWhole ? grouped(std::llround(value)) : fmt::format("{:#.3g}", value);
}

std::string signedTime(double micros)
{
    if (micros > 0)
        return "+" + time(micros);
    if (micros < 0)
        return "-" + time(-micros);
    return time(std::abs(micros));
}

std::string percent(double share, int decimals)
{
    return fmt::format("{:.{}f}%", 100 * share, decimals);
}

std::string grouped(std::int64_t value)
{
    return fmt::format("{}{}", value < 0 ? "-" : "", fmt::group_digits(static_cast<std::uint64_t>(magnitude(value))));
}

std::string counted(std::int64_t value, std::string_view noun)
{
    return fmt::format("{} {}{}", grouped(value), noun, value == 1 ? "" : "s");
}

void appendExactMicros(std::string& out, Wide ticks, std::int64_t ticksPerMicro)
{
    if (ticks < 0) {
        out += '-';
        ticks = -ticks;
    }
    // Dividing and formatting are slow in 128 bits, so both are avoided where they can be.
    const Wide whole = ticksPerMicro == 1 ? ticks : ticks / ticksPerMicro;
    if (whole > std::numeric_limits<std::int64_t>::max()) {
        out += fmt::to_string(whole);
    } else {
        const fmt::format_int digits(static_cast<std::int64_t>(whole));
        out.append(digits.data(), digits.size());
    }
    auto fraction = static_cast<std::int64_t>(ticks - whole * ticksPerMicro);
    if (fraction != 0)
        out += '.';
    for (std::int64_t place = ticksPerMicro / 10; fraction != 0; place /= 10) {
        out += static_cast<char>('0' + fraction / place);
        fraction %= place;
    }
}

std::string exactMicros(Wide ticks, std::int64_t ticksPerMicro)
{
    std::string result;
    appendExactMicros(result, ticks, ticksPerMicro);
    return result;
}

std::string exactTime(Wide ticks, std::int64_t ticksPerMicro)
{
    const Wide picos = ticks * picosPerTick(ticksPerMicro);
    std::int64_t unitPicos = 1'000'000'000'000;
    for (const char* unit : {" s", " ms", " us", " ns"}) {
        if (picos >= unitPicos || picos <= -unitPicos)
            return exactMicros(picos, unitPicos) + unit;
        unitPicos /= 1000;
    }
    return picos == 0 ? "0" : exactMicros(picos, 1) + " ps";
}

std::optional<Wide> parseMicros(std::string_view number)
{
    return parseScaled(number, 6);
}

std::optional<Wide> parseTime(std::string_view text)
{
    // The micro sign and the Greek letter look alike, and keyboards give either.
    return parseWithSuffix(
        text,
        {{"", 6}, {"ps", 0}, {"ns", 3}, {"us", 6}, {"\u00b5s", 6}, {"\u03bcs", 6}, {"ms", 9}, {"s", 12}, {"sec", 12}});
}

std::optional<std::int64_t> parseCount(std::string_view text)
{
    if (const auto count = ifItFits(parseWithSuffix(text, {{"b", 9}})))
        return count;
    return parseBytes(text);
}

std::optional<std::int64_t> parseBytes(std::string_view text)
{
    constexpr std::int64_t kKibi = 1024;
    // clang-format off
    return ifItFits(parseWithSuffix(text, {
        {"", 0}, {"k", 3}, {"m", 6}, {"g", 9}, {"t", 12},
        {"b", 0}, {"kb", 3}, {"mb", 6}, {"gb", 9}, {"tb", 12},
        {"kib", 0, kKibi}, {"mib", 0, kKibi * kKibi}, {"gib", 0, kKibi * kKibi * kKibi},
        {"tib", 0, kKibi * kKibi * kKibi * kKibi}}));
    // clang-format on
}

} // namespace opscope::units
