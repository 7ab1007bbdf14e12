#pragma once

#include "readers/bytes/input_stream.h"

#include <vector>

namespace opscope::xspace {

/// A plane's events are nearly all of its bytes, and come before the tables that name them. So a reader first looks
/// ahead for everything else, and can then take the events as they pass.
struct PlaneOutline {
    /// The offsets of a line's content in the stream. The file may be cut short before its end.
    struct Line {
        std::int64_t start = 0;
        std::int64_t end = 0;
    };

    std::vector<Line> lines;
    /// All other whole fields, as a message.
    std::string otherFields;
};

/// The stream must be at the start of the plane, and stays there. Throws `wire::Damaged`.
PlaneOutline outlinePlane(InputStream& stream, std::int64_t endOffset);

} // namespace opscope::xspace
