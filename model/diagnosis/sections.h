// The summary that people read is one list of sections, which says what is shown, in which order and in which words.
// The text report, the HTML report and the Summary tab each only render the kinds of block below. To change what the
// summary says, change sections.cpp.
#pragma once

#include "base/key_figure.h"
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
    /// The window and the HTML report show the label in place of the text, unless it is empty. It has the user's words
    /// where the text has names for the command line.
    std::string label;

    const std::string& shown() const { return label.empty() ? text : label; }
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

/// Holds the few figures that are shown large. They repeat what other blocks say, so text leaves them out.
struct KeyFigures {
    std::vector<KeyFigure> figures;
};

/// A ranking lists names with their times, which are drawn as bars.
struct Ranking {
    struct Entry {
        Phrase name;
        double micros = 0;
        double share = 0;
        /// The hue is none for a name that is no kind of work.
        std::optional<Hue> hue;
    };

    std::vector<Entry> entries;
    /// The times are then changes, which have a sign and no share.
    bool isOfChanges = false;

    /// Returns the length of the entry's bar, from 0 to 1.
    double barOf(const Entry& entry) const;
    /// Returns the entry's time in a few digits.
    std::string figureOf(const Entry& entry) const;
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
    /// The stake says in a sentence what the finding is worth, as in `saves up to 3.00ms a step`.
    std::string stake;
    /// The saving says the same as one large figure. Its caption may have two lines.
    KeyFigure saving;
    /// The outcome is the step that then remains, such as `9 ms` with the caption `then the step takes`. It is empty
    /// for a finding about memory.
    KeyFigure outcome;
    double remainingShare = 0;
};

struct Section {
    enum class Heading : std::uint8_t { Headline, Plain };
    /// Says where the window and the HTML report put the section. Text has all sections, in their order.
    enum class Place : std::uint8_t {
        Main,
        Side,
        /// The background comes last, under `kBackgroundTitle`.
        Background,
        /// The window shows the notes above every tab, and so not here.
        Notes,
        /// The section has one value, or says that something was not recorded. Only text shows it.
        TextOnly,
    };
    using Block = std::variant<Paragraph, Grid, KeyFigures, Ranking, SplitBars, StepChart, FindingCard, CommandToCopy>;

    /// The id is stable, and names the section's widgets.
    std::string_view id;
    /// The title is empty for a section without a heading.
    std::string title;
    Place place = Place::Main;
    Heading heading = Heading::Plain;
    std::vector<Block> blocks;
};

inline constexpr std::string_view kBackgroundTitle = "About this recording";

/// Returns the summary's sections in the order in which they are shown. They refer to `summary`, which must outlive
/// them.
std::vector<Section> sectionsOf(const Summary& summary);

} // namespace opscope
