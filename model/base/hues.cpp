#include "base/hues.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr std::uint32_t kWhiteRgb = 0xffffff;
constexpr std::uint32_t kBlackRgb = 0x000000;

double channelOf(std::uint32_t rgb, int shiftBits)
{
    return (rgb >> shiftBits) & 0xffU;
}

double luminanceOf(std::uint32_t rgb)
{
    static const auto kLinear = [] {
        std::array<double, 256> linear{};
        for (std::size_t level = 0; level < linear.size(); ++level) {
            const double value = static_cast<double>(level) / 255;
            linear[level] = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
        }
        return linear;
    }();
    return 0.2126 * kLinear[(rgb >> 16) & 0xffU] + 0.7152 * kLinear[(rgb >> 8) & 0xffU] + 0.0722 * kLinear[rgb & 0xffU];
}

} // namespace

double contrastOf(std::uint32_t a, std::uint32_t b)
{
    const auto [darker, lighter] = std::minmax({luminanceOf(a), luminanceOf(b)});
    return (lighter + 0.05) / (darker + 0.05);
}

std::uint32_t mixedRgb(std::uint32_t base, std::uint32_t tint, double amount)
{
    std::uint32_t rgb = 0;
    for (const int shiftBits : {16, 8, 0}) {
        const double level = std::lerp(channelOf(base, shiftBits), channelOf(tint, shiftBits), amount);
        rgb |= static_cast<std::uint32_t>(std::lround(std::clamp(level, 0.0, 255.0))) << shiftBits;
    }
    return rgb;
}

std::uint32_t readableRgb(std::uint32_t ink, std::uint32_t background)
{
    // Black or white has enough contrast on any background, so the search ends there at the latest.
    constexpr int kStepCount = 20;
    const bool isDark = contrastOf(kWhiteRgb, background) > contrastOf(kBlackRgb, background);
    const std::uint32_t extreme = isDark ? kWhiteRgb : kBlackRgb;
    for (int step = 0; step < kStepCount; ++step) {
        const std::uint32_t tried = mixedRgb(ink, extreme, static_cast<double>(step) / kStepCount);
        if (contrastOf(tried, background) >= kLeastTextContrast)
            return tried;
    }
    return extreme;
}

std::uint32_t labelRgbOn(std::uint32_t fill)
{
    constexpr std::uint32_t kNearlyBlackRgb = 0x161a22;
    return contrastOf(kWhiteRgb, fill) >= kLeastTextContrast ? kWhiteRgb : readableRgb(kNearlyBlackRgb, fill);
}

} // namespace opscope
