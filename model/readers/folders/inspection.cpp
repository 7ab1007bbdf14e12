#include "readers/folders/inspection.h"

#include "readers/bytes/archive.h"
#include "readers/bytes/expansion.h"
#include "readers/folders/file_names.h"

#include <fmt/format.h>

#include <filesystem>

namespace opscope {
namespace {

Found unreadable(const std::string& path, std::string fault)
{
    return {.path = path, .fault = isNamedLikeTrace(path) ? std::move(fault) : ""};
}

Found lookAt(const std::string& path, InputFile& file, SearchDepth depth)
{
    if (startsWithArchive(file.stream()))
        return {.path = path, .isArchive = true};
    const Detected detected = detect(file, path, Effort::Browsing);
    const FileFormat* format = detected.format;
    if (!detected.foreign.empty())
        return {.path = path, .detected = detected, .fault = isNamedLikeTrace(path) ? detected.foreign : ""};
    if (format == nullptr)
        return unreadable(path, detected.encoding == Encoding::Blank ? "it is empty" : "it is cut short or no trace");
    if (format->isWorthOpening != nullptr && !format->isWorthOpening(file.stream()))
        return {path};

    JobClaim job = format->jobClaim != nullptr ? format->jobClaim(file.stream(), depth) : JobClaim();
    std::string rank = job.rank ? fmt::format("rank{}", *job.rank) : rankInPath(path);
    // Ranks that are named as such are one job even if they were recorded one after another.
    if (!rank.empty())
        job.endSeconds.reset();
    if (job.endSeconds)
        rank = workerInName(path);
    return {path, detected, job, rank};
}

} // namespace

Found inspect(const std::string& path, InputFile& file, SearchDepth depth)
{
    try {
        return lookAt(path, file, depth);
    } catch (const ExpansionError&) {
        throw;
    } catch (const FileError& error) {
        return unreadable(path, error.what());
    }
}

Found inspect(const std::string& path, SearchDepth depth, Progress& progress)
{
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
        return unreadable(path, "it is not a file, or is a link to nothing");
    try {
        InputFile file(path, progress);
        return lookAt(path, file, depth);
    } catch (const FileError& error) {
        return unreadable(path, error.what());
    }
}

} // namespace opscope
