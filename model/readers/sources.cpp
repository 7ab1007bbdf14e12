#include "readers/sources.h"

#include "base/archive_path.h"
#include "base/input_limits.h"
#include "base/remote_path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/bytes/archive.h"
#include "readers/folders/file_names.h"
#include "readers/folders/folder_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <utility>

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNoProfile = "it is not a profile in any format that opscope recognises";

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

/// Unpacks a little more of a file that is no profile, so that a decompression bomb is refused for what it is.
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
    source.detected = detect(*source.file, source.path, Effort::Named);
    if (source.detected.format != nullptr)
        return;

    if (!source.detected.foreign.empty())
        throw FileError(source.detected.foreign);
    if (source.file->isPacked())
        unpackSomeMore(*source.file);
    if (!source.file->notes().all().empty())
        throw FileError(source.file->notes().all().front().what + ", and what could be unpacked is no profile");
    if (source.detected.encoding == Encoding::Blank)
        refuseEmpty(source.path);
    if (source.detected.isJson())
        throw FileError("it is JSON, but holds neither trace events nor the step stats of a profile");
    throw FileError(std::string(kNoProfile));
}

/// Turns the paths that the user gave into files of known formats.
class Gatherer {
public:
    explicit Gatherer(Progress& progress) : m_progress(progress), m_tree(progress) {}

    void add(std::string path, bool keepsItsPlace)
    {
        const std::string onDisk = fileOnDisk(path);
        if (onDisk != path) {
            withFileName(shownName(onDisk), [&] { m_tree.addArchiveAt(onDisk); });
            while (path.ends_with('/'))
                path.pop_back();
        }
        if (!m_tree.isFolder(path))
            addFile({path, keepsItsPlace});
        else if (!keepsItsPlace)
            addRecordingIn(path);
        else
            throw FileError(shownName(path) + ": it is a folder, not a file");
    }

    void addFile(Source source)
    {
        const std::string path = source.path;
        if (!addUnlessArchive(std::move(source)))
            addRecordingIn(path);
    }

    std::vector<Source> sources;

private:
    /// Adds a file to the sources, unless it was added before. Returns false if the file is an archive.
    bool addUnlessArchive(Source source)
    {
        std::error_code unresolved;
        const fs::path resolved = fs::canonical(source.path, unresolved);
        if (!source.keepsItsPlace && !m_seen.insert(unresolved ? fs::path(source.path) : resolved).second)
            return true;
        if (withFileName(shownName(source.path), [&] { return open(source); }))
            return false;
        if (source.content() == Content::Trace)
            source.captureFiles = captureFilesBeside(source.path);
        sources.push_back(std::move(source));
        return true;
    }

    /// Returns the files of the folder in which vLLM and SGLang record their captures, or null if there is none.
    std::shared_ptr<const std::vector<Found>> captureFilesBeside(const std::string& trace)
    {
        const std::string folder = fs::path(trace).replace_filename("capture_traces");
        const auto [entry, isNew] = m_captureFiles.try_emplace(folder);
        if (isNew && trace != "-" && m_tree.isFolder(folder))
            entry->second = std::make_shared<const std::vector<Found>>(m_tree.list(folder, SearchDepth::Head).files);
        return entry->second;
    }

    /// Opens the file and tells its format. Returns true if it is an archive, which has then become a folder of the
    /// tree.
    bool open(Source& source)
    {
        if (const Found* found = m_tree.member(source.path)) {
            takeMember(source, *found);
            return false;
        }
        if (!source.file && fileOnDisk(source.path) != source.path && m_tree.isFolder(fileOnDisk(source.path)))
            throw FileError("the archive holds no such file");
        if (!source.file)
            source.file = std::make_unique<InputFile>(source.path, m_progress);
        if (startsWithArchive(source.file->stream())) {
            m_tree.addArchive(source.path, std::move(source.file));
            return true;
        }
        identify(source);
        if (std::error_code ignored; source.file->canReopen()) {
            source.storedBytes = static_cast<std::int64_t>(fs::file_size(source.path, ignored));
            source.file.reset();
        }
        return false;
    }

    static void takeMember(Source& source, const Found& found)
    {
        if (found.detected.format == nullptr || !found.member) {
            const std::string& cause = found.detected.foreign.empty() ? found.fault : found.detected.foreign;
            throw FileError(cause.empty() ? std::string(kNoProfile) : cause);
        }
        source.detected = found.detected;
        source.member = found.member;
        source.storedBytes = found.member->unpackedBytes;
    }

