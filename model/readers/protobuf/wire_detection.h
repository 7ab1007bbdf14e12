#pragma once

#include "readers/protobuf/wire.h"

/// Helps to recognise a binary protobuf file by the kinds of value that its first fields hold. Trial parsing cannot do
/// that, since a message of one type also parses as most others.
namespace opscope::wire {

/// Follows field numbers inwards from the top of a file that starts with `head`: `{2, 1}` is the first field 1 of the
/// first field 2. The result has the number 0 if there is no such field.
Field fieldAt(std::string_view head, std::initializer_list<int> numbers);

bool holdsText(const Field& field);
bool holdsMessage(const Field& field);
bool holdsVarint(const Field& field);

} // namespace opscope::wire
