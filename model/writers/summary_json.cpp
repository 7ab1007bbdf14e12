#include "analysis/summary_wording.h"
#include "base/json_text.h"
#include "base/units.h"
#include "writers/writers.h"

#include <fmt/format.h>

namespace opscope {
namespace {

std::string inQuotes(std::string_view value)
{
    std::string out;
    json::appendString(out, value);
    return out;
}

std::string inQuotesOrNull(std::string_view value)
{
    return value.empty() ? "null" : inQuotes(value);
}

template <class Items, class Format>
std::string listOf(const Items& items, Format format)
{
    std::string out = "[";
    for (const auto& item : items)
        out.append(out.size() == 1 ? "\n  " : ",\n  ").append(format(item));
    return out + "]";
}

std::string rankedList(const std::vector<Ranked>& list)
{
    return listOf(list, [](const Ranked& entry) {
        return fmt::format(R"({{"name": {}, "micros": {}, "share": {}}})", inQuotes(entry.name), entry.micros,
                           entry.share);
    });
}

} // namespace

void writeSummaryJson(const Summary& summary, Sink& sink)
{
    const Profile& profile = summary.profile();
    const auto exact = [&](Ticks ticks) { return units::exactMicros(ticks, profile.ticksPerMicro); };
    const auto member = [&](std::string_view key, const auto& value) {
        sink.text += fmt::format("{}\"{}\": {}", sink.text.empty() ? "{" : ",\n", key, value);
    };
    const bool timed = profile.runs.size() > 0;
    member("view", inQuotes("advise"));
    member("producer", inQuotes(profile.producer));
    member("devices", listOf(summary.deviceNames(), inQuotes));
    member("op_count", profile.ops.size());
    member("notes", listOf(profile.notes.texts(), inQuotes));
    member("period", inQuotes(summary.period));
    member("cpu_micros", summary.cpuMicros ? fmt::to_string(*summary.cpuMicros) : "null");
    member("accelerator_micros", summary.acceleratorMicros ? fmt::to_string(*summary.acceleratorMicros) : "null");
    member("steps", listOf(summary.steps, [](const StepTime& step) {
               return fmt::format(R"({{"step": {}, "wall_micros": {}, "outlier": {}}})", step.number, step.wallMicros,
                                  step.isOutlier);
           }));
    member("steps_summed", summary.stepCount);
    member("wall_micros", timed ? exact(summary.wall) : "null");
    member(
        "accelerators", listOf(summary.accelerators, [&](const AcceleratorUse& use) {
            return fmt::format(
                R"({{"name": {}, "wall_micros": {}, "compute_micros": {}, "copy_micros": {}, "communication_micros": {}, "idle_micros": {}}})",
                inQuotes(profile.strings[use.name]), exact(use.wall()), exact(use.compute), exact(use.copies),
                exact(use.communication), exact(use.idle));
        }));
    member("slowest_rank", inQuotesOrNull(summary.slowestRank));
    member("host_lanes", listOf(summary.hostLanes, [&](const LaneUse& use) {
               return fmt::format(R"({{"name": {}, "busy_micros": {}}})", inQuotes(summary.laneName(use.lane)),
                                  exact(use.busy));
           }));
    member("idle_gaps", listOf(summary.longestGaps, [&](const ExplainedGap& gap) {
               return fmt::format(
                   R"({{"accelerator": {}, "start_micros": {}, "micros": {}, "host_op": {}, "frame": {}}})",
                   inQuotes(profile.strings[gap.accelerator]), exact(gap.time.start), exact(gap.time.length()),
                   gap.hostRun ? inQuotes(profile.name(gap.hostRun)) : "null", inQuotesOrNull(gap.frame));
           }));
    member("idle_by_frame", rankedList(summary.idleByFrame));
    member("top_op_types", rankedList(summary.topTypes));
    member("top_scopes", rankedList(summary.topScopes));
    member("top_lines", rankedList(summary.topLines));
    member("findings", listOf(summary.findings, [](const Finding& finding) {
               return fmt::format(
                   R"({{"kind": {}, "title": {}, "evidence": {}, "advice": {}, "micros_at_stake": {}, "command": {}}})",
                   inQuotes(finding.kind), inQuotes(finding.title), inQuotes(finding.evidence),
                   inQuotes(finding.advice), finding.microsAtStake, inQuotes(commandOf(finding.link)));
           }));
    if (summary.change) {
        member("baseline_micros", summary.baselineMicros);
        member("delta_micros", summary.change->micros);
        member("noise_micros", summary.change->noiseMicros ? fmt::to_string(*summary.change->noiseMicros) : "null");
        member("changed_scopes", rankedList(summary.changedScopes));
    }
    sink.text += "}\n";
}

} // namespace opscope
