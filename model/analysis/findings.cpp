#include "analysis/findings.h"

#include "base/text.h"
#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>

/// The rules and their thresholds are listed in docs/summary.md.
namespace opscope {
namespace {

/// A problem must cost this much of the time to be worth the user's attention.
constexpr double kNotableShare = 0.10;

std::string percent(double share)
{
    return units::percent(share, 0);
}

class Inspector {
public:
    Inspector(const Summary& summary, const Period& period, const Windows& windows, WorkKinds& kinds)
        : m_summary(summary), m_profile(summary.profile()), m_runs(m_profile.runs), m_period(period),
          m_windows(windows), m_kinds(kinds), m_measured(summary.index->opFigures(period)), m_figures(*m_measured)
    {
        for (const Figures& figures : m_figures)
            m_allOps += figures;
        for (const AcceleratorUse& use : summary.accelerators)
            m_leastIdle = std::min(m_leastIdle.value_or(use.idle), use.idle);
    }

    std::vector<Finding> inspect()
    {
        checkCpuOps();
        checkInput();
        checkGraphOps();
        if (!m_summary.accelerators.empty()) {
            checkTinyKernels();
            checkBlocking();
            checkUse();
            checkTransfers();
            checkBalance();
        }
        std::stable_sort(m_findings.begin(), m_findings.end(),
                         [](const Finding& a, const Finding& b) { return a.microsAtStake > b.microsAtStake; });
        // Op time adds up over threads, but no fix saves more than the step.
        for (Finding& finding : m_findings)
            finding.microsAtStake = std::min(finding.microsAtStake, m_summary.perStep(m_summary.wall));
        return m_findings;
    }

private:
    double micros(const Figures& figures) const { return m_period.scale()(figures, Figure::Time); }
    double shareOfOps(const Figures& figures) const
    {
        return m_allOps[Figure::Time] == 0 ? 0 : micros(figures) / micros(m_allOps);
    }
    std::string perStep(Ticks ticks) const
    {
        return fmt::format("{} ({} of the wall time)", m_summary.describe(m_summary.perStep(ticks)),
                           percent(m_summary.shareOfWall(ticks)));
    }
    std::string_view nameOf(const AcceleratorUse& use) const { return m_profile.strings[use.name]; }
    template <class Measure>
    const AcceleratorUse& acceleratorWithMost(Measure measure) const
    {
        return *std::max_element(
            m_summary.accelerators.begin(), m_summary.accelerators.end(),
            [&](const AcceleratorUse& a, const AcceleratorUse& b) { return measure(a) < measure(b); });
    }
    Link linkToTypes(const std::set<StringId>& types) const
    {
        std::vector<std::string> regexes;
        for (const StringId type : types)
            regexes.push_back(regexFor(m_profile.strings[type]));
        return {View::Op, {"-show_name_regexes", fmt::to_string(fmt::join(regexes, ","))}};
    }

    /// The scopes that have accelerator work in or below them, and so only prepare it.
    Column<PathId, bool> acceleratedPaths() const
    {
        Column<PathId, bool> accelerated(m_profile.paths.size());
        for (const RunId run : m_runs.ids()) {
            if (!m_runs.isSummed(run) || !m_profile.deviceOf(run).accelerator)
                continue;
            for (PathId path = m_profile.ops[m_runs.op[run]].path; path && !accelerated[path];
                 path = m_profile.paths[path].parent)
                accelerated[path] = true;
        }
        return accelerated;
    }

    void checkCpuOps()
    {
        constexpr double kShortestMicros = 100;
        if (!m_summary.hasAccelerator)
            return;
        const Column<PathId, bool> accelerated = acceleratedPaths();
        std::map<StringId, Figures> byType;
        for (const OpId op : m_profile.ops.ids()) {
            if (!accelerated[m_profile.ops[op].path] && m_kinds.ofHostOp(op) == WorkKind::Compute)
                byType[m_profile.ops[op].type] += m_figures[op];
        }
        for (const auto& entry : byType) {
            const Figures& figures = entry.second;
            m_explainedMicros += micros(figures);
            if (shareOfOps(figures) < kNotableShare ||
                micros(figures) < kShortestMicros * m_period.scale()(figures, Figure::Runs))
                continue;
            Link link = linkToTypes({entry.first});
            link.words.insert(link.words.end(), {"-group_by", "device"});
            m_findings.push_back(
                {"cpu_op", fmt::format("{} runs on the CPU", m_profile.strings[entry.first]),
                 fmt::format("It takes {} there, {} of all op time, although an accelerator is present.",
                             m_summary.describe(micros(figures)), percent(shareOfOps(figures))),
                 "Place it on the accelerator, or replace it with ops that have an accelerator kernel.",
                 micros(figures), link});
        }
    }

