/// tfprof's code view shows the tree of Python stacks.

#include "profile/frames.h"
#include "query/figures/frame_times.h"
#include "query/figures/wall_figures.h"
#include "query/measured_tree.h"
#include "query/name_order.h"
#include "query/rows/tfprof_rules.h"
#include "query/views/merged_repeats.h"
#include "schedule/call_tree.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <fmt/format.h>

namespace opscope {
namespace {

/// Holds the options that change the tree itself.
struct CodeStyle {
    bool sourceText = true;
    /// When this is set, the ops that tfprof cannot place are left out, as they are in tfprof.
    bool dropsUnplaced = false;
    bool foldLibrary = false;
    bool bottomUp = false;

    std::string key() const
    {
        return fmt::format("code {} {} {} {}", sourceText, dropsUnplaced, foldLibrary, bottomUp);
    }
};

class CodeTreeBuilder {
public:
    CodeTreeBuilder(const Profile& profile, const CallTree& calls, const CodeStyle& style, const Progress& progress)
        : m_profile(profile), m_stacks(calls.stacks), m_style(style), m_builder(progress)
    {
        for (Side& side : m_sides) {
            side.labels.resize(profile.frames.size());
            side.nodes.resize(m_stacks.size());
        }
        // Folding maps each stack to its innermost part that ends in a frame to be shown.
        Column<StackId, bool> folded(m_stacks.size());
        for (const StackId stack : m_stacks.ids()) {
            const Frame& frame = profile.frames[m_stacks[stack].frame];
            folded[stack] = style.foldLibrary && frame.isLibrary;
            // As in tfprof, the lines of a function come directly below the line that calls it.
            if (frame.isLine && m_stacks[stack].parent)
                folded[m_stacks[stack].parent] = true;
        }
        for (const StackId stack : m_stacks.ids())
            m_shown.push_back(folded[stack] ? shown(m_stacks[stack].parent) : stack);
    }

    void add(OpId op)
    {
        const bool gradient = static_cast<bool>(m_profile.ops[op].forward);
        m_builder.addMember(nodeOf(m_profile.codeStack(op), gradient), op);
    }

    void addToRow(std::string_view name, OpId op) { m_builder.addMember(row(name), op); }

    /// Adds the functions that hold no op, and returns the tree. Call it after all ops have been added.
    ViewTree finish()
    {
        m_addsBareFunctions = true;
        Column<StackId, NodeId> nodeOfStack;
        for (const StackId stack : m_profile.frameOfName.empty() ? IdRange<StackId>() : m_stacks.ids())
            nodeOfStack.push_back(nodeOf(stack, false));
        addOwnerlessRows(m_builder);

        ViewTree tree = m_builder.finish();
        for (const NodeId added : nodeOfStack)
            tree.nodeOfStack.push_back(m_builder.placeOf(added));
        return tree;
    }

private:
    /// Holds the labels and nodes of either the forward or the gradient frames, since those form separate trees.
    struct Side {
        Column<FrameId, StringId> labels;
        Column<StackId, NodeId> nodes;
    };

    StackId shown(StackId stack) const { return stack ? m_shown[stack] : stack; }

    NodeId row(std::string_view name) { return child({.parent = ViewTree::root(), .label = m_builder.label(name)}); }

    NodeId nodeOf(StackId whole, bool gradient)
    {
        const StackId stack = shown(whole);
        // Only the outermost function with lines has no row and is no library's.
        if (!stack)
            return m_profile.frames[m_stacks[whole].frame].isLibrary ? row("(library code)") : ViewTree::root();
        NodeId& node = m_sides[gradient ? 1 : 0].nodes[stack];
        if (!node)
            node = m_style.bottomUp ? insertReversed(stack, gradient) : insert(stack, gradient);
        return node;
    }

    NodeId child(ViewTree::Node node)
    {
        node.needsTime = m_addsBareFunctions;
        NodeId& known = m_children[{node.parent, node.label}];
        if (!known)
            known = m_builder.add(node);
        return known;
    }

    NodeId child(NodeId parent, StackId stack, bool gradient)
    {
        const FrameId frame = m_stacks[stack].frame;
        StringId& label = m_sides[gradient ? 1 : 0].labels[frame];
        if (!label) {
            label = m_builder.label(
                labelOf(m_profile, frame, m_style.sourceText ? FrameLabel::Whole : FrameLabel::WithoutSource)
                    .append(gradient ? kGradientSuffix : ""));
        }
        return child({.parent = parent, .label = label, .frame = frame, .gradient = gradient});
    }

