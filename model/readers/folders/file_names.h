#pragma once

#include <string>

/// What the name of a file says, where its content is silent.
namespace opscope {

/// The rank that a path names: `rank3` for `rank_3.json` or `rank3/trace.json`, `TP-0` for `17-TP-0.trace.json`. Empty
/// if it names none.
std::string rankInPath(const std::string& path);

/// Whether a file that cannot be read is worth a note, because it seems meant to be a rank's trace.
bool isNamedLikeTrace(const std::string& path);

} // namespace opscope
