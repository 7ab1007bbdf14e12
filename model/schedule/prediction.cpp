#include "schedule/prediction.h"

#include "base/unicode.h"
#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {

Bound boundOf(Activity activity)
{
    switch (activity) {
    case Activity::DeviceCompute:
    case Activity::Copy:
        return Bound::Accelerator;
    case Activity::Launching:
    case Activity::HostCompute:
    case Activity::Python:
        return Bound::Host;
    case Activity::Input:
        return Bound::Input;
    case Activity::Communication:
        return Bound::Communication;
    case Activity::Waiting:
        break;
    }
    return Bound::Waiting;
}

double microsOf(const WallSplit& split, Bound bound)
{
    double micros = 0;
    for (const ActivityName& name : kActivities)
        micros += boundOf(name.activity) == bound ? split[name.activity] : 0;
    return micros;
}

Bound boundOf(const WallSplit& split)
{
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
