#include "analysis/findings/inspection.h"

namespace opscope {

std::vector<Finding> findTinyKernels(const Inspection& inspection)
{
    constexpr double kTinyMicros = 10;
    // A longer gap has another cause than the launch.
    constexpr double kLongestLaunchGapMicros = 200;
    constexpr std::int64_t kFewestPerStep = 100;

    const Summary& summary = inspection.summary;
    const Profile& profile = inspection.profile;
    if (inspection.accelerators.empty())
        return {};
    const auto isTiny = [&](RunId run) { return profile.micros(profile.runs.duration[run]) < kTinyMicros; };
    std::int64_t kernels = 0;
    std::int64_t tiny = 0;
    inspection.period.forEachRun([&](RunId run, Ticks) {
        if (profile.runs.kind[run] != RunKind::Accelerator)
            return;
        ++kernels;
        if (isTiny(run))
            ++tiny;
    });

    Ticks longestWait = 0;
    for (const AcceleratorUse& use : inspection.accelerators) {
        Ticks wait = 0;
        for (const Gap& gap : use.gaps) {
            if (gap.next && isTiny(gap.next) && profile.micros(gap.time.length()) < kLongestLaunchGapMicros)
                wait += gap.time.length();
        }
        longestWait = std::max(longestWait, wait);
    }
    const bool areMany = tiny >= kFewestPerStep * summary.stepCount && 2 * tiny >= kernels;
    if (!areMany || !inspection.isNotable(longestWait))
        return {};
    return {{
        .kind = "tiny_kernels",
        .title = "Many kernels are too small to be worth their launch",
        .evidence =
            fmt::format("{} of {} kernels last under {}, and the accelerator waits {} for them.", units::grouped(tiny),
                        units::grouped(kernels), units::time(kTinyMicros), inspection.describeWallTime(longestWait)),
        .advice = "Fuse them with a compiler such as torch.compile or XLA, or replay them as a graph.",
        .microsAtStake = summary.perStep(longestWait),
        .link = {viewNamed("kernels"), {"-order_by", "runs"}},
        .explainsIdleTime = true,
    }};
}

} // namespace opscope
