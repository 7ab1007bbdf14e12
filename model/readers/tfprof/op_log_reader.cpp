#include "readers/protobuf/text_message.h"
#include "readers/protobuf/wire_detection.h"
#include "readers/protobuf/wire_stream.h"
#include "readers/reading.h"
#include "readers/tfprof/code_defs.h"
#include "readers/tfprof/parts.h"
#include "tfprof.pb.h"

namespace opscope {
namespace {

/// Adds an entry's flops, types and stack to its node. Returns false if no node has the entry's name.
bool readEntry(GraphBuilder& graph, const wire::Message& entry, CodeDefs& codeDefs)
{
    const OpId op = graph.find(entry[pb::OpLogEntry::kNameFieldNumber].bytes);
    if (!op)
        return false;
    for (const wire::Field& field : entry) {
        if (field.number == pb::OpLogEntry::kFloatOpsFieldNumber && field.integer() != 0)
            graph[op].flopsPerRun = field.integer();
        else if (field.number == pb::OpLogEntry::kTypesFieldNumber)
            graph.builder().insert(graph[op].extraTypes, graph.builder().intern(field.bytes));
        else if (field.number == pb::OpLogEntry::kCodeDefFieldNumber)
            codeDefs.add(op, field.bytes);
    }
    return true;
}

/// Reads an op log. Entries for nodes that do not exist yet are dropped, so the log must be read after the graph and
/// every RunMetadata.
void readOpLog(InputStream& stream, Reading& reading)
{
    Notes& notes = reading.builder.notes();
    if (reading.hasSavedProfile) {
        notes.add("the op log was ignored, since a saved profile has its own stacks");
        return;
    }
    GraphBuilder& graph = reading.graph();
    CodeDefs codeDefs(reading.builder);
    bool anyKnown = false;
    wire::streamFields(stream, notes, [&](const wire::Field& field) {
        if (field.cut)
            return;
        if (field.number == pb::OpLogProto::kIdToStringFieldNumber)
            codeDefs.addString(wire::Entry(field));
        else if (field.number == pb::OpLogProto::kLogEntriesFieldNumber && readEntry(graph, field.message(), codeDefs))
            anyKnown = true;
    });
    codeDefs.finish();
    if (!anyKnown)
        notes.add("no entry of this op log names a known node, so it probably belongs to another graph");
}

/// Says whether `entry` has only the fields of an op log's entry: a name, a count, types and code. The name alone would
/// not do, since many messages are lists of named things.
bool hasFieldsOfEntry(const wire::Field& entry)
{
    constexpr int kFloatOps = 2;
    constexpr int kLastField = 4;
    try {
        for (const wire::Field& field : entry.message()) {
            const wire::Type expected = field.number == kFloatOps ? wire::Type::Varint : wire::Type::Bytes;
            if (field.number > kLastField || field.type != expected)
                return false;
        }
    } catch (const wire::Damaged&) { // What comes before the damage decides.
    }
    return true;
}

Match matchOpLog(std::string_view head)
{
    const wire::Field name = wire::fieldAt(head, {1, 1});
    const bool isNamed = wire::holdsText(name) && !name.cut && !opensWithDevice(head);
    return isNamed && hasFieldsOfEntry(wire::fieldAt(head, {1})) ? Match::Possible : Match::No;
}

} // namespace

FileFormat opLogFormat()
{
    return {.name = "an op log",
            .content = Content::OpLog,
            .read = readOpLog,
            .matchBinary = matchOpLog,
            .textFields = {"log_entries"},
            .newMessage = newMessageOf<pb::OpLogProto>};
}

} // namespace opscope
