#include "schedule/prediction.h"

#include "base/unicode.h"
#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {

double microsOf(const WallSplit& split, Bound bound)
{
    switch (bound) {
    case Bound::Accelerator:
        return split[Activity::DeviceCompute] + split[Activity::Copy];
    case Bound::Host:
        return split[Activity::Launching] + split[Activity::HostCompute] + split[Activity::Python];
    case Bound::Input:
        return split[Activity::Input];
    case Bound::Communication:
        return split[Activity::Communication];
    case Bound::Waiting:
        break;
    }
    return split[Activity::Waiting];
}

Bound boundOf(const WallSplit& split)
{
    constexpr std::array kBounds{Bound::Accelerator, Bound::Host, Bound::Input, Bound::Communication, Bound::Waiting};
    return std::ranges::max(kBounds, {}, [&](Bound bound) { return microsOf(split, bound); });
}

std::string_view keyOf(Bound bound)
{
    constexpr auto kKeys = std::to_array<std::string_view>({"gpu", "host", "input", "communication", "waiting"});
    return kKeys[static_cast<std::size_t>(bound)];
}

std::string_view phraseOf(Bound bound)
{
    constexpr auto kPhrases =
        std::to_array<std::string_view>({"the GPU", "the host", "input", "communication", "waiting"});
    return kPhrases[static_cast<std::size_t>(bound)];
}

std::string describeMissingRanks(std::int64_t count)
{
    if (count == 0)
        return {};
    return fmt::format(" The recording lacks {} of the job, and waiting for {} counts as communication.",
                       units::counted(count, "rank"), count == 1 ? "it" : "them");
}

std::string describe(const Prediction& prediction)
{
    if (prediction.recordedMicros == 0)
        return "Nothing can be predicted, since no wall time was recorded here.";
    const double change = prediction.predictedMicros / prediction.recordedMicros - 1;
    std::string words =
        fmt::format("Predicted: {}{} instead of {} ({:+.1f}%).", units::time(prediction.predictedMicros),
                    prediction.isPerStep ? " a step" : "", units::time(prediction.recordedMicros), 100 * change);
    if (!prediction.nextOwner.empty()) {
        words += fmt::format(" It would then be bound by {}, with {} first.", phraseOf(boundOf(prediction.split)),
                             unicode::shortened(prediction.nextOwner, 80));
    }
    for (const std::string& regex : prediction.unmatched)
        words += fmt::format(" No row matches {}.", regex);
    return words + describeMissingRanks(prediction.missingRankCount);
}

} // namespace opscope
