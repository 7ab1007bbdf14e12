#pragma once

#include "profile/ids.h"

#include <optional>
#include <span>
#include <string>

namespace opscope {

/// A server's steps either read prompts or produce tokens, and the two take very different times.
enum class StepKind : std::uint8_t { Plain, Prefill, Decode };

/// One step of the whole job.
struct Step {
    /// The number that the step's marker states, which is the same on every rank. `-step` takes it.
    std::int64_t number = 0;
    StepKind kind = StepKind::Plain;
    /// A step is steady unless it is part of the start-up. steps/start_up.h decides that.
    bool isSteady = true;
    /// The extent and the window cover all ranks, and are for drawing. Figures go by each rank's own `RankStep`.
    Interval extent;
    Interval window;
};

/// The part of a step that one rank recorded.
struct RankStep {
    StepId step;
    /// The extent lasts from the start of the rank's first slice in the step to the end of its last.
    Interval extent;
    /// The window is the step's wall time. An accelerator may still work on one step while the host starts the next, so
    /// the window begins no earlier than the step before it ends, nor before the rank's backlog does.
    Interval window;
    /// The time at which the host is done with the step, which may be long before the accelerator is.
    Ticks hostEnd = 0;
};

/// Says how a recording's steps were found.
struct StepSource {
    /// Exports store these values, so they must not change.
    enum class Kind : std::uint8_t { Producer, Chosen, Inferred };

    Kind kind = Kind::Producer;
    /// A text for the user, such as `the annotation iteration *`. It is empty for the producer's own markers.
    std::string description;
    /// The regex that chose the steps, if they were chosen.
    std::string marker;
};

/// The one table of a recording's steps, sorted by number. Everything that needs a step's time reads it here.
/// steps/step_passes.h has the pass that measures the times.
struct StepTable : Column<StepId, Step> {
    StepSource source;
    /// Each rank's steps, in the order of the table. Steps in which the rank has no slice are left out.
    Column<RankId, std::vector<RankStep>> byRank;
    /// The number of steps that a mean is taken over. Where ranks recorded different steps it is less than `size()`: it
    /// is the most steps that one rank has.
    std::size_t countPerRank = 0;
    /// The same number for the mean over the steady steps.
    std::size_t steadyCountPerRank = 0;
    /// Counts the markers with no work in them, which are not in the table.
    std::size_t emptyCount = 0;

    /// Returns the step with this number, or none if there is no such step.
    StepId find(std::int64_t number) const;
    /// Returns the step's number, or none for a step that is none.
    std::optional<std::int64_t> numberOf(StepId step) const
    {
        return step ? std::optional((*this)[step].number) : std::nullopt;
    }
    std::span<const RankStep> of(RankId rank) const { return byRank[rank]; }
    /// Returns the rank's part of the step, or null if the rank has no slice in it.
    const RankStep* of(RankId rank, StepId step) const;
    /// Returns the most steps that pass `test` which any one rank has.
    std::size_t countOf(bool (*test)(const Step&)) const;
    /// Replaces the steps by one for each of `numbers`, which may repeat and come in any order.
    void setNumbers(std::vector<std::int64_t> numbers);
};

} // namespace opscope
