#include "readers/sources.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/recordings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <utility>

namespace opscope {
namespace {

namespace fs = std::filesystem;

std::vector<Source> listSources(const Inputs& inputs, Progress& progress)
{
    std::vector<Source> sources;
    std::set<fs::path> seen;
    const auto addOnce = [&](const std::string& path) {
        std::error_code unresolved;
        const fs::path resolved = fs::canonical(path, unresolved);
        if (seen.insert(unresolved ? fs::path(path) : resolved).second)
            sources.push_back({path});
    };
    for (const std::string& path : inputs.orderedRuns)
        sources.push_back({path, true});
    for (const std::string& path : inputs.paths) {
        if (std::error_code ignored; !fs::is_directory(path, ignored)) {
            addOnce(path);
            continue;
        }
        std::vector<Recording> found = findRecordings(path, progress);
        if (found.empty())
            throw FileError(shownName(path) + ": the folder holds no profile that opscope recognises");
        if (found.size() > 1)
            throw SeveralRecordings(path, std::move(found));
        const std::size_t first = sources.size();
        for (const std::string& file : found.front().files)
            addOnce(file);
        for (Source& source : std::span(sources).subspan(first)) {
            source.isFromFolder = true;
            source.skippedBeside = std::exchange(found.front().skipped, {});
        }
    }
    return sources;
}

[[noreturn]] void refuseEmpty(const std::string& path)
{
    constexpr std::string_view kSuffix = ".xplane.pb";
    if (!path.ends_with(kSuffix))
        throw FileError("the file is empty");
    const std::string exported = path.substr(0, path.size() - kSuffix.size()) + ".trace.json.gz";
    std::error_code ignored;
    const bool hasExport = fs::exists(exported, ignored);
    const std::string advice =
        hasExport ? "open " + shownName(exported) + " instead" : "open the trace.json.gz beside it if there is one";
    throw FileError(fmt::format("the file is empty (0 bytes), which usually means that the capture passed protobuf's "
                                "2 GB limit; {}, or record fewer steps",
                                advice));
}

/// Unpacking a little more of a file that is no profile lets a gzip bomb be refused for what it is.
void unpackSomeMore(InputFile& file)
{
    InputStream& stream = file.stream();
    while (static_cast<std::uint64_t>(stream.offset()) < 2 * limits::kFreeExpansionBytes) {
        const std::size_t unpackedBytes = stream.peek(limits::kMegabyte).size();
        if (unpackedBytes == 0)
            return;
        stream.skip(unpackedBytes);
    }
}

void identify(Source& source)
{
    source.detected = detect(*source.file, Effort::Named);
    if (source.detected.format != nullptr)
        return;

    if (source.file->isGzipped())
        unpackSomeMore(*source.file);
    if (!source.file->notes().all().empty())
        throw FileError(source.file->notes().all().front().what + ", and what could be unpacked is no profile");
    if (source.detected.encoding == Encoding::Blank)
        refuseEmpty(source.path);
    if (source.detected.isJson())
        throw FileError("it is JSON, but holds neither trace events nor the step stats of a profile");
    throw FileError("it is not a profile in any format that opscope recognises");
}

/// Runs need the graph, and an op log needs both. Whole recordings come last.
std::ptrdiff_t placeInReading(Content content)
{
    static constexpr std::array kOrder{
        Content::Graph, Content::CheckpointGraph, Content::SavedModel, Content::EventFile, Content::Run,
        Content::OpLog, Content::SavedProfile,    Content::Trace,      Content::Digest,    Content::Snapshot};
    return std::find(kOrder.begin(), kOrder.end(), content) - kOrder.begin();
}

bool isReadEarlier(const Source& a, const Source& b)
{
    if (a.content() != b.content())
        return placeInReading(a.content()) < placeInReading(b.content());
    if (a.keepsItsPlace != b.keepsItsPlace)
        return a.keepsItsPlace;
    // Where two graphs define one node the first wins, so they stay in the user's order.
    if (a.keepsItsPlace || isGraph(a.content()))
        return false;
    return text::naturalLess(a.path, b.path);
}

bool canJoin(Content other, Content last)
{
    if (last == Content::Trace || last == Content::Digest)
        return other == last;
    if (last == Content::SavedProfile)
        return other == Content::OpLog;
    return last != Content::Snapshot;
}

/// Puts the files in the order of reading, and refuses those that cannot be one recording.
void arrange(std::vector<Source>& sources)
{
    std::stable_sort(sources.begin(), sources.end(), isReadEarlier);
    const Source& last = sources.back();
    for (const Source& other : sources) {
        if (&other != &last && !canJoin(other.content(), last.content())) {
            throw FileError(fmt::format("{}: it is a whole recording, and cannot be opened as one with {}, which is {}",
                                        shownName(last.path), shownName(other.path), other.detected.format->name));
        }
    }
    if (last.content() == Content::OpLog && sources.front().content() == Content::OpLog) {
        throw FileError(shownName(last.path) + ": it is an op log, which holds Python stacks but no graph and no "
                                               "timings; open it together with its graph and run_meta files");
    }
}

} // namespace

std::string shownName(const std::string& path)
{
    return path == "-" ? "standard input" : unicode::printable(path);
}

std::vector<Source> sourcesOf(const Inputs& inputs, Progress& progress)
{
    std::vector<Source> sources = listSources(inputs, progress);
    if (sources.empty())
        throw UsageError("no input was given");
    for (Source& source : sources) {
        withFileName(shownName(source.path), [&] {
            source.file = std::make_unique<InputFile>(source.path, progress);
            identify(source);
        });
        if (std::error_code ignored; source.path != "-" && fs::is_regular_file(source.path, ignored)) {
            source.storedBytes = static_cast<std::int64_t>(fs::file_size(source.path, ignored));
            source.file.reset();
        }
    }
    arrange(sources);
    return sources;
}

std::vector<Source> sourcesOf(std::string_view bytes, const std::string& name, Progress& progress)
{
    std::vector<Source> sources(1);
    sources[0].path = name;
    withFileName(name, [&] {
        sources[0].file = std::make_unique<InputFile>(bytes.data(), bytes.size(), progress);
        identify(sources[0]);
    });
    arrange(sources);
    return sources;
}

} // namespace opscope
