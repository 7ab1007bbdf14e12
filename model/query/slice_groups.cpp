#include "query/slice_groups.h"

#include <fmt/format.h>

namespace opscope {
namespace {

StringId deviceKeyOf(const Profile& profile, SliceId slice)
{
    const Device& device = profile.deviceOf(slice);
    if (device.accelerator)
        return device.accelerator;
    // ONNX Runtime runs the ops of every provider on the same threads, so the op's own device is used if it has one.
    const auto placements = profile.list(profile.ops[profile.slices.op[slice]].devices);
    const bool isPlacedElsewhere = placements.size() == 1 && profile.slices.kind[slice] == SliceKind::Cpu;
    return isPlacedElsewhere ? placements[0] : device.name;
}

/// Returns the input shapes as text. A trace states them for each slice, but a graph states them for each op.
std::string shapesOf(const Profile& profile, OpId op, StringId ofSlice)
{
    return ofSlice ? std::string(profile.strings[ofSlice]) : profile.inputShapes(op, ", ");
}

} // namespace

StringId groupKeyOf(const Profile& profile, SliceId slice, Grouping grouping)
{
    if (grouping == Grouping::Shape || grouping == Grouping::Op)
        return profile.shapesOf(slice);
    if (grouping == Grouping::Device)
        return deviceKeyOf(profile, slice);
    if (grouping == Grouping::Kernel && profile.slices.kind[slice] == SliceKind::Accelerator)
        return profile.kernelNameOf(slice);
    return {};
}

std::string groupLabel(const Profile& profile, OpId op, StringId key, Grouping grouping)
{
    if (grouping == Grouping::Device)
        return shortDeviceName(profile.strings[key]);
    if (grouping == Grouping::Kernel)
        return key ? std::string(profile.strings[key]) : "(on the host)";
    const std::string shapes = shapesOf(profile, op, key);
    if (grouping == Grouping::Shape)
        return shapes.empty() ? "(no shapes recorded)" : shapes;
    const std::string_view type =
        profile.isUnattributed(op) ? kUnattributedScope : profile.strings[profile.ops[op].type];
    return shapes.empty() ? std::string(type) : fmt::format("{} ({})", type, shapes);
}

} // namespace opscope
