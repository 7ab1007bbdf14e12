#pragma once

#include "diagnosis/findings/plan_so_far.h"

#include <variant>

namespace opscope {

/// Says what a rule needs beyond the times of ops. Where a recording lacks that, the rule's kind is listed as
/// unchecked.
enum class Needs : std::uint8_t { Nothing, Stacks, Shapes, ShapesOnGpu, ShapesAndPeaks, Steps, Ranks, Grids, Memory };

struct Rule {
    using FindAlone = std::vector<Finding> (*)(const Inspection&);
    using FindInTurn = std::vector<Finding> (*)(const PlanSoFar&);

    std::variant<FindAlone, FindInTurn> find;
    std::string_view kind;
    Needs needs;
};

/// Returns the rules in the order in which they must run.
std::span<const Rule> rules();

/// Returns what the recording needs before any rule about time can run. It is empty if they can.
std::string_view missingForTimes(const Inspection& inspection);

/// Returns the rules that could apply to the recording's program but cannot run, each with what it needs.
std::vector<Unchecked> uncheckedRules(const PlanSoFar& inspection);

} // namespace opscope
