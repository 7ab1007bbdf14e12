#include "readers/recordings.h"

#include "base/text.h"
#include "base/unicode.h"
#include "readers/detection.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

namespace opscope {
namespace {

namespace fs = std::filesystem;

using Files = std::vector<std::string>;

/// A file in a folder.
struct Found {
    std::string path;
    /// Null if it is no profile.
    const FileFormat* format = nullptr;
    JobClaim job;
    /// Why it is no profile, if it seems meant to be one.
    std::string fault;

    bool holds(Content content) const { return format != nullptr && format->content == content; }
};

Found unreadable(const std::string& path, std::string fault)
{
    return {.path = path, .fault = isNamedLikeTrace(path) ? std::move(fault) : ""};
}

Found inspect(const std::string& path, Progress& progress)
{
    if (std::error_code ignored; !fs::is_regular_file(path, ignored))
        return unreadable(path, "it is not a file, or is a link to nothing");
    try {
        InputFile file(path, progress);
        const Detected detected = detect(file, Effort::Browsing);
        const FileFormat* format = detected.format;
        if (format == nullptr)
            return unreadable(path,
                              detected.encoding == Encoding::Blank ? "it is empty" : "it is cut short or no trace");
        if (format->isWorthOpening != nullptr && !format->isWorthOpening(file.stream()))
            return {path};

        JobClaim job = format->jobClaim != nullptr ? format->jobClaim(file.stream()) : JobClaim();
        if (!job.rank)
            job.rank = rankInName(path);
        return {path, format, job};
    } catch (const FileError& error) {
        return unreadable(path, error.what());
    }
}

/// The files of one job's ranks.
struct Capture {
    JobClaim first;
    std::set<std::int64_t> ranks;
    Files files;

    bool accepts(const JobClaim& other) const
    {
        return mayBeOneRun(first, other) && !ranks.contains(other.rank.value_or(0));
    }
};

void append(Files& files, const Files& more)
{
    files.insert(files.end(), more.begin(), more.end());
}

class Folder {
public:
    Folder(const fs::path& folder, Progress& progress) : m_path(folder)
    {
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
            progress.check();
            if (std::error_code ignored; !entry->is_directory(ignored))
                m_files.push_back(inspect(entry->path(), progress));
            else if (!entry->path().filename().string().starts_with('.'))
                subfolders.push_back(entry->path());
        }
        std::sort(subfolders.begin(), subfolders.end(), text::naturalLess);
        std::sort(m_files.begin(), m_files.end(),
                  [](const Found& a, const Found& b) { return text::naturalLess(a.path, b.path); });
    }

    Files filesOf(Content content) const
    {
        Files files;
        for (const Found& found : m_files) {
            if (found.holds(content))
                files.push_back(found.path);
        }
        return files;
    }

    Files graphs() const
    {
        if (Files plain = filesOf(Content::Graph); !plain.empty())
            return plain;
        // Every checkpoint repeats the same graph, so one is enough.
        for (const Content content : {Content::CheckpointGraph, Content::SavedModel}) {
            if (const Files repeats = filesOf(content); !repeats.empty())
                return {repeats.back()};
        }
        return {};
    }

    /// Those with timings.
    std::vector<Files> recordings() const
    {
        std::vector<Files> result;
        for (const std::string& profile : filesOf(Content::SavedProfile))
            result.push_back({profile});
        // A saved profile already holds the parts beside it.
        if (result.empty())
            addParts(result);
        addRankedTraces(result);
        addTracesOfHosts(result);
        // A digest beside its traces holds less than they do.
        if (Files digests = filesOf(Content::Digest); result.empty() && !digests.empty())
            result.push_back(std::move(digests));
        for (const std::string& snapshot : result.empty() ? filesOf(Content::Snapshot) : Files())
            result.push_back({snapshot});
        return result;
    }

    std::vector<SkippedFile> skipped() const
    {
        std::vector<SkippedFile> files;
        for (const Found& found : m_files) {
            if (!found.fault.empty())
                files.push_back({found.path, found.fault});
        }
        return files;
    }

    Files subfolders;

private:
    void addParts(std::vector<Files>& result) const
    {
        Files parts = filesOf(Content::Run);
        if (parts.empty())
            parts = filesOf(Content::EventFile);
        if (parts.empty())
            return;
        append(parts, graphs());
        append(parts, filesOf(Content::OpLog));
        result.push_back(parts);
    }

    bool hasOriginalOf(const Found& copy) const
    {
        if (copy.format->originalOf == nullptr)
            return false;
        const std::string original = copy.format->originalOf(copy.path);
        return std::any_of(m_files.begin(), m_files.end(),
                           [&](const Found& found) { return found.holds(Content::Trace) && found.path == original; });
    }

