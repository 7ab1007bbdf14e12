#include "profile/frame_name.h"

#include <re2/re2.h>

namespace opscope {

FrameName parseFrameName(std::string_view name)
{
    static const RE2 kAddress(" at 0x[0-9a-fA-F]+");
    static const RE2 kPyTorch(R"((?s)(.*?)\((-?\d+)\): (.*))");
    static const RE2 kTensorFlow(R"((?s)(.*?):(\d+) (.*))");
    const bool isTensorFlow = name.starts_with('$');
    std::string written(name.substr(isTensorFlow ? 1 : 0));
    RE2::GlobalReplace(&written, kAddress, "");
    FrameName frame;
    if (RE2::FullMatch(written, isTensorFlow ? kTensorFlow : kPyTorch, &frame.file, &frame.line, &frame.function))
        return frame;
    return {.function = written};
}

} // namespace opscope
