#pragma once

#include "base/errors.h"

#include <cstdint>
#include <cstring>
#include <string_view>

/// Walks protobuf's wire format in place. Parsing into messages takes twenty times a file's size in memory, and
/// gives nothing for a file that is cut short.
namespace opscope::wire {

struct Damaged : FileError {
    Damaged() : FileError("its protobuf encoding is damaged") {}
};

enum class Type : std::uint8_t { Varint = 0, Fixed64 = 1, Bytes = 2, Fixed32 = 5 };

/// A tag and a length are each a varint of at most ten bytes.
inline constexpr std::size_t kLongestHeaderBytes = 24;

/// Takes a varint off the front of `rest`. Returns false if `rest` ends inside it.
[[gnu::always_inline]] inline bool takeVarint(std::string_view& rest, std::uint64_t& value)
{
    // Each byte holds seven bits of the value, lowest first, and its top bit says that another byte follows.
    constexpr std::size_t kLongestBytes = 10;
    if (!rest.empty() && static_cast<std::uint8_t>(rest[0]) < 0x80) {
        value = static_cast<std::uint8_t>(rest[0]);
        rest.remove_prefix(1);
        return true;
    }
    value = 0;
    for (std::size_t at = 0; at < rest.size(); ++at) {
        if (at == kLongestBytes)
            throw Damaged();
        const auto byte = static_cast<std::uint8_t>(rest[at]);
        value |= std::uint64_t{byte & 0x7fU} << (7 * at);
        if (byte < 0x80) {
            rest.remove_prefix(at + 1);
            return true;
        }
    }
    return false;
}

class Message;

struct Field {
    int number = 0;
    Type type = Type::Varint;
    /// Says whether the input ended inside this field. If so, `bytes` holds what there is of it.
    bool cut = false;
    /// Holds the value of a numeric field or, for `Type::Bytes`, the length that the field claims.
    std::uint64_t value = 0;
    std::string_view bytes;

    std::int64_t integer() const { return type == Type::Bytes ? 0 : static_cast<std::int64_t>(value); }
    inline Message message() const;

    /// Calls `use` for each number of a repeated field, packed or not.
    template <class Use>
    void forEachInteger(Use use) const
    {
        if (type != Type::Bytes)
            use(integer());
        std::uint64_t packed = 0;
        for (std::string_view rest = bytes; takeVarint(rest, packed);)
            use(static_cast<std::int64_t>(packed));
    }
};

/// Takes a field's tag and its value or length off the front of `rest`. Returns false if `rest` ends inside them.
[[gnu::always_inline]] inline bool takeHeader(std::string_view& rest, Field& field)
{
    std::uint64_t tag = 0;
    if (!takeVarint(rest, tag))
        return false;
    // A tag has 32 bits: the type in the lowest three, and above them the field's number, which is never 0.
    if (tag < 8 || tag >> 32 != 0)
        throw Damaged();
    field.number = static_cast<int>(tag >> 3);
    field.type = static_cast<Type>(tag & 7);
    field.bytes = {};
    if (field.type == Type::Varint || field.type == Type::Bytes)
        return takeVarint(rest, field.value);
    if (field.type != Type::Fixed64 && field.type != Type::Fixed32)
        throw Damaged();
    const std::size_t size = field.type == Type::Fixed64 ? 8 : 4;
    if (rest.size() < size)
        return false;
    field.value = 0;
    std::memcpy(&field.value, rest.data(), size);
    rest.remove_prefix(size);
    return true;
}

/// Gives the fields of one message to a range-based loop. Iterating throws `Damaged` for a bad encoding.
class Message {
public:
    struct End {};

    /// If `cut` is set, the bytes may end anywhere, even inside a field, without counting as damaged.
    explicit Message(std::string_view bytes, bool cut = false) : m_rest(bytes), m_cut(cut) {}

    [[gnu::always_inline]] Message begin() const
    {
        Message iterator = *this;
        ++iterator;
        return iterator;
    }
    static End end() { return {}; }
    bool operator==(End) const { return m_field.number == 0; }
    const Field& operator*() const { return m_field; }
    [[gnu::always_inline]] void operator++()
    {
        if (m_rest.empty()) {
            m_field.number = 0;
        } else if (!takeHeader(m_rest, m_field)) {
            m_field.number = 0;
            requireCut();
        } else if (m_field.type == Type::Bytes) {
            m_field.cut = m_field.value > m_rest.size();
            if (m_field.cut)
                requireCut();
            m_field.bytes = {m_rest.data(), m_field.cut ? m_rest.size() : m_field.value};
            m_rest.remove_prefix(m_field.bytes.size());
        }
    }

    /// Returns the first field with this number. The result's `number` is 0 if there is no such field.
    Field operator[](int number) const
    {
        for (const Field& field : *this) {
            if (field.number == number)
                return field;
        }
        return {};
    }

private:
    void requireCut() const
    {
        if (!m_cut)
            throw Damaged();
    }

    std::string_view m_rest;
    bool m_cut;
    Field m_field;
};

Message Field::message() const
{
    return Message(bytes, cut);
}

/// Splits one entry of a map field into its key and its value.
struct Entry {
    explicit Entry(const Field& entry)
    {
        for (const Field& field : entry.message()) {
            if (field.number == 1)
                key = field;
            else if (field.number == 2)
                value = field;
        }
    }

    Field key;
    Field value;
};

} // namespace opscope::wire
