#pragma once

#include "readers/bytes/input_stream.h"
#include "readers/protobuf/wire.h"
#include "readers/tfprof/graph_builder.h"

/// Readers for the messages that make up a tfprof recording.
namespace opscope {

/// Each of these takes one top-level field of its message.
void readGraphField(GraphBuilder& graph, const wire::Field& field);
void readMetaGraphField(GraphBuilder& graph, const wire::Field& field);
void readSavedModelField(GraphBuilder& graph, const wire::Field& field);

/// Gives the nodes that exist the inputs that they have in `partition`, a GraphDef.
void readPartitionInputs(GraphBuilder& graph, const wire::Field& partition);

/// Each returns false, and adds no step, if the message has no timings.
bool readRunMetadata(GraphBuilder& graph, const wire::Message& run, std::int64_t step);
bool readStepStats(GraphBuilder& graph, const wire::Message& stats, std::int64_t step);

/// From an AllocationRecord.
Allocation allocationOf(const wire::Message& record, OpId op);

/// Entries for nodes that do not exist yet are dropped, so the log comes after the graph and the runs.
void readOpLog(GraphBuilder& graph, InputStream& stream);
void readEventFile(GraphBuilder& graph, InputStream& stream);
void readProfileProto(GraphBuilder& graph, InputStream& stream);

} // namespace opscope
