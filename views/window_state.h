#pragma once

#include "ranks/heat.h"
#include "selection/selection.h"
#include "timeline/arrangement.h"
#include "timeline/colouring.h"
#include "timeline/slice_filter.h"
#include "timeline/time_mark.h"
#include "timeline/time_scale.h"

#include <map>
#include <set>

namespace opscope {

/// Names a tab: the Summary, a view or the one for SQL.
struct Tab {
    enum class Kind : std::uint8_t { Summary, View, Sql };

    constexpr explicit Tab(Kind own = Kind::Summary) : kind(own) {}
    constexpr Tab(const View* shown) : view(shown) {}

    Kind kind = Kind::View;
    /// It is null unless the tab shows a view.
    const View* view = nullptr;

    auto operator<=>(const Tab&) const = default;
};
inline constexpr Tab kSummaryTab(Tab::Kind::Summary);
inline constexpr Tab kSqlTab(Tab::Kind::Sql);

enum class ArrowMode : std::uint8_t { Off, Selection, All };

/// Says how a table is sorted.
struct Order {
    std::string by;
    Basis on = Basis::Default;
    bool isReversed = false;

    static Order of(const Options& options) { return {options.orderBy, options.orderOn, options.reverse}; }
    void applyTo(Options& options) const
    {
        std::tie(options.orderBy, options.orderOn, options.reverse) = std::tie(by, on, isReversed);
    }
    bool operator==(const Order&) const = default;
};

/// Says where the user is. Back and Forward go from one place to another.
struct Place {
    Options options;
    Tab tab = kSummaryTab;
    Selection selection;
    /// Holds the timeline's zoom. None shows the interval that the timeline opens on.
    std::optional<TimeScale> zoom;
    /// Each tab has an order of its own. `options` has that of the current tab, and this map those of the tabs that
    /// have been left. An order that was chosen on the Summary stands for all tabs that have none.
    std::map<Tab, Order> orders;
    /// Holds the query that was last run in the SQL tab. It is empty until one is.
    std::string query;
};

/// Says how the tabs draw what they show. No figure depends on the looks, and they stay when another recording is
/// opened.
struct Looks {
    SliceFilter::Settings slices{.frames = SliceFilter::Frames::Own};
    bool showsCriticalPath = false;
    bool showsBaseline = true;
    ArrowMode arrows = ArrowMode::Selection;
    ColourBy colours = ColourBy::Work;
    /// Holds the names of the views that are drawn as flame graphs.
    std::set<std::string_view> flameGraphs;
    /// The Ranks tab has a heat map of this figure by step. None gives each rank a bar instead.
    std::optional<Heat::Of> heatMap;
    bool showsSegments = false;

    bool operator==(const Looks&) const = default;
};

/// Holds all that the user has chosen or made in the window. The `Workspace` has the only instance. Widgets show it and
/// ask the workspace to change it, and keep none of it for themselves.
struct WindowState {
    Place place;
    /// The marks and the lanes go by names and times, so they stay when the recording is read again or gets other
    /// steps.
    std::vector<TimeMark> marks;
    Arrangement lanes;
    Looks looks;
};

} // namespace opscope
