#include "readers/json/event_parser.h"

#include "base/input_limits.h"
#include "base/json_parsing.h"
#include "base/json_text.h"
#include "base/text.h"
#include "base/units.h"

#include <array>
#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace opscope::json {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(EventParser::kPaddingBytes >= simdjson::SIMDJSON_PADDING);

std::string_view withoutTrailingBlanks(std::string_view token)
{
    while (!token.empty() && text::isBlank(token.back()))
        token.remove_suffix(1);
    return token;
}

/// Reads any decimal number, even with a sign or an exponent. Returns false if `word` is no number or does not fit.
bool parseAnyMicros(std::string_view word, Micros& micros)
{
    micros = {};
    const std::optional<Wide> picos = units::parseMicros(text::trimmed(word));
    if (!picos)
        return false;
    // The fraction is never negative, so -1.25 is -2 and 750,000 picoseconds.
    Wide whole = *picos / units::kPicosPerMicro;
    if (*picos % units::kPicosPerMicro < 0)
        --whole;
    micros.whole = static_cast<std::int64_t>(whole);
    micros.picos = static_cast<std::int32_t>(*picos - whole * units::kPicosPerMicro);
    return micros.whole == whole;
}

/// Reads the usual spelling, such as `1712.047`, quickly, and leaves all others to the general parser.
bool parseMicros(std::string_view word, Micros& micros)
{
    // Any number of this many digits fits 63 bits.
    constexpr std::size_t kSafeDigits = 18;
    constexpr std::int32_t kPicosPerTenth = 100'000;
    micros = {};
    std::size_t at = 0;
    for (; at < word.size() && at < kSafeDigits && text::isDigit(word[at]); ++at)
        micros.whole = micros.whole * 10 + (word[at] - '0');
    if (at > 0 && at < word.size() && word[at] == '.') {
        ++at;
        for (std::int32_t place = kPicosPerTenth; at < word.size() && place > 0 && text::isDigit(word[at]); ++at) {
            micros.picos += place * (word[at] - '0');
            place /= 10;
        }
    }
    if (at > 0 && at == word.size())
        return true;
    return parseAnyMicros(word, micros);
}

/// Returns the integer in `word`, or none. It takes all 64 bits of signed and unsigned numbers, and whole numbers that
/// were written with a fraction.
std::optional<std::int64_t> parseInteger(std::string_view word)
{
    const bool negative = word.starts_with('-');
    std::string_view digits = word;
    int base = 10;
    if (negative) {
        digits.remove_prefix(1);
    } else if (word.starts_with("0x")) {
        digits.remove_prefix(2);
        base = 16;
    }
    const char* const end = digits.data() + digits.size();
    std::uint64_t magnitude = 0;
    const auto parsed = std::from_chars(digits.data(), end, magnitude, base);
    if (parsed.ec == std::errc() && parsed.ptr == end)
        return static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
    Micros number;
    if (!parseMicros(word, number) || number.picos != 0)
        return std::nullopt;
    return number.whole;
}

std::uint64_t idOf(std::string_view written)
{
    const std::optional<std::int64_t> number = parseInteger(written);
    return number ? static_cast<std::uint64_t>(*number) : std::hash<std::string_view>()(written);
}

/// Says whether the phase is that of a complete slice, or one of the three ways to begin a slice.
bool beginsSlice(char phase)
{
    return phase == 'X' || phase == 'B' || phase == 'b' || phase == 'S';
}

/// Remembers the keys of recent arguments without hashing each name whole. That pays because a trace has millions of
/// arguments with a few dozen names.
class RecentKeys {
public:
    /// Returns the keys of the argument called `name`. The result lasts until the next call.
    const KeysOfArgument& of(std::string_view name)
    {
        Slot& slot = m_slots[name.empty() ? 0 : slotOf(name)];
        if (slot.name != name) {
            slot.name = name;
            slot.keys = keysOfArgument(slot.name);
        }
        return slot.keys;
    }

private:
    static constexpr std::size_t kSlotCount = 509;

