#include "base/remote_path.h"

#include "base/archive_path.h"
#include "base/text.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <filesystem>
#include <random>

namespace opscope {

std::string RemotePath::name() const
{
    if (!text::contains(host, ":"))
        return host + ":" + path;
    const std::string_view address = text::afterLast(host, "@");
    return fmt::format("{}[{}]:{}", host.substr(0, host.size() - address.size()), address, path);
}

std::optional<RemotePath> remotePathOf(const std::string& name)
{
    static const RE2 kAddressInBrackets(R"(((?:[^/:]*@)?)\[([^/\]]+)\]:((?s).*))", RE2::Latin1);
    static const RE2 kHostName(R"(([^/:]+):((?s).*))", RE2::Latin1);
    RemotePath remote;
    if (std::string address; RE2::FullMatch(name, kAddressInBrackets, &remote.host, &address, &remote.path))
        remote.host += address;
    else if (!RE2::FullMatch(name, kHostName, &remote.host, &remote.path))
        return std::nullopt;

    const bool isUrl = remote.path.starts_with("//");
    std::error_code ignored;
    if (isUrl || std::filesystem::exists(std::filesystem::symlink_status(fileOnDisk(name), ignored)))
        return std::nullopt;
    return remote;
}

const std::string& remoteCopiesPrefix()
{
    static const std::string kPrefix = [] {
        std::random_device random;
        return fmt::format("opscope-remote-{:08x}{:08x}-", random(), random());
    }();
    return kPrefix;
}

std::string originalOf(const std::string& path)
{
    if (!text::contains(path, remoteCopiesPrefix()))
        return path;
    static const RE2 kCopy(fmt::format(R"((?s).*?/{}\w{{6}}/([^/]*:.*))", remoteCopiesPrefix()), RE2::Latin1);
    std::string original;
    return RE2::FullMatch(path, kCopy, &original) ? original : path;
}

} // namespace opscope
