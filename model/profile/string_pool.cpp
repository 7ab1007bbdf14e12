#include "profile/string_pool.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <memory_resource>

namespace opscope {

struct StringPool::Storage {
    std::pmr::monotonic_buffer_resource bytes;
    absl::flat_hash_map<std::string_view, StringId> ids;
};

StringPool::StringPool() : m_storage(std::make_unique<Storage>()) {}

StringPool::StringPool(const StringPool& other) : StringPool()
{
    for (const std::string_view text : other.m_views)
        intern(text);
}

StringPool::StringPool(StringPool&&) noexcept = default;
StringPool& StringPool::operator=(StringPool&&) noexcept = default;
StringPool::~StringPool() = default;

StringId StringPool::intern(std::string_view text)
{
    if (text.empty())
        return {};
    const auto entry = m_storage->ids.lazy_emplace(text, [&](const auto& construct) {
        auto* copy = static_cast<char*>(m_storage->bytes.allocate(text.size(), 1));
        std::copy(text.begin(), text.end(), copy);
        const std::string_view kept(copy, text.size());
        construct(kept, m_views.add(kept));
    });
    return entry->second;
}

StringId StringPool::find(std::string_view text) const
{
    const auto entry = m_storage->ids.find(text);
    return entry == m_storage->ids.end() ? StringId() : entry->second;
}

} // namespace opscope
