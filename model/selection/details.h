#pragma once

#include "measures/cost_sums.h"
#include "profile/profile_index.h"
#include "query/options.h"
#include "steps/period.h"

namespace opscope {

/// All that is known about a set of ops, in one period.
struct OpDetails {
    struct Timed {
        std::string name;
        double micros = 0;
        std::int64_t count = 0;
    };

    std::string period;
    Figures figures;
    Scale scale;
    /// The figures that the whole recording lacks, which is not the same as 0.
    std::set<Figure> unrecorded;
    /// Longest first, and cut to a few, like the lists below.
    std::vector<Timed> types;
    std::vector<std::string_view> devices;
    std::vector<Timed> shapes;
    std::vector<Timed> kernels;
    /// Launch configurations in words. Only where the runs were chosen one by one, as those of one kernel are.
    std::vector<Timed> launches;

    /// The lengths of single runs: of kernels if there are any, else of host runs.
    bool slicesAreKernels = false;
    /// They come from all steps, whereas `figures` is a mean.
    bool slicesSpanSteps = false;
    std::size_t sliceCount = 0;
    double shortestMicros = 0;
    double medianMicros = 0;
    double longestMicros = 0;
    /// Counts in equal parts from the shortest to the longest.
    std::vector<double> histogram;
    /// For every step of the recording.
    std::vector<double> microsPerStep;

    /// The op with the most time, which the two lists below are about. There always is one.
    OpId lead;
    std::vector<OpId> producers;
    std::vector<OpId> consumers;

    /// Summed over the period's steps, so only its ratios are for showing.
    CostSums costs;
};

/// `ops` must not be empty. With a `scope`, the runs are those of the ops that have just that name, and not those of
/// all the ops inside them.
OpDetails describeOps(const ProfileIndex& index, const std::vector<OpId>& ops, const Options& options,
                      PathId scope = {});

/// The same for some runs, whose figures are only times and counts. It gives none if the period holds none of them.
std::optional<OpDetails> describeSlices(const ProfileIndex& index, const std::vector<SliceId>& slices,
                                        const Options& options);

/// Such as `grid 132x1x1, block 384x1x1, 168 registers, 231.42KB shared, 18.8% occupancy`; empty if not recorded.
std::string describeLaunch(const Profile& profile, SliceId slice);

/// The top-level members of a slice's arguments, as text.
std::vector<std::pair<std::string, std::string>> argumentsOf(const Profile& profile, SliceId slice);

} // namespace opscope