    NodeId insert(StackId stack, bool gradient)
    {
        Column<StackId, NodeId>& nodes = m_sides[gradient ? 1 : 0].nodes;
        std::vector<StackId> missing;
        for (; stack && !nodes[stack]; stack = shown(m_stacks[stack].parent))
            missing.push_back(stack);
        NodeId node = stack ? nodes[stack] : ViewTree::root();
        for (auto next = missing.rbegin(); next != missing.rend(); ++next)
            node = nodes[*next] = child(node, *next, gradient);
        return node;
    }

    NodeId insertReversed(StackId stack, bool gradient)
    {
        // Reversed stacks share no prefixes, so their cost must be bounded.
        constexpr int kMostCallers = 64;
        NodeId node = ViewTree::root();
        for (int level = 0; stack && level <= kMostCallers; stack = shown(m_stacks[stack].parent), ++level)
            node = child(node, stack, gradient);
        return node;
    }

    const Profile& m_profile;
    const Column<StackId, Stack>& m_stacks;
    CodeStyle m_style;
    bool m_addsBareFunctions = false;
    TreeBuilder m_builder;
    std::array<Side, 2> m_sides;
    Column<StackId, StackId> m_shown;
    absl::flat_hash_map<std::pair<NodeId, StringId>, NodeId> m_children;
};

ViewTree buildCodeTree(const ProfileIndex& index, const CodeStyle& style, const Progress& progress)
{
    const Profile& profile = index.profile();
    const NameOrder& order = nameOrderOf(index, progress);
    // The order of creation breaks ties in sorting, so it is tfprof's: ordinary ops, then gradients by forward name.
    CodeTreeBuilder builder(profile, callTreeOf(index, progress), style, progress);
    std::vector<OpId> gradients;
    std::vector<OpId> stackless;
    for (const OpId id : order.ops) {
        const Op& op = profile.ops[id];
        if (!profile.codeStack(id))
            stackless.push_back(id);
        else if (op.forward)
            gradients.push_back(id);
        else if (!op.gradient || !style.dropsUnplaced)
            builder.add(id);
    }
    const auto forwardRank = [&](OpId op) { return order.rank[profile.ops[profile.ops[op].forward].path]; };
    std::stable_sort(gradients.begin(), gradients.end(),
                     [&](OpId a, OpId b) { return forwardRank(a) < forwardRank(b); });
    for (const OpId op : gradients)
        builder.add(op);
    if (!style.dropsUnplaced) {
        for (const OpId op : stackless)
            builder.addToRow(kNoStackName, op);
    }
    return builder.finish();
}

void measureCode(MeasuredTree& measured, const Options& options, const Period& period, const Progress& progress)
{
    const ProfileIndex& index = *measured.index;
    const CodeStyle style{options.showsSource(), options.compatTf2, options.foldLibrary, options.bottomUp};
    const auto build = [&] { return buildCodeTree(index, style, progress); };
    measureMembers(measured, cachedTreeWithRepeats(index, style.key(), options, progress, build),
                   measured.accounting->passesAll());
    // The memory view borrows these rows, and has no use for a pass over all slices each time that its cursor moves.
    if (measured.view->rows == View::Rows::Ops)
        moveTimeToFrames(measured, period, progress);
}

std::optional<View::EmptyState> emptyStateOfCode(const Profile& profile)
{
    if (!profile.frames.empty())
        return std::nullopt;
    return View::EmptyState{"This recording has no Python stacks", profile.stacksHint};
}

} // namespace

const View kCodeView{
    .name = "code",
    .title = "&Code",
    .rowTitle = "Function",
    .measure = measureCode,
    .emptyStateFor = emptyStateOfCode,
    .setRowRules = followTfprofInCode,
    .leadColumns = {"place", "source", "micros", "self"},
    .detailColumns = {"accelerator_micros", "cpu_micros"},
    .openingColumns = {"place", kWallKey, "own_wall", "micros", "self", "accelerator_micros", "teraflops_per_s"},
    .nameOrder = "function",
    .hasFrames = true,
    .mergesRepeats = true,
    .exportsPprof = true,
    .exportsFlameChart = true,
    .isTfprofs = true,
};

} // namespace opscope
