#include "base/json_writer.h"
#include "diagnosis/summary_wording.h"
#include "steps/unprofiled_step.h"
#include "writers/writers.h"

namespace opscope {
namespace {

/// Writes each member of the summary, and each object in a list, on a line of its own.
class JsonSummary {
public:
    JsonSummary(const Summary& summary, Sink& sink)
        : m_summary(summary), m_profile(summary.profile()), m_json(sink.text)
    {
    }

    void write()
    {
        m_json.beginObject().key("view").string("advise");
        member("producer").string(m_profile.producer);
        member("devices").strings(m_summary.deviceNames());
        member("rank_count").integer(recordedRankCount(m_summary.profile()));
        member("op_count").integer(std::ssize(m_profile.ops));
        member("notes").strings(m_summary.notes);
        member("period").string(m_summary.period);
        member("cpu_micros").number(m_summary.cpuMicros);
        member("accelerator_micros").number(m_summary.acceleratorMicros);
        writeVerdict();
        writeSteps();
        member("steps_summed").integer(m_summary.stepCount);
        if (m_profile.slices.size() > 0)
            member("wall_micros").micros(m_summary.wall, m_profile.ticksPerMicro);
        else
            member("wall_micros").null();
        writeAccelerators();
        m_json.newLine();
        writeTextOrNull("slowest_rank", m_summary.slowestRank);
        if (m_summary.peakBytes)
            member("peak_bytes").integer(*m_summary.peakBytes);
        else
            member("peak_bytes").null();
        writeHostLanes();
        writeGaps();
        writeRanked("kernel_classes", m_summary.kernelClasses);
        writeRanked("idle_by_frame", m_summary.idleByFrame);
        writeRanked("top_op_types", m_summary.byOpTime.types);
        writeRanked("top_scopes", m_summary.byOpTime.scopes);
        writeRanked("top_lines", m_summary.byOpTime.lines);
        writeRanked("top_op_types_by_wall", m_summary.byWallTime.types);
        writeRanked("top_scopes_by_wall", m_summary.byWallTime.scopes);
        writeRanked("top_lines_by_wall", m_summary.byWallTime.lines);
        if (m_summary.prediction)
            writePrediction(*m_summary.prediction, m_json.newLine());
        writeFindings();
        writeChange();
        m_json.endObject();
    }

private:
    JsonWriter& member(std::string_view key) { return m_json.newLine().key(key); }
    void writeTime(std::string_view key, Ticks ticks) { m_json.key(key).micros(ticks, m_profile.ticksPerMicro); }

    void writeTextOrNull(std::string_view key, std::string_view text)
    {
        if (text.empty())
            m_json.key(key).null();
        else
            m_json.key(key).string(text);
    }

    /// Writes an object for each of `items`, whose members come from `writeMembers(item)`.
    template <class Items, class WriteMembers>
    void writeList(std::string_view key, const Items& items, WriteMembers writeMembers)
    {
        member(key).beginArray();
        for (const auto& item : items) {
            m_json.newLine().beginObject();
            writeMembers(item);
            m_json.endObject();
        }
        m_json.endArray();
    }

    void writeVerdict()
    {
        const std::optional<Verdict>& verdict = m_summary.verdict;
        member("verdict").string(describeVerdict(m_summary));
        writeTextOrNull("bound_by", verdict ? keyOf(verdict->bound) : "");
        writeTextOrNull("also_bound_by", verdict && verdict->alsoBound ? keyOf(*verdict->alsoBound) : "");
        member("step_micros").number(m_summary.wall > 0 ? std::optional(m_summary.stepMicros) : std::nullopt);
        m_json.key("startup_micros").number(m_summary.setApart.startUpMicros);
        m_json.key("profiler_micros").number(m_summary.setApart.profilerMicros);
        member("unprofiled_step_micros").number(unprofiledStepMicros(m_profile));
        m_json.key("profiled_step_micros").number(m_profile.profiledStepMicros);
        member("wall_split_micros").beginObject();
        for (const ActivityName& name : kActivities)
            m_json.key(name.key).number(m_summary.wall > 0 ? std::optional(m_summary.split[name.activity])
                                                           : std::nullopt);
        m_json.endObject();
    }

    void writeSteps()
    {
        m_json.newLine();
        writeTextOrNull("step_source", describeStepSource(m_profile));
        writeList("step_kinds", m_summary.stepKinds, [&](const StepsOfKind& steps) {
            m_json.key("kind").string(nameOf(steps.kind));
            m_json.key("count").integer(steps.count);
            m_json.key("median_micros").number(steps.medianMicros);
            m_json.key("p99_micros").number(steps.p99Micros);
        });
        writeList("steps", m_summary.steps, [&](const StepTime& step) {
            m_json.key("step").integer(step.number);
            m_json.key("wall_micros").number(step.wallMicros);
            m_json.key("steady").boolean(step.isSteady);
            m_json.key("outlier").boolean(step.isOutlier);
            writeTextOrNull("kind", nameOf(step.kind));
        });
    }

    void writeAccelerators()
    {
        writeList("accelerators", m_summary.accelerators, [&](const AcceleratorUse& use) {
            m_json.key("name").string(m_profile.strings[use.name]);
            writeTextOrNull("model", m_summary.modelOf(use));
            writeTime("wall_micros", use.wall());
            writeTime("compute_micros", use.compute);
            writeTime("copy_micros", use.copies);
            writeTime("communication_micros", use.communication);
            writeTime("idle_micros", use.idle);
            writeTime("unrecorded_micros", use.unrecorded);
            m_json.key("steps_summed").integer(use.stepCount);
            writeUtilisation("", m_summary.utilisation[static_cast<std::size_t>(&use - m_summary.accelerators.data())]);
        });
        m_json.newLine();
        writeUtilisation("", sumOf(m_summary.utilisation));
    }

