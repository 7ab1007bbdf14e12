#pragma once

#include "readers/bytes/input_stream.h"

#include <vector>

namespace opscope::xspace {

/// Says where a plane's lines are, and holds its other fields. A plane's events are nearly all of its bytes, and come
/// before the tables that name them. So a reader first looks ahead for everything else, and can then take the events as
/// they pass.
struct PlaneOutline {
    /// Holds the offsets of a line's content in the stream. The file may be cut short before the line's end.
    struct Line {
        std::int64_t start = 0;
        std::int64_t end = 0;
    };

    std::vector<Line> lines;
    /// Holds all whole fields of the plane but its lines, encoded as a message.
    std::string otherFields;
};

/// Looks ahead through the plane that ends at `endOffset`. The stream must be at the start of the plane, and stays
/// there. Throws `wire::Damaged`.
PlaneOutline outlinePlane(InputStream& stream, std::int64_t endOffset);

} // namespace opscope::xspace
