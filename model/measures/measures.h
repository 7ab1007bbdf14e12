#pragma once

#include "measures/cost_sums.h"
#include "measures/figures.h"
#include "profile/profile.h"

namespace opscope {

enum class Unit : std::uint8_t { Micros, Bytes, Count, Share, Rate, Text };

/// Says how the values of a row's slices become the value of the row.
enum class Combine : std::uint8_t {
    /// Adds the values up. A sum follows the step choice as times do, and has a total over the rows below.
    Sum,
    Maximum,
    /// Takes the middle value, or the mean of the middle two for an even number of slices.
    Median,
    /// Takes the smallest value that at least 99% of the slices do not exceed.
    Percentile99,
    Mean,
    /// Takes the mean in which each value is weighted by the time of its slice.
    MeanByTime,
    /// Counts the different values.
    Distinct,
    /// Takes the value of one slice, from the kernel and launch configuration that hold most of the row's time.
    Typical,
    /// Works the value out from the row's `CostSums`.
    Ratio,
};

class Samples;
struct KernelDigest;
struct KernelStep;

/// Refers to what a digest has kept of the slices of one kernel and launch configuration in one step.
struct DigestedSlices {
    const KernelDigest& kernel;
    const KernelStep& step;
    /// The unit of `step.lengths`, which are in the digest's own ticks.
    std::int64_t ticksPerMicro = 1;
    /// The sum of `step.lengths`, in the profile's ticks.
    Ticks ticks = 0;
    /// A number for the launch configuration. Equal configurations have equal numbers, whatever their rank.
    std::size_t configNumber = 0;
};

/// Describes something that can be said about a row. Once a measure is in the registry it is a column, a key of
/// `-select` and `-order_by`, a field of JSON and CSV, and has a baseline, in every view.
struct Measure {
    /// The measure's name in `-select`, `-order_by` and the window's settings.
    std::string_view key;
    /// The measure's name in JSON and CSV. It is empty if that name is the key.
    std::string_view field;
    /// `title` and `help` are the column's heading and the explanation that the user sees.
    std::string_view title;
    std::string_view help;
    Unit unit = Unit::Count;
    int widthInDigits = 10;

    /// The figure, if the measure is one of tfprof's sums, which every report has. Any other measure is computed only
    /// when it is asked for, in the way that the fields below describe.
    std::optional<Figure> figure;
    Combine combine = Combine::Sum;
    /// Says whether only an accelerator's slices have a value.
    bool isOfKernels = false;
    /// Says whether the value is the length of the critical path that a row owns, which no slice can tell by itself.
    bool isWallTime = false;
    /// Says whether the value comes from the blocks that a row holds at some moment, rather than from its slices.
    bool isOfMemory = false;
    /// Says whether the value describes the siblings that a row was merged from.
    bool isOfRepeats = false;
    /// Says whether the value comes from a checkpoint.
    bool isOfVariables = false;
    /// Returns one slice's value in `unit`, or none if it was not recorded. A row with no value at all is "not
    /// recorded".
    std::optional<double> (*numberOf)(const Profile&, SliceId) = nullptr;
    /// Returns one slice's text, or an empty one if it was not recorded. A measure of `Unit::Text` with
    /// `Combine::Typical` has this in place of `numberOf`.
    std::string (*textOf)(const Profile&, SliceId) = nullptr;

    /// `addDigested` and `digestedText` read from a digest what `numberOf` and `textOf` read from slices. A reduced job
    /// refuses a measure that has neither.
    void (*addDigested)(const DigestedSlices&, Samples&) = nullptr;
    std::string KernelDigest::*digestedText = nullptr;
    /// Digests that earlier releases wrote may lack the values. If this is set, it points to the flag that says whether
    /// a digest has them.
    bool RankDigest::*isInDigest = nullptr;
    /// A measure of flops or bytes has `numberOfCosts` or `textOfCosts` in place of `numberOf` or `textOf`.
    double (CostSums::*numberOfCosts)() const = nullptr;
    std::string (CostSums::*textOfCosts)() const = nullptr;

    /// Says whether the measure tells apart rows that have the same name. Only a view's own measures set this.
    bool identifiesRow = false;
    /// The key of another of the view's own measures, or empty. In a row where that measure is not 0, this one is
    /// marked as a lower bound. Only a view's own measures set this.
    std::string_view lowerBoundUnlessZero;

    bool isOfCosts() const { return numberOfCosts != nullptr || textOfCosts != nullptr; }
    bool isKeptInDigests() const { return addDigested != nullptr || digestedText != nullptr; }
    std::string_view fieldName() const { return field.empty() ? key : field; }
};

/// Returns the registry of measures. It opens with tfprof's sums, in the order of `Figure`.
std::span<const Measure> measures();
inline std::span<const Measure> figureMeasures()
{
    return measures().first(kFigureCount);
}
inline const Measure& measureOf(Figure figure)
{
    return measures()[static_cast<std::size_t>(figure)];
}
inline constexpr std::string_view kWallKey = "wall_micros";
const Measure& wallMeasure();
inline constexpr std::string_view kCopyRateKey = "copy_gb_per_s";
inline constexpr std::string_view kLiveKey = "live_bytes";
inline constexpr std::string_view kGrowthKey = "growth_bytes";
inline constexpr std::string_view kRepeatsKey = "repeats";
inline constexpr std::string_view kRepeatMeanKey = "repeat_mean_micros";
inline constexpr std::string_view kRepeatSpreadKey = "repeat_spread_micros";
inline constexpr std::string_view kOddRepeatKey = "odd_repeat";
inline constexpr std::string_view kOddRepeatTimeKey = "odd_repeat_micros";
inline constexpr std::string_view kTensorValueKey = "tensor_value";
/// Returns the measure that counts the executions whose flops are unknown. Where it is above 0, a row's flops are a
/// lower bound.
const Measure& runsWithoutFlopsMeasure();
/// `digestOfKernel` and `addToDigest` keep in a digest what the measures need of a kernel's slice. The first returns
/// what all slices of its launch configuration share, and the second adds what differs from slice to slice.
KernelDigest digestOfKernel(const Profile& profile, SliceId slice);
void addToDigest(const Profile& profile, SliceId slice, KernelStep& step);

/// Says whether a measure of the registry can be worked out. That is always so unless the job was reduced.
bool canMeasure(const Profile& profile, const Measure& measure);

/// Returns the measure of the registry that has this key, or null if there is none.
const Measure* measureWithKey(std::string_view key);

/// Returns the value as a report prints it, such as `1.25ms`, `3.00KB`, `12.00k` or `12.5%`.
std::string formatted(Unit unit, double value);
inline std::string formatted(Figure figure, double value)
{
    return formatted(measureOf(figure).unit, value);
}

} // namespace opscope
