#pragma once

#include <string>

namespace opscope {

/// One of the few figures that are shown large, such as `206 ms` above the caption `a step`.
struct KeyFigure {
    std::string value;
    std::string caption;
};

} // namespace opscope
