#pragma once

#include "profile/notes.h"

#include <string>
#include <string_view>

namespace opscope::json {

/// Says what follows a batch of text in its file.
enum class BatchEnd : std::uint8_t { LikelyEvent, Anything, EndOfFile };

struct RepairedBatch {
    /// Holds the events as a valid JSON array.
    std::string events;
    /// Holds the offset at which each event stood in the text.
    std::vector<std::uint32_t> offsets;
    /// Says how many bytes of the text the events stand for. The rest is an unfinished event or, if `closesArray` is
    /// set, follows the array.
    std::size_t usedBytes = 0;
    bool closesArray = false;
};

/// Repairs a part of an event array that starts between events. It is the slow way, for text that did not parse. Valid
/// events are copied unchanged. `offset` is where `text` stands in the file, which the notes need.
RepairedBatch repairBatch(std::string_view text, std::int64_t offset, BatchEnd end, Notes& notes);

} // namespace opscope::json
