#include "selection/details.h"

#include "base/json_text.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "costs/roofs.h"
#include "measures/kernels.h"
#include "profile/flow_index.h"
#include "query/figures/op_figures.h"

#include <algorithm>
#include <fmt/format.h>

namespace opscope {
namespace {

constexpr std::size_t kListed = 8;
constexpr std::size_t kMostNeighbours = 24;

/// Sums times by a key, such as the id of a name.
template <class Key>
class TimeByKey {
public:
    void add(Key key, double micros, double count, SliceId example = {})
    {
        if (!key)
            return;
        OpDetails::Timed& sum = m_sums[key];
        sum = {.micros = sum.micros + micros, .count = sum.count + count, .example = example};
    }

    template <class NameOf>
    std::vector<OpDetails::Timed> longest(NameOf nameOf) const
    {
        std::vector<std::pair<Key, OpDetails::Timed>> sums(m_sums.begin(), m_sums.end());
        std::ranges::stable_sort(sums, std::greater(), [](const auto& entry) { return entry.second.micros; });
        sums.resize(std::min(sums.size(), kListed));
        std::vector<OpDetails::Timed> list;
        list.reserve(sums.size());
        for (const auto& [key, sum] : sums)
            list.push_back({nameOf(key), sum.micros, sum.count, sum.example});
        return list;
    }

private:
    std::map<Key, OpDetails::Timed> m_sums;
};

/// Returns what one slice counts for in the period's figures, which is less than 1 in a mean.
double weightOf(const Profile& profile, const Period& period, SliceId slice)
{
    const std::int64_t steps = period.scale().divisor(Figure::Time) / profile.ticksPerMicro;
    return 1 / static_cast<double>(steps * period.divisorOf(profile.ops[profile.slices.op[slice]]));
}

/// Returns the shapes without the dashes that stand for the last inputs, which are no tensors.
std::string withoutFinalScalars(std::string_view shapes)
{
    const std::size_t last = shapes.find_last_not_of("-, ");
    return last == std::string_view::npos ? "no tensors" : std::string(shapes.substr(0, last + 1));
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

CostSums costsOfOps(const ProfileIndex& index, const std::vector<OpId>& ops, const Period& period,
                    const PeakChoice& peaks)
{
    const Profile& profile = index.profile();
    Column<OpId, bool> isChosen(profile.ops.size());
    for (const OpId op : ops)
        isChosen[op] = true;
    const Roofs roofs(profile, costsOf(index), peaks);
    CostSums sums;
    for (const CostedSlice& costed : costsOf(index).slices) {
        if (isChosen[profile.slices.op[costed.slice]] && period.timeOf(costed.slice))
            sums.add(roofs.sumsOf(costed));
    }
    return sums;
}

/// Sums the costs of those of `kernels` that are in the period. `kernels` must be sorted by id.
CostSums costsOfKernels(const ProfileIndex& index, const std::vector<SliceId>& kernels, const Period& period,
                        const PeakChoice& peaks)
{
    const CostIndex& costs = costsOf(index);
    const Roofs roofs(index.profile(), costs, peaks);
    CostSums sums;
    for (const CostedId id : costs.slices.ids()) {
        for (const CostIndex::KernelShare& share : costs.kernels[id]) {
            if (std::binary_search(kernels.begin(), kernels.end(), share.kernel) && period.timeOf(share.kernel))
                sums.add(roofs.sumsOf(costs.slices[id], share));
        }
    }
    return sums;
}

/// Writes JSON on one line, with a blank after each comma and colon, as in `[5, 16, 16]`.
std::string spacedOut(std::string_view written)
{
    std::string spaced;
    bool isInString = false;
    bool isEscaped = false;
    for (const char c : written) {
        if (isInString || !text::isBlank(c))
            spaced += c;
        if (!isInString && (c == ',' || c == ':'))
            spaced += ' ';
        if (c == '"' && !isEscaped)
            isInString = !isInString;
        isEscaped = c == '\\' && !isEscaped;
    }
    return spaced;
}

/// Gathers the details op by op and slice by slice.
class Describer {
public:
    Describer(const Profile& profile, const Period& period)
        : m_profile(profile), m_slices(profile.slices),
          m_period(period), m_details{.period = period.description(), .scale = period.scale()}
    {
        m_details.microsPerStep.resize(profile.steps.size());
    }

    void addOp(OpId op, const Figures& figures)
    {
        m_details.figures += figures;
        if (!m_details.lead || figures[Figure::Time] > m_leadTime) {
            m_details.lead = op;
            m_leadTime = figures[Figure::Time];
        }
        m_types.add(m_profile.ops[op].type, m_period.scale()(figures, Figure::Time), 1);
    }

    void addDevice(StringId name) { m_devices.insert(name); }

    /// Adds one slice. A slice that is not the selection's own adds to the times per step and to the kernels, but not
    /// to the shapes or the lengths.
    void addSlice(SliceId slice, bool countsAsRun, bool isOwn = true)
    {
        if (const StepId step = m_slices.step[slice])
            m_details.microsPerStep[step.index] += m_profile.micros(m_slices.self[slice]);
        const std::optional<Ticks> ticks = m_period.timeOf(slice);
        if (!ticks)
            return;
        const double weight = weightOf(m_profile, m_period, slice);
        const double micros = weight * m_profile.micros(*ticks);
        if (isOwn) {
            m_shapes.add(m_profile.shapesOf(slice), micros, countsAsRun ? weight : 0);
            m_ownTypes.insert(m_profile.ops[m_slices.op[slice]].type);
        }
        if (m_slices.kind[slice] == SliceKind::Cpu) {
            if (isOwn)
                m_hostLengths.push_back(m_slices.duration[slice]);
            return;
        }

        // The kernels that an annotation launches are not executions of it.
        const bool isUnderAnnotation = m_profile.ops[m_slices.op[slice]].role == OpRole::Annotation && !countsAsRun;
        if (isOwn && !isUnderAnnotation)
            m_kernelLengths.push_back(m_slices.duration[slice]);
        const StringId stated = m_profile.detailsOf(slice).kernelName;
        m_kernels.add(stated ? stated : m_slices.name[slice], micros, weight, slice);
    }

    OpDetails finish()
    {
        const auto nameOf = [&](StringId name) { return std::string(m_profile.strings[name]); };
        m_details.types = m_types.longest(nameOf);
        if (m_ownTypes.size() == 1)
            m_details.shapes =
                m_shapes.longest([&](StringId shapes) { return withoutFinalScalars(m_profile.strings[shapes]); });
        m_details.kernels = m_kernels.longest(nameOf);
        for (const StringId device : m_devices)
            m_details.devices.push_back(m_profile.strings[device]);
        std::sort(m_details.devices.begin(), m_details.devices.end());

        if (!m_slices.any(SliceKind::Cpu))
            m_details.unrecorded.insert(Figure::CpuTime);
        if (!m_slices.any(SliceKind::Accelerator))
            m_details.unrecorded.insert(Figure::AcceleratorTime);
        if (m_details.unrecorded.size() == 2)
            m_details.unrecorded.insert({Figure::Time, Figure::Runs});

        m_details.slicesSpanSteps = m_period.choice().isMean() && m_profile.steps.size() > 1;
        m_details.slicesAreKernels = !m_kernelLengths.empty();
        m_details.lengths = Lengths(m_profile, std::move(m_details.slicesAreKernels ? m_kernelLengths : m_hostLengths));
        addNeighbours(m_details, m_profile);
        return std::move(m_details);
    }

private:
    const Profile& m_profile;
    const Slices& m_slices;
    const Period& m_period;
    OpDetails m_details;
    Ticks m_leadTime = 0;
    TimeByKey<StringId> m_types;
    TimeByKey<StringId> m_shapes;
    TimeByKey<StringId> m_kernels;
    std::set<StringId> m_devices;
    std::set<StringId> m_ownTypes;
    std::vector<Ticks> m_hostLengths;
    std::vector<Ticks> m_kernelLengths;
};

} // namespace

Lengths::Lengths(const Profile& profile, std::vector<Ticks> ticks) : count(ticks.size())
{
    constexpr std::size_t kBins = 24;
    if (ticks.empty())
        return;
    std::sort(ticks.begin(), ticks.end());
    shortestMicros = profile.micros(ticks.front());
    medianMicros =
        medianOf(std::vector<double>(ticks.begin(), ticks.end())) / static_cast<double>(profile.ticksPerMicro);
    longestMicros = profile.micros(ticks.back());
    histogram.resize(kBins);
    const Ticks lengthRange = ticks.back() - ticks.front() + 1;
    for (const Ticks length : ticks) {
        histogram[static_cast<std::size_t>(Wide{length - ticks.front()} * kBins / lengthRange)] += 1;
        meanMicros += profile.micros(length) / static_cast<double>(count);
    }
}

OpDetails describeOps(const ProfileIndex& index, const std::vector<OpId>& ops, const Options& options, PathId scope)
{
    const Profile& profile = index.profile();
    const Period period(profile, options.step, options.timeRange);
    const auto figures = opFiguresOf(index, period, options.peaks);
    const SlicesByOp& slicesByOp = slicesByOpOf(index);
    Describer describer(profile, period);
    const auto isInScope = [&](OpId op) { return profile.ops[op].path == scope; };
    // A name scope or a module that is not an op itself has no slices but those inside it, so all of those are its own.
    const bool hasOwnOps = std::ranges::any_of(ops, isInScope);
    for (const OpId op : ops) {
        const bool isOwn = !hasOwnOps || isInScope(op);
        Figures ofOp = (*figures)[op];
        if (!isOwn)
            ofOp[Figure::Runs] = 0;
        describer.addOp(op, ofOp);
        for (const StringId device : profile.list(profile.ops[op].devices))
            describer.addDevice(device);
        for (const SliceId slice : slicesByOp[op])
            describer.addSlice(slice, profile.slices.counted[slice] != 0, isOwn);
    }
    OpDetails details = describer.finish();
    details.values = profile.valuesOf(hasOwnOps ? *std::ranges::find_if(ops, isInScope) : details.lead);
    details.costs = costsOfOps(index, ops, period, options.peaks);
    return details;
}

std::optional<OpDetails> describeSlices(const ProfileIndex& index, const std::vector<SliceId>& slices,
                                        const Options& options)
{
    const Profile& profile = index.profile();
    const Period period(profile, options.step, options.timeRange);
    Describer describer(profile, period);
    std::map<OpId, Figures> figuresOfOp;
    TimeByKey<LaunchConfigId> launches;
    std::map<LaunchConfigId, SliceId> exampleOf;
    for (const SliceId slice : slices) {
        describer.addSlice(slice, true);
        const std::optional<Ticks> ticks = period.timeOf(slice);
        if (!ticks)
            continue;
        describer.addDevice(profile.deviceOf(slice).name);
        addSlice(figuresOfOp[profile.slices.op[slice]], profile.slices.kind[slice], *ticks, true);
        const LaunchConfigId config = profile.detailsOf(slice).launchConfig;
        const double weight = weightOf(profile, period, slice);
        launches.add(config, weight * profile.micros(*ticks), weight);
        exampleOf.emplace(config, slice);
    }
    if (figuresOfOp.empty())
        return std::nullopt;
    for (auto& [op, figures] : figuresOfOp) {
        divide(figures, period.divisorOf(profile.ops[op]));
        figures[Figure::Ops] = 1;
        describer.addOp(op, figures);
    }

    OpDetails details = describer.finish();
    details.launches =
        launches.longest([&](LaunchConfigId config) { return describeLaunch(profile, exampleOf[config]); });
    // If the slices are all of the one kernel that was selected, a list of kernels would say nothing.
    if (details.kernels.size() == 1)
        details.kernels.clear();
    details.costs = costsOfKernels(index, slices, period, options.peaks);
    return details;
}

std::string describeLaunch(const Profile& profile, SliceId slice)
{
    const LaunchConfig* config = launchConfigOf(profile, slice);
    if (config == nullptr)
        return {};
    std::string words =
        fmt::format("grid {}, block {}", describeDimensions(config->grid), describeDimensions(config->block));
    if (config->registersPerThread)
        words += ", " + units::counted(*config->registersPerThread, "register");
    if (config->sharedMemoryBytes)
        words += fmt::format(", {} shared", units::bytes(static_cast<double>(*config->sharedMemoryBytes)));
    if (const std::optional<double> occupancy = occupancyOf(profile, slice))
        words += fmt::format(", {} occupancy", units::percent(*occupancy));
    return words;
}

std::vector<std::pair<std::string, std::string>> argumentsOf(const Profile& profile, SliceId slice)
{
    ArgumentStore::Reader reader(*profile.arguments);
    std::vector<std::pair<std::string, std::string>> arguments;
    for (const json::Member& member : json::membersOf(reader[profile.slices.arguments[slice]])) {
        // A timeline export adds these keys for its own use.
        if (!member.key.starts_with("opscope."))
            arguments.emplace_back(member.key, member.value.starts_with('"') ? json::textOf(member.value)
                                                                             : spacedOut(member.value));
    }
    return arguments;
}

} // namespace opscope
