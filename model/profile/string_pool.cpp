#include "profile/string_pool.h"

#include <absl/container/flat_hash_set.h>
#include <algorithm>
#include <memory_resource>

namespace opscope {

struct StringPool::Storage {
    /// An entry of the index. It holds no text, which makes the index a third of the size. It holds the hash, so that
    /// the index can grow without reading any text.
    struct Indexed {
        std::uint32_t hash = 0;
        StringId id;
    };

    /// A text to be found among `texts`.
    struct Sought {
        Sought(std::string_view sought, const Column<StringId, std::string_view>& among)
            : hash(static_cast<std::uint32_t>(absl::HashOf(absl::string_view(sought.data(), sought.size())))),
              text(sought), texts(among)
        {
        }

        std::uint32_t hash;
        std::string_view text;
        const Column<StringId, std::string_view>& texts;
    };

    struct StoredHash {
        using is_transparent = void;

        /// The table takes bits from both ends of the result, and an odd factor spreads the 32 over all of it.
        std::size_t operator()(const auto& key) const { return key.hash * std::uint64_t{0x9E37'79B9'7F4A'7C15}; }
    };

    struct SameText {
        using is_transparent = void;

        bool operator()(Indexed a, Indexed b) const { return a.id == b.id; }
        bool operator()(Indexed known, const Sought& sought) const
        {
            return known.hash == sought.hash && sought.texts[known.id] == sought.text;
        }
    };

    std::pmr::monotonic_buffer_resource bytes;
    absl::flat_hash_set<Indexed, StoredHash, SameText> index;
};

StringPool::StringPool() : m_storage(std::make_unique<Storage>()) {}

StringPool::StringPool(StringPool&&) noexcept = default;
StringPool& StringPool::operator=(StringPool&&) noexcept = default;
StringPool::~StringPool() = default;

StringId StringPool::intern(std::string_view text)
{
    if (text.empty())
        return {};
    const Storage::Sought sought(text, m_views);
    const auto entry = m_storage->index.lazy_emplace(sought, [&](const auto& construct) {
        auto* copy = static_cast<char*>(m_storage->bytes.allocate(text.size(), 1));
        std::copy(text.begin(), text.end(), copy);
        construct(Storage::Indexed{sought.hash, m_views.add({copy, text.size()})});
    });
    return entry->id;
}

StringId StringPool::find(std::string_view text) const
{
    const auto entry = m_storage->index.find(Storage::Sought(text, m_views));
    return entry == m_storage->index.end() ? StringId() : entry->id;
}

} // namespace opscope
