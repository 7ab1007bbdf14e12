#pragma once

#include "base/progress.h"
#include "profile/notes.h"
#include "readers/bytes/input_stream.h"

namespace opscope {

bool startsWithGzip(InputStream& stream);

/// Takes off one layer of gzip, which may have any number of members. Damage ends the stream with a note.
std::unique_ptr<ByteSource> gunzipped(std::unique_ptr<InputStream> packed, Notes& notes, Progress& progress);

} // namespace opscope
