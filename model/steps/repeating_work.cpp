#include "steps/repeating_work.h"

#include <absl/container/flat_hash_map.h>

#include <map>
#include <span>

namespace opscope {
namespace {

constexpr std::size_t kFewestTurns = 3;
/// A loop of fewer kinds of work than this, or of less time, is a loop over elements inside one step.
constexpr std::size_t kFewestKinds = 4;
constexpr double kShortestTurnMicros = 100;
/// Two turns are alike if at most this share of their work differs. A token may take another kernel than the last did.
constexpr double kMostDifferent = 0.1;
/// The turns, with the one before them that may be a prefill, must hold this share of all work.
constexpr double kLeastShareInLoop = 0.7;
constexpr std::size_t kMostTried = 32;

/// An item is an outermost op, a launch or a kernel. Its name is the op's type or the kernel's name.
struct Item {
    SliceId slice;
    StringId name;
    bool computes = false;
    bool waits = false;
};

using Items = std::span<const Item>;
using Counts = absl::flat_hash_map<StringId, std::int64_t>;

Counts countsOf(Items items)
{
    Counts counts;
    for (const Item& item : items)
        ++counts[item.name];
    return counts;
}

bool isAlike(Items turn, const Counts& usual, std::size_t usualLength)
{
    const auto longer = static_cast<double>(std::max(turn.size(), usualLength));
    if (static_cast<double>(std::min(turn.size(), usualLength)) < (1 - kMostDifferent) * longer)
        return false;
    std::int64_t shared = 0;
    for (const auto& [name, count] : countsOf(turn)) {
        if (const auto found = usual.find(name); found != usual.end())
            shared += std::min(count, found->second);
    }
    return static_cast<double>(shared) >= (1 - kMostDifferent) * longer;
}

/// Moves the starts back for as long as all turns have the same work before them.
void moveToTrueStarts(Items items, std::vector<std::size_t>& starts)
{
    const auto haveSameItemBefore = [&] {
        return std::ranges::all_of(
            starts, [&](std::size_t start) { return items[start - 1].name == items[starts.front() - 1].name; });
    };
    for (std::size_t moves = starts[1] - starts[0]; moves > 1 && starts.front() > 0 && haveSameItemBefore(); --moves) {
        for (std::size_t& start : starts)
            --start;
    }
}

/// Returns the positions at which the turns start, if each occurrence of `anchor` is in a turn of its own. The result
/// is empty if it is not.
std::vector<std::size_t> turnsAround(const Profile& profile, Items items, StringId anchor)
{
    std::vector<std::size_t> starts;
    for (std::size_t position = 0; position < items.size(); ++position) {
        if (items[position].name == anchor)
            starts.push_back(position);
    }
    moveToTrueStarts(items, starts);
    const auto turnAt = [&](std::size_t turn) { return items.subspan(starts[turn], starts[turn + 1] - starts[turn]); };
    const Items usual = turnAt(starts.size() - 2);
    const Counts counts = countsOf(usual);
    const Ticks usualTicks = profile.slices.start[items[starts.back()].slice] - profile.slices.start[usual[0].slice];
    if (counts.size() < kFewestKinds || profile.micros(usualTicks) < kShortestTurnMicros)
        return {};
    // The first turn may be cold, or read a prompt.
    for (std::size_t turn = 1; turn + 1 < starts.size(); ++turn) {
        if (!isAlike(turnAt(turn), counts, usual.size()))
            return {};
    }

    std::size_t end = std::min(starts.back() + usual.size(), items.size());
    if (!isAlike(items.subspan(starts.back(), end - starts.back()), counts, usual.size())) {
        end = starts.back();
        starts.pop_back();
    }
    const std::size_t inLoop = end - starts.front() + std::min(starts.front(), usual.size());
    // A model's layers repeat too. But the host does not wait for each, and work of another kind follows the last.
    const bool goesOnOtherwise = std::ranges::any_of(
        items.subspan(end), [&](const Item& item) { return item.computes && !counts.contains(item.name); });
    const bool mayBeLayers = goesOnOtherwise && std::ranges::none_of(usual, &Item::waits);
    if (starts.size() < kFewestTurns || mayBeLayers ||
        static_cast<double>(inLoop) < kLeastShareInLoop * static_cast<double>(items.size()))
        return {};
    return starts;
}

/// Returns the starts of the shortest turns that are all alike. Work that occurs once in each turn is the anchor that
/// cuts them, and of the names that occur equally often, the first is tried.
std::vector<std::size_t> shortestTurnsOf(const Profile& profile, Items items)
{
    const Counts counts = countsOf(items);
    std::map<std::int64_t, StringId, std::greater<>> anchors;
    for (const Item& item : items) {
        const auto count = static_cast<std::size_t>(counts.at(item.name));
        if (count >= kFewestTurns && count <= items.size() / kFewestKinds + 1)
            anchors.try_emplace(count, item.name);
    }
    // Work that occurs once in a turn is among the rarest.
    while (anchors.size() > kMostTried)
        anchors.erase(anchors.begin());
    for (const auto& [count, anchor] : anchors) {
        if (std::vector<std::size_t> starts = turnsAround(profile, items, anchor); !starts.empty())
            return starts;
    }
    return {};
}

std::vector<Item> itemsOf(const Profile& profile, const Lane& lane, const Column<SliceId, SliceId>& kernelOfLaunch)
{
    const Slices& slices = profile.slices;
    std::vector<Item> items;
    Ticks opEnd = 0;
    for (const SliceId slice : lane.slices) {
        const bool waits = slices.work[slice] == WorkKind::Wait;
        const SliceId kernel = slices.kind[slice] == SliceKind::Accelerator ? slice : kernelOfLaunch[slice];
        const bool isOp = profile.hasRole(slice, OpRole::Operator);
        if (slices.start[slice] < opEnd) {
            items.back().waits = items.back().waits || waits;
        } else if (isOp || (waits && !kernel)) {
            items.push_back(
                {slice, profile.ops[slices.op[slice]].type, slices.work[slice] == WorkKind::Compute, waits});
            opEnd = slices.end(slice);
        } else if (kernel && (kernel != slice || !slices.launcher[slice])) {
            items.push_back({slice, profile.kernelNameOf(kernel), slices.work[kernel] == WorkKind::Compute, waits});
        }
    }
    return items;
}

} // namespace

std::vector<SliceId> startsOfRepeatingWork(const Profile& profile)
{
    const Slices& slices = profile.slices;
    Column<SliceId, SliceId> kernelOfLaunch(slices.size());
    for (const SliceId slice : slices.ids()) {
        if (const SliceId launch = slices.launcher[slice]; launch && !kernelOfLaunch[launch])
            kernelOfLaunch[launch] = slice;
    }

    // The loop is sought where a rank has the most work. The autograd thread only follows the main one.
    Column<RankId, std::vector<Item>> itemsOfRank(profile.ranks.size());
    for (const Lane& lane : profile.lanes) {
        std::vector<Item> items = lane.nests ? itemsOf(profile, lane, kernelOfLaunch) : std::vector<Item>();
        const bool onlyFollows = std::ranges::all_of(items, [&](const Item& item) {
            return slices.op[item.slice] && profile.ops[slices.op[item.slice]].gradient;
        });
        std::vector<Item>& most = itemsOfRank[profile.devices[lane.device].rank];
        if (items.size() > most.size() && !onlyFollows)
            most = std::move(items);
    }

    std::vector<SliceId> starts;
    for (const std::vector<Item>& items : itemsOfRank) {
        for (const std::size_t start : shortestTurnsOf(profile, items))
            starts.push_back(items[start].slice);
    }
    return starts;
}

} // namespace opscope
