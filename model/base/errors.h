#pragma once

#include <stdexcept>

namespace opscope {

/// Reports a file that cannot be read or written. By the time the error leaves `model`, its message names the file and
/// the cause.
struct FileError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Reports that memory ran out while a file was read, and names the file. It is no `FileError`, since a bad file may be
/// left out of a job, and a good one that could not be read must not be.
struct MemoryError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Reports a mistake in what the user asked for, such as a wrong command line, a bad regex or an unknown step.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Unwinds work whose `Progress` was told to stop.
struct Cancelled : std::exception {};

} // namespace opscope
