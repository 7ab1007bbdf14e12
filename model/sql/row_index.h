#pragma once

#include "base/groups.h"
#include "sql/table.h"

namespace opscope {

/// A range of integers, with both of its ends.
struct IntegerRange {
    std::int64_t least = std::numeric_limits<std::int64_t>::min();
    std::int64_t most = std::numeric_limits<std::int64_t>::max();
};

/// Finds a table's rows by the values of some columns, and by a range of one more. It holds only the numbers of rows,
/// in buckets by a hash of their values, so what it finds may include a few rows with other values.
class RowIndex {
public:
    /// `ordered` reads the column of the ranges, and may be null. Rows with a NULL in any column are left out. Throws
    /// `Cancelled`.
    RowIndex(std::size_t rowCount, std::span<const ColumnReader* const> equal, const ColumnReader* ordered,
             const Progress& progress);

    /// `values` and `ordered` must be of the columns that the index was built from.
    std::span<const std::uint32_t> find(std::span<const SqlValue> values, const ColumnReader* ordered,
                                        IntegerRange range) const;

private:
    using BucketId = Id<struct BucketTag>;

    /// The number of buckets is a power of two.
    std::size_t m_bucketCount;
    Groups<BucketId, std::uint32_t> m_rows;
};

/// Returns the rows in the order of their texts, of which NULL is the least. Rows with one text keep their order.
/// `read` must return no empty text. Throws `Cancelled`.
std::vector<std::uint32_t> sortedByText(std::span<const std::uint32_t> rows, const ColumnReader& read,
                                        bool isDescending, const Progress& progress);

} // namespace opscope
