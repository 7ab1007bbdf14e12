#include "query/type_groups.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {
namespace {

class TypeSplitter {
public:
    TypeSplitter(MeasuredTree& measured, const Period& period)
        : m_measured(measured), m_profile(measured.index->profile()), m_period(period), m_typeOf(m_profile.ops.size())
    {
        const ViewTree& types = *measured.tree;
        m_self.push_back({});
        for (NodeId type(1); type.index < types.nodes.size(); ++type.index) {
            m_builder.add(
                {.parent = ViewTree::root(), .label = m_builder.label(types.labels[types.nodes[type].label])});
            m_self.push_back(measured.figures.self[type]);
            for (const OpId op : types.membersOf(type)) {
                m_builder.addMember(type, op);
                m_typeOf[op] = type;
            }
        }
    }

    void splitByOp(const Column<OpId, Figures>& figures)
    {
        for (const OpId op : m_profile.ops.ids()) {
            if (!m_measured.accounting->counts(op))
                continue;
            const NodeId group = join({.parent = m_typeOf[op], .path = m_profile.ops[op].path}, op);
            m_self[group] += figures[op];
        }
    }

    /// Only times and counts can be split by run; bytes, parameters and flops stay with the type.
    void splitByRun(Grouping grouping)
    {
        struct Part {
            OpId op;
            NodeId group;
            Figures figures;
        };
        std::vector<Part> parts;
        absl::flat_hash_map<std::pair<OpId, StringId>, std::size_t> places;
        m_measured.groupOfRun.resize(m_profile.runs.size());
        m_period.forEachRun([&](RunId run, Ticks ticks) {
            const OpId op = m_profile.runs.op[run];
            if (!m_measured.accounting->counts(op))
                return;
            const StringId key = keyOf(run, grouping);
            const auto [place, isNew] = places.emplace(std::pair(op, key), parts.size());
            if (isNew)
                parts.push_back(
                    {op, join({.parent = m_typeOf[op], .label = m_builder.label(labelOf(op, key, grouping))}, op)});
            Part& part = parts[place->second];
            addRun(part.figures, m_profile.runs, run, ticks);
            m_measured.groupOfRun[run] = part.group;
        });
        for (Part& part : parts) {
            divide(part.figures, m_period.divisorOf(m_profile.ops[part.op]));
            part.figures[Figure::Ops] = 1;
            m_self[part.group] += part.figures;
        }
    }

    void finish()
    {
        const Column<NodeId, std::uint8_t> typeAccounted = m_measured.accounted;
        m_measured.tree = std::make_shared<const ViewTree>(m_builder.finish());
        m_measured.figures.self.resize(m_self.size());
        m_measured.accounted.resize(m_self.size());
        for (const NodeId added : m_self.ids()) {
            m_measured.figures.self[m_builder.placeOf(added)] = m_self[added];
            m_measured.accounted[m_builder.placeOf(added)] =
                added.index < typeAccounted.size() ? typeAccounted[added] : 1;
        }
        for (NodeId& group : m_measured.groupOfRun)
            group = group ? m_builder.placeOf(group) : group;
    }

private:
    StringId keyOf(RunId run, Grouping grouping) const
    {
        const Runs& runs = m_profile.runs;
        if (grouping == Grouping::Shape)
            return runs.shapes[run];
        if (grouping == Grouping::Kernel)
            return runs.kind[run] == RunKind::Cpu ? StringId()
                   : runs.name[run]               ? runs.name[run]
                                                  : m_profile.ops[runs.op[run]].type;
        const Device& device = m_profile.deviceOf(run);
        const auto placements = m_profile.list(m_profile.ops[runs.op[run]].devices);
        // ONNX Runtime runs the ops of every provider on the same threads.
        const bool placedElsewhere = placements.size() == 1 && runs.kind[run] == RunKind::Cpu;
        return device.accelerator ? device.accelerator : placedElsewhere ? placements[0] : device.name;
    }

    std::string labelOf(OpId op, StringId key, Grouping grouping) const
    {
        if (key)
            return grouping == Grouping::Device ? shortDeviceName(m_profile.strings[key])
                                                : std::string(m_profile.strings[key]);
        if (grouping != Grouping::Shape)
            return "(on the host)";
        const std::string shapes = m_profile.inputShapes(op, ", ");
        return shapes.empty() ? "(no shapes recorded)" : shapes;
    }

    /// Makes `op` a member of the group, which is added if it is new.
    NodeId join(const ViewTree::Node& group, OpId op)
    {
        NodeId& node = m_groups[{group.parent, group.label, group.path}];
        if (!node) {
            node = m_builder.add(group);
            m_self.emplace_back();
        }
        m_builder.addMember(node, op);
        return node;
    }

    MeasuredTree& m_measured;
    const Profile& m_profile;
    const Period& m_period;
    TreeBuilder m_builder;
    Column<OpId, NodeId> m_typeOf;
    Column<NodeId, Figures> m_self;
    absl::flat_hash_map<std::tuple<NodeId, StringId, PathId>, NodeId> m_groups;
};

} // namespace

void splitTypes(MeasuredTree& measured, const Period& period, Grouping grouping)
{
    TypeSplitter splitter(measured, period);
    if (grouping == Grouping::Op)
        splitter.splitByOp(*measured.opFigures);
    else
        splitter.splitByRun(grouping);
    splitter.finish();
}

} // namespace opscope
