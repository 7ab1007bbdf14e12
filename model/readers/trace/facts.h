#pragma once

#include "base/errors.h"
#include "profile/ids.h"
#include "readers/trace/argument_keys.h"

#include <bit>
#include <bitset>
#include <cstring>
#include <optional>
#include <utility>

namespace opscope {

/// Holds the offset in `Facts` at which an event's pairs start. It is none for an event that has no pairs.
using FactsId = Id<struct FactsTag>;

/// Stores the arguments that mappings have asked for, as a few pairs of key and value for each event. The value of a
/// text key is a `StringId`. A pair is a header of two bytes, and then as many bytes as its value needs, the lowest
/// first.
class Facts {
public:
    /// Adds a pair to the event that `finish` will end.
    void add(KeyId key, std::int64_t value)
    {
        if (m_size + kLongestPairBytes > m_bytes.size())
            grow();
        const auto magnitudeBits =
            static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(value < 0 ? ~value : value)));
        const Header header{.key = key, .furtherBytes = static_cast<std::uint16_t>(magnitudeBits / 8)};
        std::memcpy(&m_bytes[m_size], &header, sizeof header);
        std::memcpy(&m_bytes[m_size + sizeof header], &value, sizeof value);
        m_lastPair = m_size;
        m_size += header.pairBytes();
        m_usedKeys[key] = true;
    }

    /// Ends the current event, and returns the id of its pairs. Returns none if no pair was added.
    FactsId finish()
    {
        if (m_firstOfEvent == m_size)
            return {};
        Header last = headerAt(m_lastPair);
        last.endsEvent = 1;
        std::memcpy(&m_bytes[m_lastPair], &last, sizeof last);
        return FactsId(std::exchange(m_firstOfEvent, m_size));
    }

    void clear() { m_size = m_firstOfEvent = 0; }
    /// Makes room for `factor` times as many facts as there are.
    void reserve(double factor) { m_bytes.reserve(static_cast<std::size_t>(static_cast<double>(m_size) * factor)); }

    /// Calls `use(key, value)` for each pair of the event.
    template <class Use>
    void forEach(FactsId facts, Use use) const
    {
        if (!facts)
            return;
        for (std::size_t at = facts.index;; at += headerAt(at).pairBytes()) {
            use(KeyId{headerAt(at).key}, valueAt(at));
            if (headerAt(at).endsEvent != 0)
                return;
        }
    }

    /// Says whether any event has the key. A file uses only a few of all keys, so this saves most searches.
    bool mayHave(KeyId key) const { return m_usedKeys[key]; }

    std::optional<std::int64_t> number(FactsId facts, const NumberKey& key) const
    {
        const FactsId pair = lastPairWith(facts, key.id);
        return pair ? std::optional(valueAt(pair.index)) : std::nullopt;
    }

    StringId text(FactsId facts, const TextKey& key) const
    {
        const FactsId pair = lastPairWith(facts, key.id);
        return pair ? StringId(static_cast<std::size_t>(valueAt(pair.index))) : StringId();
    }

private:
    struct Header {
        std::uint16_t key : 12 = 0;
        /// The value has this many bytes after its first.
        std::uint16_t furtherBytes : 3 = 0;
        std::uint16_t endsEvent : 1 = 0;

        std::size_t pairBytes() const { return sizeof(Header) + 1 + furtherBytes; }
    };
    static constexpr std::size_t kLongestPairBytes = sizeof(Header) + sizeof(std::int64_t);
    static_assert(std::endian::native == std::endian::little);

    void grow()
    {
        constexpr std::size_t kStepBytes = 4096;
        if (m_size + kStepBytes >= kNoIndex)
            throw FileError("the arguments of its events that opscope uses pass the limit of 4 GB");
        m_bytes.resize(m_size + kStepBytes);
    }

    Header headerAt(std::size_t at) const
    {
        Header header;
        std::memcpy(static_cast<void*>(&header), &m_bytes[at], sizeof header);
        return header;
    }

    std::int64_t valueAt(std::size_t at) const
    {
        std::int64_t bits = 0;
        std::memcpy(&bits, &m_bytes[at + sizeof(Header)], sizeof bits);
        // Shifting up and back drops the bytes of the next pair, and extends the sign.
        const int spareBits = 56 - 8 * headerAt(at).furtherBytes;
        return bits << spareBits >> spareBits;
    }

    FactsId lastPairWith(FactsId facts, KeyId wanted) const
    {
        FactsId found;
        for (std::size_t at = facts.index; facts; at += headerAt(at).pairBytes()) {
            if (headerAt(at).key == wanted)
                found = FactsId(at);
            if (headerAt(at).endsEvent != 0)
                break;
        }
        return found;
    }

    /// The buffer extends at least eight bytes past the start of each value, so a value can always be read as 64 bits.
    std::vector<char> m_bytes;
    std::size_t m_size = 0;
    std::size_t m_firstOfEvent = 0;
    std::size_t m_lastPair = 0;
    std::bitset<kNoKey> m_usedKeys;
};

} // namespace opscope