    struct Slot {
        std::string name;
        KeysOfArgument keys;
    };

    static std::size_t slotOf(std::string_view name)
    {
        const auto byteAt = [&](std::size_t at) { return std::size_t{static_cast<unsigned char>(name[at])}; };
        return (name.size() | byteAt(0) << 8 | byteAt(name.size() / 2) << 16 | byteAt(name.size() - 1) << 24) %
               kSlotCount;
    }

    std::array<Slot, kSlotCount> m_slots;
};

/// The values of an event's fields, and those of its arguments, lie this deep in brackets.
constexpr std::size_t kFieldDepth = 2;
constexpr std::size_t kArgumentDepth = 3;

} // namespace

/// Walks the events of one batch. simdjson finds the tokens and checks the encoding and the structure. Scalars are read
/// from their raw text, since timestamps do not fit a double and most strings need no unescaping.
class EventParser::Walker {
public:
    explicit Walker(const ReadSettings& settings) : m_settings(settings) {}

    bool parse(std::string_view text)
    {
        batch.events.clear();
        batch.counterValues.clear();
        batch.facts.clear();
        strings.beginBatch();
        m_lastCategory = m_lastProcess = m_lastThread = {};
        m_packer = {};
        m_text = text;
        m_hasEscapes = text.find('\\') != kNowhere;
        if (m_hasEscapes && !hasValidEscapes(text))
            return false;
        reserve(m_parser, text.size());
        const auto failure = m_parser.iterate(text.data(), text.size(), text.size() + kPaddingBytes).get(m_document);
        ondemand::array events;
        if (failure != simdjson::SUCCESS || m_document.get_array().get(events) != simdjson::SUCCESS)
            return false;
        for (auto element : events) {
            ondemand::value event;
            if (element.get(event) != simdjson::SUCCESS || !readEvent(event))
                return false;
        }
        batch.arguments = m_settings.keepArguments ? m_packer.finish() : ArgumentStore::Block();
        return m_document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    }

    ParsedBatch batch;
    LocalStrings strings;

private:
    struct Argument {
        std::string_view name;
        std::string_view written;
    };

    // NOLINTBEGIN(misc-no-recursion): checkNesting bounds the depth
    /// Calls `use(key, value)`, which must consume the value and say whether it was valid, for each member.
    template <class Use>
    bool forEachMember(ondemand::value& value, Use use)
    {
        ondemand::object object;
        if (value.get_object().get(object) != simdjson::SUCCESS)
            return false;
        for (auto member : object) {
            ondemand::field field;
            if (std::move(member).get(field) != simdjson::SUCCESS)
                return false;
            const char* const key = field.key().raw();
            const std::string_view token = field.value().raw_json_token();
            // simdjson gives only the start of a raw key. Its end is the last quote before the value.
            const char* keyEnd = token.data() - 1;
            while (*keyEnd != '"')
                --keyEnd;
            if (!use(std::string_view(key, static_cast<std::size_t>(keyEnd - key)), field.value(), token))
                return false;
        }
        return true;
    }

    /// Checks a value and widens `token` to all of its text.
    bool walk(ondemand::value& value, std::string_view& token, std::size_t depth)
    {
        if (token.empty())
            return false;
        if (token[0] == '{' || token[0] == '[') {
            limits::checkNesting(depth);
            const bool valid = token[0] == '{' ? walkObject(value, depth) : walkArray(value, depth);
            return valid && widen(token);
        }
        token = withoutTrailingBlanks(token);
        // Skipping a string that a colon follows would take it for a key.
        if (token[0] == '"')
            return value.get_raw_json_string().error() == simdjson::SUCCESS;
        return isScalar(token);
    }

    bool walkObject(ondemand::value& value, std::size_t depth)
    {
        return forEachMember(value, [&](std::string_view, ondemand::value& inner, std::string_view token) {
            return walk(inner, token, depth + 1);
        });
    }

