#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "diagnosis/summary_wording.h"
#include "writers/writers.h"

#include <fmt/format.h>

namespace opscope {
namespace {

class TextSummary {
public:
    TextSummary(const Summary& summary, Sink& sink) : m_summary(summary), m_profile(summary.profile()), m_out(sink.text)
    {
    }

    void write()
    {
        line("{}: {}, {}", m_profile.producer, units::counted(std::ssize(m_profile.ops), "op"),
             units::counted(std::ssize(m_profile.steps), "step"));
        line("Recording: {}", describeFiles(m_profile));
        if (m_summary.baseline)
            line("Baseline: {}", describeFiles(m_summary.baseline->profile()));
        line("Devices: {}", text::someOf(m_summary.deviceNames(), 8));
        for (const std::string& note : m_profile.notes.texts())
            line("Note: {}", note);
        if (m_summary.peakBytes)
            line("Peak memory: {}", describePeak(m_summary));
        if (m_profile.runs.size() == 0) {
            line("Times: {}", kNotRecorded);
            if (m_summary.peakBytes)
                writeFindings();
            return;
        }
        line("Figures: {}", m_summary.period);
        line("Wall time {}, CPU time {}, accelerator time {}", units::time(m_summary.perStep(m_summary.wall)),
             timeIfRecorded(m_summary.cpuMicros), timeIfRecorded(m_summary.acceleratorMicros));
        writeChange();
        writeVerdict();
        writeFindings();
        writeSteps();
        writeWallTime();
        if (!m_summary.accelerators.empty()) {
            heading("Utilisation");
            line("  {}", describeUtilisation(m_summary));
        }
        writeGaps();
        const std::string basis = m_summary.ranksByWall() ? " by wall time" : "";
        writeList("Top op types" + basis, m_summary.topLists().types);
        writeList("Top scopes" + basis, m_summary.topLists().scopes);
        writeList("Top source lines" + basis, m_summary.topLists().lines);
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
        return fmt::format("{} ({})", units::time(m_summary.perStep(ticks)),
                           units::percent(m_summary.shareOfWall(ticks)));
    }

    void writeVerdict()
    {
        heading(describeVerdict(m_summary));
        for (const ActivityName& name : kActivities) {
            if (const double micros = m_summary.split[name.activity]; micros > 0)
                line("  {:>10} {:>5.1f}%  {}", units::time(micros), 100 * micros / m_summary.perStep(m_summary.wall),
                     titleOf(name, m_profile));
        }
        if (m_summary.prediction)
            line("  {}", describe(*m_summary.prediction));
    }

    void writeChange()
    {
        if (!m_summary.change)
            return;
        heading(describeWallChange(m_summary));
        line("  {:<22}{:>14}{:>14}  {}", "", "Baseline", "This run", "Change");
        for (const ComparedFigure& figure : m_summary.sides.figures)
            line("  {:<22}{:>14}{:>14}  {}", figure.title, figure.describe(figure.before), figure.describe(figure.now),
                 figure.describeChange());
        for (const auto& [title, list] : wallChangeLists(m_summary)) {
            heading(title);
            for (const Ranked& entry : *list)
                line("  {:>10}  {}", units::signedTime(entry.micros), entry.name);
        }
        heading("Change in op time");
        line("  {}", describeChange(m_summary));
        for (const Ranked& scope : m_summary.changedScopes)
            line("  {:>10}  {}", units::signedTime(scope.micros), scope.name);
    }

    void writeFindings()
    {
        heading("Findings");
        if (m_summary.findings.empty())
            line("  None.");
        int number = 0;
        for (const Finding& finding : m_summary.findings) {
            line("  {}. {} ({})", ++number, finding.title, describeStake(m_summary, finding));
            if (!finding.frame.empty())
                line("     In {}", finding.frame);
            line("     {}", finding.evidence);
            line("     {}", finding.advice);
            line("     See: {}", commandOf(finding.link));
        }
        if (predictsSavings(m_summary) || m_summary.prediction)
            line("  {}", describePredictionLimits(m_profile));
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
        for (const StepsOfKind& steps : m_summary.stepKinds)
            line("  {}", describe(steps));
        if (!m_summary.steps.empty())
            line("  {}", describeSteps(m_summary));
        if (m_summary.steps.size() > kMostListed)
            line("  Of the later steps only outliers are listed; -output json has all.");
    }

    void writeWallTime()
    {
        heading(m_summary.accelerators.empty() ? "Busy time of host lanes" : "Wall time of accelerators");
        for (const AcceleratorUse& use : m_summary.accelerators) {
            const auto own = [&](Ticks ticks) {
                return fmt::format("{} ({})", units::time(use.microsPerStep(m_profile, ticks)),
                                   units::percent(use.share(ticks)));
            };
            line("  {}: compute {}, copies {}, communication {}, idle {}", m_profile.strings[use.name],
                 own(use.compute), own(use.copies), own(use.communication), own(use.idle));
        }
        for (const LaneUse& use : listedLanes(m_summary))
            line("  {:>18}  {}", part(use.busy), m_summary.laneName(use.lane));
        if (const std::string others = describeOtherLanes(m_summary); !others.empty())
            line("  {}", others);
        if (!m_summary.slowestRank.empty())
            line("  The others wait for {}: {}.", m_summary.slowestRank, m_summary.straggler->evidence());
    }

    void writeGaps()
    {
        if (m_summary.longestGaps.empty())
            return;
        heading("Longest idle gaps");
        for (const ExplainedGap& gap : m_summary.longestGaps) {
            line("  {:>10}  {} at {}; host: {}; Python frame: {}", units::time(m_profile.micros(gap.time.length())),
                 m_profile.strings[gap.accelerator], units::time(m_profile.micros(gap.time.start)),
                 hostActivity(m_profile, gap), frameLabel(m_profile, gap.frame));
        }
        writeList("Idle time by Python frame", m_summary.idleByFrame);
    }

    void writeList(std::string_view title, const std::vector<Ranked>& list)
    {
        constexpr std::size_t kMostNameCharacters = 200;
        heading(title);
        if (list.empty())
            line("  {}", kNotRecorded);
        for (const Ranked& entry : list)
            line("  {:>10} {:>5.1f}%  {}", units::time(entry.micros), 100 * entry.share,
                 unicode::shortened(entry.name, kMostNameCharacters));
    }

    const Summary& m_summary;
    const Profile& m_profile;
    std::string& m_out;
};

} // namespace

void writeSummaryText(const Summary& summary, Sink& sink)
{
    TextSummary(summary, sink).write();
}

} // namespace opscope
