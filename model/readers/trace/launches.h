#pragma once

#include "readers/trace/events.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// Finds the host call that started a device event, by the correlation id that they share.
class Launches {
public:
    template <class Test>
    Launches(Events& events, Test mayLaunch) : m_events(events)
    {
        for (const RunId run : events.slices()) {
            if (const auto id = mayLaunch(run) ? events.number(run, Key::Correlation) : std::nullopt)
                m_byId.emplace(*id, run);
        }
    }

    /// Adds the arrow from the launch to `event`, and returns the launch; none if it was not recorded.
    RunId link(RunId event)
    {
        const auto id = m_events.number(event, Key::Correlation);
        const auto found = id ? m_byId.find(*id) : m_byId.end();
        if (found == m_byId.end())
            return {};
        m_events.builder.draft().flows.push_back({found->second, event, FlowKind::Launch});
        return found->second;
    }

private:
    Events& m_events;
    absl::flat_hash_map<std::int64_t, RunId> m_byId;
};

} // namespace opscope
