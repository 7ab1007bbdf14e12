#include "sql/arguments.h"

#include "base/json_parsing.h"
#include "base/json_text.h"
#include "base/memo.h"
#include "base/parallel.h"
#include "sql/cache.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cstring>

namespace opscope {
namespace {

constexpr std::string_view kOutermostKey = "args";

/// Says whether a quick search of a set's JSON leaves it possible that the set has the key.
bool mayHaveKey(std::string_view json, std::string_view key)
{
    const std::string_view path = key.substr(std::min(key.size(), kOutermostKey.size() + 1));
    const std::string_view startOfName = path.substr(0, path.find_first_of(".["));
    return ::memmem(json.data(), json.size(), startOfName.data(), startOfName.size()) != nullptr ||
           text::contains(json, "\\");
}

template <class Number>
bool parsesAs(std::string_view word, Number& number)
{
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), number);
    return parsed.ec == std::errc() && parsed.ptr == word.data() + word.size();
}

} // namespace

/// Scalars are read from their text, since simdjson refuses some that the readers have let through.
class ArgumentFlattener::Walker {
public:
    explicit Walker(const ArgumentStore& store) : m_reader(store) {}

    void flatten(ArgumentsId set, FlatArguments& to, std::optional<std::string_view> wanted)
    {
        const std::string_view json = m_reader[set];
        if (wanted && !mayHaveKey(json, *wanted))
            return;
        m_padded.assign(json).append(simdjson::SIMDJSON_PADDING, ' ');
        json::reserve(m_parser, json.size());
        m_set = set;
        m_to = &to;
        m_wanted = wanted;
        m_key = m_flatKey = kOutermostKey;
        simdjson::ondemand::document document = m_parser.iterate(m_padded.data(), json.size(), m_padded.size());
        walk(document.get_value());
    }

private:
    // NOLINTBEGIN(misc-no-recursion): the readers limit how deep JSON may nest
    void walk(simdjson::ondemand::value value)
    {
        if (m_wanted && !m_wanted->starts_with(m_key) && !m_wanted->starts_with(m_flatKey))
            return;
        const std::string_view token = text::trimmed(value.raw_json_token());
        if (token.starts_with('{'))
            walkMembers(value.get_object());
        else if (token.starts_with('['))
            walkElements(value.get_array());
        else if (token != "null" && (!m_wanted || m_wanted == m_key || m_wanted == m_flatKey))
            addScalar(token);
    }

    void walkMembers(simdjson::ondemand::object object)
    {
        const std::size_t keySize = m_key.size();
        const std::size_t flatKeySize = m_flatKey.size();
        for (simdjson::ondemand::field field : object) {
            // simdjson gives only the start of a raw key. Its end is the last quote before the value.
            const std::string_view upToValue(field.key().raw(), field.value().raw_json_token().data());
            m_key.resize(keySize);
            m_key += '.';
            appendName(upToValue.substr(0, upToValue.rfind('"')));
            m_flatKey.resize(flatKeySize);
            m_flatKey.append(m_key, keySize);
            walk(field.value());
        }
    }

    void walkElements(simdjson::ondemand::array array)
    {
        const std::size_t keySize = m_key.size();
        const std::size_t flatKeySize = m_flatKey.size();
        std::size_t position = 0;
        for (simdjson::ondemand::value element : array) {
            m_key.resize(keySize);
            m_key.append("[").append(fmt::format_int(position++).c_str()).append("]");
            m_flatKey.resize(flatKeySize);
            walk(element);
        }
    }
    // NOLINTEND(misc-no-recursion)

    void appendName(std::string_view written)
    {
        if (text::contains(written, "\\"))
            json::appendUnescaped(m_key, written);
        else
            m_key += written;
    }

    void addScalar(std::string_view token)
    {
        using Type = FlatArgument::Type;
        FlatArgument argument{m_set, static_cast<std::uint32_t>(token.data() - m_padded.data()),
                              m_to->strings.intern(m_key), m_to->strings.intern(m_flatKey)};
        const auto set = [&](Type type, std::int64_t bits) { std::tie(argument.type, argument.bits) = {type, bits}; };
        if (token == "true" || token == "false")
            set(Type::Truth, token == "true" ? 1 : 0);
        else if (std::int64_t integer = 0; parsesAs(token, integer))
            set(Type::Integer, integer);
        else if (std::uint64_t large = 0; parsesAs(token, large))
            set(Type::Unsigned, static_cast<std::int64_t>(large));
        else if (double real = 0; parsesAs(token, real))
            set(Type::Real, std::bit_cast<std::int64_t>(real));
        else
            set(Type::Text, m_to->strings.intern(json::textOf(token)).index);
        m_to->all.push_back(argument);
    }

