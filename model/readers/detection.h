#pragma once

#include "readers/bytes/input_file.h"
#include "readers/file_format.h"

namespace opscope {

/// `QuotedJson` is JSON that was saved as one JSON string, as `json.dump(MessageToJson(message))` does.
enum class Encoding : std::uint8_t { Blank, Binary, Text, Json, QuotedJson };

struct Detected {
    /// Points to the file's format, or is null if the file is in no known format.
    const FileFormat* format = nullptr;
    Encoding encoding = Encoding::Binary;
    /// Says what a file in no known format is, and what to open instead. It is empty if that is not known either.
    std::string foreign;
    /// Says whether the file that `foreign` describes is another profiler's recording.
    bool isForeignProfile = false;

    bool isJson() const { return encoding == Encoding::Json || encoding == Encoding::QuotedJson; }
};

/// Tells the format by content, consuming no more than a byte order mark. A text file yields UTF-8 afterwards.
/// `path` only helps to say what a foreign file is.
Detected detect(InputFile& file, const std::string& path, Effort effort,
                std::span<const FileFormat> formats = fileFormats());

} // namespace opscope
