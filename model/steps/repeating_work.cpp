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
/// A turn that ends by waiting for its result may have fewer kinds, if it takes longer.
constexpr std::size_t kFewestKindsWithWait = 3;
constexpr double kShortestSimpleTurnMicros = 1000;
/// Two turns are alike if at most this share of their work differs. A token may take another kernel than the last did.
constexpr double kMostDifferent = 0.1;
/// The turns, with the one before them that may be a prefill, must hold this share of all work.
constexpr double kLeastShareInLoop = 0.7;
constexpr std::size_t kMostTried = 32;

/// An item is an outermost op, a call of a jitted function, a launch or a kernel. It has the op's name or the kernel's.
struct Item {
    SliceId slice;
    StringId name;
    bool computes = false;
    /// Says whether the host waits for a result in the item, reads one, or takes input. A layer does none of that.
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
    const bool waits = std::ranges::any_of(usual, &Item::waits);
    const double shortestMicros = counts.size() < kFewestKinds ? kShortestSimpleTurnMicros : kShortestTurnMicros;
    if (counts.size() < (waits ? kFewestKindsWithWait : kFewestKinds) || profile.micros(usualTicks) < shortestMicros)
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
    // A first turn with far less work than the others is the program's setting up.
    if (starts.size() > 1 && starts[1] - starts[0] < usual.size() / 2)
        starts.erase(starts.begin());
    const std::size_t inLoop = end - starts.front() + std::min(starts.front(), usual.size());
    // A model's layers repeat too. But the host does not wait for each, and they lie between an embedding and a head.
    const auto isOtherWork = [&](const Item& item) { return item.computes && !counts.contains(item.name); };
    const Items after = items.subspan(end);
    const bool hasHead =
        std::ranges::any_of(after, isOtherWork) ||
        (std::ranges::any_of(after, &Item::computes) && std::ranges::any_of(items.first(starts.front()), isOtherWork));
    const bool mayBeLayers = !waits && hasHead;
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
        if (count >= kFewestTurns && count <= items.size() / kFewestKindsWithWait + 1)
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
    // On a CPU, reading a value waits for nothing, but it still shows that a result was needed.
    const StringId readOfValue = profile.strings->find("aten::_local_scalar_dense");
    std::vector<Item> items;
    Ticks opEnd = 0;
    bool hasTakenInput = false;
    for (const SliceId slice : lane.slices) {
        const WorkKind work = slices.work[slice];
        hasTakenInput = hasTakenInput || work == WorkKind::Input;
        const bool waits = work == WorkKind::Wait || (readOfValue && slices.name[slice] == readOfValue);
        const SliceId kernel = slices.kind[slice] == SliceKind::Accelerator ? slice : kernelOfLaunch[slice];
        if (slices.start[slice] < opEnd) {
            items.back().waits = items.back().waits || waits;
        } else if (profile.hasRole(slice, OpRole::Operator) || work == WorkKind::Dispatch || (waits && !kernel)) {
            items.push_back({slice, slices.name[slice], work == WorkKind::Compute || work == WorkKind::Dispatch,
                             std::exchange(hasTakenInput, false) || waits});
            opEnd = slices.end(slice);
        } else if (kernel && (kernel != slice || !slices.launcher[slice])) {
            items.push_back({slice, profile.kernelNameOf(kernel), slices.work[kernel] == WorkKind::Compute, waits});
        }
    }
    return items;
}

/// Says whether much of the rank's work comes after the last turn, as the backward pass does after a model's layers.
bool goesOnAfterLoop(const Profile& profile, const Column<LaneId, std::vector<Item>>& itemsOfLane, SliceId nextToLast,
                     SliceId last)
{
    const Slices& slices = profile.slices;
    const Ticks loopEnd = slices.start[last] + 2 * (slices.start[last] - slices.start[nextToLast]);
    double count = 0;
    double countAfter = 0;
    for (const LaneId lane : itemsOfLane.ids()) {
        const std::vector<Item>& items = itemsOfLane[lane];
        if (items.empty() || profile.rankOf(items.front().slice) != profile.rankOf(last))
            continue;
        count += static_cast<double>(items.size());
        countAfter += static_cast<double>(
            std::ranges::count_if(items, [&](const Item& item) { return slices.start[item.slice] > loopEnd; }));
    }
    return countAfter > (1 - kLeastShareInLoop) * count;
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

    Column<LaneId, std::vector<Item>> itemsOfLane;
    for (const Lane& lane : profile.lanes)
        itemsOfLane.push_back(lane.nests ? itemsOf(profile, lane, kernelOfLaunch) : std::vector<Item>());

    // The loop is sought where Python calls a runtime, or else where a rank has the most work. The autograd thread
    // only follows the main one.
    const auto claimOf = [&](LaneId lane) {
        const std::vector<Item>& items = itemsOfLane[lane];
        const auto isForward = [&](const Item& item) {
            return !slices.op[item.slice] || !profile.ops[slices.op[item.slice]].gradient;
        };
        const auto dispatches = [&](const Item& item) { return slices.work[item.slice] == WorkKind::Dispatch; };
        return std::tuple(std::ranges::any_of(items, dispatches), std::ranges::any_of(items, isForward), items.size());
    };
    std::map<RankId, std::pair<decltype(claimOf(LaneId())), LaneId>> bestOfRank;
    for (const LaneId lane : profile.lanes.ids()) {
        auto& best = bestOfRank[profile.devices[profile.lanes[lane].device].rank];
        if (const auto claim = claimOf(lane); !best.second || claim > best.first)
            best = {claim, lane};
    }

    std::vector<SliceId> starts;
    for (const auto& [rank, best] : bestOfRank) {
        const std::vector<Item>& items = itemsOfLane[best.second];
        const std::vector<std::size_t> turns = shortestTurnsOf(profile, items);
        if (turns.empty() ||
            goesOnAfterLoop(profile, itemsOfLane, items[turns[turns.size() - 2]].slice, items[turns.back()].slice))
            continue;
        for (const std::size_t start : turns)
            starts.push_back(items[start].slice);
    }
    return starts;
}

} // namespace opscope
