#pragma once

#include "readers/trace/nesting.h"

namespace opscope {

/// Leads from each XSpace event to what caused it: its launch or producer if it has one, else the event around it.
class OriginChains {
public:
    /// Python frames must have their kind. Adds the arrows from producers to consumers.
    explicit OriginChains(Events& events);

    /// Makes the chain of a device event go on at `origin`.
    void setOrigin(RunId run, RunId origin) { m_next[run] = origin; }
    /// For each event, the first one on its chain, itself included, that passes `test`. Linear in all.
    PerSlice<RunId> firstWhere(const std::function<bool(RunId)>& test) const;

private:
    Events& m_events;
    PerSlice<RunId> m_next;
};

} // namespace opscope
