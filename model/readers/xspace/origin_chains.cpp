#include "readers/xspace/origin_chains.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {
namespace {

bool isBookkeeping(std::string_view name)
{
    return name.starts_with("ThreadpoolListener::") || name.starts_with("end: ");
}

} // namespace

OriginChains::OriginChains(Events& events) : m_events(events), m_next(events)
{
    const auto linkOf = [&](RunId run, Key type, Key id) {
        const auto typeValue = events.number(run, type);
        const auto idValue = typeValue ? events.number(run, id) : std::nullopt;
        return idValue ? std::optional(std::pair(*typeValue, *idValue)) : std::nullopt;
    };
    absl::flat_hash_map<std::pair<std::int64_t, std::int64_t>, RunId> producers;
    for (const RunId run : events.slices()) {
        if (const auto link = linkOf(run, Key::ProducerType, Key::Producer))
            producers.emplace(*link, run);
    }
    const Nesting nesting(events, [&](RunId run) { return events.runs.kind[run] != RunKind::PythonFrame; });
    for (const RunId run : events.slices()) {
        const auto link = linkOf(run, Key::ConsumerType, Key::Consumer);
        const auto producer = link ? producers.find(*link) : producers.end();
        const bool linked = producer != producers.end() && producer->second != run;
        m_next[run] = linked ? producer->second : nesting.parent(run);
        if (linked && !isBookkeeping(events.name(run)) && !isBookkeeping(events.name(producer->second)))
            events.builder.draft().flows.push_back({producer->second, run, FlowKind::Other});
    }
}

PerSlice<RunId> OriginChains::firstWhere(const std::function<bool(RunId)>& test) const
{
    PerSlice<RunId> answers(m_events);
    PerSlice<std::uint8_t> entered(m_events);
    std::vector<RunId> walked;
    for (const RunId start : m_events.slices()) {
        RunId at = start;
        for (; at && entered[at] == 0; at = m_next[at]) {
            entered[at] = 1;
            if (test(at)) {
                answers[at] = at;
                break;
            }
            walked.push_back(at);
        }
        // A cycle ends at an event of this very walk, which has no answer yet.
        for (const RunId run : walked)
            answers[run] = at ? answers[at] : RunId();
        walked.clear();
    }
    return answers;
}

} // namespace opscope
