#pragma once

#include "ranks/heat.h"
#include "selection/selection.h"
#include "timeline/arrangement.h"
#include "timeline/colouring.h"
#include "timeline/slice_filter.h"
#include "timeline/time_mark.h"
#include "timeline/time_scale.h"

#include <set>

namespace opscope {

/// A tab is named by its view. The Summary is no view, so its tab is null.
using Tab = const View*;
inline constexpr Tab kSummaryTab = nullptr;

enum class ArrowMode : std::uint8_t { Off, Selection, All };

/// Says where the user is. Back and Forward go from one place to another.
struct Place {
    Options options;
    Tab tab = kSummaryTab;
    Selection selection;
    /// Holds the timeline's zoom. None shows the whole timeline.
    std::optional<TimeScale> zoom;
};

/// Says how the tabs draw what they show. No figure depends on the looks, and they stay when another recording is
/// opened.
struct Looks {
    SliceFilter::Settings slices{.pythonFrames = false};
    bool showsCriticalPath = false;
    bool showsBaseline = true;
    ArrowMode arrows = ArrowMode::Selection;
    ColourBy colours = ColourBy::Op;
    /// Holds the names of the views that are drawn as flame graphs.
    std::set<std::string_view> flameGraphs;
    Heat::Of heatMap = Heat::Of::Wait;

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
