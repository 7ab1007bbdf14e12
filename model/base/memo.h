#pragma once

#include "base/column.h"

#include <optional>

namespace opscope {

/// Keeps a result for each id, so that a costly test of a name runs once.
template <class IdType, class Value>
class Memo {
public:
    /// Returns the result for `id`, and calls `compute` if it is not known yet. `compute` must not use this memo. The
    /// result for an id that is none is not kept.
    template <class Compute>
    Value get(IdType id, Compute compute)
    {
        if (!id)
            return compute();
        std::optional<Value>& known = m_results.grownTo(id);
        if (!known)
            known = compute();
        return *known;
    }

private:
    Column<IdType, std::optional<Value>> m_results;
};

} // namespace opscope
