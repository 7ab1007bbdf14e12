#pragma once

#include "diagnosis/findings/inspection.h"

#include <unordered_map>

namespace opscope {

/// Holds the calls of collectives that a rule would make shorter, and turns them into a scenario.
class CollectiveChanges {
public:
    /// `savedMicros` returns how many microseconds shorter the transfer of a call would be, or 0 for a call that stays
    /// as it is.
    CollectiveChanges(const Inspection& inspection, const std::function<double(const Job::Call&)>& savedMicros);

    /// Returns a test for the pieces of the calls that get shorter. The test must not outlive this object.
    PieceTest test() const;
    Scenario scenario() const;

private:
    const Inspection& m_inspection;
    /// Maps the slice index of each shortened call to the microseconds that it loses.
    std::unordered_map<std::uint32_t, double> m_savedMicros;
};

} // namespace opscope
