#pragma once

#include "profile/ids.h"

#include <memory>
#include <string_view>

namespace opscope {

/// Keeps each distinct string once. Ids count from 0 in order of arrival, and the id of the empty string is none. Views
/// stay valid for the life of the pool.
class StringPool {
public:
    StringPool();
    StringPool(const StringPool&) = delete;
    StringPool& operator=(const StringPool&) = delete;
    StringPool(StringPool&&) noexcept;
    StringPool& operator=(StringPool&&) noexcept;
    ~StringPool();

    StringId intern(std::string_view text);
    /// Gives an id to text that is kept elsewhere and must outlast the pool. `intern` and `find` do not see that text.
    StringId borrow(std::string_view text) { return text.empty() ? StringId() : m_views.add(text); }
    StringId find(std::string_view text) const;
    /// Returns the text of `id`. Even for none the view's data is not null, since the C library may not be given null.
    std::string_view operator[](StringId id) const { return id ? m_views[id] : std::string_view(""); }
    std::size_t size() const { return m_views.size(); }

private:
    struct Storage;
    std::unique_ptr<Storage> m_storage;
    Column<StringId, std::string_view> m_views;
};

} // namespace opscope
