#pragma once

#include "sql/connection.h"

namespace opscope {

/// Adds each of `sqlTables` to the connection, as a virtual table that cannot be written.
void addTables(SqlConnection& connection);

} // namespace opscope
