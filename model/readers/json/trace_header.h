#pragma once

#include "profile/ranks.h"

#include <map>
#include <optional>
#include <string>

namespace opscope {

/// What a Chrome trace says outside its events. All of it is optional, and may come before or after them.
struct TraceHeader {
    struct StatedGpu {
        std::string model;
        /// Without its model, which has not been interned yet.
        Gpu properties;
    };

    /// The epoch time that timestamps count from.
    std::int64_t baseNanos = 0;
    std::optional<std::int64_t> rank;
    std::int64_t worldSize = 0;
    std::string host;
    /// By the index that the GPU's events state.
    std::map<std::int64_t, StatedGpu> gpus;
    /// The text of the member `opscope`, if the trace is an export. It may be damaged.
    std::optional<std::string> exportTables;
};

/// Where the value of the first member called `key` starts in `json`, at or after `from`; `json::kNowhere` if there is
/// none. The text around it may be damaged or cut short.
std::size_t findMember(std::string_view json, std::string_view key, std::size_t from = 0);

/// `json` is any part of a trace outside its events. Each member is parsed on its own, so damage elsewhere, such as the
/// Windows path that PyTorch writes unescaped as `traceName`, costs nothing.
TraceHeader parseTraceHeader(std::string_view json);

} // namespace opscope