    /// Idleness is a symptom, so only the part without a known cause is at stake here.
    void checkUse()
    {
        std::vector<std::string> uses;
        Ticks leastIdle = m_summary.wall;
        for (const AcceleratorUse& use : m_summary.accelerators) {
            if (2 * use.idle <= use.wall())
                continue;
            uses.push_back(fmt::format("{} {}", nameOf(use), percent(1 - m_summary.shareOfWall(use.idle))));
            leastIdle = std::min(leastIdle, use.idle);
        }
        if (uses.empty())
            return;
        uses.resize(std::min<std::size_t>(uses.size(), 8));
        for (const Finding& cause : m_findings)
            m_explainedMicros += cause.kind == "input" || cause.kind == "tiny_kernels" || cause.kind == "blocking"
                                     ? cause.microsAtStake
                                     : 0;
        const double explained = std::min(m_explainedMicros, m_summary.perStep(leastIdle));
        m_findings.push_back(
            {"low_accelerator_use",
             uses.size() == 1 ? "An accelerator is idle most of the time" : "Accelerators are idle most of the time",
             fmt::format("Busy share of the {} wall time: {}.{}", units::time(m_summary.perStep(m_summary.wall)),
                         fmt::join(uses, ", "),
                         explained == 0 ? ""
                                        : fmt::format(" Ops on the CPU and other findings explain {} of the idle time.",
                                                      units::time(explained))),
             "Look at what the host does in the idle gaps. Larger batches give each launch more work.",
             m_summary.perStep(leastIdle) - explained,
             {View::Graph}});
    }

    void checkTinyKernels()
    {
        constexpr double kTinyMicros = 10;
        constexpr double kLongestLaunchGapMicros = 200;
        constexpr std::int64_t kFewestPerStep = 100;
        const auto isTiny = [&](RunId run) { return m_profile.micros(m_runs.duration[run]) < kTinyMicros; };
        std::int64_t kernels = 0;
        std::int64_t tiny = 0;
        m_period.forEachRun([&](RunId run, Ticks) {
            kernels += m_runs.kind[run] == RunKind::Accelerator ? 1 : 0;
            tiny += m_runs.kind[run] == RunKind::Accelerator && isTiny(run) ? 1 : 0;
        });
        const auto waitsOf = [&](const AcceleratorUse& use) {
            Ticks sum = 0;
            for (const Gap& gap : use.gaps)
                sum += gap.next && isTiny(gap.next) && m_profile.micros(gap.time.length()) < kLongestLaunchGapMicros
                           ? gap.time.length()
                           : 0;
            return sum;
        };
        const Ticks waits = waitsOf(acceleratorWithMost(waitsOf));
        if (tiny < kFewestPerStep * m_summary.stepCount || 2 * tiny < kernels ||
            m_summary.shareOfWall(waits) < kNotableShare)
            return;
        m_findings.push_back(
            {"tiny_kernels",
             "Many kernels are too small to be worth their launch",
             fmt::format("{} of {} kernels last under {}, and the accelerator waits {} for them.", units::grouped(tiny),
                         units::grouped(kernels), units::time(kTinyMicros), perStep(waits)),
             "Fuse them with a compiler such as torch.compile or XLA, or replay them as a graph.",
             m_summary.perStep(waits),
             {View::Op, {"-order_by", "runs", "-group_by", "kernel"}}});
    }

    /// Adds `finding` if the host waits long enough in ops of this kind. Its evidence has `{}` for that time.
    void checkWaiting(WorkKind kind, Finding finding)
    {
        Intervals spans;
        std::set<StringId> types;
        m_period.forEachRun([&](RunId run, Ticks) {
            if (m_runs.kind[run] == RunKind::Cpu && m_kinds.ofRun(run) == kind) {
                spans.push_back({m_runs.start[run], m_runs.end(run)});
                types.insert(m_profile.ops[m_runs.op[run]].type);
            }
        });
        const Ticks waited = m_windows.covered(unionOf(std::move(spans)));
        // Waiting costs nothing while the accelerator has work, so no more than its idle time is at stake.
        const Ticks atStake = std::min(waited, m_leastIdle.value_or(waited));
        if (m_summary.shareOfWall(atStake) < kNotableShare)
            return;
        finding.evidence = fmt::format(fmt::runtime(finding.evidence), perStep(waited));
        finding.microsAtStake = m_summary.perStep(atStake);
        finding.link = linkToTypes(types);
        m_findings.push_back(std::move(finding));
    }

    void checkBlocking()
    {
        checkWaiting(WorkKind::Blocking, {"blocking", "The host blocks on copies and synchronisation",
                                          "It waits {}, and cannot queue more work meanwhile.",
                                          "Keep values on the accelerator instead of reading them each step, and copy "
                                          "from pinned memory without blocking."});
    }

    void checkInput()
    {
        checkWaiting(WorkKind::Input, {"input", "The step waits for its input", "Fetching data takes {}.",
                                       "Prefetch, use more loader workers, or make the preprocessing cheaper."});
    }

