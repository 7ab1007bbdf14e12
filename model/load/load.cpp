#include "load/load.h"

#include "base/parallel.h"
#include "load/pass_order.h"
#include "readers/digests/reduced_job.h"
#include "readers/folders/file_names.h"
#include "readers/protobuf/text_message.h"
#include "readers/reading.h"
#include "readers/remote/local_copies.h"
#include "readers/replays/capture_folder.h"
#include "readers/sources.h"

#include <filesystem>
#include <fmt/format.h>

namespace opscope {
namespace {

void readSource(Source& source, MemberReader& members, Reading& reading)
{
    Progress& progress = reading.builder.progress();
    const Detected& detected = source.detected;
    if (!source.file) {
        source.file = source.member ? members.open(*source.member, source.path, progress)
                                    : std::make_unique<InputFile>(source.path, progress);
        if (detected.encoding != Encoding::Binary)
            source.file->decodeAsText();
    }

    std::optional<CaptureFolder> captures;
    if (source.captureFiles)
        captures.emplace(*source.captureFiles, reading.settings, progress);
    reading.captureFolder = captures ? &*captures : nullptr;

    const bool isMessageAsText = detected.encoding != Encoding::Binary && detected.format->newMessage != nullptr;
    if (isMessageAsText) {
        const std::string binary = toBinaryMessage(source.file->stream(), detected, progress);
        InputFile converted(binary.data(), binary.size(), progress);
        detected.format->read(converted.stream(), reading);
    } else {
        detected.format->read(source.file->stream(), reading);
    }
    reading.builder.notes().addAll(source.member ? source.member->notes : source.file->notes());
    source.file.reset();
}

void noteLoss(Notes& notes, const Loss& loss)
{
    // Every rank's file may have the same name, so a file in a rank's folder is shown with that folder.
    const std::filesystem::path path(loss.path);
    const bool isInRankFolder = rankInPath(path) != rankInPath(path.filename());
    notes.setFile(shownName(isInRankFolder ? path.parent_path().filename() / path.filename() : path.filename()));
    notes.add(loss.what);
}

/// Reads one rank's file, or leaves it out with a note if it fails before its first event. Such a file then does not
/// cost the user the other ranks of the folder.
void readRankOrSkipIt(Source& source, MemberReader& members, Reading& reading)
{
    const Profile& profile = reading.builder.profile();
    const std::size_t laneCount = profile.lanes.size();
    const std::size_t sliceCount = profile.slices.size();
    try {
        readSource(source, members, reading);
    } catch (const FileError& error) {
        if (profile.lanes.size() != laneCount || profile.slices.size() != sliceCount)
            throw;
        reading.builder.notes().add(fmt::format("this file was left out: {}", error.what()));
        source.file.reset();
    }
}

std::shared_ptr<const Profile> finish(Reading& reading)
{
    reading.finishGraph();
    ProfileBuilder& builder = reading.builder;
    const Profile& profile = builder.profile();
    builder.notes().setFile({});
    if (profile.ops.empty() && profile.slices.size() == 0 && profile.counters.empty() && !profile.isReduced()) {
        std::string cause = "it holds no ops and no timed events";
        if (!profile.notes.all().empty())
            cause += " (" + profile.notes.all().front().what + ")";
        throw FileError(cause);
    }
    if (profile.isTfprofGraph && profile.slices.size() == 0) {
        builder.notes().add("there are no timings, only a graph; open it together with a RunMetadata, usually a "
                            "file named run_meta, to see times");
    }
    return completeProfile(builder.finish(), builder.progress());
}

std::shared_ptr<const Profile> load(std::vector<Source> sources, MemberReader& members, Progress& progress,
                                    const ReadSettings& settings)
{
    const CoreShare cores(settings.threads > 0 ? settings.threads : coreCount());
    const Content leadingContent = leadingSource(sources).content();
    Reading reading(progress, settings, sources.size());
    reading.hasSavedProfile = leadingContent == Content::SavedProfile;
    reading.builder.provenance().isMadeOfParts = isPart(leadingContent);
    reading.builder.provenance().isMeantAsWholeJob = sources.size() > 1 || sources.front().isFromFolder;
    for (const Source& source : sources) {
        if (source.member)
            members.expect(*source.member);
    }
    for (Source& source : sources) {
        for (const Loss& loss : source.losses)
            noteLoss(reading.builder.notes(), loss);
        reading.beginFile(source.path, source.shortName, source.rankName);
        const bool isOneOfRanks = source.isFromFolder && sources.size() > 1 &&
                                  (source.content() == Content::Trace || source.content() == Content::Snapshot);
        const auto read = isOneOfRanks ? readRankOrSkipIt : readSource;
        withFileName(shownName(source.path), [&] { read(source, members, reading); });
    }
    return withFileName(shownName(sources.front().path), [&] { return finish(reading); });
}

} // namespace

std::shared_ptr<const Profile> loadProfile(const Inputs& inputs, Progress& progress, const ReadSettings& settings)
{
    const LocalCopies copies(inputs, progress);
    return loadSources(copies.sources(progress), progress, settings);
}

std::shared_ptr<const Profile> loadDigests(std::vector<RankDigest> digests, const std::vector<std::string>& files,
                                           Progress& progress)
{
    const ReadSettings settings;
    Reading reading(progress, settings, files.size());
    reading.builder.provenance().files = files;
    reading.builder.provenance().isMeantAsWholeJob = files.size() > 1;
    return withFileName(shownName(files.front()), [&] {
        for (RankDigest& digest : digests)
            addReducedRank(std::move(digest), reading);
        return finish(reading);
    });
}

std::shared_ptr<const Profile> loadSources(std::vector<Source> sources, Progress& progress,
                                           const ReadSettings& settings)
{
    std::int64_t totalBytes = 0;
    for (const Source& source : sources)
        totalBytes += source.storedBytes;
    progress.beginBytes("Reading", totalBytes);
    MemberReader members(progress);
    return load(std::move(sources), members, progress, settings);
}

std::shared_ptr<const Profile> loadSource(Source source, MemberReader& members, Progress& progress,
                                          const ReadSettings& settings)
{
    progress.beginBytes("Reading", source.storedBytes);
    std::vector<Source> alone;
    alone.push_back(std::move(source));
    return load(std::move(alone), members, progress, settings);
}

std::shared_ptr<const Profile> loadBytes(std::string_view bytes, const std::string& name, const ReadSettings& settings)
{
    Progress progress;
    MemberReader members(progress);
    return load(sourcesOf(bytes, name, progress), members, progress, settings);
}

} // namespace opscope
