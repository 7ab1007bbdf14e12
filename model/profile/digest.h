#pragma once

#include "profile/ids.h"
#include "profile/notes.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

/// A digest is what is kept of one rank when a job is too large to hold whole. It refers to no profile, so digests that
/// were made apart can be put together.
namespace opscope {

/// What a collective does. Digest files store these values, so they must not change.
enum class CollectiveKind : std::uint8_t {
    AllReduce,
    AllGather,
    ReduceScatter,
    AllToAll,
    Barrier,
    Broadcast,
    Reduce,
    Gather,
    Scatter,
    SendReceive,
    Other,
    /// A mixture of experts sends each token to its experts, and gathers their results again.
    Dispatch,
    Combine,
};

inline constexpr auto kCollectiveKindNames =
    std::to_array<std::string_view>({"all_reduce", "all_gather", "reduce_scatter", "all_to_all", "barrier", "broadcast",
                                     "reduce", "gather", "scatter", "send_recv", "other", "dispatch", "combine"});

/// Says whether no rank can finish a collective of this kind before the last has arrived.
inline bool waitsForAllRanks(CollectiveKind kind)
{
    return kind <= CollectiveKind::Barrier || kind >= CollectiveKind::Other;
}

/// Says whether all ranks of a collective of this kind pass the same size, and so take equally long to transfer it.
inline bool hasOneSize(CollectiveKind kind)
{
    return kind != CollectiveKind::AllToAll && kind != CollectiveKind::Gather && kind != CollectiveKind::Scatter &&
           kind < CollectiveKind::Other;
}

/// Describes a collective by its kind, group and size, which many calls share. Text that was not recorded is empty.
struct CollectiveShape {
    CollectiveKind kind = CollectiveKind::Other;
    std::string group;
    /// The group's ranks as the producer lists them. Groups that were split from one mesh may share a name.
    std::string members;
    std::string elementType;
    /// The number of ranks in the group, or 0 if that is unknown.
    std::int64_t groupSize = 0;
    /// The size that bandwidth goes by, such as the whole output of an all-gather. It is none if it is unknown.
    std::optional<std::int64_t> bytes;

    auto operator<=>(const CollectiveShape&) const = default;
};

/// No time of a call lies further from 0 than this, so a start plus a duration cannot overflow.
inline constexpr std::int64_t kFarthestNanos = std::int64_t{4'000'000'000} * 1'000'000'000;

struct CollectiveCall {
    /// The position of the call's shape in its participant's `shapes`.
    std::uint32_t shape = 0;
    /// The call's slice. It is none in a digest that is kept apart from its profile.
    SliceId slice;
    std::optional<std::int64_t> sequence;
    std::optional<std::int64_t> step;
    /// The start on the rank's own clock, in nanoseconds since the producer's epoch.
    std::int64_t startNanos = 0;
    std::int64_t nanos = 0;
    /// The part of the duration that neither compute nor an earlier collective hides.
    std::int64_t exposedNanos = 0;
    /// The rank of the job that a send goes to, and the one that a receive comes from, where the producer states it.
    std::optional<std::int64_t> destination;
    std::optional<std::int64_t> source;
};

/// The collectives of one participant, which is an accelerator, or the host of a rank that has none. One process may
/// drive several participants.
struct ParticipantDigest {
    /// The name of the device, without the name of its rank.
    std::string device;
    std::vector<CollectiveShape> shapes;
    /// The participant's calls, sorted by start.
    std::vector<CollectiveCall> calls;
};

/// The times of one step, or of all that was recorded if there are no steps. Compute and communication are means over
/// the rank's participants.
struct StepSums {
    std::optional<std::int64_t> step;
    double wallMicros = 0;
    double computeMicros = 0;
    /// The time in communication that compute does not hide.
    double communicationMicros = 0;
};

/// Sums up the slices of one `KernelDigest` in one step.
struct KernelStep {
    std::optional<std::int64_t> step;
    std::vector<Ticks> lengths;
    /// One number for each distinct op that launched these slices. The numbers only tell the rank's ops apart.
    std::vector<std::uint32_t> ops;
    double delayMicros = 0;
    std::int64_t delayCount = 0;
    std::int64_t flops = 0;
    /// The bytes that the slices copied. It is none unless they are copies whose size was recorded.
    std::optional<double> copiedBytes;
};

/// Sums up the slices of one kernel with one launch configuration on one device.
struct KernelDigest {
    std::string name;
    std::string shortName;
    std::string kernelClass;
    /// The name of the device, without the name of its rank.
    std::string device;
    std::string grid;
    std::string block;
    std::optional<double> registers;
    std::optional<double> sharedMemoryBytes;
    std::optional<double> occupancy;
    std::vector<KernelStep> steps;
};

/// The ranks of one job start recording within this time of each other.
inline constexpr double kLongestJobSpreadSeconds = 300;

struct RankDigest {
    std::string name;
    std::string host;
    /// The absolute path of the trace, on the machine that read it.
    std::string file;
    std::int64_t worldSize = 0;
    /// The number of ticks in a microsecond, for the lengths of kernels.
    std::int64_t ticksPerMicro = 1;
    /// Whether the steps are the profiler's own, so that one number is sure to mean one step on all ranks.
    bool hasMarkedSteps = false;
    /// Whether the digest says how many bytes were copied. Those that earlier releases wrote do not.
    bool hasCopiedBytes = false;
    std::vector<Note> notes;
    std::vector<StepSums> steps;
    std::vector<ParticipantDigest> participants;
    std::vector<KernelDigest> kernels;
    /// When the rank's recording starts, on its own clock. It is none if that is unknown.
    std::optional<double> startSeconds;
};

/// Calls `use` with each step number that the digest holds. If the digest is not const, `use` may change the number.
template <class Digest, class Use>
void forEachStepNumber(Digest& digest, Use use)
{
    const auto useAll = [&](auto& items) {
        for (auto& item : items) {
            if (item.step)
                use(*item.step);
        }
    };
    useAll(digest.steps);
    for (auto& kernel : digest.kernels)
        useAll(kernel.steps);
    for (auto& participant : digest.participants)
        useAll(participant.calls);
}

/// Returns the name of a device within a job, such as `rank3/gpu:0`.
inline std::string deviceNameOn(std::string_view rankName, std::string_view device)
{
    return std::string(rankName).append(rankName.empty() ? "" : "/").append(device);
}

} // namespace opscope
