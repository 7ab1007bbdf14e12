#include "analysis/details.h"

#include "base/json_text.h"

#include <algorithm>

namespace opscope {
namespace {

constexpr std::size_t kListed = 8;
constexpr std::size_t kMostNeighbours = 24;

class TimeByName {
public:
    void add(StringId name, Ticks ticks, std::int64_t count)
    {
        if (!name)
            return;
        Sum& sum = m_sums[name];
        sum.name = name;
        sum.ticks += ticks;
        sum.count += count;
    }

    std::vector<OpDetails::Timed> longest(const Profile& profile) const
    {
        std::vector<Sum> sums;
        for (const auto& entry : m_sums)
            sums.push_back(entry.second);
        std::stable_sort(sums.begin(), sums.end(), [](const Sum& a, const Sum& b) { return a.ticks > b.ticks; });
        sums.resize(std::min(sums.size(), kListed));
        std::vector<OpDetails::Timed> list;
        list.reserve(sums.size());
        for (const Sum& sum : sums)
            list.push_back({std::string(profile.strings[sum.name]), profile.micros(sum.ticks), sum.count});
        return list;
    }

private:
    struct Sum {
        StringId name;
        Ticks ticks = 0;
        std::int64_t count = 0;
    };

    std::map<StringId, Sum> m_sums;
};

void describeLengths(OpDetails& details, const Profile& profile, std::vector<Ticks> lengths)
{
    constexpr std::size_t kBins = 24;
    if (lengths.empty())
        return;
    std::sort(lengths.begin(), lengths.end());
    details.runCount = lengths.size();
    details.shortestMicros = profile.micros(lengths.front());
    details.medianMicros =
        (profile.micros(lengths[(lengths.size() - 1) / 2]) + profile.micros(lengths[lengths.size() / 2])) / 2;
    details.longestMicros = profile.micros(lengths.back());
    details.histogram.resize(kBins);
    const Ticks span = lengths.back() - lengths.front() + 1;
    for (const Ticks length : lengths) {
        const auto bin = static_cast<std::size_t>(Wide{length - lengths.front()} * kBins / span);
        details.histogram[bin] += 1;
    }
}

void addNeighbours(OpDetails& details, const Profile& profile)
{
    const auto add = [](std::vector<OpId>& list, OpId op) {
        if (op && list.size() < kMostNeighbours && std::find(list.begin(), list.end(), op) == list.end())
            list.push_back(op);
    };
    for (const Input& input : profile.inputsOf(details.lead))
        add(details.producers, input.producer);
    for (const OpId op : profile.ops.ids()) {
        for (const Input& input : profile.inputsOf(op)) {
            if (input.producer == details.lead)
                add(details.consumers, op);
        }
    }
}

} // namespace

std::optional<double> OpDetails::flopsPerSecond() const
{
    const Figure time = figures[Figure::AcceleratorTime] > 0 ? Figure::AcceleratorTime : Figure::Time;
    if (figures[Figure::Flops] <= 0 || figures[time] <= 0)
        return std::nullopt;
    return scale(figures, Figure::Flops) / scale(figures, time) * 1e6;
}

OpDetails describeOps(const ProfileIndex& index, const std::vector<OpId>& ops, const Options& options)
{
    const Profile& profile = index.profile();
    const Runs& runs = profile.runs;
    const Period period(profile, options.step, options.timeRange);
    const auto measured = index.opFigures(period);
    const Column<OpId, Figures>& figures = *measured;
    OpDetails details{.period = period.description(), .scale = period.scale()};
    if (!runs.any(RunKind::Cpu))
        details.unrecorded.insert(Figure::CpuTime);
    if (!runs.any(RunKind::Accelerator))
        details.unrecorded.insert(Figure::AcceleratorTime);
    if (details.unrecorded.size() == 2)
        details.unrecorded.insert({Figure::Time, Figure::Runs});
    details.microsPerStep.resize(profile.steps.size());
    TimeByName types;
    TimeByName shapes;
    TimeByName kernels;
    std::set<std::string_view> devices;
    std::vector<Ticks> hostLengths;
    std::vector<Ticks> kernelLengths;
    for (const OpId op : ops) {
        details.figures += figures[op];
        if (!details.lead || figures[op][Figure::Time] > figures[details.lead][Figure::Time])
            details.lead = op;
        types.add(profile.ops[op].type, figures[op][Figure::Time], 1);
        for (const StringId device : profile.list(profile.ops[op].devices))
            devices.insert(profile.strings[device]);
        for (const RunId run : index.runsByOp()[op]) {
            if (runs.step[run])
                details.microsPerStep[runs.step[run].index] += profile.micros(runs.self[run]);
            if (!period.holds(runs.step[run]) || !period.overlaps(runs.start[run], runs.end(run)))
                continue;
            if (runs.kind[run] == RunKind::Cpu)
                hostLengths.push_back(runs.duration[run]);
            else
                kernelLengths.push_back(runs.duration[run]);
            shapes.add(runs.shapes[run], runs.self[run], runs.counted[run]);
            if (runs.kind[run] == RunKind::Accelerator)
                kernels.add(runs.name[run], runs.self[run], 1);
        }
    }
    details.types = types.longest(profile);
    details.devices.assign(devices.begin(), devices.end());
    details.shapes = shapes.longest(profile);
    details.kernels = kernels.longest(profile);
    details.runsSpanSteps = period.choice().kind == StepChoice::Kind::Mean && profile.steps.size() > 1;
    details.runsAreKernels = !kernelLengths.empty();
    describeLengths(details, profile, std::move(details.runsAreKernels ? kernelLengths : hostLengths));
    if (details.lead)
        addNeighbours(details, profile);
    return details;
}

std::vector<std::pair<std::string, std::string>> argumentsOf(const Profile& profile, RunId run)
{
    ArgumentStore::Reader reader(profile.arguments);
    std::vector<std::pair<std::string, std::string>> arguments;
    for (const json::Member& member : json::membersOf(reader[profile.runs.arguments[run]])) {
        // A timeline export adds these keys for its own use.
        if (!member.key.starts_with("opscope."))
            arguments.emplace_back(member.key, json::textOf(member.value));
    }
    return arguments;
}

} // namespace opscope
