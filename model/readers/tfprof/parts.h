#pragma once

#include "readers/protobuf/wire.h"
#include "readers/tfprof/graph_builder.h"

/// These functions read the messages that several of tfprof's formats hold.
namespace opscope {

/// Reads one top-level field of a GraphDef.
void readGraphField(GraphBuilder& graph, const wire::Field& field);
/// Reads one top-level field of a MetaGraphDef.
void readMetaGraphField(GraphBuilder& graph, const wire::Field& field);
/// Gives the nodes that exist the inputs that they have in `partition`, a GraphDef.
void readPartitionInputs(GraphBuilder& graph, const wire::Field& partition);

/// Reads a RunMetadata as the step with this number. Returns false, and adds no step, if it has no timings.
bool readRunMetadata(GraphBuilder& graph, const wire::Message& metadata, std::int64_t step);
/// Converts an AllocationRecord to an allocation of `op`.
Allocation allocationOf(const wire::Message& record, OpId op);

/// Says whether the binary file that starts with `head` opens with a device and its records, as a StepStats does,
/// rather than with the name of a node, as an op log does.
bool opensWithDevice(std::string_view head);

/// Returns the sizes of a shape's dimensions. As in tfprof, a scalar gives `[1]` and an unknown rank gives `[]`.
std::vector<std::int64_t> sizesOfShape(const wire::Field& shape);

} // namespace opscope
