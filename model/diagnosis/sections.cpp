#include "diagnosis/sections.h"

#include "base/text.h"
#include "base/unicode.h"
#include "diagnosis/key_figures.h"
#include "diagnosis/summary_wording.h"
#include "profile/frames.h"
#include "timeline/idle_gaps.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace opscope {
namespace {

using Emphasis = Phrase::Emphasis;
using Where = Section::Place;

constexpr std::size_t kMostNameCharacters = 200;
/// More notes than this would push the findings out of sight, so the rest come at the end of the summary.
constexpr std::size_t kMostLeadingNotes = 6;
/// A gap or an entry of a ranking that has less than this share is not worth a look.
constexpr double kLeastShownShare = 0.01;

Phrase strong(std::string text)
{
    return {std::move(text), Emphasis::Strong};
}

Phrase muted(std::string_view text)
{
    return {std::string(text), Emphasis::Muted};
}

/// Returns `text` with the emphasis for a change. `worsening` is above 0 for a change for the worse, and below 0 for a
/// change for the better.
Phrase judged(std::string text, double worsening)
{
    if (worsening == 0)
        return {std::move(text)};
    return {std::move(text), worsening > 0 ? Emphasis::Worse : Emphasis::Better};
}

Phrase nameOf(const Ranked& entry)
{
    Phrase name{unicode::shortened(entry.name, kMostNameCharacters)};
    if (entry.link)
        name.target = *entry.link;
    name.label = unicode::shortened(entry.label, kMostNameCharacters);
    return name;
}

/// Spells the kinds of finding in `sentence` as words.
std::string withoutUnderscores(const Plan& plan, std::string sentence)
{
    for (const Unchecked& rule : plan.unchecked) {
        const std::string kind(rule.kind);
        absl::StrReplaceAll({{kind, absl::StrReplaceAll(kind, {{"_", " "}})}}, &sentence);
    }
    return sentence;
}

class SectionLister {
public:
    explicit SectionLister(const Summary& summary)
        : m_summary(summary), m_profile(summary.profile()),
          m_notes(std::span(summary.notes).subspan(summary.warningCount))
    {
    }

    std::vector<Section> list() &&
    {
        addWarnings();
        if (m_profile.slices.size() > 0) {
            addComparison();
            addOutcomes();
            addVerdict();
            addOverview();
            addFindings();
            addChangeInOpTime();
            addKernelClasses();
            addSteps();
            addTopLists();
            addGaps();
            addBusyTime();
            addUtilisation();
        } else {
            addWithoutTimes();
        }
        if (m_notes.size() > kMostLeadingNotes) {
            open({"furtherNotes", "Further notes", Where::Notes});
            addNotes(m_notes.subspan(kMostLeadingNotes));
        }
        return std::move(m_sections);
    }

private:
    void open(Section section) { m_sections.push_back(std::move(section)); }
    template <class Block>
    void add(Block block)
    {
        m_sections.back().blocks.emplace_back(std::move(block));
    }
    void say(Paragraph paragraph) { add(std::move(paragraph)); }

    void addWithoutTimes()
    {
        const std::string title =
            m_summary.peakBytes ? "Peak memory is " + describePeak(m_summary) + "." : "No times were recorded.";
        open({"verdict", title, Where::Main, Section::Heading::Headline});
        add(keyFiguresOf(m_summary));
        addOverview();
        if (m_summary.peakBytes)
            addFindings();
    }

    void addWarnings()
    {
        if (m_summary.warningCount == 0)
            return;
        open({"differences", "The two runs differ in more than their times"});
        for (std::string warning : std::span(m_summary.notes).first(m_summary.warningCount)) {
            warning.front() = absl::ascii_toupper(static_cast<unsigned char>(warning.front()));
            say({{warning + ".", Emphasis::Warning}});
        }
    }

    void addOutcomes()
    {
        using State = FindingOutcome::State;
        if (m_summary.outcomes.empty())
            return;
        open({"outcomes", "The baseline's findings"});
        Grid grid{1, 2};
        for (const auto& [finding, state] : m_summary.outcomes) {
            const Phrase label = state == State::Gone ? Phrase{"Gone", Emphasis::Better}
                                                      : muted(state == State::Remains ? "Still there" : "Not checked");
            grid.rows.push_back(
                {label,
                 {finding.bytesAtStake ? units::bytes(*finding.bytesAtStake) : units::time(finding.microsAtStake)},
                 {finding.title}});
        }
        add(std::move(grid));
        if (const std::string savings = describeSavings(m_summary); !savings.empty())
            say({{savings}});
    }

