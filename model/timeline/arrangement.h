#pragma once

#include "timeline/timeline.h"

#include <map>
#include <set>

namespace opscope {

/// A band is one horizontal strip of the timeline. It shows the title of a rank, a collapsed device, or a track.
struct Band {
    RankId rank;
    DeviceId device;
    TrackId track;
    /// A title is folded if the tracks that it heads are left out.
    bool isFolded = false;
    bool isPinned = false;
    /// The first track of a device names it, and has the handle that collapses it.
    bool opensDevice = false;
    int topPx = 0;
    int heightPx = 0;
    /// Each row of a track is this many pixels high. The value is 0 for a title.
    int rowPx = 0;
};

struct Layout {
    /// The bands are in order from top to bottom, and the pinned ones come first.
    std::vector<Band> bands;
    /// Each track has its position in `bands` here, or -1 if it is not drawn.
    Column<TrackId, int> positionOf;
    int heightPx = 0;
    int pinnedPx = 0;
    std::int64_t hiddenCount = 0;
    /// Some tracks are left out, since there are more than `Arrangement::kMostTracks`.
    bool lacksTracks = false;

    /// Returns the track's band, or null if the track is not drawn.
    const Band* bandOf(TrackId track) const
    {
        return positionOf[track] < 0 ? nullptr : &bands[static_cast<std::size_t>(positionOf[track])];
    }
};

/// Records how the user has pinned, hidden, moved, resized and folded the tracks. It knows tracks, devices and ranks by
/// name, so it still holds after the filter or the step changes, or the recording is read again.
class Arrangement {
public:
    /// At most this many tracks are drawn. The scene's cost grows with its items, and nobody scrolls through more.
    static constexpr std::size_t kMostTracks = 5000;
    static constexpr int kGapPx = 2;

    /// Returns the bands with their positions. `rowPx` is the height of a row that fits a line of text. If all tracks
    /// together take less than `freePx`, their rows grow.
    Layout layOut(const Timeline& timeline, int rowPx, int freePx) const;

    bool isPinned(const Track& track) const;
    bool isFolded(const Timeline& timeline, RankId rank) const;
    void togglePin(const Track& track);
    void hide(const Track& track);
    void showHidden() { hidden.clear(); }
    /// Puts `moved` where `target` is. Does nothing unless both are pinned, or both are unpinned tracks of one device.
    void move(const Timeline& timeline, TrackId moved, TrackId target);
    void resize(const Track& track, int heightPx) { heightsPx[track.key] = heightPx; }
    void toggleDevice(const Timeline& timeline, DeviceId device);
    void toggleRank(const Timeline& timeline, RankId rank);
    /// Undoes whatever keeps the track from being drawn.
    void reveal(const Timeline& timeline, const Track& track);

    /// Forgets the tracks, devices and ranks that the recording does not have, and returns how many those were.
    std::size_t keepOnlyThoseOf(const ProfileIndex& index);

    bool operator==(const Arrangement&) const = default;

    std::vector<Track::Key> pinned;
    std::set<Track::Key> hidden;
    /// A track has this place among the tracks of its device. Those without an entry come after the others.
    std::map<Track::Key, std::size_t> places;
    std::map<Track::Key, int> heightsPx;
    std::set<std::string> collapsed;
    /// For each rank that the user has folded or opened, this says whether it is folded. The other ranks start folded
    /// if there are many.
    std::map<std::string, bool, std::less<>> foldedByUser;

private:
    std::vector<TrackId> inOrder(const Timeline& timeline) const;
    int rowHeightOf(const Track& track, int usualRowPx) const;
    void fitHeights(const Timeline& timeline, Layout& layout, int rowPx, int freePx) const;
};

} // namespace opscope
