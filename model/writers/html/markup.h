#pragma once

#include "base/hues.h"

#include <string>
#include <vector>

/// These functions make parts of an HTML page. All take plain text, and escape it.
namespace opscope::html {

/// Escapes `text` for HTML, spells out its control characters, and shortens it if it is very long.
std::string escaped(std::string_view text);

/// Returns the name of the CSS class that fills a shape with the hue, and makes text readable on it.
std::string classOf(Hue hue);

struct Part {
    double share = 0;
    /// The colour is the name of one of the page's own CSS classes.
    std::string colour;
    std::string title;
};

/// Returns inline SVG of one bar that is split into parts, whose shares go from 0 to 1.
std::string splitBar(const std::vector<Part>& parts);
/// Returns inline SVG of upright bars, in which a share of 1 is the full height. If there are many, each group of
/// neighbours is drawn as its highest bar.
std::string columnChart(const std::vector<Part>& columns);
std::string legend(const std::vector<Part>& parts);

} // namespace opscope::html
