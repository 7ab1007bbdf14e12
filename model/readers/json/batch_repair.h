#pragma once

#include "profile/notes.h"

#include <string>
#include <string_view>

namespace opscope::json {

/// What follows a batch of text in its file.
enum class BatchEnd : std::uint8_t { LikelyEvent, Anything, EndOfFile };

struct RepairedBatch {
    /// A valid JSON array of the events.
    std::string events;
    /// Where each of them stood in the text.
    std::vector<std::uint32_t> offsets;
    /// How much of the text they stand for. The rest is an unfinished event or, if `closesArray`, follows the array.
    std::size_t usedBytes = 0;
    bool closesArray = false;
};

/// The slow way through a stretch of an event array that starts between events, for text that did not parse.
/// Valid events are copied unchanged. `offset` is where `text` stands in the file, for the notes.
RepairedBatch repairBatch(std::string_view text, std::int64_t offset, BatchEnd end, Notes& notes);

} // namespace opscope::json
