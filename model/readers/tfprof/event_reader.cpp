#include "base/input_limits.h"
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

} // namespace

void readEventFile(GraphBuilder& graph, InputStream& stream)
{
    // A record is its length, a checksum, an Event and another checksum.
    constexpr std::size_t kHeaderBytes = 12;
    constexpr std::size_t kFooterBytes = 4;

    Notes& notes = graph.builder().notes();
    while (!stream.peek(1).empty()) {
        std::uint64_t length = 0;
        stream.peek(kHeaderBytes).copy(reinterpret_cast<char*>(&length), sizeof length);
        limits::checkFieldLength(length);
        const std::string_view record = stream.peek(kHeaderBytes + length + kFooterBytes);
        if (record.size() < kHeaderBytes + length + kFooterBytes)
            return notes.add("the file ends inside a record, which was left out", stream.offset());
        try {
            readEvent(graph, wire::Message(record.substr(kHeaderBytes, length)));
        } catch (const wire::Damaged&) {
            notes.add(repairs::kDamagedRecord, stream.offset());
        }
        stream.skip(record.size());
    }
}

} // namespace opscope