    bool walkArray(ondemand::value& value, std::size_t depth)
    {
        ondemand::array array;
        if (value.get_array().get(array) != simdjson::SUCCESS)
            return false;
        for (auto element : array) {
            ondemand::value inner;
            if (element.get(inner) != simdjson::SUCCESS)
                return false;
            std::string_view token = inner.raw_json_token();
            if (!walk(inner, token, depth + 1))
                return false;
        }
        return true;
    }

    // NOLINTEND(misc-no-recursion)

    /// Extends `token`, the opening bracket of a value that has just been walked, to the value's closing bracket.
    bool widen(std::string_view& token)
    {
        const char* next = nullptr;
        if (m_document.current_location().get(next) != simdjson::SUCCESS)
            return false;
        token = withoutTrailingBlanks({token.data(), static_cast<std::size_t>(next - token.data())});
        return true;
    }

    /// Returns a string's content, nothing for `null`, and any other value as written. The view lasts until the next
    /// call.
    std::string_view contentOf(std::string_view token)
    {
        if (token[0] != '"')
            return token == "null" ? std::string_view() : token;
        return unescaped(token.substr(1, token.size() - 2));
    }

    std::string_view unescaped(std::string_view inside)
    {
        if (!m_hasEscapes || inside.find('\\') == kNowhere)
            return inside;
        m_unescaped.clear();
        appendUnescaped(m_unescaped, inside);
        return m_unescaped;
    }

    /// Interns `content`, but skips the lookup if it equals `last`. Fields such as the thread mostly repeat those of
    /// the event before.
    StringId internRepeated(std::string_view content, StringId& last)
    {
        if (strings[last] != content)
            last = strings.intern(content);
        return last;
    }

    /// Keeps an argument as a fact of the event, if it is one that some reader uses.
    void addFact(std::string_view name, std::string_view written)
    {
        const KeysOfArgument& keys = m_recentKeys.of(name);
        if (!keys.isWanted())
            return;
        const std::string_view content = contentOf(written);
        if (keys.number != kNoKey) {
            if (const auto number = parseInteger(content))
                batch.facts.add(keys.number, *number);
        }
        if (keys.text == kNoKey)
            return;
        if (keys.ordinal.empty())
            batch.facts.add(keys.text, strings.intern(content).index);
        else
            batch.facts.add(keys.text, strings.intern(std::string(keys.ordinal).append(" ").append(content)).index);
    }

    bool readArguments(ondemand::value& value, std::string_view& token)
    {
        const bool valid =
            forEachMember(value, [&](std::string_view name, ondemand::value& inner, std::string_view written) {
                if (!walk(inner, written, kArgumentDepth))
                    return false;
                if (m_mayBeCounter)
                    m_arguments.push_back({name, written});
                addFact(name, written);
                return true;
            });
        return valid && widen(token);
    }

    /// Reads an id that may state its scope, such as `{"local": "0x1"}` or `{"global": 7}`.
    static void readScopedId(ParsedEvent& event, std::string_view content)
    {
        event.id = idOf(content);
        if (!content.starts_with('{') || !isValid(content))
            return;
        for (const Member& member : membersOf(content)) {
            event.id = idOf(textOf(member.value));
            event.hasLocalId = member.key == "local";
        }
    }

    /// Applies the ids that were read with the event. A counter's `id` tells it from others of the same name, and a
    /// slice's `bind_id` links it into a flow.
    void applyIds(ParsedEvent& event)
    {
        if (event.phase == 'C' && !m_counterId.empty())
            event.name = strings.intern(fmt::format("{}[{}]", strings[event.name], m_counterId));
        if (m_bindId && (event.phase == 'X' || event.phase == 'B'))
            event.id = *m_bindId;
        else
            event.takesFlow = event.givesFlow = false;
    }

