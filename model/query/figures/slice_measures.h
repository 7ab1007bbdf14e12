#pragma once

#include "query/measured_tree.h"

/// This file computes the measures beyond tfprof's figures. They take a pass over the slices, so only the wanted
/// ones are computed.
namespace opscope {

/// Returns the measures that the view always has, and those that are selected or sorted by, in the registry's order.
std::vector<const Measure*> wantedMeasures(const View& view, const Options& options);

/// Returns the keys of the measures that set rows against the hardware's limits, with the most telling first.
std::vector<std::string_view> rateKeys();

/// Adds the values of the `wanted` measures to `measured`. Throws `Cancelled`.
void addSliceMeasures(MeasuredTree& measured, const std::vector<const Measure*>& wanted, const Period& period,
                      const Options& options, const Progress& progress);

} // namespace opscope