    /// PyTorch writes each rank's captures side by side, so a file joins the first capture that lacks its rank.
    void addRankedTraces(std::vector<Files>& result) const
    {
        std::vector<Capture> captures;
        for (const Found& found : m_files) {
            if (!found.holds(Content::Trace) || found.format->isOnePerHost || hasOriginalOf(found))
                continue;
            if (!found.job.rank) {
                result.push_back({found.path});
                continue;
            }
            auto capture = std::ranges::find_if(captures, [&](const Capture& each) { return each.accepts(found.job); });
            if (capture == captures.end())
                capture = captures.insert(capture, {.first = found.job});
            capture->ranks.insert(*found.job.rank);
            capture->files.push_back(found.path);
        }
        for (const Capture& capture : captures)
            result.push_back(capture.files);
    }

    /// They are one job in a folder that the profiler made for them. Among other recordings each stands alone.
    void addTracesOfHosts(std::vector<Files>& result) const
    {
        Files hosts;
        for (const Found& found : m_files) {
            if (found.holds(Content::Trace) && found.format->isOnePerHost)
                hosts.push_back(found.path);
        }
        const bool isTheirFolder = result.empty() || m_path.parent_path().filename() == "profile";
        if (isTheirFolder && !hosts.empty()) {
            result.push_back(hosts);
            return;
        }
        for (const std::string& host : hosts)
            result.push_back({host});
    }

    fs::path m_path;
    std::vector<Found> m_files;
};

std::string listOf(const std::string& folder, const std::vector<Recording>& recordings)
{
    std::string message = unicode::printable(
        fmt::format("{}: the folder holds {} recordings; name the files of one:", folder, recordings.size()));
    for (const Recording& recording : recordings) {
        message += "\n ";
        constexpr std::size_t kMostNamed = 16;
        for (const std::string& file : std::span(recording.files).first(std::min(recording.files.size(), kMostNamed)))
            message += " " + unicode::printable(file);
        if (recording.files.size() > kMostNamed)
            message += fmt::format(" and {} more", recording.files.size() - kMostNamed);
    }
    return message;
}

} // namespace

std::optional<std::int64_t> rankInName(const std::string& path)
{
    static const RE2 kRank(R"((?i)rank[-_]?(\d+))");
    std::int64_t rank = 0;
    if (!RE2::PartialMatch(text::baseName(path), kRank, &rank))
        return std::nullopt;
    return rank;
}

bool isNamedLikeTrace(const std::string& path)
{
    static const RE2 kTrace(R"((?i)^[^.].*(\.trace\.json|\.xplane\.pb)(\.gz)?$)"
                            R"(|^([^.].*)?(rank|worker|trace|tp)[-_]?\d+[^/]*\.json(\.gz)?$)");
    return RE2::PartialMatch(text::baseName(path), kTrace);
}

SeveralRecordings::SeveralRecordings(const std::string& folder, std::vector<Recording> found)
    : FileError(listOf(folder, found)), recordings(std::move(found))
{
}

std::vector<Recording> findRecordings(const std::string& folder, Progress& progress)
{
    // TensorBoard's deepest layout is <log>/<run>/train/plugins/profile/<time>.
    constexpr int kMostLevels = 6;
    std::vector<Recording> found;
    Files untimed;
    Files level{folder};
    for (int depth = 0; depth <= kMostLevels && !level.empty(); ++depth) {
        Files below;
        for (const std::string& path : level) {
            const Folder contents(path, progress);
            const std::vector<Files> here = contents.recordings();
            for (const Files& files : here)
                found.push_back({.files = files, .skipped = contents.skipped()});
            // TensorBoard keeps profiles in a folder beside event files that may hold only a graph.
            for (const std::string& subfolder : contents.subfolders) {
                if (here.empty() || fs::path(subfolder).filename() == "plugins")
                    below.push_back(subfolder);
            }
            if (depth == 0 && !contents.graphs().empty()) {
                untimed = contents.graphs();
                append(untimed, contents.filesOf(Content::OpLog));
            }
        }
        level = std::move(below);
    }
    if (found.empty() && !untimed.empty())
        found.push_back({.files = untimed});

    for (Recording& recording : found) {
        recording.title = fs::path(recording.files.front()).lexically_relative(folder);
        if (recording.files.size() > 1)
            recording.title += fmt::format(" and {} more", recording.files.size() - 1);
    }
    return found;
}

std::vector<std::string> findCompanions(const std::string& file, Progress& progress)
{
    const Found found = inspect(file, progress);
    if (found.format == nullptr || !isPart(found.format->content) || found.holds(Content::EventFile))
        return {};
    const Folder folder(fs::absolute(file).parent_path(), progress);
    Files companions;
    if (!isGraph(found.format->content))
        append(companions, folder.graphs());
    for (const Content content : {Content::Run, Content::OpLog}) {
        if (!found.holds(content))
            append(companions, folder.filesOf(content));
    }
    return companions;
}

bool areAdditions(const std::vector<std::string>& files, Progress& progress)
{
    return std::all_of(files.begin(), files.end(), [&](const std::string& file) {
        const Found found = inspect(file, progress);
        return found.holds(Content::Run) || found.holds(Content::OpLog);
    });
}

} // namespace opscope