    void addComparison()
    {
        if (!m_summary.change)
            return;
        open({"wallChange", describeWallChange(m_summary), Where::Main, Section::Heading::Headline});
        add(keyChangesOf(m_summary));
        // A lone wall time would only repeat the key figures.
        open({"sideBySide", "", m_summary.sides.figures.size() > 1 ? Where::Main : Where::TextOnly});
        Grid figures{1, 3, {{{}, muted("Baseline"), muted("This run"), muted("Change")}}};
        for (const ComparedFigure& figure : m_summary.sides.figures)
            figures.rows.push_back({{std::string(figure.title)},
                                    {figure.describe(figure.before)},
                                    strong(figure.describe(figure.now)),
                                    judged(figure.describeChange(), figure.worsening())});
        add(std::move(figures));

        const TopLists& changes = m_summary.wallChanges;
        for (const auto& [basis, list] : {std::pair("function", &changes.lines), std::pair("op type", &changes.types),
                                          std::pair("scope", &changes.scopes)}) {
            if (list->empty())
                continue;
            open({"wallChanges", fmt::format("Change in wall time by {}", basis), Where::Side});
            addChanges(*list);
        }
    }

    void addChanges(const std::vector<Ranked>& list)
    {
        Ranking ranking{.isOfChanges = true};
        for (const Ranked& entry : list)
            ranking.entries.push_back({nameOf(entry), entry.micros});
        if (!list.empty())
            add(std::move(ranking));
    }

    void addVerdict()
    {
        open({"verdict", describeVerdict(m_summary), Where::Main,
              m_summary.change ? Section::Heading::Plain : Section::Heading::Headline});
        if (const std::string plan = describePlan(m_summary); !plan.empty())
            say({{plan}});
        if (!m_summary.change)
            add(keyFiguresOf(m_summary));
        SplitBars::Bar bar;
        for (const ActivityName& name : kActivities) {
            if (const double micros = m_summary.split[name.activity]; micros > 0 && m_summary.wall > 0)
                bar.parts.push_back(
                    {titleOf(name, m_profile), name.activity, micros, micros / m_summary.split.total()});
        }
        if (!bar.parts.empty())
            add(SplitBars{{std::move(bar)}});
        // A prediction names the missing ranks itself.
        const bool namesMissing = m_summary.split[Activity::Communication] > 0 && !m_summary.prediction;
        const std::string basis = describeHiddenWork() + describeGains(m_summary) + m_summary.basisOfVerdict +
                                  describeMissingRanks(namesMissing ? missingRankCount(m_profile) : 0);
        if (!basis.empty())
            say({muted(text::trimmed(basis))});
        if (m_summary.prediction)
            say({{describe(*m_summary.prediction)}});
    }

    /// Returns a sentence, with a blank after it, if the accelerators are busy for much more of the time than they own.
    std::string describeHiddenWork() const
    {
        const std::optional<double> busy = busyShareOf(m_summary);
        const WallSplit& split = m_summary.split;
        const double owned = microsOf(split, Bound::Accelerator) + split[Activity::Communication];
        if (!busy || !m_summary.verdict || *busy - owned / split.total() < kNotableShare)
            return {};
        return forThisAccelerator(
            fmt::format("These are the parts that are waited for. The GPU is busy {} of the time, but much of its work "
                        "is hidden behind the host's. ",
                        units::percent(*busy, 0)),
            m_profile);
    }

    void addOverview()
    {
        constexpr std::size_t kMostDevices = 8;
        open({"overview", "", Where::Background});
        if (m_profile.slices.size() == 0) {
            say({muted("Times: "), {std::string(kNotRecorded)}});
        } else {
            say({muted("Wall time "), strong(units::time(m_summary.perStep(m_summary.wall))), muted(", CPU time "),
                 strong(timeIfRecorded(m_summary.cpuMicros)), muted(", accelerator time "),
                 strong(timeIfRecorded(m_summary.acceleratorMicros)), muted(" (" + m_summary.period + ")")});
        }
        if (const std::string trueStep = describeTrueStep(m_profile); !trueStep.empty())
            say({{trueStep}});
        if (const std::string setApart = describeSetApart(m_summary); !setApart.empty())
            say({muted(setApart)});
        if (const std::string hardware = describeHardware(m_profile); !hardware.empty())
            say({muted("Ran on "), strong(hardware)});
        if (m_summary.peakBytes)
            say({muted("Peak memory: "), {describePeak(m_summary), Emphasis::Strong, Link{&kMemoryView}}});
        const std::vector<std::string> devices = m_summary.deviceNames();
        say({strong(m_profile.producer),
             muted(fmt::format(": {}, {}, on {}", units::counted(std::ssize(m_profile.ops), "op"),
                               units::counted(std::ssize(m_profile.steps), "step"),
                               devices.empty() ? "no recorded device" : text::someOf(devices, kMostDevices)))});
        if (!m_profile.versions.empty())
            say({muted(describeEnvironment(m_profile))});
        say({muted("Recording: " + describeFiles(m_profile))});
        if (m_summary.baseline)
            say({muted("Baseline: " + describeFiles(m_summary.baseline->profile()))});
        else if (m_summary.change)
            say({muted("Baseline: another step or device of the same recording")});
        if (!m_notes.empty())
            open({"notes", "", Where::Notes});
        addNotes(m_notes.first(std::min(m_notes.size(), kMostLeadingNotes)));
    }

