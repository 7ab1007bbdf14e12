#include "measures/measures.h"

#include "base/units.h"
#include "measures/combine.h"
#include "measures/kernels.h"
#include "passes/short_names.h"
#include "profile/digest.h"

namespace opscope {
namespace {

using Number = std::optional<double>;

Number asNumber(std::optional<std::int64_t> count)
{
    return count ? Number(static_cast<double>(*count)) : std::nullopt;
}

/// Returns the slice's self time. For a kernel that is its duration, and for a TPU's loop it leaves out the ops of the
/// loop's body.
Number lengthMicros(const Profile& profile, SliceId slice)
{
    return profile.micros(profile.slices.self[slice]);
}

Number launchDelayMicros(const Profile& profile, SliceId slice)
{
    const std::optional<Ticks> delay = launchDelayOf(profile, slice);
    return delay ? Number(profile.micros(*delay)) : std::nullopt;
}

Number launchConfigNumber(const Profile& profile, SliceId slice)
{
    const LaunchConfigId config = profile.detailsOf(slice).launchConfig;
    return config ? Number(config.index) : std::nullopt;
}

Number registers(const Profile& profile, SliceId slice)
{
    const LaunchConfig* config = launchConfigOf(profile, slice);
    return config != nullptr ? asNumber(config->registersPerThread) : std::nullopt;
}

Number sharedMemoryBytes(const Profile& profile, SliceId slice)
{
    const LaunchConfig* config = launchConfigOf(profile, slice);
    return config != nullptr ? asNumber(config->sharedMemoryBytes) : std::nullopt;
}

Number copiedBytes(const Profile& profile, SliceId slice)
{
    return asNumber(copiedBytesOf(profile, slice));
}

Number copyGbPerSecond(const Profile& profile, SliceId slice)
{
    const Number bytes = copiedBytes(profile, slice);
    const double micros = profile.micros(profile.slices.duration[slice]);
    return bytes && micros > 0 ? Number(*bytes / micros / kBytesPerMicroInGb) : std::nullopt;
}

std::string grid(const Profile& profile, SliceId slice)
{
    const LaunchConfig* config = launchConfigOf(profile, slice);
    return config != nullptr ? describeDimensions(config->grid) : "";
}

std::string block(const Profile& profile, SliceId slice)
{
    const LaunchConfig* config = launchConfigOf(profile, slice);
    return config != nullptr ? describeDimensions(config->block) : "";
}

std::string shortName(const Profile& profile, SliceId slice)
{
    return shortKernelName(profile.strings[profile.kernelNameOf(slice)]);
}

std::string kernelClass(const Profile& profile, SliceId slice)
{
    return std::string(kernelClassOf(profile, slice));
}

void addLengths(const DigestedSlices& slices, Samples& samples)
{
    for (const Ticks length : slices.step.lengths)
        samples.add(static_cast<double>(length) / static_cast<double>(slices.ticksPerMicro));
}

void addLaunchDelays(const DigestedSlices& slices, Samples& samples)
{
    samples.addSum(slices.step.delayMicros, slices.step.delayCount);
}

void addConfigNumber(const DigestedSlices& slices, Samples& samples)
{
    if (!slices.kernel.grid.empty())
        samples.add(static_cast<double>(slices.configNumber));
}

void addCopiedBytes(const DigestedSlices& slices, Samples& samples)
{
    if (slices.step.copiedBytes)
        samples.addSum(*slices.step.copiedBytes, std::ssize(slices.step.lengths));
}

/// Adds a value that follows from the launch configuration, and so is the same for all of the slices.
template <Number KernelDigest::*figure>
void addShared(const DigestedSlices& slices, Samples& samples)
{
    if (const Number value = slices.kernel.*figure)
        samples.add(*value, static_cast<double>(slices.ticks));
}

// clang-format off
std::vector<Measure> listMeasures()
{
    return {
        {.key = "micros", .field = "exec_micros", .title = "Time", .help = "CPU time plus accelerator time",
         .unit = Unit::Micros, .widthInDigits = 12, .figure = Figure::Time},
        {.key = "accelerator_micros", .title = "Accelerator", .help = "Time on GPU or TPU streams",
         .unit = Unit::Micros, .widthInDigits = 11, .figure = Figure::AcceleratorTime},
        {.key = "cpu_micros", .title = "CPU",
         .help = "Time on host threads, including that spent launching accelerator work",
         .unit = Unit::Micros, .figure = Figure::CpuTime},
        {.key = "runs", .field = "run_count", .title = "Runs", .help = "The number of executions",
         .widthInDigits = 8, .figure = Figure::Runs},
        {.key = "bytes", .field = "requested_bytes", .title = "Requested", .help = "Bytes that the ops asked for",
         .unit = Unit::Bytes, .figure = Figure::RequestedBytes},
        {.key = "peak_bytes", .title = "Peak", .help = "Bytes in use at each op's peak, summed",
         .unit = Unit::Bytes, .figure = Figure::PeakBytes},
        {.key = "residual_bytes", .title = "Residual", .help = "Bytes that the ops took and did not free. It is negative if they freed what other ops had taken",
         .unit = Unit::Bytes, .figure = Figure::ResidualBytes},
        {.key = "output_bytes", .title = "Output", .help = "Bytes of the ops' outputs",
         .unit = Unit::Bytes, .figure = Figure::OutputBytes},
        {.key = "params", .field = "parameters", .title = "Parameters", .help = "Elements of variables",
         .figure = Figure::Parameters},
        {.key = "float_ops", .title = "Flops", .help = "Floating-point operations", .figure = Figure::Flops},
        {.key = "occurrence", .field = "op_count", .title = "Ops", .help = "The number of distinct ops",
         .widthInDigits = 8, .figure = Figure::Ops},

        {.key = "short_name", .title = "Main kernel", .help = "The kernel with the most time, without template noise",
         .unit = Unit::Text, .widthInDigits = 24, .combine = Combine::Typical, .isOfKernels = true,
         .textOf = shortName,
         .digestedText = &KernelDigest::shortName},
        {.key = "class", .title = "Class", .help = "What the kernel does, as far as its name and its op tell",
         .unit = Unit::Text, .widthInDigits = 13, .combine = Combine::Typical, .isOfKernels = true,
         .textOf = kernelClass,
         .digestedText = &KernelDigest::kernelClass},
        {.key = "median_micros", .title = "Median", .help = "The median length of one kernel",
         .unit = Unit::Micros, .widthInDigits = 9, .combine = Combine::Median, .isOfKernels = true,
         .numberOf = lengthMicros,
         .addDigested = addLengths},
        {.key = "p99_micros", .title = "p99", .help = "The length that 99% of the kernels do not exceed",
         .unit = Unit::Micros, .widthInDigits = 9, .combine = Combine::Percentile99, .isOfKernels = true,
         .numberOf = lengthMicros,
         .addDigested = addLengths},
        {.key = "max_micros", .title = "Max", .help = "The length of the longest kernel",
         .unit = Unit::Micros, .widthInDigits = 9, .combine = Combine::Maximum, .isOfKernels = true,
         .numberOf = lengthMicros,
         .addDigested = addLengths},
        {.key = "launch_delay_micros", .title = "Delay",
         .help = "The mean time from the end of the launch call to the start of the kernel. A long delay means that "
                 "the host is ahead of the GPU",
         .unit = Unit::Micros, .widthInDigits = 9, .combine = Combine::Mean, .isOfKernels = true,
         .numberOf = launchDelayMicros,
         .addDigested = addLaunchDelays},
        {.key = "occupancy", .title = "Occupancy",
         .help = "The share of the GPU's resident threads that the launches can fill, weighted by their lengths",
         .unit = Unit::Share, .widthInDigits = 11, .combine = Combine::MeanByTime, .isOfKernels = true,
         .numberOf = occupancyOf,
         .addDigested = addShared<&KernelDigest::occupancy>},
        {.key = "grid", .title = "Grid", .help = "Blocks, in the launch configuration with the most time",
         .unit = Unit::Text, .widthInDigits = 11, .combine = Combine::Typical, .isOfKernels = true, .textOf = grid,
         .digestedText = &KernelDigest::grid},
        {.key = "block", .title = "Block", .help = "Threads in a block, in the launch configuration with the most time",
         .unit = Unit::Text, .widthInDigits = 9, .combine = Combine::Typical, .isOfKernels = true, .textOf = block,
         .digestedText = &KernelDigest::block},
        {.key = "registers", .title = "Regs",
         .help = "Registers for each thread, in the launch configuration with the most time",
         .widthInDigits = 6, .combine = Combine::Typical, .isOfKernels = true, .numberOf = registers,
         .addDigested = addShared<&KernelDigest::registers>},
        {.key = "shared_memory_bytes", .title = "Shared",
         .help = "Shared memory for each block, in the launch configuration with the most time",
         .unit = Unit::Bytes, .combine = Combine::Typical, .isOfKernels = true, .numberOf = sharedMemoryBytes,
         .addDigested = addShared<&KernelDigest::sharedMemoryBytes>},
        {.key = "launch_configs", .title = "Configs", .help = "The number of different launch configurations",
         .widthInDigits = 8, .combine = Combine::Distinct, .isOfKernels = true, .numberOf = launchConfigNumber,
         .addDigested = addConfigNumber},
        {.key = "copied_bytes", .title = "Copied", .help = "Bytes that the accelerator's copies moved or filled",
         .unit = Unit::Bytes, .combine = Combine::Sum, .isOfKernels = true, .numberOf = copiedBytes,
         .addDigested = addCopiedBytes, .isInDigest = &RankDigest::hasCopiedBytes},
        {.key = kCopyRateKey, .title = "Copy GB/s", .help = "The bytes that the copies moved or filled, over their time",
         .unit = Unit::Rate, .widthInDigits = 11, .combine = Combine::MeanByTime, .isOfKernels = true,
         .numberOf = copyGbPerSecond},
    };
}

/// These measures are of a row as a whole, and no slice has a value for them.
std::vector<Measure> listRowMeasures()
{
    return {
        {.key = kWallKey, .title = "Wall",
         .help = "Time on the critical path. Each instant of a step has one owner, so the rows add up to the step",
         .unit = Unit::Micros, .widthInDigits = 12, .combine = Combine::Sum, .isWallTime = true},
        {.key = kLiveKey, .title = "Live", .help = "Memory that is alive at the chosen moment, at first the peak",
         .unit = Unit::Bytes, .widthInDigits = 12, .isOfMemory = true},
        {.key = kGrowthKey, .title = "Growth", .help = "How much more is alive after each step than after the one before",
         .unit = Unit::Bytes, .widthInDigits = 12, .isOfMemory = true},
        {.key = kRepeatsKey, .title = "Repeats",
         .help = "How many siblings the row was merged from, the mean and the spread of their times, and the odd one out",
         .widthInDigits = 40, .combine = Combine::Distinct, .isOfRepeats = true},
        {.key = kRepeatMeanKey, .title = "Each", .help = "The mean time of the row's repeats",
         .unit = Unit::Micros, .combine = Combine::Mean, .isOfRepeats = true},
        {.key = kRepeatSpreadKey, .title = "Spread", .help = "The standard deviation of the times of the row's repeats",
         .unit = Unit::Micros, .combine = Combine::Mean, .isOfRepeats = true},
        {.key = kOddRepeatKey, .title = "Odd one", .help = "The repeat whose time stands out from those of all others",
         .unit = Unit::Text, .widthInDigits = 20, .combine = Combine::Typical, .isOfRepeats = true},
        {.key = kOddRepeatTimeKey, .title = "Odd time", .help = "The time of the repeat that stands out",
         .unit = Unit::Micros, .combine = Combine::Typical, .isOfRepeats = true},
        {.key = kTensorValueKey, .title = "Values", .help = "The values that a checkpoint holds for the row's variable",
         .unit = Unit::Text, .combine = Combine::Typical, .isOfVariables = true},
    };
}

std::vector<Measure> listCostMeasures()
{
    return {
        {.key = "teraflops_per_s", .title = "TFLOP/s",
         .help = "Flops over the time of the kernels that do them. Ops without flops do not lower it",
         .unit = Unit::Rate, .widthInDigits = 9, .combine = Combine::Ratio,
         .numberOfCosts = &CostSums::teraflopsPerSecond},
        {.key = "peak_share", .title = "Of peak", .help = "TFLOP/s over the device's dense peak for the op's type",
         .unit = Unit::Share, .widthInDigits = 9, .combine = Combine::Ratio, .numberOfCosts = &CostSums::peakShare},
        {.key = "gb_per_s", .title = "GB/s", .help = "Accessed bytes over the time of the kernels that access them",
         .unit = Unit::Rate, .widthInDigits = 7, .combine = Combine::Ratio, .numberOfCosts = &CostSums::gbPerSecond},
        {.key = "roofline_share", .title = "Of roof",
         .help = "The least time that the device's peak and bandwidth allow, over the time taken",
         .unit = Unit::Share, .widthInDigits = 9, .combine = Combine::Ratio, .numberOfCosts = &CostSums::rooflineShare},
        {.key = "bound", .title = "Bound", .help = "Whether the device's compute or its memory is the lower roof",
         .unit = Unit::Text, .combine = Combine::Ratio, .textOfCosts = &CostSums::bound},
        {.key = "flops_per_byte", .title = "Flops/B", .help = "Arithmetic intensity: flops over accessed bytes",
         .unit = Unit::Rate, .widthInDigits = 9, .combine = Combine::Ratio, .numberOfCosts = &CostSums::flopsPerByte},
        {.key = "accessed_bytes", .title = "Accessed",
         .help = "The least that the ops with a formula must read and write. It is not measured traffic",
         .unit = Unit::Bytes, .numberOfCosts = &CostSums::accessedBytes},
        {.key = "runs_without_flops", .title = "No flops",
         .help = "Runs of matmuls, convolutions and attention whose flops are unknown",
         .numberOfCosts = &CostSums::runsWithoutFlops},
    };
}
// clang-format on

} // namespace

KernelDigest digestOfKernel(const Profile& profile, SliceId slice)
{
    return {.name = std::string(profile.strings[profile.kernelNameOf(slice)]),
            .shortName = shortName(profile, slice),
            .kernelClass = kernelClass(profile, slice),
            .grid = grid(profile, slice),
            .block = block(profile, slice),
            .registers = registers(profile, slice),
            .sharedMemoryBytes = sharedMemoryBytes(profile, slice),
            .occupancy = occupancyOf(profile, slice)};
}

void addToDigest(const Profile& profile, SliceId slice, KernelStep& step)
{
    step.lengths.push_back(profile.slices.self[slice]);
    if (const Number delay = launchDelayMicros(profile, slice)) {
        step.delayMicros += *delay;
        ++step.delayCount;
    }
    if (const std::optional<std::int64_t> bytes = copiedBytesOf(profile, slice))
        step.copiedBytes = step.copiedBytes.value_or(0) + static_cast<double>(*bytes);
}

bool canMeasure(const Profile& profile, const Measure& measure)
{
    if (!profile.isReduced() || measure.figure)
        return true;
    if (measure.isInDigest != nullptr && !std::ranges::all_of(profile.digests, measure.isInDigest))
        return false;
    return measure.isKeptInDigests();
}

std::span<const Measure> measures()
{
    static const std::vector<Measure> kMeasures = [] {
        std::vector<Measure> all = listMeasures();
        for (const std::vector<Measure>& more : {listRowMeasures(), listCostMeasures()})
            all.insert(all.end(), more.begin(), more.end());
        return all;
    }();
    return kMeasures;
}

const Measure& wallMeasure()
{
    static const Measure& kWall = *measureWithKey(kWallKey);
    return kWall;
}

const Measure& runsWithoutFlopsMeasure()
{
    static const Measure& kMeasure = *measureWithKey("runs_without_flops");
    return kMeasure;
}

const Measure* measureWithKey(std::string_view key)
{
    for (const Measure& measure : measures()) {
        if (measure.key == key)
            return &measure;
    }
    return nullptr;
}

std::string formatted(Unit unit, double value)
{
    if (unit == Unit::Micros)
        return units::time(value);
    if (unit == Unit::Bytes)
        return units::bytes(value);
    if (unit == Unit::Share)
        return units::percent(value);
    return unit == Unit::Rate ? units::rate(value) : units::count(value);
}

} // namespace opscope
