#include "readers/trace/argument_keys.h"

#include "base/text.h"

#include <absl/container/flat_hash_map.h>

#include <stdexcept>
#include <string>

namespace opscope {
namespace {

struct Keys {
    KeyId number = kNoKey;
    KeyId text = kNoKey;
};

/// Holds the keys of all mappings. It is filled before `main` starts and only read afterwards, so it needs no lock.
struct Registry {
    absl::flat_hash_map<std::string_view, Keys> bySpelling;
    /// Holds the keys whose spelling ends in `#`, by the spelling without it.
    absl::flat_hash_map<std::string_view, Keys> numbered;
    KeyId count = 0;

    Keys& keysOf(std::string_view spelling)
    {
        if (spelling.ends_with('#'))
            return numbered[spelling.substr(0, spelling.size() - 1)];
        return bySpelling[spelling];
    }
};

Registry& registry()
{
    static Registry theRegistry;
    return theRegistry;
}

KeyId addKey(std::initializer_list<std::string_view> spellings, KeyId Keys::*type)
{
    Registry& all = registry();
    KeyId id = all.keysOf(*spellings.begin()).*type;
    if (id == kNoKey) {
        id = static_cast<KeyId>(2 * all.count + (type == &Keys::text ? 1 : 0));
        ++all.count;
    }
    if (id >= kNoKey)
        throw std::logic_error("there are too many argument keys");
    for (const std::string_view spelling : spellings) {
        KeyId& known = all.keysOf(spelling).*type;
        if (known != kNoKey && known != id)
            throw std::logic_error("two mappings disagree on the spellings of " + std::string(spelling));
        known = id;
    }
    return id;
}

} // namespace

NumberKey::NumberKey(std::initializer_list<std::string_view> spellings) : id(addKey(spellings, &Keys::number)) {}

TextKey::TextKey(std::initializer_list<std::string_view> spellings) : id(addKey(spellings, &Keys::text)) {}

KeysOfArgument keysOfArgument(std::string_view name)
{
    const Registry& all = registry();
    if (const auto found = all.bySpelling.find(name); found != all.bySpelling.end())
        return {found->second.number, found->second.text};
    if (name.empty() || !text::isDigit(name.back()))
        return {};

    const std::string_view stem = text::withoutNumber(name, "");
    const auto found = all.numbered.find(stem);
    if (found == all.numbered.end())
        return {};
    return {.text = found->second.text, .ordinal = name.substr(stem.size())};
}

} // namespace opscope
