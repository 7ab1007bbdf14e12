#pragma once

#include <span>
#include <string_view>

/// A fuzz target takes any bytes, and must return. The targets are linked into libFuzzer programs, and into the test
/// that replays the inputs that once broke them.
namespace opscope::fuzz {

struct Target {
    std::string_view name;
    void (*run)(std::string_view bytes);
};

std::span<const Target> targets();

} // namespace opscope::fuzz
