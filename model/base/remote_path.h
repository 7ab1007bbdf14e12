#pragma once

#include <optional>
#include <string>

namespace opscope {

/// A file or a folder on another machine, which the user names as `host:path`, as for scp.
struct RemotePath {
    /// The destination as ssh takes it, such as `gpu7` or `me@::1`.
    std::string host;
    /// The path, which counts from the home folder there unless it is absolute.
    std::string path;

    /// Returns `host:path`, with an IPv6 address in brackets.
    std::string name() const;
};

/// Returns none unless `name` has a colon before its first slash, and is neither a URL nor something on this machine.
std::optional<RemotePath> remotePathOf(const std::string& name);

/// Returns how the name of a folder of copies starts, before the six characters of `mkdtemp`. Below that folder, each
/// copy's path is the name of its original. The prefix is random, so that no other folder can pass for such a one.
const std::string& remoteCopiesPrefix();

/// Returns `host:path` for the copy of a remote file, and any other path as it is.
std::string originalOf(const std::string& path);

} // namespace opscope
