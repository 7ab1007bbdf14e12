#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace opscope {

/// Holds the parts of an NVTX or ROCTx range's text. For example, PyTorch's `emit_nvtx` writes
/// `aten::mm, seq = 7, op_id = 31, sizes = [[2, 3]]`.
struct RangeText {
    std::string_view name;
    std::optional<std::int64_t> sequenceNumber;
    std::optional<std::int64_t> opId;
    /// Holds the inputs' sizes as they were written. It is empty if the text has none.
    std::string_view sizes;

    bool isFromPyTorch() const { return sequenceNumber || opId || !sizes.empty(); }
    /// Says whether the range is one of PyTorch's operators, rather than a range that somebody named.
    bool isOperator() const;
};

/// Splits a range's text into its parts. The result points into `text`.
RangeText parseRangeText(std::string_view text);

} // namespace opscope
