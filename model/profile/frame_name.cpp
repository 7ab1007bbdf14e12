#include "profile/frame_name.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace opscope {
namespace {

constexpr std::string_view kBeforeSource = " | ";

} // namespace

FrameName parseFrameName(std::string_view name)
{
    static const RE2 kAddress(" at 0x[0-9a-fA-F]+");
    static const RE2 kPyTorch(R"((?s)(.*?)\((-?\d+)\): (.*))");
    static const RE2 kTensorFlow(R"((?s)(.*?):(\d+) (.*))");
    const bool isTensorFlow = name.starts_with('$');
    std::string written(name.substr(isTensorFlow ? 1 : 0));
    RE2::GlobalReplace(&written, kAddress, "");
    FrameName frame;
    if (!RE2::FullMatch(written, isTensorFlow ? kTensorFlow : kPyTorch, &frame.file, &frame.line, &frame.function))
        return {.function = written};
    if (const std::size_t at = frame.function.find(kBeforeSource); at != std::string::npos) {
        frame.source = frame.function.substr(at + kBeforeSource.size());
        frame.function.resize(at);
    }
    return frame;
}

std::string writeFrameName(const FrameName& frame, bool asTensorFlow)
{
    const std::string call = asTensorFlow ? fmt::format("${}:{} {}", frame.file, frame.line, frame.function)
                                          : fmt::format("{}({}): {}", frame.file, frame.line, frame.function);
    return frame.source ? fmt::format("{}{}{}", call, kBeforeSource, *frame.source) : call;
}

} // namespace opscope
