#include "load/reduce.h"

#include "base/parallel.h"
#include "base/remote_path.h"
#include "base/text.h"
#include "load/load.h"
#include "profile/profile_index.h"
#include "ranks/digests.h"
#include "readers/remote/local_copies.h"
#include "steps/unprofiled_step.h"

#include <deque>
#include <numeric>
#include <set>

namespace opscope {
namespace {

std::int64_t storedBytesOf(const std::vector<Source>& sources)
{
    std::int64_t bytes = 0;
    for (const Source& source : sources)
        bytes += source.storedBytes;
    return bytes;
}

bool isReduced(const std::vector<Source>& sources, Reducing when)
{
    constexpr std::size_t kMostWholeTraces = 32;
    constexpr std::int64_t kMostWholeBytes = std::int64_t{2} << 30;
    const Content content = sources.back().content();
    if (when == Reducing::Always && content != Content::Trace && content != Content::Digest)
        throw FileError(shownName(sources.back().path) + ": only traces and digests can be reduced");
    if (content != Content::Trace || when == Reducing::Never)
        return false;
    const bool isLarge = sources.size() > kMostWholeTraces || storedBytesOf(sources) > kMostWholeBytes;
    return when == Reducing::Always || (sources.size() > 1 && (when == Reducing::AnyJob || isLarge));
}

struct Reduced {
    std::vector<RankDigest> digests;
    /// The file's name, followed by the reason why it has no digests. It is empty if the file was reduced.
    std::string failure;
    /// Says whether the trace has a true step, to which only the whole job can be corrected.
    bool awaitsCorrection = false;
};

/// Replaces a rank's kernels by an empty one for each device. That keeps their devices and steps, which are the job's
/// too.
void dropKernels(RankDigest& digest)
{
    std::map<std::string, std::set<std::optional<std::int64_t>>> stepsOfDevice;
    std::vector<KernelDigest> devices;
    for (const KernelDigest& kernel : digest.kernels) {
        if (!stepsOfDevice.contains(kernel.device))
            devices.push_back({.device = kernel.device});
        auto& steps = stepsOfDevice[kernel.device];
        for (const KernelStep& step : kernel.steps)
            steps.insert(step.step);
    }
    for (KernelDigest& device : devices) {
        for (const std::optional<std::int64_t>& step : stepsOfDevice[device.device])
            device.steps.push_back({.step = step});
    }
    digest.kernels = std::move(devices);
}

Reduced reduce(Source source, MemberReader& members, bool keepsKernels, const Progress& whole)
{
    const std::string name = shownName(source.path);
    const bool mayBeLeftOut = std::exchange(source.isFromFolder, false);

    try {
        Progress progress(&whole);
        const ProfileIndex index(
            loadSource(std::move(source), members, progress, {.keepArguments = false, .isPartOfJob = true}));
        std::vector<RankDigest> digests = digestWhole(index);
        if (digests.empty())
            throw FileError(name + ": it holds no timed ops");
        if (!keepsKernels)
            std::ranges::for_each(digests, dropKernels);
        const Profile& profile = index.profile();
        return {.digests = std::move(digests),
                .awaitsCorrection = unprofiledStepMicros(profile) && !profile.profiledStepMicros};
    } catch (const FileError& error) {
        if (!mayBeLeftOut)
            throw;
        return {.failure = error.what()};
    }
}

std::vector<Reduced> reduceOnAllCores(std::vector<Source> sources, bool keepsKernels, Progress& progress)
{
    const std::size_t workerCount = workerCountFor(sources.size());
    std::vector<Reduced> results(sources.size());
    // Each worker goes through an archive once, so its files are taken in the order in which they are stored.
    std::vector<std::size_t> order(sources.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t position) {
        const std::optional<Member>& member = sources[position].member;
        return member ? std::pair(member->archive->path, member->ordinal) : std::pair(std::string(), std::size_t{0});
    });
    std::deque<MemberReader> membersOfWorker;
    while (membersOfWorker.size() < workerCount)
        membersOfWorker.emplace_back(progress);
    forEachOnAllCores(sources.size(), [&](std::size_t turn, std::size_t worker) {
        const std::size_t position = order[turn];
        const std::int64_t storedBytes = sources[position].storedBytes;
        results[position] = reduce(std::move(sources[position]), membersOfWorker[worker], keepsKernels, progress);
        progress.advance(storedBytes);
    });
    return results;
}

} // namespace

std::shared_ptr<const Profile> loadOrReduce(const Inputs& inputs, Reducing when, Progress& progress,
                                            const ReadSettings& settings)
{
    const LocalCopies copies(inputs, progress);
    std::vector<Source> sources = copies.sources(progress);
    if (!isReduced(sources, when))
        return loadSources(std::move(sources), progress, settings);

    std::vector<std::string> files;
    for (const Source& source : sources)
        files.push_back(originalOf(source.path));
    progress.beginBytes("Reducing", storedBytesOf(sources));
    const bool mayBeWhole = sources.size() > 1 && !isReduced(sources, Reducing::LargeJobs);
    std::vector<Reduced> results = reduceOnAllCores(std::move(sources), settings.keepKernelDigests, progress);
    if (mayBeWhole && std::ranges::any_of(results, &Reduced::awaitsCorrection))
        return loadDigests(digestWhole(ProfileIndex(loadSources(copies.sources(progress), progress, settings))), files,
                           progress);

    std::vector<RankDigest> digests;
    std::vector<Note> losses;
    for (std::size_t i = 0; i < results.size(); ++i) {
        std::ranges::move(results[i].digests, std::back_inserter(digests));
        if (const std::string& failure = results[i].failure; !failure.empty()) {
            const std::string name = shownName(files[i]);
            losses.push_back(
                {std::string(text::baseName(name)), "this file was left out" + failure.substr(name.size())});
        }
    }
    if (digests.empty())
        throw FileError(results.front().failure);
    std::ranges::move(losses, std::back_inserter(digests.front().notes));
    return loadDigests(std::move(digests), files, progress);
}

} // namespace opscope
