#pragma once

#include "base/groups.h"
#include "base/progress.h"
#include "profile/flow_index.h"
#include "profile/profile.h"
#include "profile/profile_index.h"
#include "schedule/activity.h"

#include <functional>

/// The dependency graph says what waited for what. docs/wall-time.md gives the rules by which that is read from a
/// recording.
namespace opscope {

using PieceId = Id<struct PieceTag>;
using ResourceId = Id<struct ResourceTag>;

using RendezvousId = Id<struct RendezvousTag>;

using PieceTest = std::function<bool(PieceId)>;

/// An owner is the op, kernel or Python frame that an interval of wall time is charged to.
struct Owner {
    /// The slice is that of the op or the kernel. It is none for Python outside any op, and where nothing was recorded.
    SliceId slice;
    /// The code view gives the time to this slice of a Python frame. If it is none, the time goes to the stack of
    /// `slice`.
    SliceId frame;
    Activity activity = Activity::Waiting;

    /// Says whether the time is spent in Python code. A sleep or a wait on a lock in that code counts too.
    bool isPython() const { return activity == Activity::Python || (activity == Activity::Waiting && !slice); }
};

/// A piece is work that takes its time however early it starts: a kernel, or a segment of a thread with one owner. The
/// time in which a thread is blocked belongs to no piece, so it shrinks with whatever the thread waits for.
struct Piece {
    /// The interval is never empty.
    Interval time;
    Owner owner;
    ResourceId resource;
};

/// A point is an instant of a piece, after the piece's start and no later than its end.
struct Point {
    PieceId piece;
    Ticks time = 0;
};

/// An edge says that a piece cannot start before `source`. The source is on the same rank, and no later than the
/// piece's recorded start.
struct Edge {
    enum class Kind : std::uint8_t {
        /// Work waits for its launch.
        Launch,
        /// A call on the host waits for an accelerator.
        Sync,
        /// One thread or stream waits for another, or an op for its input.
        Handover,
        /// A collective's transfer follows the call's own arrival, which is the source, and those of its rendezvous.
        /// It is the only edge of its piece.
        Collective,
    };

    Point source;
    Kind kind = Kind::Handover;
    /// The rendezvous is none for the other kinds, and where it would have closed a cycle.
    RendezvousId rendezvous;
};

/// A call of a collective is cut in two pieces: its first tick, which is its arrival, and its transfer. A rendezvous
/// lists the arrivals that a transfer cannot start without, and is all that leads from one rank to another. It holds
/// lengths rather than times, so the ranks' clocks need not agree.
struct Arrival {
    PieceId piece;
    /// The call could have arrived this much later without holding up the transfer.
    Ticks slack = 0;
};

/// A resource runs pieces. It is a thread, a stream, or an executor, which is a device of a TensorFlow 1 graph.
struct Resource {
    enum class Kind : std::uint8_t {
        /// The main thread is the one that marks the steps, or else the one that runs the program.
        MainThread,
        /// An autograd thread runs the backward pass, and the main thread sleeps meanwhile.
        AutogradThread,
        /// A helper thread does work that the main thread may wait for.
        HelperThread,
        /// A background thread loads data or polls. It holds up a step only by way of the main thread's own ops.
        BackgroundThread,
        Stream,
        /// An executor's pieces may overlap, and do not wait for each other unless an edge says so.
        Executor,
    };

    Kind kind = Kind::HelperThread;
    LaneId lane;
    RankId rank;
    /// The resource's pieces are sorted by their start.
    IdRange<PieceId> pieces;

    bool isThread() const { return kind != Kind::Stream && kind != Kind::Executor; }
};

/// Holds the part of the graph that one rank makes up.
struct RankGraph {
    std::vector<ResourceId> resources;
    /// The main thread is none for a rank without threads, such as a tfprof recording's.
    ResourceId mainThread;

    bool hasAcceleratorWork = false;
};

struct DependencyGraph {
    DependencyGraph(const ProfileIndex& index, const Progress& progress);

    Column<PieceId, Piece> pieces;
    Column<ResourceId, Resource> resources;
    Column<RankId, RankGraph> ranks;
    /// The edges are grouped by the piece that waits. A piece follows the previous piece of its thread or stream
    /// without an edge.
    Groups<PieceId, Edge> edges;
    /// A rendezvous's first arrival is the one that was waited for, if any was.
    Groups<RendezvousId, Arrival> arrivals;
    std::size_t rendezvousCount = 0;
    /// Lists all pieces, in an order in which each comes after everything that it waits for.
    std::vector<IdRange<PieceId>> order;

    const Resource& resourceOf(PieceId piece) const { return resources[pieces[piece].resource]; }

    Point endOf(PieceId piece) const { return {piece, pieces[piece].time.end}; }
    /// Returns the edge into a collective's transfer, or null for any other piece.
    const Edge* edgeOfTransfer(PieceId piece) const
    {
        const std::span<const Edge> into = edges[piece];
        return !into.empty() && into.front().kind == Edge::Kind::Collective ? &into.front() : nullptr;
    }

    /// Returns the end of the previous piece on the same thread or stream. The point has no piece if `piece` is the
    /// first, or is on an executor.
    Point previousOf(PieceId piece) const
    {
        const Resource& resource = resourceOf(piece);
        if (resource.kind == Resource::Kind::Executor || piece.index == resource.pieces.first)
            return {};
        // A kernel with a dependent launch starts before its predecessor has ended.
        const PieceId previous(piece.index - 1);
        return {previous, std::min(pieces[previous].time.end, pieces[piece].time.start)};
    }

    /// Returns the last point at or before `time` at which a thread or a stream worked. The point has no piece if the
    /// resource had not begun by then.
    Point pointAt(ResourceId resource, Ticks time) const;
};

const DependencyGraph& dependenciesOf(const ProfileIndex& index, const Progress& progress);

} // namespace opscope
