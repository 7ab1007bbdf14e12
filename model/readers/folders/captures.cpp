#include "readers/folders/captures.h"

#include "base/text.h"

#include <algorithm>
#include <filesystem>

namespace opscope {
namespace {

namespace fs = std::filesystem;

void append(Paths& files, const Paths& more)
{
    files.insert(files.end(), more.begin(), more.end());
}

Capture captureOf(const Found& found)
{
    Capture capture{.files = {found.path}, .format = found.detected.format, .job = found.job};
    if (!found.rank.empty())
        capture.ranks.insert(found.rank);
    return capture;
}

bool canJoin(const Capture& capture, const Capture& more)
{
    const auto isTaken = [&](const std::string& rank) { return capture.ranks.contains(rank); };
    return !capture.ranks.empty() && !more.ranks.empty() && capture.format == more.format &&
           mayBeOneJob(capture.job, more.job) && std::ranges::none_of(more.ranks, isTaken);
}

void join(Capture& capture, const Capture& more)
{
    append(capture.files, more.files);
    capture.ranks.insert(more.ranks.begin(), more.ranks.end());
}

void addParts(const Listing& folder, std::vector<Capture>& result)
{
    Paths parts = filesOf(folder, Content::RunMetadata);
    if (parts.empty())
        parts = filesOf(folder, Content::EventFile);
    if (parts.empty())
        return;
    append(parts, graphsOf(folder));
    append(parts, filesOf(folder, Content::OpLog));
    result.push_back({parts});
}

/// Adds the folder's traces or snapshots, grouped into captures by their ranks. PyTorch writes each rank's captures
/// side by side, so a file joins the first capture that lacks its rank.
void addByRank(const Listing& folder, Content content, std::vector<Capture>& result)
{
    const Paths traces = filesOf(folder, content);
    std::vector<Capture> ranked;
    for (const Found& found : folder.files) {
        const FileFormat* format = found.detected.format;
        if (!found.holds(content) || format->isOnePerHost)
            continue;
        if (format->isPoorerCopy != nullptr && format->isPoorerCopy(found.path, traces))
            continue;
        const Capture alone = captureOf(found);
        const auto earlier = std::ranges::find_if(ranked, [&](const Capture& each) { return canJoin(each, alone); });
        if (earlier != ranked.end())
            join(*earlier, alone);
        else
            (alone.ranks.empty() ? result : ranked).push_back(alone);
    }
    result.insert(result.end(), ranked.begin(), ranked.end());
}

/// Adds the traces of formats that have one file for each host. They are one job in a folder that the profiler made for
/// them. Among other recordings each stands alone.
void addTracesOfHosts(const Listing& folder, std::vector<Capture>& result)
{
    const bool isTheirFolder = result.empty() || fs::path(folder.path).parent_path().filename() == "profile";
    const std::size_t otherCount = result.size();
    for (const Found& found : folder.files) {
        if (!found.holds(Content::Trace) || !found.detected.format->isOnePerHost)
            continue;
        if (isTheirFolder && result.size() > otherCount)
            join(result.back(), captureOf(found));
        else
            result.push_back(captureOf(found));
    }
}

/// Adds the folder's digests, grouped by job. A rank may be in several of them, if all were made from the same trace.
void addDigests(const Listing& folder, std::vector<Capture>& result)
{
    std::vector<Capture> jobs;
    for (const Found& found : folder.files) {
        if (!found.holds(Content::Digest))
            continue;
        const auto fits = [&](const Capture& job) {
            const auto isOfOtherTrace = [&](const auto& rankAndTrace) {
                const auto known = job.job.tracesOfRanks.find(rankAndTrace.first);
                return known != job.job.tracesOfRanks.end() && known->second != rankAndTrace.second;
            };
            return mayBeOneJob(job.job, found.job) && std::ranges::none_of(found.job.tracesOfRanks, isOfOtherTrace);
        };
        const auto job = std::ranges::find_if(jobs, fits);
        if (job == jobs.end()) {
            jobs.push_back({.files = {found.path}, .job = found.job});
        } else {
            job->files.push_back(found.path);
            job->job.tracesOfRanks.insert(found.job.tracesOfRanks.begin(), found.job.tracesOfRanks.end());
        }
    }
    result.insert(result.end(), jobs.begin(), jobs.end());
}

std::string_view folderOf(const std::string& path)
{
    return std::string_view(path).substr(0, path.rfind('/') + 1);
}

/// Returns how many folders two paths have in common, counted from the top.
std::ptrdiff_t sharedDepth(const std::string& a, const std::string& b)
{
    return std::count(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first, '/');
}

} // namespace

Paths filesOf(const Listing& folder, Content content)
{
    Paths files;
    for (const Found& found : folder.files) {
        if (found.holds(content))
            files.push_back(found.path);
    }
    return files;
}

Paths graphsOf(const Listing& folder)
{
    if (Paths plain = filesOf(folder, Content::Graph); !plain.empty())
        return plain;
    // Every checkpoint repeats the same graph, so one is enough.
    for (const Content content : {Content::CheckpointGraph, Content::SavedModel}) {
        if (const Paths repeats = filesOf(folder, content); !repeats.empty())
            return {repeats.back()};
    }
    return {};
}

std::vector<Capture> capturesIn(const Listing& folder)
{
    std::vector<Capture> result;
    for (const std::string& profile : filesOf(folder, Content::SavedProfile))
        result.push_back({{profile}});
    // A saved profile already holds the parts beside it.
    if (result.empty())
        addParts(folder, result);
    addByRank(folder, Content::Trace, result);
    addTracesOfHosts(folder, result);
    // A digest beside its traces holds less than they do.
    if (result.empty())
        addDigests(folder, result);
    if (result.empty())
        addByRank(folder, Content::Snapshot, result);
    return result;
}

std::vector<Capture> joinedAcrossFolders(std::vector<Capture> captures)
{
    std::vector<Capture> jobs;
    for (Capture& capture : captures) {
        const std::string& path = capture.files.front();
        // Where several jobs lack these ranks, the nearest in the tree is theirs.
        Capture* nearest = nullptr;
        for (Capture& job : jobs) {
            if (!canJoin(job, capture) || folderOf(job.files.back()) == folderOf(path))
                continue;
            if (nearest == nullptr || sharedDepth(job.files.front(), path) > sharedDepth(nearest->files.front(), path))
                nearest = &job;
        }
        if (nearest != nullptr)
            join(*nearest, capture);
        else
            jobs.push_back(std::move(capture));
    }
    return jobs;
}

} // namespace opscope
