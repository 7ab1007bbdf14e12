#pragma once

#include "profile/argument_store.h"
#include "readers/trace/local_strings.h"

namespace opscope::json {

/// A time as written, with more digits than a double holds.
struct Micros {
    std::int64_t whole = 0;
    /// From 0 to 999,999.
    std::int32_t picos = 0;

    bool isZero() const { return whole == 0 && picos == 0; }
};

/// The fields of one event. Strings are ids in the parser's own pool.
struct ParsedEvent {
    Micros time;
    Micros duration;
    std::uint64_t id = 0;
    StringId name;
    StringId category;
    StringId process;
    StringId thread;
    FactsId facts;
    /// The position in `ParsedBatch::arguments`.
    std::uint32_t arguments = kNoIndex;
    /// From the start of the batch.
    std::uint32_t offset = 0;
    char phase = 0;
    bool hasTime = false;
    bool bindsToEnclosing = false;
    /// The id means something only within the event's process.
    bool hasLocalId = false;
    /// A slice may itself be a point of the flow that `id` names, as its end, its start or both.
    bool takesFlow = false;
    bool givesFlow = false;
    bool hasBadDuration = false;
};

struct CounterValue {
    std::uint32_t event = 0;
    StringId series;
    double value = 0;
};

struct ParsedBatch {
    std::vector<ParsedEvent> events;
    /// In the order of their events.
    std::vector<CounterValue> counterValues;
    Facts facts;
    ArgumentStore::Block arguments;
};

/// Parses arrays of trace events. Each thread has its own.
class EventParser {
public:
    /// How many readable bytes must follow the text.
    static constexpr std::size_t kPaddingBytes = 64;

    explicit EventParser(bool keepArguments);
    ~EventParser();

    /// Returns false unless `text` is exactly one valid array of objects. Throws `FileError` past a limit.
    bool parse(std::string_view text);
    ParsedBatch& batch();
    LocalStrings& strings();

private:
    class Walker;
    std::unique_ptr<Walker> m_walker;
};

} // namespace opscope::json
