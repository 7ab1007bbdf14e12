#pragma once

#include "query/options.h"
#include "query/view_tree.h"

namespace opscope {

/// Returns the tree that the index keeps under `key`, as `cachedTree` does. If the options merge repeats, a graph
/// replay in it has its layers below it, and siblings that differ only in a number are one node.
std::shared_ptr<const ViewTree> cachedTreeWithRepeats(const ProfileIndex& index, const std::string& key,
                                                      const Options& options, const Progress& progress,
                                                      const std::function<ViewTree()>& build);

} // namespace opscope
