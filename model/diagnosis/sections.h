// The summary that people read is one list of sections, which says what is shown, in which order and in which words.
// The text report, the HTML report and the Summary tab each only render the kinds of block below. To change what the
// summary says, change sections.cpp.
#pragma once

#include "diagnosis/summary.h"

#include <variant>

namespace opscope {

/// A phrase is a few words with one emphasis. The words are plain text, which every renderer must escape.
struct Phrase {
    enum class Emphasis : std::uint8_t { None, Strong, Muted, Worse, Better, Warning };

    std::string text;
    Emphasis emphasis = Emphasis::None;
    /// In the window, a click on the phrase follows this link, or shows this interval on the timeline.
    std::variant<std::monostate, Link, Interval> target;
};

using Paragraph = std::vector<Phrase>;

/// A grid holds rows of cells that line up in columns.
struct Grid {
    /// The columns from `firstNumber` to just before `pastNumbers` hold numbers, and are aligned to the right.
    std::size_t firstNumber = 0;
    std::size_t pastNumbers = 0;
    std::vector<std::vector<Phrase>> rows;

    bool holdsNumbers(std::size_t column) const { return column >= firstNumber && column < pastNumbers; }
};

/// Holds bars that each show how one whole is divided into parts.
struct SplitBars {
    struct Part {
        std::string title;
        /// The activity decides the part's colour.
        Activity activity = Activity::Waiting;
        double micros = 0;
        double share = 0;
    };

    struct Bar {
        /// The name is empty for a bar that stands alone.
        std::string name;
        std::vector<Part> parts;
    };

    std::vector<Bar> bars;
};

/// A step chart shows the wall time of each step.
struct StepChart {
    std::span<const StepTime> steps;
    StepId chosen;
};

/// Holds a command for the reader to copy, which must be shown exactly as it is.
struct CommandToCopy {
    std::string text;
};

struct FindingCard {
    const Finding* finding = nullptr;
    std::string place;
    /// The stake says what the finding is worth, as in `saves up to 3.00ms a step`.
    std::string stake;
};

struct Section {
    enum class Heading : std::uint8_t { Headline, Plain };
    /// Where there is room for two columns, sections that follow each other on the left and the right stand side by
    /// side.
    enum class Column : std::uint8_t { Both, Left, Right };
    using Block = std::variant<Paragraph, Grid, SplitBars, StepChart, FindingCard, CommandToCopy>;

    /// The id is stable, and names the section's widgets.
    std::string_view id;
    /// The title is empty for a section without a heading.
    std::string title;
    Column column = Column::Both;
    Heading heading = Heading::Plain;
    std::vector<Block> blocks;
};

/// Returns the summary's sections in the order in which they are shown. They refer to `summary`, which must outlive
/// them.
std::vector<Section> sectionsOf(const Summary& summary);

} // namespace opscope
