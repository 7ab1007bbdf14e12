#pragma once

#include "base/progress.h"
#include "profile/notes.h"
#include "readers/bytes/input_stream.h"

namespace opscope {

/// Says whether the stream starts as gzip, zstd, xz, bzip2 or LZ4 does.
bool startsWithCompression(InputStream& stream);

/// Takes off the one layer of compression that the stream starts with. Damage ends the stream with a note.
std::unique_ptr<ByteSource> decompressed(std::unique_ptr<InputStream> packed, Notes& notes, Progress& progress);

} // namespace opscope
