#include "base/input_limits.h"
#include "base/text.h"
#include "readers/file_format.h"
#include "readers/reading.h"
#include "readers/tfprof/parts.h"
#include "tf_run.pb.h"

namespace opscope {
namespace {

void readEvent(GraphBuilder& graph, const wire::Message& event)
{
    for (const wire::Field& field : event) {
        if (field.number == pb::Event::kGraphDefFieldNumber) {
            for (const wire::Field& inner : field.message())
                readGraphField(graph, inner);
        } else if (field.number == pb::Event::kMetaGraphDefFieldNumber) {
            for (const wire::Field& inner : field.message())
                readMetaGraphField(graph, inner);
        } else if (field.number == pb::Event::kTaggedRunMetadataFieldNumber) {
            readRunMetadata(graph, field.message()[pb::TaggedRunMetadata::kRunMetadataFieldNumber].message(),
                            event[pb::Event::kStepFieldNumber].integer());
        }
    }
}

void readEventFile(InputStream& stream, Reading& reading)
{
    GraphBuilder& graph = reading.graph();
    // A record consists of its length, a checksum, an Event and another checksum.
    constexpr std::size_t kHeaderBytes = 12;
    constexpr std::size_t kFooterBytes = 4;

    Notes& notes = graph.builder().notes();
    while (!stream.peek(1).empty()) {
        std::uint64_t length = 0;
        stream.peek(kHeaderBytes).copy(reinterpret_cast<char*>(&length), sizeof length);
        limits::checkFieldLength(length);
        const std::string_view record = stream.peek(kHeaderBytes + length + kFooterBytes);
        if (record.size() < kHeaderBytes + length + kFooterBytes)
            return notes.addLoss("the file ends inside a record, which was left out", stream.offset());
        try {
            readEvent(graph, wire::Message(record.substr(kHeaderBytes, length)));
        } catch (const wire::Damaged&) {
            notes.add(repairs::kDamagedRecord, stream.offset());
        }
        stream.skip(record.size());
    }
}

Match matchEventFile(std::string_view head)
{
    constexpr std::size_t kFirstRecordBytes = 96;
    return text::contains(head.substr(0, kFirstRecordBytes), "brain.Event") ? Match::Certain : Match::No;
}

/// Says whether the file may hold a RunMetadata or a graph. TensorBoard writes many event files that hold only scalars.
bool holdsRunMetadataOrGraph(InputStream& stream)
{
    constexpr std::size_t kMostSearchedBytes = 16 * limits::kMegabyte;
    const std::string_view head = stream.peek(kMostSearchedBytes);
    return head.size() == kMostSearchedBytes || text::contains(head, "/job:") ||
           text::contains(head, "_output_shapes") || text::contains(head, "dtype");
}

} // namespace

FileFormat eventFileFormat()
{
    return {.name = "a TensorBoard event file",
            .content = Content::EventFile,
            .read = readEventFile,
            .matchBinary = matchEventFile,
            .isWorthOpening = holdsRunMetadataOrGraph};
}

} // namespace opscope
