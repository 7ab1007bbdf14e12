#include "readers/load.h"

#include "passes/passes.h"
#include "readers/digests/reduced_job.h"
#include "readers/protobuf/text_message.h"
#include "readers/reading.h"
#include "readers/sources.h"

#include <filesystem>
#include <fmt/format.h>

namespace opscope {
namespace {

void readSource(Source& source, Reading& reading)
{
    Progress& progress = reading.builder.progress();
    const Detected detected = source.detected;
    if (!source.file) {
        source.file = std::make_unique<InputFile>(source.path, progress);
        if (detected.encoding != Encoding::Binary)
            source.file->decodeAsText();
    }

    const bool isMessageAsText = detected.encoding != Encoding::Binary && detected.format->newMessage != nullptr;
    if (isMessageAsText) {
        const std::string binary = toBinaryMessage(source.file->stream(), detected, progress);
        InputFile converted(binary.data(), binary.size(), progress);
        detected.format->read(converted.stream(), reading);
    } else {
        detected.format->read(source.file->stream(), reading);
    }
    reading.builder.notes().addAll(source.file->notes());
    source.file.reset();
}

void noteSkipped(Notes& notes, const SkippedFile& file)
{
    notes.setFile(shownName(std::filesystem::path(file.path).filename()));
    notes.add(fmt::format("this file was left out: {}", file.cause));
}

/// A rank whose file ends before its first event does not cost the user the other ranks of the folder.
void readRankOrSkipIt(Source& source, Reading& reading)
{
    const Profile& profile = reading.builder.profile();
    const std::size_t laneCount = profile.lanes.size();
    try {
        readSource(source, reading);
    } catch (const FileError& error) {
        if (profile.lanes.size() != laneCount)
            throw;
        noteSkipped(reading.builder.notes(), {source.path, error.what()});
    }
}

std::shared_ptr<const Profile> finish(Reading& reading)
{
    reading.finishGraph();
    ProfileBuilder& builder = reading.builder;
    const Profile& profile = builder.profile();
    builder.notes().setFile({});
    if (profile.ops.empty() && profile.runs.size() == 0 && profile.counters.empty() && !profile.isReduced()) {
        std::string cause = "it holds no ops and no timed events";
        if (!profile.notes.all().empty())
            cause += " (" + profile.notes.all().front().what + ")";
        throw FileError(cause);
    }
    if (profile.isTfprofGraph && profile.runs.size() == 0) {
        builder.notes().add("there are no timings, only a graph; open it together with a RunMetadata, usually a "
                            "file named run_meta, to see times");
    }
    return completeProfile(builder.finish(), builder.progress());
}

std::shared_ptr<const Profile> load(std::vector<Source> sources, Progress& progress, const ReadSettings& settings)
{
    // Sources are in the order of reading, in which a whole recording comes after any parts.
    const Content lastContent = sources.back().content();
    Reading reading(progress, settings, sources.size());
    reading.hasSavedProfile = lastContent == Content::SavedProfile;
    reading.builder.provenance().isMadeOfParts = isPart(lastContent);
    reading.builder.provenance().isMeantAsWholeJob = sources.size() > 1 || sources.front().isFromFolder;
    for (Source& source : sources) {
        for (const SkippedFile& skipped : source.skippedBeside)
            noteSkipped(reading.builder.notes(), skipped);
        reading.beginFile(source.path, shownName(std::filesystem::path(source.path).filename()));
        const bool isOneOfRanks = source.isFromFolder && source.content() == Content::Trace && sources.size() > 1;
        const auto read = isOneOfRanks ? readRankOrSkipIt : readSource;
        withFileName(shownName(source.path), [&] { read(source, reading); });
    }
    return withFileName(shownName(sources.front().path), [&] { return finish(reading); });
}

} // namespace

std::shared_ptr<const Profile> loadProfile(const Inputs& inputs, Progress& progress, const ReadSettings& settings)
{
    progress.begin("Looking at the files", 0);
    return loadSources(sourcesOf(inputs, progress), progress, settings);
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
    progress.begin("Reading", totalBytes);
    return load(std::move(sources), progress, settings);
}

std::shared_ptr<const Profile> loadBytes(std::string_view bytes, const std::string& name, const ReadSettings& settings)
{
    Progress progress;
    return load(sourcesOf(bytes, name, progress), progress, settings);
}

} // namespace opscope
