#pragma once

#include "sql/connection.h"

namespace opscope {

/// Adds the functions that `sqlFunctions` describes.
void addFunctions(SqlConnection& connection);

} // namespace opscope