    void addNotes(std::span<const std::string> notes)
    {
        for (const std::string& note : notes)
            say({{"Note: ", Emphasis::Warning}, {note}});
    }

    void addFindings()
    {
        open({"findings", "What to change"});
        const Plan& plan = m_summary.plan;
        if (plan.findings.empty())
            say({{"None of the checks found a problem."}});
        for (const Finding& finding : plan.findings)
            add(cardOf(m_summary, finding));
        if (!plan.unexplained.empty())
            say({{plan.unexplained}});
        if (plan.kernelToStudy)
            addKernelToStudy(*plan.kernelToStudy);
        if (predictsSavings(m_summary) || m_summary.prediction)
            say({muted(describePredictionLimits(m_profile))});
        if (const std::string unchecked = describeUnchecked(plan); !unchecked.empty())
            say({{unchecked, Emphasis::Muted, {}, withoutUnderscores(plan, unchecked)}});
    }

    void addKernelToStudy(const KernelToStudy& kernel)
    {
        say({{"The kernel to study next is "},
             {kernel.name, Emphasis::Strong, kernel.link},
             {fmt::format(". It owns {} and reaches {} of its roofline.", m_summary.describe(kernel.wallMicros),
                          units::percent(kernel.rooflineShare, 0))}});
        if (!kernel.command.empty())
            add(CommandToCopy{kernel.command});
    }

    void addChangeInOpTime()
    {
        if (!m_summary.change)
            return;
        open({"opTimeChange", "Change in op time", Where::Side});
        say({{describeChange(m_summary)}});
        addChanges(m_summary.changedScopes);
    }

    void addSteps()
    {
        constexpr std::size_t kMostOutliers = 8;
        open({"steps", "Step times", m_summary.steps.size() > 1 ? Where::Side : Where::TextOnly});
        if (m_summary.steps.empty())
            return say({muted(kNotRecorded)});
        add(StepChart{m_summary.steps, m_summary.chosenStep});
        for (const StepsOfKind& steps : m_summary.stepKinds)
            say({{describe(steps)}});
        say({muted(describeSteps(m_summary))});
        std::vector<std::string> outliers;
        for (const StepTime& step : m_summary.steps) {
            if (step.isOutlier && (step.isSteady || !m_summary.isSteady))
                outliers.push_back(std::to_string(step.number));
        }
        if (!outliers.empty())
            say({muted(fmt::format("Outliers skew the mean: step {}.", text::someOf(outliers, kMostOutliers)))});
    }

    void addBusyTime()
    {
        const std::size_t barCount = m_summary.accelerators.size() + listedLanes(m_summary).size();
        open({"busyTime", m_summary.accelerators.empty() ? "Busy time of host lanes" : "Busy time of accelerators",
              barCount > 1 || m_summary.straggler ? Where::Side : Where::TextOnly});
        SplitBars split;
        for (const AcceleratorUse& use : m_summary.accelerators) {
            const auto part = [&](const char* title, Activity activity, Ticks ticks) {
                return SplitBars::Part{title, activity, use.microsPerStep(m_profile, ticks), use.share(ticks)};
            };
            split.bars.push_back(
                {std::string(m_profile.strings[use.name]),
                 {part("compute", Activity::DeviceCompute, use.compute), part("copies", Activity::Copy, use.copies),
                  part("communication", Activity::Communication, use.communication),
                  part("idle", Activity::Waiting, use.idle)}});
        }
        for (const LaneUse& use : listedLanes(m_summary))
            split.bars.push_back(
                {m_summary.laneName(use.lane),
                 {{"busy", Activity::HostCompute, m_summary.perStep(use.busy), m_summary.shareOfWall(use.busy)}}});
        if (!split.bars.empty())
            add(std::move(split));
        if (const std::string others = describeOtherLanes(m_summary); !others.empty())
            say({muted(others)});
        if (m_summary.straggler)
            say({{"The others wait for "},
                 {m_summary.slowestRank, Emphasis::Strong, Link{&kRanksView}},
                 {": " + m_summary.straggler->evidence() + "."}});
    }

