#pragma once

#include "base/progress.h"

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// Says where a TensorFlow checkpoint keeps one tensor, and what the tensor is like.
struct StoredTensor {
    /// Reads a `BundleEntryProto`. Throws `FileError` if it is damaged.
    explicit StoredTensor(std::string_view entry);
    /// Says whether the entry is that of a tensor which is stored in parts, each under another name.
    static bool isSliced(std::string_view entry);

    /// The number of the elements' type in TensorFlow's `DataType`.
    std::int64_t type = 0;
    std::vector<std::uint64_t> shape;
    std::uint64_t shard = 0;
    std::uint64_t offsetBytes = 0;
    std::uint64_t bytes = 0;
    std::uint32_t maskedChecksum = 0;
};

/// Reads the tensor from its `shard`, and returns its values as tfprof prints them: in nested brackets, and cut after
/// 10,000 characters. Throws `FileError` with the reason if they cannot be shown, or are not those that were saved.
std::string valuesOf(const StoredTensor& tensor, std::istream& shard, const Progress& progress);

} // namespace opscope
