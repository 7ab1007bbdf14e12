#pragma once

#include "diagnosis/findings/inspection.h"

#include <unordered_map>

namespace opscope {

/// The collectives that a rule would make shorter.
class CollectiveChanges {
public:
    /// `savedMicros` says how much of each call would go.
    CollectiveChanges(const Inspection& inspection, const std::function<double(const Job::Call&)>& savedMicros);

    /// Whether the piece is part of a call that gets shorter. It lasts as long as this does.
    PieceTest test() const;
    Scenario scenario() const;

private:
    const Inspection& m_inspection;
    /// By the index of the run.
    std::unordered_map<std::uint32_t, float> m_factors;
};

} // namespace opscope
