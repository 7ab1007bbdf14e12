#include "diagnosis/findings/inspection.h"

#include "base/parallel.h"
#include "base/regex_list.h"
#include "query/figures/op_figures.h"
#include "query/figures/wall_figures.h"

#include <fmt/format.h>

namespace opscope {

Inspection::Inspection(const Summary& of, const Period& inPeriod, const Coverage& trusted, const Progress& withProgress)
    : summary(of), profile(of.profile()), period(inPeriod), progress(withProgress),
      graph(dependenciesOf(*of.index, progress)), calls(callTreeOf(*of.index, progress)), coverage(trusted),
      stepMicros(wallMicrosPerStep(profile, coverage)), accelerators(measureAccelerators(profile, coverage)),
      program(profile), m_opFigures(opFiguresOf(*of.index, inPeriod, of.peaks))
{
    m_allOps = m_opFigures->sum();
    m_path = piecesOnPath(*of.index, coverage, progress);
    m_profilerMicros = inBackground([this] { return measureProfilersCost(); });
}

double Inspection::measureProfilersCost() const
{
    if (!profile.slices.any(SliceKind::PythonFrame) || profile.profiledStepMicros)
        return 0;
    double micros = 0;
    for (const OnPath& step : m_path)
        micros += step.micros * (1 - factorWithoutProfiler(step.piece));
    // Only an accelerator can keep the step from gaining all that the host does.
    if (shareOfStep(micros) >= kNotableShare && !accelerators.empty())
        micros = savingOf(withoutProfiler(unchanged()));
    return shareOfStep(micros) < kNotableShare ? 0 : micros;
}

float Inspection::factorWithoutProfiler(PieceId piece) const
{
    // A piece of a thread begins where a recorded call starts or ends. With stacks, recording a call costs up to 2 us,
    // which has made small models up to 2.6 times slower.
    constexpr double kMostMicrosPerPiece = 1;
    constexpr double kMostSlowdown = 2.6;
    if (!graph.resourceOf(piece).isThread())
        return 1;
    const double micros = profile.micros(graph.pieces[piece].time.length());
    return static_cast<float>(std::max(1 - kMostMicrosPerPiece / micros, 1 / kMostSlowdown));
}

bool Inspection::isAllStartUp() const
{
    constexpr double kNearlyAll = 0.9;
    const double startUpMicros = summary.setApart.startUpMicros;
    return summary.isSteady && profile.steps.size() < 2 && startUpMicros > kNearlyAll * (startUpMicros + stepMicros);
}

bool Inspection::isOnHost(PieceId piece) const
{
    const SliceId slice = ownerOf(piece).slice;
    return graph.resourceOf(piece).isThread() || profile.slices.kind[slice] == SliceKind::Cpu;
}

const Op* Inspection::opOf(PieceId piece) const
{
    const SliceId slice = ownerOf(piece).slice;
    return slice ? &profile.ops[profile.slices.op[slice]] : nullptr;
}

void Inspection::forEachPiece(const std::function<void(PieceId, double)>& use) const
{
    for (const RankCoverage& rank : coverage) {
        const IntervalSet windows = rank.windows();
        const double perStep = 1 / static_cast<double>(rank.stepCount() * std::ssize(coverage));
        for (const ResourceId resource : graph.ranks[rank.rank].resources) {
            auto window = windows.all().begin();
            for (const PieceId piece : graph.resources[resource].pieces) {
                progress.check();
                const Ticks start = graph.pieces[piece].time.start;
                if (window != windows.all().end() && window->end <= start)
                    window = std::partition_point(window, windows.all().end(),
                                                  [&](const Interval& each) { return each.end <= start; });
                if (window != windows.all().end() && window->start <= start)
                    use(piece, perStep);
            }
        }
    }
}

double Inspection::wallMicrosOf(const PieceTest& test) const
{
    progress.check();
    double micros = 0;
    for (const OnPath& step : m_path) {
        if (test(step.piece))
            micros += step.micros;
    }
    return micros;
}

Scenario Inspection::scaled(Scenario scenario, const PieceTest& test, float factor) const
{
    for (const PieceId piece : graph.pieces.ids()) {
        progress.check();
        if (test(piece))
            scenario.factors[piece] *= factor;
    }
    return scenario;
}

Remedy Inspection::removing(const PieceTest& test) const
{
    return shareOfStep(wallMicrosOf(test)) < kLeastSaving ? Remedy() : remedyOf(scaled(unchanged(), test, 0));
}

double Inspection::savingOf(const Scenario& scenario) const
{
    return stepMicros - Replay(*summary.index, coverage, scenario, progress).microsPerStep();
}

Scenario Inspection::withoutProfiler(Scenario scenario) const
{
    for (const PieceId piece : graph.pieces.ids())
        scenario.factors[piece] *= factorWithoutProfiler(piece);
    return scenario;
}

const AcceleratorUse& Inspection::acceleratorWithMost(Ticks AcceleratorUse::*part) const
{
    return *std::ranges::max_element(accelerators, {},
                                     [&](const AcceleratorUse& use) { return use.microsPerStep(profile, use.*part); });
}

double Inspection::shareOfOps(const Figures& figures) const
{
    return m_allOps[Figure::Time] == 0 ? 0 : micros(figures) / micros(m_allOps);
}

std::string Inspection::describeWallTime(double micros) const
{
    return fmt::format("{} ({} of the wall time)", summary.describe(micros), wholePercent(shareOfStep(micros)));
}

std::string Inspection::describeOps(const Figures& figures) const
{
    return fmt::format("{} take {}, {} of all op time.", units::counted(figures[Figure::Ops], "such op"),
                       summary.describe(micros(figures)), wholePercent(shareOfOps(figures)));
}

Link Inspection::linkToTypes(const std::set<StringId>& types) const
{
    std::vector<std::string> regexes;
    regexes.reserve(types.size());
    for (const StringId type : types)
        regexes.push_back(regexFor(profile.strings[type]));
    return linkToRows(kOpView, std::move(regexes));
}

} // namespace opscope
