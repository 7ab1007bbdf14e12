#pragma once

#include "profile/digest.h"
#include "profile/profile_index.h"
#include "steps/period.h"

#include <cmath>

namespace opscope {

using ShapeRowId = Id<struct ShapeRowTag>;
using CallId = Id<struct CallTag>;
using MatchId = Id<struct MatchTag>;

/// Holds the ranks of a recording side by side, with their collectives matched. It is worked out from digests alone,
/// whether the job was reduced or is held whole.
struct Job {
    /// Describes one participant's call of one collective.
    struct Call {
        RankId rank;
        /// The participant's number, counted through the whole job.
        std::uint32_t participant = 0;
        ShapeRowId shape;
        /// The match that the call belongs to. It is none if no other participant is known to share the collective.
        MatchId match;
        /// The call's slice, which is none in a reduced job.
        SliceId slice;
        StepId step;
        /// Says whether the others of the match waited for this call alone. A send or a receive is never last, since
        /// the stages of a pipeline wait for each other by design.
        bool isLast = false;
        /// The call whose arrival ends this one's wait. It is none if this one does not wait.
        CallId awaited;
        double micros = 0;
        double exposedMicros = 0;
        /// The time that the call waits for the last participant that it needs. It is NaN where that cannot be told,
        /// and all of the call then counts as transfer.
        double waitMicros = NAN;

        /// The part of `waitMicros` in which the participant is not already waiting in an earlier collective.
        double ownWaitMicros = 0;
        /// The part of `ownWaitMicros` that compute does not hide.
        double exposedWaitMicros = 0;

        double transferMicros() const { return std::isnan(waitMicros) ? micros : micros - waitMicros; }
    };

    struct Match {
        std::vector<CallId> calls;
        /// The sum of `ownWaitMicros` over the match's calls.
        double sumOfWaitMicros = 0;
    };

    /// Holds the times of one step of one rank, as means over the rank's participants.
    struct Part : StepSums {
        StepId id;
        double waitMicros = 0;
        double bubbleMicros = 0;
        /// Says whether the rank shares a collective in this step, so that its waits are known.
        bool hasWaits = false;
    };

    struct Member {
        std::vector<Part> parts;
        /// The names of the devices of the rank's participants.
        std::vector<std::string> devices;
        /// Says whether any of the rank's calls has a known wait.
        bool hasWaits = false;
        /// What must be added to the rank's times to put them on the first rank's clock. It is NaN if the rank shares
        /// no collective.
        double clockOffsetMicros = NAN;
    };

    /// Gives each rank the parts that `period` covers, but lists all calls whatever the period. A reduced job always
    /// has all of its steps.
    Job(const Profile& profile, const Period& period);

    Column<RankId, Member> members;
    /// The ranks that recorded something, sorted by name.
    std::vector<RankId> order;
    Column<ShapeRowId, CollectiveShape> shapes;
    Column<MatchId, Match> matches;
    /// All calls of the job, participant after participant.
    Column<CallId, Call> calls;
    /// Says whether any send was matched with its receive.
    bool hasPipeline = false;
    /// A note for the user if some matches were too doubtful to keep. Otherwise it is empty.
    std::string note;

    /// Returns what a sum over a rank's calls is divided by to give the mean over its participants.
    double participantCountOf(RankId rank) const { return static_cast<double>(members[rank].devices.size()); }

    static bool holds(const Period& period, const Call& call)
    {
        return call.slice ? period.timeOf(call.slice).has_value() : period.holds(call.step);
    }
    /// Returns the other participants' slices in the match that `slice` is part of. The result is empty if it is in no
    /// match.
    std::vector<SliceId> partnersOf(SliceId slice) const;
};

/// Returns the job with all of its steps.
const Job& jobOf(const ProfileIndex& index);

} // namespace opscope