    void checkTransfers()
    {
        if (const AcceleratorUse& use = acceleratorWithMost([](const auto& u) { return u.copies; });
            m_summary.shareOfWall(use.copies) >= kNotableShare) {
            m_findings.push_back({"copies",
                                  "Copies hold up the accelerator",
                                  fmt::format("{} does nothing but copy for {}.", nameOf(use), perStep(use.copies)),
                                  "Copy less, or copy on another stream while computing.",
                                  m_summary.perStep(use.copies),
                                  {View::Op, {"-order_by", "accelerator_micros", "-group_by", "kernel"}}});
        }
        if (const AcceleratorUse& use = acceleratorWithMost([](const auto& u) { return u.communication; });
            m_summary.shareOfWall(use.communication) >= kNotableShare) {
            m_findings.push_back(
                {"communication",
                 "Communication is not hidden behind compute",
                 fmt::format("{} communicates without computing for {}.", nameOf(use), perStep(use.communication)),
                 "Overlap it with the backward pass, send less, or check whether another rank arrives late.",
                 m_summary.perStep(use.communication),
                 {View::Graph}});
        }
    }

    void checkBalance()
    {
        const AcceleratorUse& most = acceleratorWithMost([](const auto& use) { return use.compute; });
        const AcceleratorUse& least = acceleratorWithMost([](const auto& use) { return -use.compute; });
        const Ticks difference = most.compute - least.compute;
        if (difference < most.compute / 4 || m_summary.shareOfWall(difference) < kNotableShare)
            return;
        m_findings.push_back({"unbalanced",
                              "The accelerators have unequal work",
                              fmt::format("{} computes for {}, and {} for {}.", nameOf(most),
                                          m_summary.describe(m_summary.perStep(most.compute)), nameOf(least),
                                          units::time(m_summary.perStep(least.compute))),
                              "Split the batch or the model more evenly.",
                              m_summary.perStep(difference),
                              {View::Op, {"-group_by", "device"}}});
    }

    /// tfprof's operation checker.
    void checkGraphOps()
    {
        if (!m_profile.isTfprofGraph)
            return;
        Column<PathId, bool> inBatchNorm;
        for (const Path& path : m_profile.paths)
            inBatchNorm.push_back((path.parent && inBatchNorm[path.parent]) ||
                                  text::contains(m_profile.strings[path.part], "BatchNorm"));
        Figures batchNorm;
        Figures channelsLast;
        std::set<StringId> channelsLastTypes;
        bool anyFused = false;
        for (const OpId id : m_profile.ops.ids()) {
            const Op& op = m_profile.ops[id];
            anyFused = anyFused || text::contains(m_profile.strings[op.type], "FusedBatchNorm");
            if (inBatchNorm[op.path])
                batchNorm += m_figures[id];
            const auto devices = m_profile.list(op.devices);
            if (m_profile.strings[op.dataFormat] == "NHWC" &&
                std::any_of(devices.begin(), devices.end(),
                            [&](StringId name) { return text::contains(m_profile.strings[name], "gpu:"); })) {
                channelsLast += m_figures[id];
                channelsLastTypes.insert(op.type);
            }
        }
        const auto describe = [&](const Figures& figures) {
            return fmt::format("{} take {}, {} of all op time.", units::counted(figures[Figure::Ops], "such op"),
                               m_summary.describe(micros(figures)), percent(shareOfOps(figures)));
        };
        if (!anyFused && batchNorm.ran()) {
            m_findings.push_back({"unfused_batch_norm",
                                  "Batch normalisation is built from separate ops",
                                  describe(batchNorm),
                                  "Use FusedBatchNorm, by passing fused=True.",
                                  micros(batchNorm),
                                  {View::Scope, {"-start_name_regexes", ".*BatchNorm.*"}}});
        }
        if (channelsLast.ran()) {
            m_findings.push_back(
                {"nhwc_on_gpu", "Ops on a GPU use the NHWC layout", describe(channelsLast),
                 "Try data_format='NCHW', which cuDNN runs without transposing unless tensor cores are used.",
                 micros(channelsLast), linkToTypes(channelsLastTypes)});
        }
    }

    const Summary& m_summary;
    const Profile& m_profile;
    const Runs& m_runs;
    const Period& m_period;
    const Windows& m_windows;
    WorkKinds& m_kinds;
    std::shared_ptr<const Column<OpId, Figures>> m_measured;
    const Column<OpId, Figures>& m_figures;
    Figures m_allOps;
    /// Of the busiest accelerator; none without any.
    std::optional<Ticks> m_leastIdle;
    /// The idle time per step that has a known cause: ops that run only on the CPU, and the findings so far.
    double m_explainedMicros = 0;
    std::vector<Finding> m_findings;
};

} // namespace

std::vector<Finding> findProblems(const Summary& summary, const Period& period, const Windows& windows,
                                  WorkKinds& kinds)
{
    return Inspector(summary, period, windows, kinds).inspect();
}

} // namespace opscope
