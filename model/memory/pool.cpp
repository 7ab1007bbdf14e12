#include "memory/pool.h"

#include <cmath>
#include <map>
#include <numeric>

namespace opscope {
namespace {

constexpr std::size_t kGroupSize = 1024;

std::int64_t wholeBytes(double value)
{
    constexpr double kLargest = 4e18;
    return std::llround(std::clamp(value, -kLargest, kLargest));
}

std::size_t countUpTo(std::span<const Sample> samples, Ticks time)
{
    return static_cast<std::size_t>(std::ranges::upper_bound(samples, time, {}, &Sample::time) - samples.begin());
}

} // namespace

Pool::Pool(const Profile& profile, CounterId counter, std::span<const Ticks> stepStarts)
    : rank(profile.devices[profile.counters[counter].device].rank), m_counter(profile.counters[counter]),
      m_reserved(m_counter.reserved ? &profile.counters[m_counter.reserved] : nullptr)
{
    if (const GpuId gpu = profile.devices[m_counter.device].gpu; gpu && profile.gpus[gpu].memoryBytes > 0)
        capacityBytes = profile.gpus[gpu].memoryBytes;
    if (m_counter.isLedger) {
        blocks.reserve(m_counter.allocations.size());
        for (const Allocation& allocation : m_counter.allocations)
            blocks.push_back({allocation.birthSample, allocation.deathSample, allocation.bytes, allocation.op});
    } else {
        sumGraphRecords(m_counter.restartsEachStep ? stepStarts : std::span<const Ticks>());
    }
    m_peak = highestOf(0, static_cast<Moment>(curve().size() - 1));

    m_byDeath.resize(blocks.size());
    std::iota(m_byDeath.begin(), m_byDeath.end(), 0U);
    for (std::size_t first = 0; first < blocks.size(); first += kGroupSize) {
        const std::span group = std::span(m_byDeath).subspan(first, std::min(kGroupSize, blocks.size() - first));
        std::ranges::sort(group, std::greater(), [&](std::uint32_t block) { return blocks[block].death; });
    }
}

/// Builds the blocks and the curve of a TensorFlow 1 pool. TensorFlow 1 records what each op takes and gives back
/// within a step, and nothing between steps. So the curve is the sum of those records since the step began, on top of
/// what each op keeps for good.
void Pool::sumGraphRecords(std::span<const Ticks> restarts)
{
    std::map<OpId, std::int64_t> persistent;
    for (const Allocation& allocation : m_counter.allocations) {
        if (allocation.persistent)
            persistent[allocation.op] = std::max(persistent[allocation.op], allocation.bytes);
    }
    std::int64_t baseBytes = 0;
    for (const auto& [op, bytes] : persistent) {
        blocks.push_back({.bytes = bytes, .op = op});
        baseBytes += bytes;
    }
    m_ownCurve.push_back({0, static_cast<double>(baseBytes)});

    std::size_t firstOfStep = blocks.size();
    std::int64_t bytes = baseBytes;
    for (const Allocation& allocation : m_counter.allocations) {
        if (allocation.persistent)
            continue;
        if (!restarts.empty() && restarts.front() <= allocation.birth) {
            for (; firstOfStep < blocks.size(); ++firstOfStep)
                blocks[firstOfStep].death = static_cast<Moment>(m_ownCurve.size());
            bytes = baseBytes;
            m_ownCurve.push_back({restarts.front(), static_cast<double>(bytes)});
            // Steps in which the pool allocates nothing leave its curve as it is.
            restarts = {std::ranges::upper_bound(restarts, allocation.birth), restarts.end()};
        }
        blocks.push_back(
            {.birth = static_cast<Moment>(m_ownCurve.size()), .bytes = allocation.bytes, .op = allocation.op});
        bytes += allocation.bytes;
        m_ownCurve.push_back({allocation.birth, static_cast<double>(bytes)});
    }
}

std::int64_t Pool::bytesAt(Moment moment) const
{
    return wholeBytes(curve()[moment].value);
}

std::optional<std::int64_t> Pool::reservedAt(Ticks time) const
{
    if (m_reserved == nullptr)
        return std::nullopt;
    return wholeBytes(m_reserved->samples[std::max<std::size_t>(countUpTo(m_reserved->samples, time), 1) - 1].value);
}

Moment Pool::momentAt(Ticks time) const
{
    return static_cast<Moment>(countUpTo(curve(), std::max(time, timeOf(0))) - 1);
}

Moment Pool::highestOf(Moment first, Moment last) const
{
    const std::span<const Sample> samples = curve();
    Moment highest = first;
    for (Moment moment = first + 1; moment <= last; ++moment) {
        // A snapshot lists its initial blocks in several equal samples, and only at the last of them are all those
        // blocks alive.
        const bool repeats = moment == highest + 1 && samples[moment].time == samples[highest].time &&
                             samples[moment].value == samples[highest].value;
        if (repeats || samples[moment].value > samples[highest].value)
            highest = moment;
    }
    return highest;
}

Moment Pool::peakIn(Interval time) const
{
    const Moment last = momentAt(time.end);
    const auto firstInside = static_cast<Moment>(countUpTo(curve(), time.start - 1));
    const bool startsWithEvent = firstInside <= last && timeOf(firstInside) == time.start;
    const Moment first = startsWithEvent || firstInside == 0 ? firstInside : firstInside - 1;
    return first <= m_peak && m_peak <= last ? m_peak : highestOf(std::min(first, last), last);
}

std::vector<std::uint32_t> Pool::aliveAt(Moment moment) const
{
    std::vector<std::uint32_t> alive;
    for (std::size_t first = 0; first < blocks.size() && blocks[first].birth <= moment; first += kGroupSize) {
        const std::size_t end = std::min(first + kGroupSize, blocks.size());
        for (std::size_t at = first; at < end && blocks[m_byDeath[at]].death > moment; ++at) {
            if (blocks[m_byDeath[at]].birth <= moment)
                alive.push_back(m_byDeath[at]);
        }
    }
    return alive;
}

bool Pools::isPool(const Counter& counter)
{
    return counter.isLedger ? !counter.samples.empty()
                            : !std::ranges::all_of(counter.allocations, &Allocation::persistent);
}

Pools::Pools(const Profile& profile)
{
    std::vector<Ticks> stepStarts;
    for (const Step& step : profile.steps)
        stepStarts.push_back(step.extent.start);
    std::ranges::sort(stepStarts);

    std::vector<Pool> found;
    std::map<StringId, int> countOnDevice;
    for (const CounterId counter : profile.counters.ids()) {
        if (isPool(profile.counters[counter])) {
            found.emplace_back(profile, counter, stepStarts);
            ++countOnDevice[profile.devices[profile.counters[counter].device].name];
        }
    }
    std::vector<Pool*> order;
    for (Pool& pool : found) {
        const StringId device = profile.devices[pool.counter().device].name;
        pool.name = shortDeviceName(profile.strings[device]);
        // An XSpace lists every device's allocator on the host, so there only the allocator's name tells which it is.
        const std::string_view allocator = profile.strings[pool.counter().name];
        if (countOnDevice[device] > 1 || (pool.counter().isLedger && allocator != "Total Allocated"))
            pool.name.append(" ").append(allocator);
        order.push_back(&pool);
    }
    std::ranges::stable_sort(order, std::greater(), [](const Pool* pool) { return pool->bytesAt(pool->peak()); });
    for (Pool* pool : order)
        push_back(std::move(*pool));
}

std::vector<Moment> momentsBetweenSteps(const Profile& profile, const Pool& pool)
{
    const std::span<const RankStep> steps = profile.steps.of(pool.rank);
    std::vector<Moment> moments;
    for (std::size_t step = 1; step < steps.size(); ++step)
        moments.push_back(pool.momentAt(steps[step].extent.start - 1));
    // The end of a step is not quite the start of the next, so the last step's end is used only where there are too few
    // starts.
    if (steps.size() == 2 || steps.size() == 3)
        moments.push_back(pool.momentAt(steps.back().extent.end));
    return moments;
}

const Pools& poolsOf(const ProfileIndex& index)
{
    return index.cached<Pools>([&] { return Pools(index.profile()); });
}

} // namespace opscope
