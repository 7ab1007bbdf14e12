#include "analysis/findings/inspection.h"

namespace opscope {
namespace {

/// Per step, the idle time that ops on the host and the findings so far account for.
double explainedMicros(const Inspection& inspection)
{
    double micros = 0;
    for (const auto& [type, figures] : inspection.hostOnlyTypes())
        micros += inspection.micros(figures);
    for (const Finding& cause : inspection.foundSoFar) {
        if (cause.explainsIdleTime)
            micros += cause.microsAtStake;
    }
    return micros;
}

} // namespace

/// Idleness is a symptom, so only the part without a known cause is at stake here.
std::vector<Finding> findLowUse(const Inspection& inspection)
{
    constexpr std::size_t kMostListed = 8;
    const Summary& summary = inspection.summary;
    std::vector<std::string> busyShares;
    Ticks leastIdle = summary.wall;
    for (const AcceleratorUse& use : inspection.accelerators) {
        const bool isMostlyIdle = 2 * use.idle > use.wall();
        if (!isMostlyIdle)
            continue;
        busyShares.push_back(
            fmt::format("{} {}", inspection.nameOf(use), wholePercent(1 - summary.shareOfWall(use.idle))));
        leastIdle = std::min(leastIdle, use.idle);
    }
    if (busyShares.empty())
        return {};
    busyShares.resize(std::min(busyShares.size(), kMostListed));

    const double explained = std::min(explainedMicros(inspection), summary.perStep(leastIdle));
    std::string evidence = fmt::format("Busy share of the {} wall time: {}.",
                                       units::time(summary.perStep(summary.wall)), fmt::join(busyShares, ", "));
    if (explained > 0)
        evidence +=
            fmt::format(" Ops on the CPU and other findings explain {} of the idle time.", units::time(explained));
    return {{
        .kind = "low_accelerator_use",
        .title = busyShares.size() == 1 ? "An accelerator is idle most of the time"
                                        : "Accelerators are idle most of the time",
        .evidence = evidence,
        .advice = "Look at what the host does in the idle gaps. Larger batches give each launch more work.",
        .microsAtStake = summary.perStep(leastIdle) - explained,
        .link = {&kGraphView},
    }};
}

} // namespace opscope
