#pragma once

#include <memory>
#include <optional>

namespace opscope {

/// Holds the numbers of one group or one moving window of SQL. Their memory counts towards the limit of a query.
class PercentileValues {
public:
    PercentileValues();
    ~PercentileValues();

    void add(double value);
    void removeOldest();
    /// Returns `interpolatedPercentileOf` the numbers, or none if there are none. `percent` must always be the same.
    std::optional<double> percentile(double percent);

private:
    struct Storage;
    std::unique_ptr<Storage> m_storage;
};

} // namespace opscope
