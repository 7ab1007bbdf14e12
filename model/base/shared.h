#pragma once

#include <cassert>
#include <memory>

namespace opscope {

/// Holds a large table that the copies of its owner share instead of copying. Reading it looks like reading the table
/// itself. Changing it goes through `edit`, which is allowed only until the first copy is made.
template <class Table>
class Shared {
public:
    Table& edit()
    {
        assert(m_table.use_count() == 1);
        return *m_table;
    }
    /// Gives this holder a copy of its own, which it may then edit.
    void unshare() { m_table = std::make_shared<Table>(*m_table); }

    const Table& operator*() const { return *m_table; }
    const Table* operator->() const { return m_table.get(); }

    template <class Key>
    decltype(auto) operator[](Key key) const
    {
        return (**this)[key];
    }
    auto begin() const { return (*this)->begin(); }
    auto end() const { return (*this)->end(); }
    auto ids() const { return (*this)->ids(); }
    std::size_t size() const { return m_table->size(); }
    bool empty() const { return m_table->empty(); }

private:
    std::shared_ptr<Table> m_table = std::make_shared<Table>();
};

} // namespace opscope
