#pragma once

#include "query/rows/report.h"

namespace opscope {

/// What is selected, in terms that every tab understands: a set of ops, perhaps through one row or one slice,
/// or else a point on a counter.
struct Selection {
    std::string title;
    /// Null if there are none, as for a Python frame's slice.
    std::shared_ptr<const std::vector<OpId>> ops;
    /// For a row that stands for only some runs of its ops, such as a kernel's, those runs in order; else null.
    std::shared_ptr<const std::vector<SliceId>> slices;
    /// The op with the most time, which other tabs show.
    OpId lead;
    SliceId slice;
    /// For a row of the scope view or a module's slice, its name. Ops below it are among `ops` too.
    PathId scope;
    /// For the source pane.
    FrameId frame;
    /// The view whose row it is, and that row's `Report::identity`.
    const View* view = nullptr;
    std::size_t row = 0;
    /// A what-if on the row names it in this view. It is null if no what-if can name the row.
    const View* whatIfView = nullptr;
    /// For a group of a list, the name of the row that it splits; else `title`.
    std::string topTitle;
    CounterId counter;
    Ticks time = 0;

    static Selection ofRow(const Report& report, RowId row);
    static Selection ofSlice(const Profile& profile, SliceId slice);
    static Selection ofOp(const Profile& profile, OpId op);
    static Selection ofCounter(const Profile& profile, CounterId counter, Ticks time);

    bool empty() const { return !ops && !slice && !counter; }
    /// Those that its ops are placed on, as the account-type regex knows them; for a slice, its own if that is one.
    std::set<std::string_view> devices(const Profile& profile) const;
    /// The what-if that makes it `factor` times as long; none if no row stands for it. A slice stands for all of its
    /// kernel, op or function, and a group of a list for its whole row.
    std::optional<WhatIf> whatIf(const Profile& profile, double factor) const;
    /// The `-step_marker` that makes each of its occurrences a step; empty if it has no slices.
    std::string stepMarker(const Profile& profile) const;
    /// The row that stands for it in `report`, if any.
    RowId rowIn(const Report& report) const;
    bool operator==(const Selection&) const = default;
};

} // namespace opscope
