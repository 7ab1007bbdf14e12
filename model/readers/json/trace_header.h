#pragma once

#include "profile/ranks.h"

#include <map>
#include <optional>
#include <string>

namespace opscope {

/// Holds what a Chrome trace says outside its events. All of it is optional, and may come before or after them.
struct TraceHeader {
    struct StatedGpu {
        std::string model;
        /// The properties leave out the model, whose name has not been interned yet.
        Gpu properties;
    };

    /// Holds the epoch time that timestamps count from, in nanoseconds.
    std::int64_t baseNanos = 0;
    std::optional<std::int64_t> rank;
    std::int64_t worldSize = 0;
    std::string host;
    /// Maps the index that a GPU's events state to that GPU.
    std::map<std::int64_t, StatedGpu> gpus;
    /// Holds the text of the member `opscope` if the trace is one of opscope's exports. The text may be damaged.
    std::optional<std::string> exportTables;
    /// Holds the text of what `opscope record` has added, if it made the trace. That text may be damaged too.
    std::optional<std::string> recorderData;
};

/// Returns where the value of the first member called `key` starts in `json`, at or after `from`, or `json::kNowhere`
/// if there is no such member. The text around it may be damaged or cut short.
std::size_t findMember(std::string_view json, std::string_view key, std::size_t from = 0);

/// Reads the header from `json`, which is any part of a trace outside its events. Each member is parsed on its own, so
/// damage elsewhere costs nothing. For example, PyTorch writes a path with unescaped backslashes as `traceName`.
TraceHeader parseTraceHeader(std::string_view json);

} // namespace opscope
