#pragma once

#include "profile/notes.h"
#include "readers/bytes/input_stream.h"
#include "readers/protobuf/wire.h"

#include <functional>

namespace opscope::wire {

using FieldUser = std::function<void(const Field&)>;

/// Names a field that may be too large to hold in memory. `read` is called with the stream at the field's first byte,
/// and is told the offset at which the field claims to end. It may stop anywhere before that.
struct StreamedField {
    int number = 0;
    std::function<void(std::int64_t endOffset)> read;
};

/// Calls `use` for each top-level field of the message in `stream`, other than `streamed`, holding one at a time. If
/// the input is cut short, the last field has `cut` set. Adds a note for a cut, and for each field in which damage is
/// met.
void streamFields(InputStream& stream, Notes& notes, const FieldUser& use, const StreamedField& streamed = {});

/// Returns all of the message in `stream`, up to any damage at its top level, and adds a note for a cut or for damage.
/// The result lasts as long as the stream is left alone.
Message wholeMessage(InputStream& stream, Notes& notes);

} // namespace opscope::wire
