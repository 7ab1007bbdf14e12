#include "readers/protobuf/text_message.h"
#include "readers/protobuf/wire_detection.h"
#include "readers/protobuf/wire_stream.h"
#include "readers/reading.h"
#include "readers/tfprof/parts.h"
#include "tf_graph.pb.h"

namespace opscope {
namespace {

void readAttribute(GraphBuilder& graph, OpId op, const wire::Entry& attribute)
{
    const wire::Message value = attribute.value.message();
    if (attribute.key.bytes == "shape") {
        if (const wire::Field shape = value[pb::AttrValue::kShapeFieldNumber]; shape.number != 0)
            graph.setShape(op, sizesOfShape(shape));
    } else if (attribute.key.bytes == "_output_shapes") {
        std::vector<StringId> shapes;
        for (const wire::Field& field : value[pb::AttrValue::kListFieldNumber].message()) {
            if (field.number == pb::AttrValue::ListValue::kShapeFieldNumber)
                shapes.push_back(graph.shapeText(sizesOfShape(field)));
        }
        graph[op].outputShapes = graph.builder().list(shapes);
    } else if (attribute.key.bytes == "data_format") {
        graph[op].dataFormat = graph.builder().intern(value[pb::AttrValue::kSFieldNumber].bytes);
    }
}

std::vector<std::string_view> inputsOf(const wire::Message& node)
{
    std::vector<std::string_view> inputs;
    for (const wire::Field& field : node) {
        if (field.number == pb::NodeDef::kInputFieldNumber)
            inputs.push_back(field.bytes);
    }
    return inputs;
}

bool isWholeNode(const wire::Field& field)
{
    return field.number == pb::GraphDef::kNodeFieldNumber && !field.cut;
}

} // namespace

std::vector<std::int64_t> sizesOfShape(const wire::Field& shape)
{
    std::vector<std::int64_t> sizes;
    for (const wire::Field& field : shape.message()) {
        if (field.number == pb::TensorShapeProto::kDimFieldNumber)
            sizes.push_back(field.message()[pb::TensorShapeProto::Dim::kSizeFieldNumber].integer());
        else if (field.number == pb::TensorShapeProto::kUnknownRankFieldNumber && field.value != 0)
            return {};
    }
    if (sizes.empty())
        sizes.push_back(1);
    return sizes;
}

void readGraphField(GraphBuilder& graph, const wire::Field& field)
{
    if (!isWholeNode(field))
        return;
    graph.builder().progress().check();
    const wire::Message node = field.message();
    const OpId op = graph.findOrAdd(node[pb::NodeDef::kNameFieldNumber].bytes);
    if (!graph.offerType(op, node[pb::NodeDef::kOpFieldNumber].bytes, TypeSource::Graph))
        return;
    graph.setInputs(op, inputsOf(node));
    for (const wire::Field& attribute : node) {
        if (attribute.number == pb::NodeDef::kAttrFieldNumber)
            readAttribute(graph, op, wire::Entry(attribute));
    }
}

void readMetaGraphField(GraphBuilder& graph, const wire::Field& field)
{
    if (field.number != pb::MetaGraphDef::kGraphDefFieldNumber)
        return;
    for (const wire::Field& inner : field.message())
        readGraphField(graph, inner);
}

void readPartitionInputs(GraphBuilder& graph, const wire::Field& partition)
{
    for (const wire::Field& field : partition.message()) {
        const OpId op = isWholeNode(field) ? graph.find(field.message()[pb::NodeDef::kNameFieldNumber].bytes) : OpId();
        if (op)
            graph.setInputs(op, inputsOf(field.message()));
    }
}

namespace {

void readSavedModelField(GraphBuilder& graph, const wire::Field& field)
{
    if (field.number != pb::SavedModel::kMetaGraphsFieldNumber)
        return;
    for (const wire::Field& inner : field.message())
        readMetaGraphField(graph, inner);
}

template <void (*readField)(GraphBuilder&, const wire::Field&)>
void readFields(InputStream& stream, Reading& reading)
{
    GraphBuilder& graph = reading.graph();
    wire::streamFields(stream, reading.builder.notes(), [&](const wire::Field& field) { readField(graph, field); });
}

/// Recognises a GraphDef by its first node, which has a name and an op type.
Match matchGraph(std::string_view head)
{
    const bool opensWithNode =
        wire::holdsText(wire::fieldAt(head, {1, 1})) && wire::holdsText(wire::fieldAt(head, {1, 2}));
    return opensWithNode ? Match::Likely : Match::No;
}

/// Recognises a MetaGraphDef by the GraphDef in its second field. A SavedModel also has messages there, but opens with
/// its version.
Match matchMetaGraph(std::string_view head)
{
    if (wire::holdsVarint(wire::fieldAt(head, {1})) || matchGraph(head) != Match::No)
        return Match::No;
    return matchGraph(wire::fieldAt(head, {2}).bytes);
}

Match matchSavedModel(std::string_view head)
{
    const bool hasMetaGraph =
        wire::holdsMessage(wire::fieldAt(head, {2, 1})) || wire::holdsMessage(wire::fieldAt(head, {2, 2}));
    return wire::holdsVarint(wire::fieldAt(head, {1})) && hasMetaGraph ? Match::Likely : Match::No;
}

} // namespace

FileFormat graphDefFormat()
{
    return {.name = "a GraphDef",
            .content = Content::Graph,
            .read = readFields<readGraphField>,
            .matchBinary = matchGraph,
            .textFields = {"node"},
            .newMessage = newMessageOf<pb::GraphDef>};
}

FileFormat metaGraphFormat()
{
    return {.name = "a MetaGraphDef",
            .content = Content::CheckpointGraph,
            .read = readFields<readMetaGraphField>,
            .matchBinary = matchMetaGraph,
            .textFields = {"meta_info_def", "graph_def"},
            .newMessage = newMessageOf<pb::MetaGraphDef>};
}

FileFormat savedModelFormat()
{
    return {.name = "a SavedModel",
            .content = Content::SavedModel,
            .read = readFields<readSavedModelField>,
            .matchBinary = matchSavedModel,
            .textFields = {"meta_graphs"},
            .newMessage = newMessageOf<pb::SavedModel>};
}

} // namespace opscope
