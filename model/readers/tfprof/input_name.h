#pragma once

#include "base/text.h"

namespace opscope {

/// Parses an input as a TensorFlow graph writes it: `name`, `name:1` or `^name`.
struct InputName {
    explicit InputName(std::string_view written)
        : control(written.starts_with('^')), producer(text::before(written.substr(control ? 1 : 0), ":")),
          slot(static_cast<std::int32_t>(text::toInteger(text::after(written, ":")).value_or(0)))
    {
    }

    bool control;
    std::string_view producer;
    std::int32_t slot;
};

} // namespace opscope
