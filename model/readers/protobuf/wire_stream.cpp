#include "readers/protobuf/wire_stream.h"

#include "base/input_limits.h"

namespace opscope::wire {
namespace {

constexpr std::string_view kCutShort = "the file is cut short; its unfinished last record was left out";
constexpr std::string_view kRestLost = "the encoding is damaged; what follows the damage is lost";

} // namespace

void streamFields(InputStream& stream, Notes& notes, const FieldUser& use, const StreamedField& streamed)
{
    for (std::string_view head = stream.peek(kLongestHeaderBytes); !head.empty();
         head = stream.peek(kLongestHeaderBytes)) {
        const std::int64_t offset = stream.offset();
        Field field;
        std::string_view rest = head;
        try {
            if (!takeHeader(rest, field)) {
                notes.addLoss(kCutShort, offset);
                return;
            }
        } catch (const Damaged&) {
            notes.addLoss(kRestLost, offset);
            return;
        }
        stream.skip(head.size() - rest.size());
        const std::uint64_t length = field.type == Type::Bytes ? field.value : 0;
        limits::checkFieldLength(length);
        const std::int64_t endOffset = stream.offset() + static_cast<std::int64_t>(length);
        try {
            if (field.number == streamed.number) {
                streamed.read(endOffset);
            } else {
                field.bytes = stream.peek(length);
                field.cut = field.bytes.size() < length;
                use(field);
            }
        } catch (const Damaged&) {
            notes.add(repairs::kDamagedRecord, offset);
        }
        stream.skipTo(endOffset);
        if (stream.offset() < endOffset)
            notes.addLoss(kCutShort, stream.offset());
    }
}

Message wholeMessage(InputStream& stream, Notes& notes)
{
    const std::string_view whole = stream.peek(limits::kUnpackedBytes);
    for (std::string_view rest = whole; !rest.empty();) {
        const std::size_t offset = whole.size() - rest.size();
        Field field;
        bool hasHeader = false;
        try {
            hasHeader = takeHeader(rest, field);
        } catch (const Damaged&) {
            notes.addLoss(kRestLost, static_cast<std::int64_t>(offset));
            return Message(whole.substr(0, offset));
        }
        const std::uint64_t length = hasHeader && field.type == Type::Bytes ? field.value : 0;
        limits::checkFieldLength(length);
        if (!hasHeader || length > rest.size()) {
            notes.addLoss(kCutShort, static_cast<std::int64_t>(whole.size()));
            return Message(whole, /*cut=*/true);
        }
        rest.remove_prefix(length);
    }
    return Message(whole);
}

} // namespace opscope::wire
