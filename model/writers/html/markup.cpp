#include "writers/html/markup.h"

#include "base/unicode.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace opscope::html {
namespace {

std::string rectangle(const Part& part, double left, double top, double width, double height)
{
    return fmt::format(
        R"(<rect class="{}" x="{:.2f}%" y="{:.2f}%" width="{:.2f}%" height="{:.2f}%"><title>{}</title></rect>)",
        part.colour, 100 * left, 100 * top, 100 * width, 100 * height, escaped(part.title));
}

double shareOf(const Part& part)
{
    return std::isfinite(part.share) ? std::clamp(part.share, 0.0, 1.0) : 0;
}

} // namespace

std::string escaped(std::string_view text)
{
    constexpr std::size_t kMostCharacters = 2000;
    return absl::StrReplaceAll(unicode::printable(unicode::shortened(text, kMostCharacters)),
                               {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string classOf(Hue hue)
{
    return fmt::format("hue{}", static_cast<int>(hue));
}

std::string splitBar(const std::vector<Part>& parts)
{
    std::string svg = R"(<svg class="bar" role="img">)";
    double left = 0;
    for (const Part& part : parts) {
        svg += rectangle(part, left, 0, shareOf(part), 1);
        left += shareOf(part);
    }
    return svg + "</svg>";
}

std::string columnChart(const std::vector<Part>& columns)
{
    constexpr std::size_t kMostColumns = 200;
    constexpr std::size_t kFewestSlots = 12;
    constexpr double kFilledShareOfSlot = 0.85;
    const std::size_t mergedCount = (columns.size() + kMostColumns - 1) / kMostColumns;
    const double slot = static_cast<double>(mergedCount) / static_cast<double>(std::max(columns.size(), kFewestSlots));
    std::string svg = R"(<svg class="columns" role="img">)";
    double left = 0;
    for (std::size_t first = 0; first < columns.size(); first += mergedCount) {
        const auto merged = std::span(columns).subspan(first, std::min(mergedCount, columns.size() - first));
        const Part& highest = *std::ranges::max_element(merged, {}, &Part::share);
        svg += rectangle(highest, left, 1 - shareOf(highest), kFilledShareOfSlot * slot, shareOf(highest));
        left += slot;
    }
    return svg + "</svg>";
}

std::string legend(const std::vector<Part>& parts)
{
    std::string line = R"(<p class="legend">)";
    for (const Part& part : parts)
        line += fmt::format(R"(<span><svg><rect class="{}" width="100%" height="100%"/></svg>{}</span> )", part.colour,
                            escaped(part.title));
    return line + "</p>\n";
}

} // namespace opscope::html