    void addKernelClasses()
    {
        const char* title =
            m_summary.accelerators.size() > 1 ? "Kernel time by class, on all accelerators" : "Kernel time by class";
        if (!m_summary.kernelClasses.empty())
            addRanking({"kernelClasses", title}, m_summary.kernelClasses, hueOfKernelClass);
    }

    void addUtilisation()
    {
        if (m_summary.accelerators.empty())
            return;
        open({"utilisation", "Utilisation", Where::Background});
        Paragraph words{{describeUtilisation(m_summary)}};
        if (sumOf(m_summary.utilisation).flops > 0) {
            const Link roofline{&kOpView, [](Options& options) { options.roofline = true; }};
            words.insert(words.end(), {{" The op view has "}, {"the roofline", Emphasis::None, roofline}, {"."}});
        }
        say(std::move(words));
    }

    void addGaps()
    {
        const auto isLong = [&](const ExplainedGap& gap) {
            return m_profile.micros(gap.time.length()) >= kLeastShownShare * m_summary.stepMicros;
        };
        if (std::ranges::none_of(m_summary.longestGaps, isLong))
            return;
        open({"gaps", "Longest idle gaps", Where::Side});
        Grid grid{0, 1};
        for (const ExplainedGap& gap : m_summary.longestGaps) {
            if (!isLong(gap))
                break;
            const std::string place = fmt::format("{} at {}", m_profile.strings[gap.accelerator],
                                                  units::time(m_profile.micros(gap.time.start)));
            const std::string function = gap.frame ? frameLabel(m_profile, gap.frame) + "; " : "";
            grid.rows.push_back(
                {{units::time(m_profile.micros(gap.time.length())), Emphasis::None, gap.time},
                 {place + "  " + function + "host: " + hostActivity(m_profile, gap),
                  Emphasis::None,
                  {},
                  fmt::format("{} {}", m_profile.strings[gap.accelerator], describeCause(m_profile, gap))}});
        }
        add(std::move(grid));
        addRanking({"idleByFrame", "Idle time by Python frame"}, m_summary.idleByFrame);
    }

    void addTopLists()
    {
        const std::string basis = m_summary.ranksByWall() ? " by wall time" : "";
        addRanking({"topLines", "Top source lines" + basis}, m_summary.topLists().lines);
        addRanking({"topTypes", "Top op types" + basis}, m_summary.topLists().types);
        addRanking({"topScopes", "Top scopes" + basis}, m_summary.topLists().scopes);
    }

    void addRanking(Section section, const std::vector<Ranked>& list, Hue (*hueOfName)(std::string_view) = nullptr)
    {
        const auto isShown = [](const Ranked& entry) { return entry.share >= kLeastShownShare; };
        section.place = std::ranges::count_if(list, isShown) > 1 ? Where::Side : Where::TextOnly;
        open(std::move(section));
        if (list.empty())
            return say({muted(kNotRecorded)});
        Ranking ranking;
        for (const Ranked& entry : list) {
            ranking.entries.push_back({nameOf(entry), entry.micros, entry.share,
                                       hueOfName != nullptr ? std::optional(hueOfName(entry.name)) : std::nullopt});
        }
        add(std::move(ranking));
    }

    const Summary& m_summary;
    const Profile& m_profile;
    /// The notes of both sides, without the warnings about comparing them.
    std::span<const std::string> m_notes;
    std::vector<Section> m_sections;
};

} // namespace

double Ranking::barOf(const Entry& entry) const
{
    double longest = 0;
    for (const Entry& each : entries)
        longest = std::max(longest, std::abs(each.micros));
    return longest > 0 ? std::abs(entry.micros) / longest : 0;
}

std::string Ranking::figureOf(const Entry& entry) const
{
    return isOfChanges ? signedRoundTime(entry.micros) : units::roundTime(entry.micros);
}

std::vector<Section> sectionsOf(const Summary& summary)
{
    return SectionLister(summary).list();
}

} // namespace opscope
