#pragma once

#include "measures/cost_sums.h"
#include "profile/profile_index.h"
#include "query/options.h"
#include "steps/period.h"

namespace opscope {

/// Describes how long some single slices are.
struct Lengths {
    Lengths() = default;
    Lengths(const Profile& profile, std::vector<Ticks> ticks);

    std::size_t count = 0;
    double shortestMicros = 0;
    double medianMicros = 0;
    double meanMicros = 0;
    double longestMicros = 0;
    /// Counts the slices in bins of equal width, from the shortest length to the longest.
    std::vector<double> histogram;
};

/// Holds all that is known about a set of ops in one period.
struct OpDetails {
    /// The time and the count are per step if the period is a mean, as the figures are.
    struct Timed {
        std::string name;
        double micros = 0;
        double count = 0;
        /// Names one of the slices that were summed. It is none for a type.
        SliceId example;
    };

    std::string period;
    Figures figures;
    Scale scale;
    /// Lists the figures that the whole recording lacks, which is not the same as their being 0.
    std::set<Figure> unrecorded;
    /// The op types are sorted longest first and cut to a few. So are `shapes`, `kernels` and `launches`.
    std::vector<Timed> types;
    std::vector<std::string_view> devices;
    /// The shapes are empty unless the selection's own ops are of one type, since those of several cannot be compared.
    std::vector<Timed> shapes;
    std::vector<Timed> kernels;
    /// Lists the launch configurations in words. It is empty unless the slices were chosen one by one, as those of one
    /// kernel are.
    std::vector<Timed> launches;

    /// The lengths are those of the kernels if there are any, and otherwise those of the host's slices.
    Lengths lengths;
    bool slicesAreKernels = false;
    /// Says whether the lengths come from several steps, whereas `figures` is a mean over those steps.
    bool slicesSpanSteps = false;
    /// Holds the ops' time in every step of the recording, whatever the period is.
    std::vector<double> microsPerStep;

    /// The lead is the op with the most time, and is never none. `producers` and `consumers` are its neighbours.
    OpId lead;
    std::vector<OpId> producers;
    std::vector<OpId> consumers;

    /// Holds what a checkpoint has for the op with the scope's own name, or else for the lead. It may be empty.
    std::string_view values;

    /// The costs are summed over the period's steps, so only their ratios should be shown.
    CostSums costs;
};

/// Returns the details of `ops`, which must not be empty. With a `scope`, the runs, shapes and lengths are those of the
/// ops that have exactly that name, if there are any, and not those of all the ops inside them.
OpDetails describeOps(const ProfileIndex& index, const std::vector<OpId>& ops, const Options& options,
                      PathId scope = {});

/// Returns the details of some slices, whose figures are only times and counts. The result is none if the period holds
/// none of the slices.
std::optional<OpDetails> describeSlices(const ProfileIndex& index, const std::vector<SliceId>& slices,
                                        const Options& options);

/// Returns the kernel's launch configuration in words, or an empty string if it was not recorded. An example is
/// `grid 132x1x1, block 384x1x1, 168 registers, 231.42KB shared, 18.8% occupancy`.
std::string describeLaunch(const Profile& profile, SliceId slice);

/// Returns the top-level members of a slice's arguments, as pairs of a key and its value as text.
std::vector<std::pair<std::string, std::string>> argumentsOf(const Profile& profile, SliceId slice);

} // namespace opscope
