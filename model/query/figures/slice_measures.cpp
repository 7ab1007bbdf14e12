#include "query/figures/slice_measures.h"

#include "measures/combine.h"
#include "query/figures/cost_figures.h"
#include "query/figures/live_memory.h"
#include "query/figures/repeat_figures.h"
#include "query/figures/wall_figures.h"

#include <algorithm>

namespace opscope {
namespace {

/// Adds `more` to `sum`, where NaN in either means that there is nothing.
void addKnown(double& sum, double more)
{
    if (!std::isnan(more))
        sum = std::isnan(sum) ? more : sum + more;
}

/// Returns the values of a measure that is a sum, given each node's own part of it in `self`.
MeasureValues summedUp(const Measure& measure, Column<NodeId, double> self, const ViewTree& tree, const View* view)
{
    MeasureValues values{.measure = &measure, .whole = self};
    values.self = std::move(self);
    for (NodeId node(tree.nodes.size() - 1); node != ViewTree::root(); --node.index) {
        const NodeId parent = tree.nodes[node].parent;
        addKnown(values.whole[parent], values.whole[node]);
        if (!sumsChildren(parent, view))
            values.self[parent] = values.whole[parent];
    }
    return values;
}

class SliceMeasurer {
public:
    /// Gathers the period's slices by node. With `onlyKernels`, the host's slices are left out.
    SliceMeasurer(const MeasuredTree& measured, const Period& period, bool onlyKernels, const Progress& progress)
        : m_profile(measured.index->profile()), m_tree(*measured.tree), m_view(measured.view), m_period(period),
          m_progress(progress)
    {
        const SlicePlaces places(measured);
        m_slices = Groups<NodeId, SliceId>(m_tree.nodes.size(), [&](auto add) {
            period.forEachSlice([&](SliceId slice, Ticks) {
                const bool isWanted = !onlyKernels || m_profile.slices.kind[slice] == SliceKind::Accelerator;
                if (isWanted && places[slice])
                    add(places[slice], slice);
            });
        });
    }

    MeasureValues valuesOf(const Measure& measure)
    {
        if (measure.combine == Combine::Sum)
            return sums(measure);
        if (measure.combine == Combine::Typical)
            return typicalValues(measure);
        MeasureValues values{&measure};
        for (const NodeId node : m_tree.nodes.ids()) {
            m_progress.check();
            const bool repeatsParent = hasSlicesOfParent(node);
            values.whole.push_back(repeatsParent ? values.whole[m_tree.nodes[node].parent]
                                                 : combine(measure, m_profile, slicesBelow(node)));
        }
        return values;
    }

private:
    std::span<const SliceId> slicesBelow(NodeId node) const
    {
        return m_slices[IdRange<NodeId>{node.index, m_tree.nodes[node].end}];
    }

    /// Says whether the node has all of its parent's slices, and so can reuse its value. Long chains of single children
    /// are common, and would otherwise cost their length times their slices.
    bool hasSlicesOfParent(NodeId node) const
    {
        const NodeId parent = m_tree.nodes[node].parent;
        return parent && slicesBelow(parent).size() == slicesBelow(node).size();
    }

    MeasureValues sums(const Measure& measure) const
    {
        Column<NodeId, double> self(m_tree.nodes.size(), NAN);
        for (const NodeId node : m_tree.nodes.ids()) {
            m_progress.check();
            for (const SliceId slice : m_slices[node]) {
                if (measure.isOfKernels && m_profile.slices.kind[slice] != SliceKind::Accelerator)
                    continue;
                const std::int64_t steps = m_period.divisorOf(m_profile.ops[m_profile.slices.op[slice]]);
                addKnown(self[node], measure.numberOf(m_profile, slice).value_or(NAN) / static_cast<double>(steps));
            }
        }
        // Dividing last keeps a mean of whole numbers exact.
        MeasureValues values = summedUp(measure, std::move(self), m_tree, m_view);
        for (const NodeId node : m_tree.nodes.ids()) {
            values.self[node] /= static_cast<double>(m_period.scale().steps);
            values.whole[node] /= static_cast<double>(m_period.scale().steps);
        }
        return values;
    }

    void findTypicalKernels()
    {
        for (const NodeId node : m_tree.nodes.ids()) {
            m_progress.check();
            const bool repeatsParent = hasSlicesOfParent(node);
            m_typical.push_back(repeatsParent ? m_typical[m_tree.nodes[node].parent]
                                              : typicalKernel(m_profile, slicesBelow(node)));
        }
        // No one kernel is typical of a whole recording.
        m_typical[ViewTree::root()] = {};
    }

