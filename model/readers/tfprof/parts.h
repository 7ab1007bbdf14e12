#pragma once

#include "readers/protobuf/wire.h"
#include "readers/tfprof/graph_builder.h"

/// Readers for the messages that several of tfprof's formats hold.
namespace opscope {

/// Each of these takes one top-level field of its message.
void readGraphField(GraphBuilder& graph, const wire::Field& field);
void readMetaGraphField(GraphBuilder& graph, const wire::Field& field);
/// Gives the nodes that exist the inputs that they have in `partition`, a GraphDef.
void readPartitionInputs(GraphBuilder& graph, const wire::Field& partition);

/// Returns false, and adds no step, if the message has no timings.
bool readRunMetadata(GraphBuilder& graph, const wire::Message& slice, std::int64_t step);
/// From an AllocationRecord.
Allocation allocationOf(const wire::Message& record, OpId op);

/// Whether the binary file that starts with `head` opens with a device and its records, as a StepStats does, rather
/// than with the name of a node, as an op log does.
bool opensWithDevice(std::string_view head);

} // namespace opscope
