#pragma once

#include "base/progress.h"
#include "profile/notes.h"
#include "readers/bytes/input_stream.h"

namespace opscope {

bool startsWithZstd(InputStream& stream);

/// Returns the content of zstd data, whatever its window. Damage ends the content early, and is reported in `notes`.
std::unique_ptr<ByteSource> unzstded(std::unique_ptr<InputStream> packed, Notes& notes, Progress& progress);

} // namespace opscope
