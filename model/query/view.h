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

/// One way to arrange a recording into rows. Once it is in the registry it is a command, a tab with its menu entry and
/// shortcut, and has every filter, output and comparison.
struct View {
    enum class Layout : std::uint8_t {
        /// A row's total is its own figures and those of the rows below it.
        Tree,
        /// The rows under the root stand side by side, and any rows below them only split what they have already.
        List,
    };
    /// Why a view has nothing to show for a recording.
    struct Lack {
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
    /// Fills in the tree, its own figures and which nodes are accounted. Throws `Cancelled`.
    void (*measure)(MeasuredTree& measured, const Options& options, const Period& period,
                    const Progress& progress) = nullptr;
    /// May be null, or give none.
    std::optional<Lack> (*lackIn)(const Profile& profile) = nullptr;

    /// The ids of the columns that the window shows at first: those that always stay, and those that make way for a
    /// comparison. Any measure among them is in all of the view's reports.
    std::vector<std::string_view> leadColumns;
    std::vector<std::string_view> detailColumns;
    /// Those of tfprof's figures that its rows cannot have.
    std::vector<Figure> lackedFigures;
    /// Options whose default differs from tfprof's, as pairs of name and value.
    std::vector<std::pair<std::string_view, std::string_view>> defaults;
    /// What a list's rows can be split by. The window starts with the first.
    std::vector<Grouping> groupings;
    /// Measures of text that name filters test as well as the name. The first is the name that people are shown.
    std::vector<std::string_view> aliases;
    /// Rows such as ranks have none of the registry's measures, but these, which `measure` fills in.
    std::span<const Measure> ownMeasures;
    /// A row stands for some runs of its ops rather than for all of them.
    bool rowsAreRuns = false;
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
};

/// tfprof's four views, for the code that follows its rules for one of them.
extern const View kCodeView;
extern const View kOpView;
extern const View kScopeView;
extern const View kGraphView;
/// Its rows are those of one of the first three, and it has a chart of its own.
extern const View kMemoryView;
/// The two views of a whole job, which have charts of their own.
extern const View kRanksView;
extern const View kCollectivesView;

/// The registry of views, in the order of their tabs.
std::span<const View* const> views();
/// Null if there is none.
const View* viewNamed(std::string_view name);
std::vector<std::string_view> viewNames();

/// Whether the recording has anything to put in the view.
bool canFill(const Profile& profile, const View* view);

} // namespace opscope
