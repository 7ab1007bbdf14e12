#pragma once

#include "base/regex_list.h"
#include "costs/peak_choice.h"
#include "measures/figures.h"
#include "memory/memory_by.h"
#include "profile/ids.h"
#include "steps/step_choice.h"

#include <optional>
#include <set>
#include <string>

namespace opscope {

/// Says whether a rule looks at a row's own figure or at its total.
enum class Basis : std::uint8_t { Default, Self, Total };
enum class Grouping : std::uint8_t { None, Op, Device, Shape, Kernel };

/// Says which state of memory a report shows.
struct Instant {
    enum class Kind : std::uint8_t { Peak, End, Time };
    Kind kind = Kind::Peak;
    /// For `Kind::Time`, the time is in picoseconds from the start of the recording.
    Wide picos = 0;
    bool operator==(const Instant&) const = default;
};

struct Output {
    enum class Format : std::uint8_t { Text, Json, Csv, Timeline, Pprof, Png, Profile, Html, None };

    Format format = Format::Text;
    /// The name of the file is empty for standard output.
    std::string file;

    bool operator==(const Output&) const = default;
};

struct View;

/// Asks what the step would be if the rows that match, and all below them, took `factor` times as long.
struct WhatIf {
    /// `regex` is matched against the row names of this view. Null means the view that the question is asked of.
    const View* view = nullptr;
    std::string regex;
    double factor = 1;
    /// The change applies on the ranks whose names match this regex. If it is empty, it applies on all.
    std::string ranks;

    bool operator==(const WhatIf&) const = default;
};

/// With this key, `-order_by` sorts by the change in wall time.
inline constexpr std::string_view kWallChangeKey = "delta_wall_micros";

/// Holds everything that decides a report. The window and the command line both fill one of these.
struct Options {
    static constexpr std::int64_t kAnyDepth = std::numeric_limits<std::int32_t>::max();

    std::int64_t maxDepth = 10;
    /// Each figure has a minimum, which is in picoseconds for a time. `min_occurrence` is kept under `Figure::Ops`.
    std::array<Wide, kFigureCount> minimum{};
    Basis thresholdOn = Basis::Default;
    StepChoice step;
    std::optional<TimeRange> timeRange;

    std::string orderBy = "name";
    Basis orderOn = Basis::Default;
    bool reverse = false;

    Regexes accountTypes{".*"};
    Regexes startNames{".*"};
    Regexes trimNames;
    Regexes showNames{".*"};
    Regexes hideNames;
    bool accountDisplayedOnly = false;

    std::set<std::string, std::less<>> select{"micros"};
    Output output;
    bool compatTf2 = false;
    std::optional<bool> sourceText;
    bool foldLibrary = false;
    bool bottomUp = false;
    bool mergeRepeats = false;
    /// A row of merged repeats then has each of them below it, and not the sums of what is inside them.
    bool openRepeats = false;
    Grouping groupBy = Grouping::None;

    std::vector<WhatIf> whatIfs;
    PeakChoice peaks;
    /// When this is set, the op view is split by shape, has the roofline's measures, and is drawn as a roofline chart.
    bool roofline = false;
    Instant at;
    /// Live memory is shown for the pool with this name. An empty name means the fullest pool that is counted.
    std::string pool;
    MemoryBy memoryBy = MemoryBy::Code;
    /// Setting `baselineStep` or `baselineAccountTypes` makes a profile its own baseline, unless another is given.
    StepChoice baselineStep;
    Regexes baselineAccountTypes;

    Wide minimumOf(Figure figure) const { return minimum[static_cast<std::size_t>(figure)]; }
    bool asksFor(std::string_view key) const { return select.contains(key) || orderBy == key; }
    bool showsSource() const { return sourceText.value_or(!compatTf2); }
    bool comparesWithItself() const { return baselineStep != StepChoice() || !baselineAccountTypes.empty(); }
    bool ordersByChange() const
    {
        return orderBy == "delta" || orderBy == "percent" || orderBy == "baseline" || orderBy == kWallChangeKey;
    }
    bool operator==(const Options&) const = default;
};

/// Returns the options without the filters that only hide rows. The steps and the ops that are counted stay.
inline Options withoutRowFilters(Options options)
{
    const Options none;
    options.maxDepth = Options::kAnyDepth;
    options.minimum = none.minimum;
    options.thresholdOn = none.thresholdOn;
    options.startNames = none.startNames;
    options.trimNames = none.trimNames;
    options.showNames = none.showNames;
    options.hideNames = none.hideNames;
    options.accountDisplayedOnly = none.accountDisplayedOnly;
    return options;
}

} // namespace opscope
