#pragma once

#include "base/column.h"

#include <algorithm>

namespace opscope {

/// A column of ids in which long ranges are none, such as the launchers of slices, which only kernels have. It is kept
/// in pages, and a page takes no memory until one of its values is set. It has no end: what was never set is none.
template <class IdType, class Value>
class SparseColumn {
public:
    Value operator[](IdType id) const
    {
        const std::size_t page = id.index / kPageSize;
        return page < m_pages.size() && !m_pages[page].empty() ? m_pages[page][id.index % kPageSize] : Value();
    }

    void set(IdType id, Value value)
    {
        const std::size_t page = id.index / kPageSize;
        if (page >= m_pages.size() || m_pages[page].empty()) {
            if (!value)
                return;
            addPage(page);
        }
        m_pages[page][id.index % kPageSize] = value;
    }

    /// Says whether the column has no pages, because no value but none was ever set.
    bool isUnused() const
    {
        return std::ranges::all_of(m_pages, [](const std::vector<Value>& page) { return page.empty(); });
    }
    /// Lets several threads set values below `count` at once, as long as each keeps to its own `Chunks`.
    void prepareForChunks(std::size_t count) { m_pages.resize(std::max(m_pages.size(), count / kPageSize + 1)); }
    /// Sets all values from `first` on to none.
    void clearFrom(IdType first)
    {
        m_pages.resize(std::min(m_pages.size(), first.index / kPageSize + 1));
        for (IdType id = first; id.index / kPageSize < m_pages.size(); ++id.index)
            set(id, {});
    }

private:
    static constexpr std::size_t kPageSize = kChunkAlignment;

    void addPage(std::size_t page)
    {
        if (page >= m_pages.size())
            m_pages.resize(page + 1);
        m_pages[page].resize(kPageSize);
    }

    std::vector<std::vector<Value>> m_pages;
};

} // namespace opscope
