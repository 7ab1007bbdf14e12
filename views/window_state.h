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

/// Each view has a tab, and so has the Summary, which is no view.
using Tab = const View*;
inline constexpr Tab kSummaryTab = nullptr;

enum class ArrowMode : std::uint8_t { Off, Selection, All };

/// Where the user is. Back and Forward go from one of these to another.
struct Place {
    Options options;
    Tab tab = kSummaryTab;
    Selection selection;
    /// None shows all of the timeline.
    std::optional<TimeScale> zoom;
};

/// How the tabs draw what they show. No figure depends on it, and it stays when another recording is opened.
struct Looks {
    SliceFilter::Settings slices{.pythonFrames = false};
    bool showsCriticalPath = false;
    ArrowMode arrows = ArrowMode::Selection;
    ColourBy colours = ColourBy::Op;
    /// These are the names of the views that are drawn as flame graphs.
    std::set<std::string_view> flameGraphs;
    Heat::Of heatMap = Heat::Of::Wait;

    bool operator==(const Looks&) const = default;
};

/// All that the user has chosen or made in the window. The `Workspace` holds the one value of it. Widgets show that
/// value and ask the workspace to change it, and keep none of it for themselves.
struct WindowState {
    Place place;
    /// These two go by names and times, so they stay when the recording is read again or gets other steps.
    std::vector<TimeMark> marks;
    Arrangement lanes;
    Looks looks;
};

} // namespace opscope