    ArgumentStore::Reader m_reader;
    simdjson::ondemand::parser m_parser;
    std::string m_padded;
    ArgumentsId m_set;
    FlatArguments* m_to = nullptr;
    std::optional<std::string_view> m_wanted;
    std::string m_key;
    std::string m_flatKey;
};

ArgumentFlattener::ArgumentFlattener(const ArgumentStore& store) : m_walker(std::make_unique<Walker>(store)) {}

ArgumentFlattener::~ArgumentFlattener() = default;

void ArgumentFlattener::flatten(ArgumentsId set, FlatArguments& to, std::optional<std::string_view> wanted)
{
    m_walker->flatten(set, to, wanted);
}

SqlValue FlatArguments::valueOf(const FlatArgument& argument) const
{
    if (argument.type == FlatArgument::Type::Text)
        return strings[StringId(static_cast<std::size_t>(argument.bits))];
    if (argument.type == FlatArgument::Type::Real)
        return std::bit_cast<double>(argument.bits);
    return argument.bits;
}

SqlValue FlatArguments::find(ArgumentsId set, std::string_view key) const
{
    auto next = std::ranges::lower_bound(all, set.index, {}, [](const FlatArgument& each) { return each.set.index; });
    // If a set repeats a key, its last value counts.
    SqlValue value;
    for (; next != all.end() && next->set == set; ++next) {
        if (strings[next->key] == key)
            value = valueOf(*next);
    }
    return value;
}

void FlatArguments::clear()
{
    constexpr std::size_t kMostKeptTexts = 10'000;
    if (strings.size() > kMostKeptTexts)
        strings = StringPool();
    all.clear();
}

SqlValue ArgumentFinder::find(std::int64_t set, std::string_view key)
{
    // Unpacking one set out of order takes about as long as passing through this many.
    constexpr std::size_t kSetsPerLookup = 200;
    const ArgumentStore& store = *m_source.profile().arguments;
    if (set < 0 || set >= store.nextIndex())
        return {};
    const ArgumentsId id(static_cast<std::size_t>(set));
    auto known = m_keys.find(key);
    if (known == m_keys.end())
        known = m_keys.emplace(key, OfKey()).first;
    OfKey& ofKey = known->second;
    if (!ofKey.all && ofKey.askedCount++ > store.nextIndex() / kSetsPerLookup)
        ofKey.all = argumentsWithKey(m_source, key);
    if (ofKey.all)
        return ofKey.all->find(id, key);

    if (!m_flattener)
        m_flattener.emplace(store);
    m_ofSet.clear();
    m_flattener->flatten(id, m_ofSet, key);
    return m_ofSet.find(id, key);
}

std::shared_ptr<const FlatArguments> argumentsWithKey(const SqlSource& source, std::string_view key)
{
    constexpr std::size_t kSetsInPart = 20'000;
    return keptBetweenQueries<FlatArguments>(*source.index, std::string(key), [&] {
        const ArgumentStore& store = *source.profile().arguments;
        const std::size_t setCount = store.nextIndex();
        std::vector<FlatArguments> parts((setCount + kSetsInPart - 1) / kSetsInPart);
        forEachOnAllCores(parts.size(), [&](std::size_t part, std::size_t /*worker*/) {
            source.progress.check();
            ArgumentFlattener flattener(store);
            for (std::size_t set = part * kSetsInPart; set < std::min(setCount, (part + 1) * kSetsInPart); ++set)
                flattener.flatten(ArgumentsId(set), parts[part], key);
        });

        FlatArguments whole;
        for (FlatArguments& part : parts) {
            Memo<StringId, StringId> idsInWhole;
            const auto inWhole = [&](StringId id) {
                return idsInWhole.get(id, [&] { return whole.strings.intern(part.strings[id]); });
            };
            for (FlatArgument argument : std::exchange(part.all, {})) {
                argument.key = inWhole(argument.key);
                argument.flatKey = inWhole(argument.flatKey);
                if (argument.type == FlatArgument::Type::Text)
                    argument.bits = inWhole(StringId(static_cast<std::size_t>(argument.bits))).index;
                whole.all.push_back(argument);
            }
        }
        return whole;
    });
}

} // namespace opscope
