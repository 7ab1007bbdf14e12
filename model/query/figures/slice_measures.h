#pragma once

#include "query/measured_tree.h"

/// The measures beyond tfprof's figures. They take a pass over the runs, so only those that are wanted are computed.
namespace opscope {

/// Those that the view always has, and those that are selected or sorted by, in the order of the registry.
std::vector<const Measure*> wantedMeasures(const View& view, const Options& options);

/// The keys of the measures that set rows against the hardware's limits, most telling first.
std::vector<std::string_view> rateKeys();

/// Throws `Cancelled`.
void addSliceMeasures(MeasuredTree& measured, const std::vector<const Measure*>& wanted, const Period& period,
                      const Options& options, const Progress& progress);

} // namespace opscope
