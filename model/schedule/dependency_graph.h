#pragma once

#include "base/groups.h"
#include "base/progress.h"
#include "profile/flow_index.h"
#include "profile/profile.h"
#include "profile/profile_index.h"
#include "schedule/activity.h"

#include <functional>

/// What waited for what. docs/wall-time.md gives the rules by which that is read from a recording.
namespace opscope {

using PieceId = Id<struct PieceTag>;
using ResourceId = Id<struct ResourceTag>;

using PieceTest = std::function<bool(PieceId)>;

/// Who gets a stretch of wall time.
struct Owner {
    /// The op's run or the kernel. It is none for Python outside any op, and where nothing was recorded.
    SliceId slice;
    /// The slice of a Python frame, where the code view gives the time to that and not to the stack of `slice`.
    SliceId frame;
    Activity activity = Activity::Waiting;

    /// A sleep or a wait on a lock in the Python code counts as that code.
    bool isPython() const { return activity == Activity::Python || (activity == Activity::Waiting && !slice); }
};

/// Work that takes its time however early it starts: a kernel, or a stretch of a thread with one owner. The time in
/// which a thread is blocked belongs to no piece, so it shrinks with whatever the thread waits for.
struct Piece {
    /// It is never empty.
    Interval time;
    Owner owner;
    ResourceId resource;
};

/// An instant of a piece, after its start and no later than its end.
struct Point {
    PieceId piece;
    Ticks time = 0;
};

/// A piece cannot start before `source`. That is no later than it did start, so the graph has no cycles.
struct Edge {
    enum class Kind : std::uint8_t {
        /// Work waits for its launch.
        Launch,
        /// A call on the host waits for an accelerator.
        Sync,
        /// One thread or stream waits for another, or an op for its input.
        Handover,
    };

    Point source;
    Kind kind = Kind::Handover;
};

/// A thread, a stream or a device of a TensorFlow 1 graph.
struct Resource {
    enum class Kind : std::uint8_t {
        /// The thread that marks the steps, or else the one that runs the program.
        MainThread,
        /// The main thread sleeps while it runs.
        AutogradThread,
        /// It does work that the main thread may wait for.
        HelperThread,
        /// It loads data or polls, and never holds up a step except by way of the main thread's own ops.
        BackgroundThread,
        Stream,
        /// Its pieces may overlap, and do not wait for each other unless an edge says so.
        Executor,
    };

    Kind kind = Kind::HelperThread;
    LaneId lane;
    RankId rank;
    /// By start.
    IdRange<PieceId> pieces;

    bool isThread() const { return kind != Kind::Stream && kind != Kind::Executor; }
};

/// The part of the graph that one rank makes up. No edge leaves it.
struct RankGraph {
    std::vector<ResourceId> resources;
    /// None for a rank without threads, such as a tfprof recording's.
    ResourceId mainThread;

    bool hasAcceleratorWork = false;
};

struct DependencyGraph {
    DependencyGraph(const ProfileIndex& index, const Progress& progress);

    Column<PieceId, Piece> pieces;
    Column<ResourceId, Resource> resources;
    Column<RankId, RankGraph> ranks;
    /// By the piece that waits. Its place after the previous piece of its thread or stream needs no edge.
    Groups<PieceId, Edge> edges;

    const Resource& resourceOf(PieceId piece) const { return resources[pieces[piece].resource]; }

    /// The end of the previous piece of a thread or a stream; it has no piece if there is none.
    Point previousOf(PieceId piece) const
    {
        const Resource& resource = resourceOf(piece);
        if (resource.kind == Resource::Kind::Executor || piece.index == resource.pieces.first)
            return {};
        // A kernel with a dependent launch starts before its predecessor has ended.
        const PieceId previous(piece.index - 1);
        return {previous, std::min(pieces[previous].time.end, pieces[piece].time.start)};
    }

    /// Where a thread or a stream last worked at `time`; it has no piece if it had not begun.
    Point pointAt(ResourceId resource, Ticks time) const;
};

const DependencyGraph& dependenciesOf(const ProfileIndex& index, const Progress& progress);

} // namespace opscope
