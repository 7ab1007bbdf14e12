#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace opscope {

/// The text of an NVTX or ROCTx range. PyTorch's `emit_nvtx` writes `aten::mm, seq = 7, op_id = 31, sizes = [[2, 3]]`.
struct RangeText {
    std::string_view name;
    std::optional<std::int64_t> sequenceNumber;
    std::optional<std::int64_t> opId;
    /// As it was written; empty if there is none.
    std::string_view sizes;

    bool isFromPyTorch() const { return sequenceNumber || opId || !sizes.empty(); }
    /// Whether it is one of PyTorch's operators, rather than a range that somebody named.
    bool isOperator() const;
};

/// The result points into `text`.
RangeText parseRangeText(std::string_view text);

} // namespace opscope
