#pragma once

#include "query/tables/table.h"

namespace opscope {

/// Returns every column that a view can have, for people or for programs, in the order of JSON and CSV. Scripts rely on
/// that order, so further measures come after all that tfprof's views have.
std::vector<TableColumn> allColumnsOf(const View& view);

/// Returns the columns that say how a row's time differs from the baseline.
std::vector<TableColumn> changeColumns();

} // namespace opscope
