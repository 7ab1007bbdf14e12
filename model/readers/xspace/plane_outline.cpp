#include "readers/xspace/plane_outline.h"

#include "readers/protobuf/wire.h"
#include "xspace.pb.h"

#include <algorithm>

namespace opscope::xspace {
namespace {

/// Appends the bytes between two offsets, unless the file ends before the second.
void appendIfWhole(InputStream& stream, std::int64_t from, std::int64_t to, std::string& out)
{
    const std::size_t sizeBefore = out.size();
    while (from < to) {
        const std::string_view part =
            stream.peekAt(from, std::min(InputStream::kMostPeekedAt, static_cast<std::size_t>(to - from)));
        if (part.empty())
            return out.resize(sizeBefore);
        out += part;
        from += std::ssize(part);
    }
}

} // namespace

PlaneOutline outlinePlane(InputStream& stream, std::int64_t endOffset)
{
    PlaneOutline outline;
    for (std::int64_t at = stream.offset(); at < endOffset;) {
        const auto wantedBytes = std::min(wire::kLongestHeaderBytes, static_cast<std::size_t>(endOffset - at));
        const std::string_view head = stream.peekAt(at, wantedBytes);
        std::string_view rest = head;
        wire::Field field;
        if (!wire::takeHeader(rest, field)) {
            const bool isCutShort = head.size() < wantedBytes;
            if (isCutShort)
                break;
            throw wire::Damaged();
        }
        const std::int64_t content = at + std::ssize(head) - std::ssize(rest);
        const std::uint64_t length = field.type == wire::Type::Bytes ? field.value : 0;
        if (length > static_cast<std::uint64_t>(endOffset - content))
            throw wire::Damaged();

        const std::int64_t next = content + static_cast<std::int64_t>(length);
        if (field.number == pb::XPlane::kLinesFieldNumber)
            outline.lines.push_back({content, next});
        else
            appendIfWhole(stream, at, next, outline.otherFields);
        at = next;
    }
    return outline;
}

} // namespace opscope::xspace