    void writeUtilisation(const std::string& prefix, const Utilisation& utilisation)
    {
        m_json.key(prefix + "teraflops_per_s").number(utilisation.teraflopsPerSecond());
        m_json.key(prefix + "flops_utilisation").number(utilisation.shareOfPeak());
        m_json.key(prefix + "kernel_share_with_flops").number(utilisation.shareOfKernelTimeWithFlops());
    }

    void writeHostLanes()
    {
        writeList("host_lanes", m_summary.hostLanes, [&](const LaneUse& use) {
            m_json.key("name").string(m_summary.laneName(use.lane));
            writeTime("busy_micros", use.busy);
        });
    }

    void writeGaps()
    {
        writeList("idle_gaps", m_summary.longestGaps, [&](const ExplainedGap& gap) {
            m_json.key("accelerator").string(m_profile.strings[gap.accelerator]);
            writeTime("start_micros", gap.time.start);
            writeTime("micros", gap.time.length());
            if (gap.hostSlice)
                m_json.key("host_op").string(m_profile.name(gap.hostSlice));
            else
                m_json.key("host_op").null();
            writeTextOrNull("frame", frameLabel(m_profile, gap.frame));
        });
    }

    void writeRanked(std::string_view key, const std::vector<Ranked>& list)
    {
        writeList(key, list, [&](const Ranked& entry) {
            m_json.key("name").string(entry.name);
            m_json.key("micros").number(entry.micros);
            m_json.key("share").number(entry.share);
        });
    }

    void writeFindings()
    {
        const Plan& plan = m_summary.plan;
        writeList("findings", plan.findings, [&](const Finding& finding) {
            m_json.key("kind").string(finding.kind);
            m_json.key("title").string(finding.title);
            m_json.key("evidence").string(finding.evidence);
            m_json.key("advice").string(finding.advice);
            writeTextOrNull("frame", finding.place.frame);
            writeTextOrNull("source", finding.place.source);
            writeTextOrNull("library_frame", finding.place.libraryFrame);
            m_json.key("micros_at_stake").number(finding.microsAtStake);
            const std::optional<SavingRange>& range = finding.range;
            m_json.key("least_micros_at_stake").number(range ? std::optional(range->leastMicros) : std::nullopt);
            m_json.key("most_micros_at_stake").number(range ? std::optional(range->mostMicros) : std::nullopt);
            m_json.key("step_after_micros").number(finding.stepAfterMicros);
            m_json.key("bytes_at_stake").number(finding.bytesAtStake);
            m_json.key("command").string(commandOf(finding.link));
        });
        m_json.newLine();
        writeTextOrNull("unexplained", plan.unexplained);
        writeList("unchecked", plan.unchecked, [&](const Unchecked& rule) {
            m_json.key("kind").string(rule.kind);
            m_json.key("needs").string(rule.needs);
        });
        member("kernel_to_study");
        if (!plan.kernelToStudy) {
            m_json.null();
            return;
        }
        m_json.beginObject().key("name").string(plan.kernelToStudy->name);
        m_json.key("wall_micros").number(plan.kernelToStudy->wallMicros);
        m_json.key("roofline_share").number(plan.kernelToStudy->rooflineShare);
        writeTextOrNull("command", plan.kernelToStudy->command);
        m_json.endObject();
    }

    void writeChange()
    {
        if (!m_summary.change)
            return;
        member("baseline_micros").number(m_summary.baselineMicros);
        member("delta_micros").number(m_summary.change->micros);
        member("noise_micros").number(m_summary.change->noiseMicros);
        member("delta_wall_micros").number(m_summary.wallChangeMicros);
        const std::optional<StepChange>& step = m_summary.stepChange;
        member("delta_step_micros").number(step ? std::optional(step->change.micros) : std::nullopt);
        member("noise_step_micros").number(step ? step->change.noiseMicros : std::nullopt);
        writeList("differences", m_summary.differences, [&](const Difference& difference) {
            m_json.key("kind").string(difference.key);
            m_json.key("baseline").string(difference.before);
            m_json.key("value").string(difference.now);
        });
        writeList("baseline_findings", m_summary.outcomes, [&](const FindingOutcome& outcome) {
            m_json.key("kind").string(outcome.finding.kind);
            m_json.key("title").string(outcome.finding.title);
            writeTextOrNull("frame", outcome.finding.place.frame);
            m_json.key("micros_at_stake").number(outcome.finding.microsAtStake);
            m_json.key("bytes_at_stake").number(outcome.finding.bytesAtStake);
            m_json.key("state").string(keyOf(outcome.state));
        });
        member("predicted_saving_micros").number(m_summary.predictedSavingMicros);
        writeUtilisation("baseline_", m_summary.sides.baselineUtilisation);
        writeList("side_by_side", m_summary.sides.figures, [&](const ComparedFigure& figure) {
            m_json.key("figure").string(figure.key);
            m_json.key("baseline").number(figure.before);
            m_json.key("value").number(figure.now);
        });
        writeRanked("changed_op_types_by_wall", m_summary.wallChanges.types);
        writeRanked("changed_scopes_by_wall", m_summary.wallChanges.scopes);
        writeRanked("changed_lines_by_wall", m_summary.wallChanges.lines);
        writeRanked("changed_scopes", m_summary.changedScopes);
    }

    const Summary& m_summary;
    const Profile& m_profile;
    JsonWriter m_json;
};

} // namespace

void writeSummaryJson(const Summary& summary, Sink& sink)
{
    JsonSummary(summary, sink).write();
    sink.text += '\n';
}

} // namespace opscope
