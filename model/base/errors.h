#pragma once

#include <stdexcept>

namespace opscope {

/// A file that cannot be read or written. By the time it leaves `model` the message names the file and the cause.
struct FileError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A wrong command line, a bad regex or an unknown step.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Unwinds work whose `Progress` was told to stop.
struct Cancelled : std::exception {};

} // namespace opscope
