#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

/// The arguments of events that some mapping reads. A parser does not yet know the producer, so it keeps the arguments
/// of every mapping. A mapping asks for one by defining a constant at namespace scope, in its own file:
///
///     const NumberKey kExternalId{"External id", "external id"};
///     ...
///     if (const auto id = events.number(run, kExternalId))
///
/// Mappings may ask for the same argument, but must then agree on its other spellings.
namespace opscope {

/// Even ids hold numbers, and odd ones text.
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
    /// The spellings must be literals. One that ends in `#` stands for itself with any number in that place, as
    /// `input#` does for `input0` and `input1`; its text is then the number, a blank and the value.
    TextKey(std::initializer_list<std::string_view> spellings);

    KeyId id;
};

/// The keys that an argument feeds; either may be `kNoKey`.
struct KeysOfArgument {
    KeyId number = kNoKey;
    KeyId text = kNoKey;
    /// The digits that `#` stood for, if any.
    std::string_view ordinal;

    bool isWanted() const { return number != kNoKey || text != kNoKey; }
};

KeysOfArgument keysOfArgument(std::string_view name);

} // namespace opscope
