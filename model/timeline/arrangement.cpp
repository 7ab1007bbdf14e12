#include "timeline/arrangement.h"

#include "timeline/lane_keys.h"

#include <algorithm>

namespace opscope {
namespace {

/// Returns how many rows high a track is. A counter has two lines of text, its name and its peak. A track with nothing
/// but instants has one row for them.
int rowCountOf(const Track& track)
{
    constexpr std::size_t kMostRows = 10'000;
    return track.counter ? 2 : static_cast<int>(std::clamp<std::size_t>(track.rows.size(), 1, kMostRows));
}

/// Moves an element to the place of another, and shifts those between.
template <class Value>
void moveTo(std::vector<Value>& values, const Value& moved, const Value& target)
{
    const auto place = std::ranges::find(values, target) - values.begin();
    std::erase(values, moved);
    values.insert(values.begin() + place, moved);
}

} // namespace

bool Arrangement::isPinned(const Track& track) const
{
    return std::ranges::count(pinned, track.key) > 0;
}

bool Arrangement::isFolded(const Timeline& timeline, RankId rank) const
{
    constexpr std::size_t kMostOpenRanks = 2;
    if (timeline.activityOfRank.empty())
        return false;
    const auto chosen = foldedByUser.find(timeline.profile().rankName(rank));
    return chosen != foldedByUser.end() ? chosen->second : timeline.activityOfRank.size() > kMostOpenRanks;
}

void Arrangement::togglePin(const Track& track)
{
    if (std::erase(pinned, track.key) == 0)
        pinned.push_back(track.key);
}

void Arrangement::hide(const Track& track)
{
    std::erase(pinned, track.key);
    hidden.insert(track.key);
}

void Arrangement::move(const Timeline& timeline, TrackId moved, TrackId target)
{
    const Track& from = timeline.tracks[moved];
    const Track& to = timeline.tracks[target];
    if (isPinned(from) && isPinned(to))
        return moveTo(pinned, from.key, to.key);
    if (isPinned(from) || isPinned(to) || from.device != to.device)
        return;
    std::vector<TrackId> siblings = inOrder(timeline);
    std::erase_if(siblings, [&](TrackId id) { return timeline.tracks[id].device != from.device; });
    moveTo(siblings, moved, target);
    for (std::size_t place = 0; place < siblings.size(); ++place)
        places[timeline.tracks[siblings[place]].key] = place;
}

void Arrangement::toggleDevice(const Timeline& timeline, DeviceId device)
{
    const std::string& key = laneKeysOf(*timeline.index).devices[device];
    if (collapsed.erase(key) == 0)
        collapsed.insert(key);
}

void Arrangement::toggleRank(const Timeline& timeline, RankId rank)
{
    const bool wasFolded = isFolded(timeline, rank);
    foldedByUser[std::string(timeline.profile().rankName(rank))] = !wasFolded;
}

void Arrangement::reveal(const Timeline& timeline, const Track& track)
{
    hidden.erase(track.key);
    collapsed.erase(laneKeysOf(*timeline.index).devices[track.device]);
    const Profile& profile = timeline.profile();
    if (const RankId rank = profile.devices[track.device].rank; isFolded(timeline, rank))
        toggleRank(timeline, rank);
}

std::size_t Arrangement::keepOnlyThoseOf(const ProfileIndex& index)
{
    const LaneKeys& keys = laneKeysOf(index);
    std::set<std::string_view> known(keys.devices.begin(), keys.devices.end());
    known.insert(keys.lanes.begin(), keys.lanes.end());
    known.insert(keys.counters.begin(), keys.counters.end());
    for (const RankId rank : index.profile().ranks.ids())
        known.insert(index.profile().rankName(rank));

    std::set<std::string> gone;
    const auto isGone = [&](const std::string& name) {
        if (!known.contains(name))
            gone.insert(name);
        return !known.contains(name);
    };
    const auto isOfGoneLane = [&](const Track::Key& key) { return isGone(key.first); };
    std::erase_if(pinned, isOfGoneLane);
    std::erase_if(hidden, isOfGoneLane);
    std::erase_if(places, [&](const auto& entry) { return isOfGoneLane(entry.first); });
    std::erase_if(heightsPx, [&](const auto& entry) { return isOfGoneLane(entry.first); });
    std::erase_if(collapsed, isGone);
    std::erase_if(foldedByUser, [&](const auto& entry) { return isGone(entry.first); });
    return gone.size();
}

std::vector<TrackId> Arrangement::inOrder(const Timeline& timeline) const
{
    const auto placeOf = [&](TrackId id) {
        const auto chosen = places.find(timeline.tracks[id].key);
        return chosen == places.end() ? timeline.tracks.size() + places.size() : chosen->second;
    };
    std::vector<TrackId> tracks;
    for (const TrackId id : timeline.tracks.ids())
        tracks.push_back(id);
    for (auto first = tracks.begin(); first != tracks.end() && !places.empty();) {
        const DeviceId device = timeline.tracks[*first].device;
        const auto last =
            std::find_if(first, tracks.end(), [&](TrackId id) { return timeline.tracks[id].device != device; });
        std::ranges::stable_sort(first, last, {}, placeOf);
        first = last;
    }
    return tracks;
}

int Arrangement::rowHeightOf(const Track& track, int usualRowPx) const
{
    constexpr int kThinnestRowPx = 2;
    constexpr int kTallestRowPx = 200;
    const auto chosen = heightsPx.find(track.key);
    return chosen == heightsPx.end()
               ? usualRowPx
               : std::clamp((chosen->second - kGapPx) / rowCountOf(track), kThinnestRowPx, kTallestRowPx);
}

void Arrangement::fitHeights(const Timeline& timeline, Layout& layout, int rowPx, int freePx) const
{
    constexpr int kTitleMarginPx = 5;
    constexpr int kDeviceGapPx = 6;
    constexpr int kMostGrowth = 2;
    const auto stack = [&](int usualRowPx) {
        layout.heightPx = layout.pinnedPx = 0;
        for (Band& band : layout.bands) {
            layout.heightPx += band.opensDevice && layout.heightPx > 0 ? kDeviceGapPx : 0;
            band.topPx = layout.heightPx;
            band.heightPx = rowPx + kTitleMarginPx;
            if (band.track) {
                const Track& track = timeline.tracks[band.track];
                band.rowPx = rowHeightOf(track, usualRowPx);
                // However thin its rows are, a track has room for its label.
                band.heightPx = std::max(rowCountOf(track) * band.rowPx, rowPx) + kGapPx;
            }
            layout.heightPx += band.heightPx;
            layout.pinnedPx += band.isPinned ? band.heightPx : 0;
        }
        return layout.heightPx;
    };
    int usualRowPx = rowPx;
    while (usualRowPx < kMostGrowth * rowPx && stack(usualRowPx + 1) <= freePx)
        ++usualRowPx;
    stack(usualRowPx);
}

Layout Arrangement::layOut(const Timeline& timeline, int rowPx, int freePx) const
{
    Layout layout;
    const std::vector<TrackId> tracks = inOrder(timeline);
    for (const Track::Key& key : pinned) {
        const auto found = std::ranges::find(tracks, key, [&](TrackId id) { return timeline.tracks[id].key; });
        if (found != tracks.end())
            layout.bands.push_back({.track = *found, .isPinned = true});
    }

    DeviceId previousDevice;
    RankId previousRank;
    std::size_t drawnCount = 0;
    for (const TrackId id : tracks) {
        const Track& track = timeline.tracks[id];
        const bool isHidden = hidden.contains(track.key);
        layout.hiddenCount += isHidden ? 1 : 0;
        if (isHidden || isPinned(track))
            continue;
        const RankId rank = timeline.profile().devices[track.device].rank;
        if (rank != std::exchange(previousRank, rank) && !timeline.activityOfRank.empty())
            layout.bands.push_back({.rank = rank, .isFolded = isFolded(timeline, rank)});
        if (isFolded(timeline, rank))
            continue;
        if (++drawnCount > kMostTracks) {
            layout.lacksTracks = true;
            continue;
        }
        const bool isCollapsed = collapsed.contains(laneKeysOf(*timeline.index).devices[track.device]);
        const bool opensDevice = track.device != std::exchange(previousDevice, track.device);
        if (!isCollapsed)
            layout.bands.push_back({.track = id, .opensDevice = opensDevice});
        else if (opensDevice)
            layout.bands.push_back({.device = track.device, .isFolded = true});
    }

    // A brief timeline scrolls to the selection, and keeps the accelerator's work in sight while it does.
    if (timeline.isBrief && pinned.empty() && !layout.bands.empty() && layout.bands[0].track) {
        const Track& first = timeline.tracks[layout.bands[0].track];
        const bool isOfAccelerator = timeline.profile().devices[first.device].role == DeviceRole::Execution;
        layout.bands[0].isPinned =
            isOfAccelerator && timeline.profile().lanes[first.lane].nests && first.rows.size() <= 2;
    }

    layout.positionOf.assign(timeline.tracks.size(), -1);
    for (int position = 0; const Band& band : layout.bands) {
        if (band.track)
            layout.positionOf[band.track] = position;
        ++position;
    }
    fitHeights(timeline, layout, rowPx, freePx);
    return layout;
}

} // namespace opscope
