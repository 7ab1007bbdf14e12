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

/// One way to arrange a recording into rows. Once it is in the registry it is a command, a tab with its menu entry and
/// shortcut, and has every filter, output and comparison.
struct View {
    enum class Layout : std::uint8_t {
        /// A row's total is its own figures and those of the rows below it.
        Tree,
        /// The rows under the root stand side by side, and any rows below them only split what they have already.
        List,
    };
    /// What one row stands for.
    enum class Rows : std::uint8_t {
        /// A row stands for all runs of some ops.
        Ops,
        /// A row stands for some runs on accelerators.
        Kernels,
        /// A row stands for some calls of collectives, whether an accelerator or the host makes them.
        Collectives,
        /// A row stands for a process of a job.
        Ranks,
        /// A row stands for the blocks of memory that some ops hold.
        Blocks,
    };

    /// What the window draws for the view. The timeline takes the place of the table, and the others stand above it.
    enum class Chart : std::uint8_t { None, Timeline, Bandwidth, RanksByStep, Memory };

    /// Why a view has nothing to show for a recording.
    struct EmptyState {
        std::string title;
        std::string advice;
    };

    /// The command.
    std::string_view name;
    /// The tab's title, with `&` before the letter that the menu underlines.
    std::string_view title;
    /// The heading of the first column.
    std::string_view rowTitle;
    Layout layout = Layout::Tree;
    Rows rows = Rows::Ops;
    Chart chart = Chart::None;
    /// Fills in the tree, its own figures and which nodes are accounted. Throws `Cancelled`.
    void (*measure)(MeasuredTree& measured, const Options& options, const Period& period,
                    const Progress& progress) = nullptr;
    /// May be null, or give none.
    std::optional<EmptyState> (*emptyStateFor)(const Profile& profile) = nullptr;

    /// These two change the options that the view starts with, and the way in which its rows are filtered and sorted.
    /// Either may be null.
    void (*setDefaults)(Options& options) = nullptr;
    void (*setRowRules)(RowRules& rules, const Options& options) = nullptr;
    /// Gives the view whose rows a what-if names when it is asked of this one, or null to refuse it. If the function is
    /// null, that is this view itself.
    const View* (*whatIfView)(const Options& options) = nullptr;

    /// The key of the measure that rows are sized and compared by. It is empty if that is their time.
    std::string_view mainMeasure;
    /// The ids of the columns that the window shows at first: those that always stay, and those that make way for a
    /// comparison. Any measure among them is in all of the view's reports.
    std::vector<std::string_view> leadColumns;
    std::vector<std::string_view> detailColumns;
    /// These are the ids of the columns that a comparison adds.
    std::vector<std::string_view> changeColumns{"baseline", "delta", "percent"};
    /// This is the key of `-order_by` that a click on the first column sorts by.
    std::string_view nameOrder = "name";
    /// Those of tfprof's figures that its rows cannot have.
    std::vector<Figure> lackedFigures;

    /// What a list's rows can be split by. The window starts with the first.
    std::vector<Grouping> groupings;
    /// Measures of text that name filters test as well as the name. The first is the name that people are shown.
    std::vector<std::string_view> aliases;
    /// Rows such as ranks have none of the registry's measures, but these, which `measure` fills in.
    std::span<const Measure> ownMeasures;
    /// Its rows may be Python frames, so it takes `-fold_library`, `-bottom_up` and `-source_text`.
    bool hasFrames = false;
    /// Its rows may be name scopes, each of which has its parent's name before its own.
    bool hasScopes = false;
    /// It takes `-roofline`.
    bool hasRoofline = false;
    /// It has `-output pprof`.
    bool exportsPprof = false;
    /// Its `-output timeline` is a flame chart of its rows, and not the slices of the recording.
    bool exportsFlameChart = false;
    /// Its text report is tfprof's rather than a grid.
    bool isTfprofs = false;

    /// It can show a job that was reduced to digests, and then fills in all its measures itself.
    bool readsDigests = false;
    /// Its tree and its sums depend on nothing but the period and the account types, so they can be kept between
    /// reports.
    bool hasLastingSums = false;

    /// Null if it has none with this key.
    const Measure* ownMeasure(std::string_view key) const;
    bool isList() const { return layout == Layout::List; }
    bool isTimeline() const { return chart == Chart::Timeline; }
    /// Says whether rows are made of single runs, so that the runs of one op may be in several rows or in none.
    bool splitsOps() const { return rows != Rows::Ops && rows != Rows::Blocks; }
    /// Says whether rows go by the time that their work takes, and so have wall time and rates.
    bool measuresTime() const { return ownMeasures.empty() && mainMeasure.empty(); }
};

/// These are the views that other code asks questions of or links to. To learn what a view is, read its fields and do
/// not compare it with these.
extern const View kCodeView;
extern const View kOpView;
extern const View kScopeView;
extern const View kGraphView;
extern const View kKernelsView;
extern const View kMemoryView;
extern const View kCollectivesView;
extern const View kRanksView;

/// The registry of views, in the order of their tabs.
std::span<const View* const> views();
/// Null if there is none.
const View* viewNamed(std::string_view name);
std::vector<std::string_view> viewNames();

/// Whether the recording has anything to put in the view.
bool canFill(const Profile& profile, const View* view);

/// Returns the options that the view starts with on the command line. For a view that is null they are tfprof's.
Options defaultsOf(const View* view);

/// Returns the view whose rows a what-if names when it is asked of `view`, or null if such a what-if is refused.
const View* whatIfViewOf(const View* view, const Options& options);

} // namespace opscope
