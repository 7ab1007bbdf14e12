#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

/// Keys name the arguments of events that some mapping reads. A parser does not yet know the producer, so it keeps the
/// arguments of every mapping. A mapping asks for one by defining a constant at namespace scope, in its own file:
///
///     const NumberKey kExternalId{"External id", "external id"};
///     ...
///     if (const auto id = events.number(slice, kExternalId))
///
/// Mappings may ask for the same argument, but must then agree on its other spellings.
namespace opscope {

/// Identifies a key. Keys with even ids hold numbers, and those with odd ids hold text.
using KeyId = std::uint16_t;
inline constexpr KeyId kNoKey = 0xFFE;

inline bool holdsText(KeyId key)
{
    return key % 2 == 1;
}

struct NumberKey {
    /// The spellings must be literals.
    NumberKey(std::initializer_list<std::string_view> spellings);

    KeyId id;
};

struct TextKey {
    /// The spellings must be literals. One that ends in `#` matches any number in that place, as `input#` matches
    /// `input0` and `input1`. The key's text is then the number, a blank and the argument's value.
    TextKey(std::initializer_list<std::string_view> spellings);

    KeyId id;
};

/// Holds the keys under which an argument is kept. Each is `kNoKey` if no mapping asks for the argument in that form.
struct KeysOfArgument {
    KeyId number = kNoKey;
    KeyId text = kNoKey;
    /// Holds the digits that `#` stood for. It is empty if the spelling has no `#`.
    std::string_view ordinal;

    bool isWanted() const { return number != kNoKey || text != kNoKey; }
};

KeysOfArgument keysOfArgument(std::string_view name);

} // namespace opscope
