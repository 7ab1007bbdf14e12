#pragma once

#include "readers/tfprof/graph_devices.h"

namespace opscope {

/// Says how a node's op type is known. The sources go from the least to the most trusted.
enum class TypeSource : std::uint8_t { Name, RecordName, Label, Graph };

/// Keeps the nodes of a TensorFlow 1 graph by name. The readers of a recording's parts all share one.
class GraphBuilder {
public:
    explicit GraphBuilder(ProfileBuilder& builder);

    ProfileBuilder& builder() { return m_builder; }
    GraphDevices& devices() { return m_devices; }
    Op& operator[](OpId op) { return m_builder.op(op); }

    OpId find(std::string_view name) { return m_opByPath.grownTo(pathOf(name)); }
    OpId findOrAdd(std::string_view name);
    /// Gives the op `type` if `source` is more trusted than the source of its type so far, and says whether it did.
    bool offerType(OpId op, std::string_view type, TypeSource source);
    bool isDefined(OpId op) const { return m_typeSources[op] == TypeSource::Graph; }
    bool hasGraph() const { return m_hasGraph; }

    /// Replaces the op's inputs with ones written as `name`, `name:1` or `^name`. The producers may come later.
    void setInputs(OpId op, const std::vector<std::string_view>& written);
    /// Sets the shape, and for a variable the parameter count. The op must have its type.
    void setShape(OpId op, const std::vector<std::int64_t>& sizes);
    StringId shapeText(const std::vector<std::int64_t>& sizes);
    /// Notes that the step mentions the op, which makes it count towards the op's mean.
    void mention(OpId op, StepId step);
    /// Adds a slice for one of the op's records. As in tfprof, a record that starts at or before 0 adds nothing, and
    /// the result is then none.
    SliceId addSlice(OpId op, StepId step, const GraphDevices::Place& place, Ticks start, Ticks duration);
    void addOtherSlice(std::string_view name, StepId step, const GraphDevices::Place& place, Ticks start,
                       Ticks duration);

    /// Adds a block to the memory of the device at `place`.
    void addBlock(GraphDevices::Place& place, const Allocation& block);
    /// Adds a sample to the memory counter of the device at `place`.
    void addBytesInUse(GraphDevices::Place& place, Ticks time, std::int64_t bytes);

    /// Links inputs and gradients, and counts each op's steps.
    void finish();

private:
    PathId pathOf(std::string_view name);
    Ticks checkedDuration(Ticks duration);
    void linkGradients();

    ProfileBuilder& m_builder;
    GraphDevices m_devices;
    Column<PathId, OpId> m_opByPath;
    Column<OpId, TypeSource> m_typeSources;
    std::vector<std::pair<std::size_t, PathId>> m_unlinkedInputs;
    std::vector<std::pair<OpId, StepId>> m_mentions;
    Column<OpId, StepId> m_lastMention;
    /// Caches the scope of the last name. Names come scope by scope, so that saves most look-ups.
    std::string m_lastScopeName;
    PathId m_lastScope;
    bool m_hasGraph = false;
};

} // namespace opscope
