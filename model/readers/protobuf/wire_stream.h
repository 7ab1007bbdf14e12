#pragma once

#include "profile/notes.h"
#include "readers/bytes/input_stream.h"
#include "readers/protobuf/wire.h"

#include <functional>

namespace opscope::wire {

using FieldUser = std::function<void(const Field&)>;

/// Calls `use` for each top-level field of the message in `stream`, holding one at a time. If the input is cut
/// short the last field has `cut` set. That, and each field in which `use` meets damage, earns a note.
void streamFields(InputStream& stream, Notes& notes, const FieldUser& use);

/// All of the message in `stream`, up to any damage at its top level, with the same notes. It lasts as long as
/// the stream is left alone.
Message wholeMessage(InputStream& stream, Notes& notes);

} // namespace opscope::wire
