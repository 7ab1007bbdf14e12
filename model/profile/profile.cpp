#include "profile/profile.h"

#include "base/errors.h"
#include "base/text.h"
#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

/// Returns the shape of the tensor that `input` takes, or empty text if that is unknown.
std::string_view shapeOf(const Profile& profile, const Input& input)
{
    if (!input.producer)
        return {};
    const auto shapes = profile.list(profile.ops[input.producer].outputShapes);
    const auto slot = static_cast<std::size_t>(input.slot);
    return slot < shapes.size() ? profile.strings[shapes[slot]] : std::string_view();
}

} // namespace

std::string shortDeviceName(std::string_view name)
{
    std::string result;
    for (std::string_view part : text::split(name, "/")) {
        if (part.empty() || part == "job:localhost" || part == "replica:0" || part == "task:0")
            continue;
        if (part.starts_with("job:") || part.starts_with("device:"))
            part = text::after(part, ":");
        if (!result.empty())
            result += '/';
        result += part;
    }
    return result;
}

std::string Counter::describe(double value) const
{
    return isBytes ? units::bytes(value) : fmt::format("{:.8g}", value);
}

void Profile::writeName(PathId path, std::string& out) const
{
    // A path's links lead from its last part to its first, so the name is measured and then filled from the back.
    std::size_t size = 0;
    for (PathId at = path; at; at = paths[at].parent)
        size += strings[paths[at].part].size() + 1;
    out.assign(size == 0 ? 0 : size - 1, '/');
    for (PathId at = path; at; at = paths[at].parent) {
        const std::string_view part = strings[paths[at].part];
        size -= part.size() + 1;
        std::copy(part.begin(), part.end(), out.data() + size);
    }
}

std::string Profile::name(PathId path) const
{
    std::string result;
    writeName(path, result);
    return result;
}

std::string Profile::name(SliceId slice) const
{
    if (!slices.name[slice] && slices.op[slice])
        return name(slices.op[slice]);
    return std::string(strings[slices.name[slice]]);
}

StringId Profile::shapesOf(SliceId slice) const
{
    const SignatureId signature = detailsOf(slice).signature;
    return signature ? signatures[signature].shapesText : StringId();
}

StringId Profile::kernelNameOf(SliceId slice) const
{
    if (const StringId stated = detailsOf(slice).kernelName)
        return stated;
    return slices.name[slice] ? slices.name[slice] : ops[slices.op[slice]].type;
}

std::string Profile::inputShapes(OpId op, std::string_view separator) const
{
    std::string result;
    for (const Input& input : inputsOf(op)) {
        if (input.control)
            continue;
        if (!result.empty())
            result += separator;
        const std::string_view shape = shapeOf(*this, input);
        result += fmt::format("{}:{}", input.position, shape.empty() ? "unknown" : shape);
    }
    return result;
}

std::string_view Profile::valuesOf(OpId op) const
{
    const auto found = variableValues.find(op);
    return found != variableValues.end() ? strings[found->second] : "";
}

bool Profile::isUnattributed(OpId op) const
{
    const PathId scope = paths[ops[op].path].parent;
    return scope && strings[paths[scope].part] == kUnattributedScope;
}

std::vector<FrameId> Profile::framesOf(const Column<StackId, Stack>& tree, StackId stack) const
{
    std::vector<FrameId> result;
    for (bool isOfLine = false; stack; stack = tree[stack].parent) {
        if (!isOfLine)
            result.push_back(tree[stack].frame);
        isOfLine = frames[tree[stack].frame].isLine;
    }
    std::reverse(result.begin(), result.end());
    return result;
}

double Profile::elementCountOf(ShapeId shape) const
{
    if (!shape)
        return 0;
    double count = 1;
    for (const std::int64_t size : shapes[shape])
        count *= static_cast<double>(size);
    return count;
}

std::optional<std::int64_t> numberOfRank(std::string_view name)
{
    return name.starts_with("rank") ? text::toInteger(text::after(name, "rank")) : std::nullopt;
}

std::int64_t missingRankCount(const Profile& profile)
{
    if (!profile.slices.any(WorkKind::Collective))
        return 0;
    std::int64_t missing = 0;
    for (const Rank& rank : profile.ranks)
        missing = std::max(missing, rank.worldSize - std::ssize(profile.ranks));
    return missing;
}

void requireWholeRecording(const Profile& profile)
{
    if (profile.isReduced())
        throw UsageError("this job was reduced to its ranks, collectives and kernels; wall time across ranks, what-ifs "
                         "and a straggler's cause and saving need the whole job, and the other views need a rank's own "
                         "trace, which a click in the Ranks tab opens");
}

} // namespace opscope