    MeasureValues typicalValues(const Measure& measure)
    {
        if (m_typical.empty())
            findTypicalKernels();
        MeasureValues values{&measure};
        for (const SliceId slice : m_typical) {
            m_progress.check();
            if (measure.unit == Unit::Text)
                values.texts.push_back(slice ? measure.textOf(m_profile, slice) : "");
            else
                values.whole.push_back(slice ? measure.numberOf(m_profile, slice).value_or(NAN) : NAN);
        }
        return values;
    }

    const Profile& m_profile;
    const ViewTree& m_tree;
    const View* m_view;
    const Period& m_period;
    const Progress& m_progress;
    /// The slices in the period are grouped by their innermost node. Those of a subtree follow each other.
    Groups<NodeId, SliceId> m_slices;
    /// Each node has its typical kernel here. The column is empty until a measure needs it.
    Column<NodeId, SliceId> m_typical;
};

/// Gives each node that is one variable its values. As in tfprof, only a view with a row for each op has them.
MeasureValues variableValuesOf(const MeasuredTree& measured, const Measure& measure)
{
    const Profile& profile = measured.index->profile();
    const ViewTree& tree = *measured.tree;
    MeasureValues values{&measure};
    values.texts.resize(tree.nodes.size());
    if (measured.view->hasFrames || measured.view->isList())
        return values;
    for (const NodeId node : tree.nodes.ids()) {
        const std::span<const OpId> members = tree.membersOf(node);
        if (members.size() == 1)
            values.texts[node] = profile.valuesOf(members.front());
    }
    return values;
}

bool lists(const std::vector<std::string_view>& keys, std::string_view key)
{
    return std::find(keys.begin(), keys.end(), key) != keys.end();
}

} // namespace

std::vector<std::string_view> rateKeys()
{
    return {"teraflops_per_s", "peak_share", "gb_per_s", "roofline_share", "bound"};
}

std::vector<const Measure*> wantedMeasures(const View& view, const Options& options)
{
    if (!view.ownMeasures.empty())
        return {};

    const bool showsFlops = options.asksFor("float_ops") || options.asksFor("teraflops_per_s");
    std::vector<const Measure*> wanted;
    for (const Measure& measure : measures().subspan(kFigureCount)) {
        const std::string_view key = measure.key;
        const bool isTheViews =
            lists(view.leadColumns, key) || lists(view.detailColumns, key) || lists(view.aliases, key);
        const bool isImplied = (measure.isWallTime && options.orderBy == kWallChangeKey) ||
                               (measure.isOfRepeats && view.mergesRepeats && options.mergeRepeats) ||
                               (showsFlops && &measure == &runsWithoutFlopsMeasure());
        if (isTheViews || options.asksFor(key) || isImplied)
            wanted.push_back(&measure);
    }
    return wanted;
}

void addSliceMeasures(MeasuredTree& measured, const std::vector<const Measure*>& wanted, const Period& period,
                      const Options& options, const Progress& progress)
{
    const bool onlyKernels = std::ranges::all_of(wanted, [](const Measure* each) {
        return each->isOfKernels || each->isWallTime || each->isOfMemory || each->isOfRepeats || each->isOfVariables ||
               each->isOfCosts();
    });
    std::optional<SliceMeasurer> measurer;
    std::optional<NodeCosts> costs;
    std::optional<NodeRepeats> repeats;
    for (const Measure* measure : wanted) {
        if (measure->isWallTime) {
            measured.figures.measured.push_back(
                summedUp(*measure, measureWallTime(measured, period, progress), *measured.tree, measured.view));
            continue;
        }
        if (measure->isOfMemory) {
            measured.figures.measured.push_back(
                summedUp(*measure, measureMemory(measured, *measure, options, period), *measured.tree, measured.view));
            continue;
        }
        if (measure->isOfRepeats) {
            if (!repeats)
                repeats.emplace(measured);
            measured.figures.measured.push_back(repeats->valuesOf(*measure));
            continue;
        }
        if (measure->isOfVariables) {
            measured.figures.measured.push_back(variableValuesOf(measured, *measure));
            continue;
        }
        if (measure->isOfCosts()) {
            if (!costs)
                costs.emplace(measured, period, options.peaks, progress);
            measured.figures.measured.push_back(costs->valuesOf(*measure));
            continue;
        }
        if (!measurer)
            measurer.emplace(measured, period, onlyKernels, progress);
        measured.figures.measured.push_back(measurer->valuesOf(*measure));
    }
    if (costs && costs->whole[ViewTree::root()].runsBeyondPeak() > 0)
        measured.addNote(describeRunsBeyondPeak(costs->whole[ViewTree::root()]));
}

} // namespace opscope
