#pragma once

#include <string>
#include <vector>

/// Pieces of an HTML page. All take plain text, and escape it.
namespace opscope::html {

/// Also spells out control characters, and shortens a very long text.
std::string escaped(std::string_view text);

struct Part {
    double share = 0;
    /// One of the page's own CSS classes.
    std::string_view colour;
    std::string title;
};

/// These give inline SVG. The first is one bar in parts, whose shares run from 0 to 1.
std::string splitBar(const std::vector<Part>& parts);
/// Upright bars, in which a share of 1 is the full height. Neighbours are merged to their highest if they are many.
std::string columnChart(const std::vector<Part>& columns);
std::string legend(const std::vector<Part>& parts);

} // namespace opscope::html
