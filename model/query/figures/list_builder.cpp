#include "query/figures/list_builder.h"

namespace opscope {

ListBuilder::ListBuilder(MeasuredTree& measured, const Period& period, const Progress& progress)
    : m_measured(measured), m_profile(measured.index->profile()), m_period(period), m_progress(progress),
      m_tree(progress), m_self(1)
{
}

NodeId ListBuilder::addRow(std::string_view name, const Figures& figures)
{
    m_self.push_back(figures);
    return m_tree.add({.parent = ViewTree::root(), .label = m_tree.label(name)});
}

NodeId ListBuilder::findOrAdd(const ViewTree::Node& group)
{
    NodeId& node = m_groups[{group.parent, group.label, group.path}];
    if (!node) {
        node = m_tree.add(group);
        m_self.emplace_back();
    }
    return node;
}

NodeId ListBuilder::group(NodeId row, std::string_view name)
{
    return findOrAdd({.parent = row, .label = m_tree.label(name)});
}

NodeId ListBuilder::group(NodeId row, PathId path)
{
    return findOrAdd({.parent = row, .path = path});
}

void ListBuilder::place(SliceId slice, NodeId node)
{
    m_progress.check();
    m_measured.nodeOfSlice.resize(m_profile.slices.size());
    m_measured.nodeOfSlice[slice] = node;
}

void ListBuilder::count(NodeId node, SliceId slice, Ticks ticks, bool countsAsRun)
{
    const OpId op = m_profile.slices.op[slice];
    const auto [position, isNew] = m_positionOfPart.try_emplace({node, op}, m_parts.size());
    if (isNew) {
        m_parts.push_back({node, op});
        addMember(node, op);
    }
    addSlice(m_parts[position->second].figures, m_profile.slices.kind[slice], ticks, countsAsRun);

    std::vector<StringId>& devices = m_devices.grownTo(node);
    const StringId device = m_profile.deviceOf(slice).name;
    // Slices come device by device, so this keeps the list short. The list may still have repeats.
    if (devices.empty() || devices.back() != device)
        devices.push_back(device);
}

void ListBuilder::finish()
{
    for (Part& part : m_parts) {
        divide(part.figures, m_period.divisorOf(m_profile.ops[part.op]));
        part.figures[Figure::Ops] = 1;
        m_self[part.node] += part.figures;
    }

    m_measured.tree = std::make_shared<const ViewTree>(m_tree.finish());
    m_measured.figures.self = FigureTable<NodeId>(m_self.size());

    m_measured.accounted.assign(m_self.size(), 0);
    m_measured.devicesOfSlices.resize(m_self.size());
    for (const NodeId added : m_self.ids()) {
        const NodeId node = m_tree.placeOf(added);
        m_measured.figures.self.set(node, m_self[added]);
        m_measured.devicesOfSlices[node] = std::move(m_devices.grownTo(added));
        m_measured.accounted[node] = m_self[added][Figure::Ops] > 0 ? 1 : 0;
    }
    for (NodeId& node : m_measured.nodeOfSlice) {
        if (node)
            node = m_tree.placeOf(node);
    }
}

} // namespace opscope
