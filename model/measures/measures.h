#pragma once

#include "measures/cost_sums.h"
#include "measures/figures.h"
#include "profile/profile.h"

namespace opscope {

enum class Unit : std::uint8_t { Micros, Bytes, Count, Share, Rate, Text };

/// How the values of a row's runs become the value of the row.
enum class Combine : std::uint8_t {
    /// It follows the step choice as times do, and has a total over the rows below.
    Sum,
    Maximum,
    /// The mean of the middle two, for an even number of runs.
    Median,
    /// The smallest value that at least 99% of the runs do not exceed.
    Percentile99,
    Mean,
    /// The sum of each value times its run's time, over the sum of those times.
    MeanByTime,
    /// The number of different values.
    Distinct,
    /// That of one run, from the kernel and launch configuration that hold most of the row's time.
    Typical,
    /// It is worked out from the row's `CostSums`.
    Ratio,
};

class Samples;
struct KernelDigest;
struct KernelStep;

/// What a digest has kept of the runs of one kernel and launch configuration in one step.
struct DigestedSlices {
    const KernelDigest& kernel;
    const KernelStep& step;
    /// This is the unit of the step's lengths.
    std::int64_t ticksPerMicro = 1;
    /// This is the sum of those lengths, in the profile's ticks.
    Ticks ticks = 0;
    /// Equal launch configurations have equal numbers, whatever their rank.
    std::size_t configNumber = 0;
};

/// Something that can be said about a row. Once it is in the registry it is a column, a key of `-select` and
/// `-order_by`, a field of JSON and CSV, and has a baseline, in every view.
struct Measure {
    /// In `-select`, `-order_by` and the window's settings.
    std::string_view key;
    /// In JSON and CSV, where that is not the key.
    std::string_view field;
    /// These two are for people.
    std::string_view title;
    std::string_view help;
    Unit unit = Unit::Count;
    int widthInDigits = 10;

    /// Set for tfprof's sums, which every report has. Any other is computed only when it is asked for, as follows.
    std::optional<Figure> figure;
    Combine combine = Combine::Sum;
    /// Whether only an accelerator's runs have a value.
    bool isOfKernels = false;
    /// It is the length of the critical path that a row owns, which no run can tell by itself.
    bool isWallTime = false;
    /// It is about the blocks that a row holds at some moment, which no run can tell either.
    bool isOfMemory = false;
    /// One run's value in the unit, or none if it was not recorded. A row with no value at all is "not recorded".
    std::optional<double> (*numberOf)(const Profile&, SliceId) = nullptr;
    /// For `Unit::Text` with `Combine::Typical`. It is empty if it was not recorded.
    std::string (*textOf)(const Profile&, SliceId) = nullptr;

    /// These two read the same values from a digest. A reduced job refuses a measure that has neither.
    void (*addDigested)(const DigestedSlices&, Samples&) = nullptr;
    std::string KernelDigest::*digestedText = nullptr;
    /// Digests that earlier releases wrote may lack the values. If this is set, it says whether one has them.
    bool RankDigest::*isInDigest = nullptr;
    /// A measure of flops or bytes has one of these two in place of the two above.
    double (CostSums::*numberOfCosts)() const = nullptr;
    std::string (CostSums::*textOfCosts)() const = nullptr;

    /// These two are for a view's own measures. Rows with one name are told apart by the measures that identify them.
    bool identifiesRow = false;
    /// The key of another measure. Unless that is 0, this one is marked as a lower bound.
    std::string_view lowerBoundUnlessZero;

    bool isOfCosts() const { return numberOfCosts != nullptr || textOfCosts != nullptr; }
    bool isKeptInDigests() const { return addDigested != nullptr || digestedText != nullptr; }
    std::string_view fieldName() const { return field.empty() ? key : field; }
};

/// The registry of measures. It opens with tfprof's sums, in the order of `Figure`.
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
inline constexpr std::string_view kLiveKey = "live_bytes";
inline constexpr std::string_view kGrowthKey = "growth_bytes";
/// Where it is above 0, a row's flops are a lower bound.
const Measure& runsWithoutFlopsMeasure();
/// These two keep in a digest what the measures need of a kernel's run: what all runs of its launch configuration
/// share, and what differs from run to run.
KernelDigest digestOfKernel(const Profile& profile, SliceId slice);
void addToDigest(const Profile& profile, SliceId slice, KernelStep& step);

/// Says whether a measure of the registry can be worked out. That is always so unless the job was reduced.
bool canMeasure(const Profile& profile, const Measure& measure);

/// Null if `key` names no measure.
const Measure* measureWithKey(std::string_view key);

/// As in a report: `1.25ms`, `3.00KB`, `12.00k`, `12.5%`.
std::string formatted(Unit unit, double value);
inline std::string formatted(Figure figure, double value)
{
    return formatted(measureOf(figure).unit, value);
}

} // namespace opscope
