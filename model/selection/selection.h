#pragma once

#include "query/rows/report.h"

namespace opscope {

/// Says what is selected, in terms that every tab understands. That is a set of ops, which may have been chosen through
/// one row or one slice, or else a point on a counter.
struct Selection {
    std::string title;
    /// Holds the selected ops. It is null for a selection without ops, such as a Python frame's slice.
    std::shared_ptr<const std::vector<OpId>> ops;
    /// A row such as a kernel's stands for only some slices of its ops, and this field holds those slices in order. It
    /// is null for any other selection.
    std::shared_ptr<const std::vector<SliceId>> slices;
    /// A row of the code view also stands for the Python calls with these stacks of the `CallTree`, sorted by id. It is
    /// null for any other selection.
    std::shared_ptr<const std::vector<StackId>> stacks;
    /// The timeline lights these slices of a finding, sorted by id, in place of all that the rows stand for. It may be
    /// null.
    std::shared_ptr<const std::vector<SliceId>> evidence;
    /// A finding may be about only a part of its rows. These two then say what it is, and how large. Otherwise they are
    /// empty.
    std::string findingTitle;
    std::string findingStatement;
    /// The lead is the op with the most time, and is the one that other tabs show.
    OpId lead;
    SliceId slice;
    /// Names the scope of a selected row of the scope view, or of a module's slice, and is none otherwise. The ops
    /// below the scope are among `ops` too.
    PathId scope;
    /// The source pane shows this frame.
    FrameId frame;
    /// For a selected row, `view` is its view and `row` is its `Report::identity`. Otherwise `view` is null.
    const View* view = nullptr;
    std::size_t row = 0;
    /// A what-if names the selected row in this view. It is null if no what-if can name the row.
    const View* whatIfView = nullptr;
    /// For a group of a list, this field names the row that the group splits. For any other row it equals `title`.
    std::string topTitle;
    /// A link may select further rows of the same view. Each is given by its identity and its name.
    std::vector<std::pair<std::size_t, std::string>> furtherRows;
    CounterId counter;
    Ticks time = 0;

    static Selection ofRow(const Report& report, RowId row);
    /// Returns a selection of all of `rows`, of which the first leads. There must be at least one.
    static Selection ofRows(const Report& report, const std::vector<RowId>& rows);
    static Selection ofSlice(const Profile& profile, SliceId slice);
    static Selection ofOp(const Profile& profile, OpId op);
    static Selection ofCounter(const Profile& profile, CounterId counter, Ticks time);

    bool empty() const { return !ops && !slice && !counter; }
    /// Says whether the selection stands for any slices, which other tabs and the timeline can then look for.
    bool hasWork() const { return lead || slice || evidence || (stacks && !stacks->empty()); }
    /// Returns a test for the slices that the selection stands for. A selected slice stands for all of its op. Throws
    /// `Cancelled`.
    std::function<bool(SliceId)> testOfSlices(const ProfileIndex& index, const Progress& progress) const;
    /// Returns a regex that matches `name` and the names of the further rows.
    std::string regexWithFurtherRows(std::string_view name) const;
    /// Returns the devices that the selected ops are placed on, by the names that the account-type regex matches. For a
    /// slice it returns just the slice's own device, if that is one of them or the ops have none.
    std::set<std::string_view> devices(const Profile& profile) const;
    /// Returns the what-if that makes the selection `factor` times as long, or none if no row stands for the selection.
    /// A slice stands for all slices of its kernel, op or function, and a group of a list stands for its whole row.
    std::optional<WhatIf> whatIf(const Profile& profile, double factor) const;
    /// Returns the `-step_marker` that makes each occurrence of the selection a step. It is empty if the selection has
    /// no slices.
    std::string stepMarker(const Profile& profile) const;
    /// Returns the row that stands for the selection in `report`, or none if no row does.
    RowId rowIn(const Report& report) const;
    /// Returns that row, and after it those of the further rows that `report` has.
    std::vector<RowId> rowsIn(const Report& report) const;
    bool operator==(const Selection&) const = default;
};

} // namespace opscope