    void readField(ParsedEvent& event, std::string_view key, std::string_view content)
    {
        if (key == "ph") {
            event.phase = content.empty() ? '\0' : content[0];
            m_mayBeCounter = event.phase == 'C';
        } else if (key == "name") {
            event.name = strings.intern(content);
        } else if (key == "cat") {
            event.category = internRepeated(content, m_lastCategory);
        } else if (key == "pid") {
            event.process = internRepeated(content, m_lastProcess);
        } else if (key == "tid") {
            event.thread = internRepeated(content, m_lastThread);
        } else if (key == "ts") {
            event.hasTime = parseMicros(content, event.time);
        } else if (key == "dur") {
            event.hasBadDuration = !parseMicros(content, event.duration);
        } else if (key == "id") {
            event.id = idOf(content);
            if (m_mayBeCounter)
                m_counterId = content;
        } else if (key == "id2") {
            readScopedId(event, content);
        } else if (key == "bind_id") {
            m_bindId = idOf(content);
        } else if (key == "flow_in") {
            event.takesFlow = content == "true";
        } else if (key == "flow_out") {
            event.givesFlow = content == "true";
        } else if (key == "bp") {
            event.bindsToEnclosing = content == "e";
        }
    }

    bool readEvent(ondemand::value& value)
    {
        ParsedEvent event{.offset = static_cast<std::uint32_t>(value.raw_json_token().data() - m_text.data())};
        std::string_view arguments;
        m_arguments.clear();
        m_mayBeCounter = true;
        m_counterId.clear();
        m_bindId.reset();
        const bool valid =
            forEachMember(value, [&](std::string_view key, ondemand::value& inner, std::string_view token) {
                if (key == "args" && token.starts_with('{')) {
                    arguments = token;
                    return readArguments(inner, arguments);
                }
                if (!walk(inner, token, kFieldDepth))
                    return false;
                readField(event, key, contentOf(token));
                return true;
            });
        if (!valid)
            return false;
        event.facts = batch.facts.finish();
        applyIds(event);
        if (event.phase == 'C')
            addCounterValues();
        else if (keepsArgumentsOf(event.phase) && !arguments.empty() && arguments != "{}")
            event.arguments = m_packer.add(arguments);
        batch.events.push_back(event);
        return true;
    }

    bool keepsArgumentsOf(char phase) const
    {
        const bool isInstant = phase == 'i' || phase == 'I';
        return m_settings.keepArguments && (beginsSlice(phase) || (isInstant && m_settings.keepForSql));
    }

    void addCounterValues()
    {
        for (const Argument& argument : m_arguments) {
            const std::string_view word = contentOf(argument.written);
            double number = 0;
            const auto parsed = std::from_chars(word.data(), word.data() + word.size(), number);
            if (parsed.ec == std::errc() && parsed.ptr == word.data() + word.size() && std::isfinite(number)) {
                batch.counterValues.push_back({static_cast<std::uint32_t>(batch.events.size()),
                                               strings.intern(unescaped(argument.name)), number});
            }
        }
    }

    RecentKeys m_recentKeys;
    ReadSettings m_settings;
    ondemand::parser m_parser;
    ondemand::document m_document;
    ArgumentStore::Packer m_packer;
    std::string_view m_text;
    bool m_hasEscapes = false;
    bool m_mayBeCounter = false;
    std::string m_counterId;
    std::optional<std::uint64_t> m_bindId;
    std::string m_unescaped;
    /// Holds the current event's arguments while it may be a counter. An event's phase may follow its arguments.
    std::vector<Argument> m_arguments;
    StringId m_lastCategory;
    StringId m_lastProcess;
    StringId m_lastThread;
};

EventParser::EventParser(const ReadSettings& settings) : m_walker(std::make_unique<Walker>(settings)) {}

EventParser::~EventParser() = default;

bool EventParser::parse(std::string_view text)
{
    return m_walker->parse(text);
}

ParsedBatch& EventParser::batch()
{
    return m_walker->batch;
}

LocalStrings& EventParser::strings()
{
    return m_walker->strings;
}

} // namespace opscope::json
