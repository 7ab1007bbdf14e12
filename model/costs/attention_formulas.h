#pragma once

#include "costs/call.h"
#include "costs/cost.h"

namespace opscope {

/// Says where a fused attention op has its arguments, by their positions.
struct AttentionArguments {
    /// The forward pass starts with the queries, keys and values. The backward pass has the gradient before them.
    bool isBackward = false;
    /// This axis of the tensors counts the tokens.
    int tokenAxis = 2;
    /// This argument is 0 unless the attention is causal.
    std::uint32_t causal = 0;
    /// This argument and the next say how many keys a query sees before its own place, and how many after it.
    std::optional<std::uint32_t> windowSides;
    /// This argument says how many keys a causal query sees, its own place included.
    std::optional<std::uint32_t> windowSize;
    /// If one of these tensors is given, it holds the lengths of the sequences, which are not recorded.
    std::array<std::optional<std::uint32_t>, 2> lengths;
    /// If this tensor is given, the keys and values are a cache, of which it names the pages that are used.
    std::optional<std::uint32_t> pages;
};

Cost attentionCost(const Call& call, const AttentionArguments& arguments);

} // namespace opscope
