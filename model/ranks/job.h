#pragma once

#include "profile/digest.h"
#include "profile/profile_index.h"
#include "steps/period.h"

#include <cmath>

namespace opscope {

using ShapeRowId = Id<struct ShapeRowTag>;
using MatchId = Id<struct MatchTag>;

/// The ranks of a recording side by side, with their collectives matched. It is worked out from digests alone, so a job
/// that was reduced gives the same answers as one that is held whole.
struct Job {
    /// One party's part in one collective.
    struct Call {
        RankId rank;
        /// Numbered through the whole job.
        std::uint32_t participant = 0;
        ShapeRowId shape;
        /// None if no other party is known to share it.
        MatchId match;
        /// None in a reduced job.
        SliceId slice;
        StepId step;
        /// The others waited for this one, and for no other as long.
        bool isLast = false;
        double micros = 0;
        double exposedMicros = 0;
        /// For the last party to arrive. It is NaN where that cannot be told, and all of the call then counts as
        /// transfer.
        double waitMicros = NAN;

        /// The part of that in which its party does not already wait for an earlier collective.
        double ownWaitMicros = 0;

        double transferMicros() const { return std::isnan(waitMicros) ? micros : micros - waitMicros; }
    };

    struct Match {
        std::int64_t participantCount = 0;
        /// Of the calls' own waits.
        double sumOfWaitMicros = 0;
        /// How long after the last but one the last party arrived.
        double leadMicros = 0;
        /// None unless one party was the last.
        RankId lastRank;
    };

    /// One step of one rank, as means over its parties.
    struct Part : StepSums {
        StepId id;
        double waitMicros = 0;
    };

    struct Member {
        std::vector<Part> parts;
        /// The names of its parties' devices.
        std::vector<std::string> devices;
        /// Whether any of its calls has a known wait.
        bool hasWaits = false;
        /// What puts its clock on that of the first rank. It is NaN if it shares no collective.
        double clockOffsetMicros = NAN;
    };

    /// Ranks get the parts of `period`, and calls are listed whatever it is. A reduced job always has all its steps.
    Job(const Profile& profile, const Period& period);

    Column<RankId, Member> members;
    /// The ranks that recorded something, by name.
    std::vector<RankId> order;
    Column<ShapeRowId, CollectiveShape> shapes;
    Column<MatchId, Match> matches;
    /// Party after party.
    std::vector<Call> calls;
    /// Says so if some matches were too doubtful to keep; else empty.
    std::string note;

    static bool holds(const Period& period, const Call& call)
    {
        return call.slice ? period.timeOf(call.slice).has_value() : period.holds(call.step);
    }
    /// The other parties' runs of the collective that `slice` is part of.
    std::vector<SliceId> partnersOf(SliceId slice) const;
};

/// Returns the job with all of its steps.
const Job& jobOf(const ProfileIndex& index);

} // namespace opscope
