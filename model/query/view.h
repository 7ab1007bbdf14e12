#pragma once

#include "base/progress.h"
#include "measures/figures.h"
#include "measures/measures.h"
#include "query/options.h"
#include <span>

namespace opscope {

class Period;
struct MeasuredTree;
struct Profile;
struct RowRules;

/// Describes one way to arrange a recording into rows. Once a view is in the registry, it is a command and a tab with
/// its menu entry and shortcut, and it has every filter, output and comparison.
struct View {
    enum class Layout : std::uint8_t {
        /// A row's total is its own figures and those of the rows below it.
        Tree,
        /// The rows under the root stand side by side, and any rows below them only split what they have already.
        List,
    };
    /// Says what one row stands for.
    enum class Rows : std::uint8_t {
        /// A row stands for all slices of some ops.
        Ops,
        /// A row stands for some slices on accelerators.
        Kernels,
        /// A row stands for some calls of collectives, whether an accelerator or the host makes them.
        Collectives,
        /// A row stands for a process of a job.
        Ranks,
        /// A row stands for the blocks of memory that some ops hold.
        Blocks,
    };

    /// Says what the window draws for the view. The timeline takes the place of the table, and the other
    /// charts stand beside it.
    enum class Chart : std::uint8_t { None, Timeline, Bandwidth, RanksByStep, Memory };

    /// Explains why a view has nothing to show for a recording.
    struct EmptyState {
        std::string title;
        std::string advice;
    };

    /// The name is also the view's command.
    std::string_view name;
    /// The tab shows this title. An `&` stands before the letter that the menu underlines.
    std::string_view title;
    /// The first column has this heading.
    std::string_view rowTitle;
    Layout layout = Layout::Tree;
    Rows rows = Rows::Ops;
    Chart chart = Chart::None;
    /// Fills in the tree, each node's own figures, and which nodes are accounted. Throws `Cancelled`.
    void (*measure)(MeasuredTree& measured, const Options& options, const Period& period,
                    const Progress& progress) = nullptr;
    /// Returns why the view has nothing to show, or none if it has something. The function may be null.
    std::optional<EmptyState> (*emptyStateFor)(const Profile& profile) = nullptr;

    /// `setDefaults` changes the options that the view starts with, and `setRowRules` changes how its rows are filtered
    /// and sorted. Either may be null.
    void (*setDefaults)(Options& options) = nullptr;
    void (*setRowRules)(RowRules& rules, const Options& options) = nullptr;
    /// Returns the view whose rows a what-if names when it is asked of this one, or null to refuse the what-if. If the
    /// function is null, a what-if names this view's own rows.
    const View* (*whatIfView)(const Options& options) = nullptr;

    /// Rows are sized and compared by the measure with this key. The key is empty if they go by their time.
    std::string_view mainMeasure;
    /// Tables for people have the columns with these ids. Lead columns always stay, and detail columns make way for a
    /// comparison. Any measure among them is in all of the view's reports.
    std::vector<std::string_view> leadColumns;
    std::vector<std::string_view> detailColumns;
    /// The window opens with the first few of these that say something about the recording. If there are none, it takes
    /// the lead columns and the details.
    std::vector<std::string_view> openingColumns;
    /// A comparison adds the columns that have these ids.
    std::vector<std::string_view> changeColumns{"baseline", "delta", "percent", "delta_from_count",
                                                "delta_from_length"};
    /// A click on the first column sorts by this key of `-order_by`.
    std::string_view nameOrder = "name";
    /// The view's rows cannot have these of tfprof's figures, so they get no columns.
    std::vector<Figure> lackedFigures;

    /// A list's rows can be split by these groupings. The window starts with the first.
    std::vector<Grouping> groupings;
    /// Name filters test the measures of text with these keys as well as the name. People see the first as the name.
    std::vector<std::string_view> aliases;
    /// Rows such as ranks have none of the registry's measures. They have these instead, which `measure` fills in.
    std::span<const Measure> ownMeasures;
    /// The view's rows may be Python frames, so it takes `-fold_library`, `-bottom_up` and `-source_text`.
    bool hasFrames = false;
    /// The view's rows may be name scopes, each of which has its parent's name before its own.
    bool hasScopes = false;
    /// The view takes `-merge_repeats` and `-open_repeats`.
    bool mergesRepeats = false;
    /// The view takes `-roofline`.
    bool hasRoofline = false;
    /// The view takes `-output pprof`.
    bool exportsPprof = false;
    /// The view's `-output timeline` is a flame chart of its rows, and not the slices of the recording.
    bool exportsFlameChart = false;
    /// The view's text report has tfprof's format, and is not a grid.
    bool isTfprofs = false;

    /// The view can show a job that was reduced to digests. It then fills in all of its measures itself.
    bool readsDigests = false;
    /// The view's tree and sums depend only on the period, the account types, the peaks and the merging of repeats, so
    /// they can be kept between reports.
    bool hasLastingSums = false;

    /// Returns the view's own measure with this key, or null if it has none.
    const Measure* ownMeasure(std::string_view key) const;
    bool isList() const { return layout == Layout::List; }
    bool isTimeline() const { return chart == Chart::Timeline; }
    /// Says whether rows are made of single slices, so that the slices of one op may be in several rows or in none.
    bool splitsOps() const { return rows != Rows::Ops && rows != Rows::Blocks; }
    /// Says whether rows go by the time that their work takes, and so have wall time and rates.
    bool measuresTime() const { return ownMeasures.empty() && mainMeasure.empty(); }
};

/// Other code asks questions of these views or links to them. To learn what a view is, read its fields and do not
/// compare it with these constants.
extern const View kCodeView;
extern const View kOpView;
extern const View kScopeView;
extern const View kGraphView;
extern const View kKernelsView;
extern const View kMemoryView;
extern const View kCollectivesView;
extern const View kRanksView;

/// Returns all registered views, in the order of their tabs.
std::span<const View* const> views();
/// Returns the view with this name, or null if there is none.
const View* viewNamed(std::string_view name);
std::vector<std::string_view> viewNames();

/// Says whether the recording has anything to put in the view.
bool canFill(const Profile& profile, const View* view);

/// Returns the options that the view starts with on the command line. For a view that is null they are tfprof's.
Options defaultsOf(const View* view);

/// Returns the key of `-order_by` that puts the view's answer first, for the window and the HTML report.
std::string tellingOrderOf(const View* view, const Profile& profile, bool compares);

/// Returns the view whose rows a what-if names when it is asked of `view`, or null if such a what-if is refused.
const View* whatIfViewOf(const View* view, const Options& options);

} // namespace opscope
