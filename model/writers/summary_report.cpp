#include "writers/summary_report.h"

#include "base/json_text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "base/words.h"
#include "writers/writers.h"

#include <fmt/format.h>

namespace opscope {
namespace {

std::string commandOf(const Link& link)
{
    std::vector<std::string> words{std::string(nameOf(link.view))};
    words.insert(words.end(), link.words.begin(), link.words.end());
    return joinWords(words);
}

class TextSummary {
public:
    TextSummary(const Summary& summary, Sink& sink) : m_summary(summary), m_profile(summary.profile()), m_out(sink.text)
    {
    }

    void write()
    {
        line("{}: {}, {}", m_profile.producer, units::counted(std::ssize(m_profile.ops), "op"),
             units::counted(std::ssize(m_profile.steps), "step"));
        line("Devices: {}", fmt::join(m_summary.deviceNames(), ", "));
        for (const std::string& note : m_profile.notes.texts())
            line("Note: {}", note);
        if (m_profile.runs.size() == 0)
            return line("Times: {}", kNotRecorded);
        line("Figures: {}", m_summary.period);
        line("Wall time {}, CPU time {}, accelerator time {}", units::time(m_summary.perStep(m_summary.wall)),
             timeIfRecorded(m_summary.cpuMicros), timeIfRecorded(m_summary.acceleratorMicros));
        writeChange();
        writeFindings();
        writeSteps();
        writeWallTime();
        writeGaps();
        writeList("Top op types", m_summary.topTypes);
        writeList("Top scopes", m_summary.topScopes);
        writeList("Top source lines", m_summary.topLines);
    }

private:
    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments)
    {
        m_out.append(unicode::printable(fmt::format(format, std::forward<Arguments>(arguments)...))).append("\n");
    }
    void heading(std::string_view title) { m_out.append("\n").append(title).append("\n"); }
    std::string part(Ticks ticks) const
    {
        return fmt::format("{} ({:.1f}%)", units::time(m_summary.perStep(ticks)), 100 * m_summary.shareOfWall(ticks));
    }

    void writeChange()
    {
        if (!m_summary.change)
            return;
        heading("Change from the baseline");
        line("  {}", describeChange(m_summary));
        for (const Ranked& scope : m_summary.changedScopes)
            line("  {:>10}  {}", signedTime(scope.micros), scope.name);
    }

    void writeFindings()
    {
        heading("Findings");
        if (m_summary.findings.empty())
            line("  None.");
        int number = 0;
        for (const Finding& finding : m_summary.findings) {
            line("  {}. {} (up to {})", ++number, finding.title, m_summary.describe(finding.microsAtStake));
            line("     {}", finding.evidence);
            line("     {}", finding.advice);
            line("     See: {}", commandOf(finding.link));
        }
    }

    void writeSteps()
    {
        constexpr std::size_t kMostListed = 12;
        heading("Step times");
        if (m_summary.steps.empty())
            line("  {}", kNotRecorded);
        for (std::size_t i = 0; i < m_summary.steps.size(); ++i) {
            if (const StepTime& step = m_summary.steps[i]; i < kMostListed || step.isOutlier)
                line("  {:>10}  step {}{}", units::time(step.wallMicros), step.number,
                     step.isOutlier ? ", an outlier that skews the mean" : "");
        }
        if (!m_summary.steps.empty())
            line("  {}", describeSteps(m_summary));
        if (m_summary.steps.size() > kMostListed)
            line("  Of the later steps only outliers are listed; -output json has all.");
    }

    void writeWallTime()
    {
        heading(m_summary.accelerators.empty() ? "Busy time of host lanes" : "Wall time of accelerators");
        for (const AcceleratorUse& use : m_summary.accelerators) {
            line("  {}: compute {}, copies {}, communication {}, idle {}", m_profile.strings[use.name],
                 part(use.compute), part(use.copies), part(use.communication), part(use.idle));
        }
        for (const LaneUse& use : m_summary.hostLanes)
            line("  {:>18}  {}", part(use.busy), m_summary.laneName(use.lane));
        if (!m_summary.slowestRank.empty())
            line("  The others wait for {}: {}.", m_summary.slowestRank, m_summary.slowestRankEvidence);
    }

    void writeGaps()
    {
        if (m_summary.longestGaps.empty())
            return;
        heading("Longest idle gaps");
        for (const ExplainedGap& gap : m_summary.longestGaps) {
            line("  {:>10}  {} at {}; host: {}; Python frame: {}", units::time(m_profile.micros(gap.time.length())),
                 m_profile.strings[gap.accelerator], units::time(m_profile.micros(gap.time.start)),
                 hostActivity(m_profile, gap), gap.frame.empty() ? kNotRecorded : gap.frame);
        }
        writeList("Idle time by Python frame", m_summary.idleByFrame);
    }

    void writeList(std::string_view title, const std::vector<Ranked>& list)
    {
        heading(title);
        if (list.empty())
            line("  {}", kNotRecorded);
        for (const Ranked& entry : list)
            line("  {:>10} {:>5.1f}%  {}", units::time(entry.micros), 100 * entry.share,
                 unicode::shortened(entry.name, 200));
    }

    const Summary& m_summary;
    const Profile& m_profile;
    std::string& m_out;
};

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

std::string timeIfRecorded(std::optional<double> micros)
{
    return micros ? units::time(*micros) : std::string(kNotRecorded);
}

std::string describeSteps(const Summary& summary)
{
    if (summary.nestedSteps > 0) {
        return fmt::format("{} of the {} steps lie inside another, so they are not consecutive training steps and "
                           "their mean says little. Choose one step.",
                           summary.nestedSteps, summary.steps.size());
    }
    return summary.accelerators.empty()
               ? "A step lasts from its first op to the end of its last."
               : "A step lasts until its last kernel ends, so the first includes any work that was already queued.";
}

std::string describeChange(const Summary& summary)
{
    const Change& change = *summary.change;
    if (change.micros == 0)
        return fmt::format("Total op time is unchanged at {}.", units::time(summary.baselineMicros));
    return fmt::format("Total op time went from {} to {} ({}), {}.", units::time(summary.baselineMicros),
                       units::time(summary.baselineMicros + change.micros), describePercent(change),
                       !change.noiseMicros ? "with too few steps to tell that from noise"
                                           : fmt::format("{} the step-to-step noise of {}",
                                                         change.isWithinNoise() ? "within" : "beyond",
                                                         units::time(*change.noiseMicros)));
}

std::string hostActivity(const Profile& profile, const ExplainedGap& gap)
{
    return gap.hostRun ? unicode::shortened(profile.name(gap.hostRun), 120) : "in no recorded op";
}

void writeSummaryText(const Summary& summary, Sink& sink)
{
    TextSummary(summary, sink).write();
}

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
