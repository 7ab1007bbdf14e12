#include "readers/protobuf/wire_stream.h"
#include "readers/tfprof/code_defs.h"
#include "readers/tfprof/parts.h"
#include "tfprof.pb.h"

namespace opscope {

void readOpLog(GraphBuilder& graph, InputStream& stream)
{
    ProfileBuilder& builder = graph.builder();
    CodeDefs codeDefs(builder);
    bool anyKnown = false;
    wire::streamFields(stream, builder.notes(), [&](const wire::Field& entry) {
        if (entry.number == pb::OpLogProto::kIdToStringFieldNumber && !entry.cut)
            codeDefs.addString(wire::Entry(entry));
        if (entry.number != pb::OpLogProto::kLogEntriesFieldNumber || entry.cut)
            return;
        const OpId op = graph.find(entry.message()[pb::OpLogEntry::kNameFieldNumber].bytes);
        if (!op)
            return;
        anyKnown = true;
        for (const wire::Field& field : entry.message()) {
            if (field.number == pb::OpLogEntry::kFloatOpsFieldNumber && field.integer() != 0)
                graph[op].flopsPerRun = field.integer();
            else if (field.number == pb::OpLogEntry::kTypesFieldNumber)
                builder.insert(graph[op].extraTypes, builder.intern(field.bytes));
            else if (field.number == pb::OpLogEntry::kCodeDefFieldNumber)
                codeDefs.add(op, field.bytes);
        }
    });
    codeDefs.finish();
    if (!anyKnown)
        builder.notes().add("no entry of this op log names a known node, so it probably belongs to another graph");
}

} // namespace opscope
