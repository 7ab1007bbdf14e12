#pragma once

#include <cstddef>

namespace opscope {

/// How to read. No figure depends on any of this.
struct ReadSettings {
    /// Slice arguments are only needed to show a selection or to export a timeline.
    bool keepArguments = true;
    std::size_t batchBytes = std::size_t{256} << 10;
    /// 0 means one for each core, up to as many as help.
    unsigned threads = 0;
    /// A lone file is one of a job's, so its rank needs a name even if it states none.
    bool isPartOfJob = false;
};

} // namespace opscope
