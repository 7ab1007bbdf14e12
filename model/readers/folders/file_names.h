#pragma once

#include <string>

/// Tells what a file's name says about it, for when its content does not say.
namespace opscope {

/// Returns the rank that a path names: `rank3` for `rank_3.json` or `rank3/trace.json`, and `TP-0` for
/// `17-TP-0.trace.json`. The result is empty if the path names none.
std::string rankInPath(const std::string& path);

/// Returns `worker3` for a file such as `worker3.1619499959628.pt.trace.json`, or an empty text. Independent runs are
/// named that way too, so it is a rank only with further evidence.
std::string workerInName(const std::string& path);

/// Says whether a file's name suggests a rank's trace. Such a file is worth a note if it cannot be read.
bool isNamedLikeTrace(const std::string& path);

} // namespace opscope