    void addRecordingIn(const std::string& folder)
    {
        std::vector<Recording> found = withFileName(shownName(folder), [&] { return findRecordings(folder, m_tree); });
        if (found.size() > 1)
            throw SeveralRecordings(folder, std::move(found));
        const std::size_t first = sources.size();
        for (const std::string& file : found.front().files) {
            // The search has looked inside every archive, and lists none.
            if (!addUnlessArchive({.path = file, .isFromFolder = true}))
                throw FileError(shownName(file) + ": it changed while it was being read");
        }
        if (first < sources.size())
            sources[first].losses = std::move(found.front().losses);
    }

    Progress& m_progress;
    FolderTree m_tree;
    std::set<fs::path> m_seen;
    std::map<std::string, std::shared_ptr<const std::vector<Found>>> m_captureFiles;
};

template <class Name>
bool areDistinct(const std::vector<Source>& sources, Name nameOf)
{
    std::set<std::string> names;
    for (const Source& source : sources)
        names.emplace(nameOf(source.path));
    return names.size() == sources.size();
}

/// Returns the last `partCount` parts of a path.
std::string_view endOf(std::string_view path, int partCount)
{
    std::size_t start = path.size();
    for (int part = 0; part < partCount; ++part) {
        start = start == 0 ? std::string_view::npos : path.rfind('/', start - 1);
        if (start == std::string_view::npos)
            return path;
    }
    return path.substr(start + 1);
}

/// Gives each source a short name, and perhaps a rank name, that tells it from the others. Where each rank has a
/// folder, all files may have the same name.
void tellApart(std::vector<Source>& sources)
{
    constexpr int kMostParts = 5;
    int partCount = 1;
    const auto shortName = [&](const std::string& path) { return endOf(path, partCount); };
    while (partCount <= kMostParts && !areDistinct(sources, shortName))
        ++partCount;
    if (partCount > kMostParts)
        partCount = 1;

    const auto stem = [](const std::string& path) { return text::before(text::baseName(path), "."); };
    const bool pathsNameRanks = !areDistinct(sources, stem) && areDistinct(sources, rankInPath);
    for (Source& source : sources) {
        source.shortName = shownName(std::string(shortName(source.path)));
        if (pathsNameRanks)
            source.rankName = rankInPath(source.path);
    }
}

/// Returns where files with this content come in the order of reading. A RunMetadata needs the graph, and an op log
/// needs both. Whole recordings come after them, and a checkpoint after all that has nodes.
std::ptrdiff_t placeInReading(Content content)
{
    static constexpr std::array kOrder{Content::Graph,        Content::CheckpointGraph, Content::SavedModel,
                                       Content::EventFile,    Content::RunMetadata,     Content::OpLog,
                                       Content::SavedProfile, Content::Variables,       Content::Trace,
                                       Content::Digest,       Content::Snapshot};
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
    if (last == Content::Trace || last == Content::Digest || last == Content::Snapshot)
        return other == last;
    return last != Content::SavedProfile || other == Content::OpLog || other == Content::Variables;
}

/// Puts the files in the order of reading, and refuses those that cannot be one recording.
void arrange(std::vector<Source>& sources)
{
    std::stable_sort(sources.begin(), sources.end(), isReadEarlier);
    if (sources.front().content() == Content::Variables) {
        throw FileError(shownName(sources.front().path) +
                        ": it is a checkpoint, which holds the values of variables; open it together with its graph");
    }
    const Source& last = leadingSource(sources);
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

const Source& leadingSource(const std::vector<Source>& sources)
{
    return *std::find_if(sources.rbegin(), std::prev(sources.rend()),
                         [](const Source& source) { return source.content() != Content::Variables; });
}

std::string shownName(const std::string& path)
{
    if (path == "-" || path.starts_with("-/"))
        return "standard input" + unicode::printable(path.substr(1));
    return unicode::printable(originalOf(path));
}

std::vector<Source> sourcesOf(const Inputs& inputs, Progress& progress)
{
    Gatherer gatherer(progress);
    for (const std::string& path : inputs.orderedRunMetadata)
        gatherer.add(path, true);
    for (const std::string& path : inputs.paths)
        gatherer.add(path, false);
    if (gatherer.sources.empty())
        throw UsageError("no input was given");
    arrange(gatherer.sources);
    tellApart(gatherer.sources);
    return std::move(gatherer.sources);
}

std::vector<Source> sourcesOf(std::string_view bytes, const std::string& name, Progress& progress)
{
    Source source{name};
    withFileName(name, [&] { source.file = std::make_unique<InputFile>(bytes.data(), bytes.size(), progress); });
    Gatherer gatherer(progress);
    gatherer.addFile(std::move(source));
    arrange(gatherer.sources);
    tellApart(gatherer.sources);
    return std::move(gatherer.sources);
}

} // namespace opscope
