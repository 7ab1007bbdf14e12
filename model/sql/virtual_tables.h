#pragma once

#include "sql/connection.h"

namespace opscope {

/// Adds each of `sqlTables` to the connection, as a virtual table that cannot be written, and each of `sqlAliases` as a
/// view.
void addTables(SqlConnection& connection);

} // namespace opscope
