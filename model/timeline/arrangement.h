#pragma once

#include "timeline/timeline.h"

#include <map>
#include <set>

namespace opscope {

/// One strip of the timeline from top to bottom: the title of a rank or of a device, or a track.
struct Band {
    RankId rank;
    DeviceId device;
    TrackId track;
    /// For a title, whether what it heads is left out.
    bool isFolded = false;
    bool isPinned = false;
    int topPx = 0;
    int heightPx = 0;
    /// For a track, the height of each of its rows.
    int rowPx = 0;
};

struct Layout {
    /// The pinned ones come first.
    std::vector<Band> bands;
    /// Each track's position in `bands`, or -1 if it is not drawn.
    Column<TrackId, int> positionOf;
    int heightPx = 0;
    int pinnedPx = 0;
    std::int64_t hiddenCount = 0;
    /// There are more than `Arrangement::kMostTracks`.
    bool lacksTracks = false;

    /// Null if the track is not drawn.
    const Band* bandOf(TrackId track) const
    {
        return positionOf[track] < 0 ? nullptr : &bands[static_cast<std::size_t>(positionOf[track])];
    }
};

/// What the user has done to the lanes. It knows tracks, devices and ranks by name, so it outlasts a change of filter
/// or step, and reading the recording again.
class Arrangement {
public:
    /// The scene's cost grows with its items, and nobody scrolls through more than this.
    static constexpr std::size_t kMostTracks = 5000;
    static constexpr int kGapPx = 2;

    /// `rowPx` fits a line of text. If all tracks take less than `freePx`, their rows grow.
    Layout layOut(const Timeline& timeline, int rowPx, int freePx) const;

    bool isPinned(const Track& track) const;
    bool isFolded(const Timeline& timeline, RankId rank) const;
    void togglePin(const Track& track);
    void hide(const Track& track);
    void showHidden() { m_hidden.clear(); }
    /// Puts `moved` where `target` is. Does nothing unless both are pinned, or both are unpinned tracks of one device.
    void move(const Timeline& timeline, TrackId moved, TrackId target);
    void resize(const Track& track, int heightPx) { m_heights[track.key] = heightPx; }
    void toggleDevice(const Timeline& timeline, DeviceId device);
    void toggleRank(const Timeline& timeline, RankId rank);
    /// Undoes whatever keeps the track from being drawn.
    void reveal(const Timeline& timeline, const Track& track);

    bool operator==(const Arrangement&) const = default;

private:
    std::vector<TrackId> inOrder(const Timeline& timeline) const;
    int rowHeightOf(const Track& track, int usualRowPx) const;
    void fitHeights(const Timeline& timeline, Layout& layout, int rowPx, int freePx) const;

    std::vector<Track::Key> m_pinned;
    std::set<Track::Key> m_hidden;
    /// Among the tracks of a device. Those without an entry come after the others.
    std::map<Track::Key, std::size_t> m_places;
    std::map<Track::Key, int> m_heights;
    std::set<std::string> m_collapsed;
    /// The ranks that the user has folded or opened. The others start folded if they are many.
    std::map<std::string, bool, std::less<>> m_foldedByUser;
};

} // namespace opscope
