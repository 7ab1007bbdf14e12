#include "analysis/findings/inspection.h"

namespace opscope {

std::vector<Finding> findCpuOps(const Inspection& inspection)
{
    // Shorter runs are the framework's own steps rather than work that an accelerator could take over.
    constexpr double kShortestRunMicros = 100;

    std::vector<Finding> findings;
    for (const auto& [type, figures] : inspection.hostOnlyTypes()) {
        const double micros = inspection.micros(figures);
        const double runs = inspection.period.scale()(figures, Figure::Runs);
        const double share = inspection.shareOfOps(figures);
        if (share < kNotableShare || micros < kShortestRunMicros * runs)
            continue;
        Link link = inspection.linkToTypes({type});
        link.words.insert(link.words.end(), {"-group_by", "device"});
        findings.push_back({
            .kind = "cpu_op",
            .title = fmt::format("{} runs on the CPU", inspection.profile.strings[type]),
            .evidence = fmt::format("It takes {} there, {} of all op time, although an accelerator is present.",
                                    inspection.summary.describe(micros), wholePercent(share)),
            .advice = "Place it on the accelerator, or replace it with ops that have an accelerator kernel.",
            .microsAtStake = micros,
            .link = link,
        });
    }
    return findings;
}

} // namespace opscope
