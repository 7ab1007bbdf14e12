#pragma once

#include "query/figures/list_builder.h"
#include "ranks/job.h"

#include <variant>

namespace opscope {

/// Builds the flat list of a view that has measures of its own.
class OwnRows {
public:
    /// A number is NaN, and a text empty, if it was not recorded.
    using Value = std::variant<double, std::string>;

    OwnRows(MeasuredTree& measured, const Period& period, const Progress& progress);

    /// The job, with its ranks' parts cut to the period. Throws `UsageError` if a reduced job cannot be.
    const Job& job() const { return *m_job; }

    /// `values` follow the order of the view's measures. `micros` and `runCount` are what minimums and comparisons go
    /// by.
    NodeId add(std::string_view name, double micros, double runCount, const std::vector<Value>& values);
    /// Says that `slice` is one of those that the row stands for.
    void place(SliceId slice, NodeId row);
    void finish();

private:
    MeasuredTree& m_measured;
    std::shared_ptr<const Job> m_job;
    ListBuilder m_list;
    std::set<std::pair<NodeId, OpId>> m_members;
};

} // namespace opscope
