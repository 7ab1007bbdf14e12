#include "profile/profile.h"

#include "base/text.h"
#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

/// Empty if unknown.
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
        result.append(result.empty() ? "" : "/").append(part);
    }
    return result;
}

std::string Counter::describe(double value) const
{
    return isBytes ? units::bytes(value) : fmt::format("{:.8g}", value);
}

void Profile::writeName(PathId path, std::string& out) const
{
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

std::string Profile::name(RunId run) const
{
    return runs.name[run] || !runs.op[run] ? std::string(strings[runs.name[run]]) : name(runs.op[run]);
}

std::string Profile::inputShapes(OpId op, std::string_view separator) const
{
    std::string shapes;
    for (const Input& input : inputsOf(op)) {
        const std::string_view shape = shapeOf(*this, input);
        if (!input.control)
            shapes += fmt::format("{}{}:{}", shapes.empty() ? "" : separator, input.position,
                                  shape.empty() ? "unknown" : shape);
    }
    return shapes;
}

std::vector<FrameId> Profile::framesOf(StackId stack) const
{
    std::vector<FrameId> result;
    for (; stack; stack = stacks[stack].parent)
        result.push_back(stacks[stack].frame);
    std::reverse(result.begin(), result.end());
    return result;
}

StepId Profile::findStep(std::int64_t number) const
{
    const auto found =
        std::partition_point(steps.begin(), steps.end(), [&](const Step& s) { return s.number < number; });
    return found != steps.end() && found->number == number ? StepId(static_cast<std::size_t>(found - steps.begin()))
                                                           : StepId();
}

} // namespace opscope
