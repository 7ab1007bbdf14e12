#include "ranks/heat.h"

#include "base/statistics.h"

namespace opscope {
namespace {

double valueOf(const Job::Part& part, Heat::Of figure)
{
    if (figure == Heat::Of::Wait)
        return part.waitMicros;
    if (figure == Heat::Of::Compute)
        return part.computeMicros;
    return figure == Heat::Of::Communication ? part.communicationMicros : part.wallMicros;
}

} // namespace

Heat::Heat(const Profile& profile, const Job& job, Of figure) : ranks(job.order)
{
    constexpr double kLeastShareOfStep = 0.1;
    constexpr std::size_t kMostCells = 4'000'000;
    for (const StepId step : profile.steps.ids()) {
        if ((steps.size() + 1) * ranks.size() <= kMostCells)
            steps.push_back(step);
    }
    if (steps.empty())
        steps.emplace_back();
    micros.assign(ranks.size() * steps.size(), NAN);

    std::vector<double> known;
    std::vector<double> walls;
    for (std::size_t row = 0; row < ranks.size(); ++row) {
        for (const Job::Part& part : job.members[ranks[row]].parts) {
            const std::size_t column = part.id ? part.id.index : 0;
            if (column >= steps.size() || steps[column] != part.id || std::isnan(valueOf(part, figure)))
                continue;
            micros[row * steps.size() + column] = known.emplace_back(valueOf(part, figure));
            walls.push_back(part.wallMicros);
        }
    }
    if (known.empty())
        return;
    medianMicros = medianOf(known);
    fullScaleMicros = kLeastShareOfStep * medianOf(std::move(walls));
    for (const double value : known)
        fullScaleMicros = std::max(fullScaleMicros, std::abs(value - medianMicros));
}

} // namespace opscope
