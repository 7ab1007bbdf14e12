#pragma once

#include "query/figures/list_builder.h"
#include "ranks/job.h"

#include <variant>

namespace opscope {

/// Builds the flat list of a view that has measures of its own.
class OwnRows {
public:
    /// A value that was not recorded is NaN for a number, and empty for a text.
    using Value = std::variant<double, std::string>;

    OwnRows(MeasuredTree& measured, const Period& period, const Progress& progress);

    /// Returns the job, with its ranks' parts cut to the period. A reduced job always has all of its steps.
    const Job& job() const { return *m_job; }

    /// Adds a row. `values` follow the order of the view's measures. Minimums and comparisons go by
    /// `micros` and `runCount`.
    NodeId add(std::string_view name, double micros, double runCount, const std::vector<Value>& values);
    /// Records that `slice` is one of those that the row stands for.
    void place(SliceId slice, NodeId row);
    void finish();

private:
    MeasuredTree& m_measured;
    std::shared_ptr<const Job> m_job;
    ListBuilder m_list;
    std::set<std::pair<NodeId, OpId>> m_members;
};

} // namespace opscope
