#pragma once

#include "profile/argument_store.h"
#include "readers/read_settings.h"
#include "readers/trace/local_strings.h"

namespace opscope::json {

/// Holds a time in microseconds as it was written, which may be with more digits than a double holds.
struct Micros {
    std::int64_t whole = 0;
    /// Holds the fraction of a microsecond in picoseconds, from 0 to 999,999.
    std::int32_t picos = 0;

    bool isZero() const { return whole == 0 && picos == 0; }
};

/// Holds the fields of one event. Its strings are ids in the parser's own string pool.
struct ParsedEvent {
    Micros time;
    Micros duration;
    std::uint64_t id = 0;
    StringId name;
    StringId category;
    StringId process;
    StringId thread;
    FactsId facts;
    /// Holds the position of the event's arguments in `ParsedBatch::arguments`, or `kNoIndex` if none are kept.
    std::uint32_t arguments = kNoIndex;
    /// Holds the event's offset from the start of the batch, in bytes.
    std::uint32_t offset = 0;
    char phase = 0;
    bool hasTime = false;
    bool bindsToEnclosing = false;
    /// Says whether `id` means something only within the event's process.
    bool hasLocalId = false;
    /// A slice may itself be a point of the flow that `id` names. It is that flow's end if `takesFlow` is set, its
    /// start if `givesFlow` is, and a point between them if both are.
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
    /// The values are in the order of their events.
    std::vector<CounterValue> counterValues;
    Facts facts;
    ArgumentStore::Block arguments;
};

/// Parses arrays of trace events. Each thread has a parser of its own.
class EventParser {
public:
    /// This many readable bytes must follow the text that `parse` is given.
    static constexpr std::size_t kPaddingBytes = 64;

    explicit EventParser(const ReadSettings& settings);
    ~EventParser();

    /// Parses `text` into the batch. Returns false unless it is exactly one valid array of objects. Throws `FileError`
    /// if it passes a limit on input.
    bool parse(std::string_view text);
    ParsedBatch& batch();
    LocalStrings& strings();

private:
    class Walker;
    std::unique_ptr<Walker> m_walker;
};

} // namespace opscope::json
