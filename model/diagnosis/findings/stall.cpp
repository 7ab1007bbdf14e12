#include "diagnosis/findings/stall.h"

#include "base/statistics.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

std::optional<Stall> longestStall(const Inspection& inspection, const PieceTest& test)
{
    constexpr double kLeastFactor = 3;
    struct Runs {
        std::vector<double> micros;
        Stall longest;
    };
    const Profile& profile = inspection.profile;
    // Runs with other shapes or another grid are other work.
    absl::flat_hash_map<std::tuple<StringId, DetailsId, DeviceId>, Runs> runsOfKernel;
    inspection.forEachPiece([&](PieceId piece, double) {
        const Owner& owner = inspection.ownerOf(piece);
        if (owner.activity != Activity::DeviceCompute || !test(piece))
            return;
        const DeviceId device = profile.lanes[profile.slices.lane[owner.slice]].device;
        Runs& runs = runsOfKernel[{profile.kernelNameOf(owner.slice), profile.slices.details[owner.slice], device}];
        runs.micros.push_back(profile.micros(inspection.graph.pieces[piece].time.length()));
        if (runs.micros.back() > runs.longest.micros)
            runs.longest = {piece, runs.micros.back()};
    });

    std::optional<Stall> worst;
    const auto rank = [](const Stall& stall) { return std::pair(stall.lostMicros(), stall.piece); };
    for (auto& [kernel, runs] : runsOfKernel) {
        Stall stall = runs.longest;
        runs.micros.erase(std::ranges::find(runs.micros, stall.micros));
        if (runs.micros.empty())
            continue;
        stall.usualMicros = medianOf(runs.micros);
        const bool standsAlone = stall.micros > kLeastFactor * std::ranges::max(runs.micros);
        if (standsAlone && (!worst || rank(*worst) < rank(stall)))
            worst = stall;
    }
    return worst;
}

} // namespace opscope
