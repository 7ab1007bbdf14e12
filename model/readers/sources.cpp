#include "readers/sources.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/recordings.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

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
        for (const std::string& file : found.front().files)
            addOnce(file);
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
    throw FileError(fmt::format("the file is empty (0 bytes), which usually means that the capture passed protobuf's "
                                "2 GB limit; {}, or record fewer steps",
                                fs::exists(exported, ignored) ? "open " + shownName(exported) + " instead"
                                                              : "open the trace.json.gz beside it if there is one"));
}

void identify(Source& source)
{
    source.detected = detect(*source.file, Effort::Named);
    if (isReadable(source.detected.form))
        return;
    // Unpacking a little more lets a gzip bomb be refused for what it is.
    InputStream& stream = source.file->stream();
    while (source.file->isGzipped() && static_cast<std::uint64_t>(stream.offset()) < 2 * limits::kFreeExpansionBytes &&
           !stream.peek(1).empty())
        stream.skip(stream.peek(limits::kMegabyte).size());
    if (!source.file->notes().all().empty())
        throw FileError(source.file->notes().all().front().what + ", and what could be unpacked is no profile");
    if (source.detected.form == Form::Empty)
        refuseEmpty(source.path);
    if (source.detected.form == Form::OtherJson)
        throw FileError("it is JSON, but holds neither trace events nor the step stats of a profile");
    throw FileError("it is not a profile in any format that opscope recognises");
}

/// Puts the files in the order of reading, and refuses those that cannot be one recording.
void arrange(std::vector<Source>& sources)
{
    const auto rank = [](const Source& source) {
        const Form form = source.detected.form;
        return std::pair(isRun(form) ? Form::RunMetadata : isTrace(form) ? Form::XSpace : form, !source.keepsItsPlace);
    };
    std::stable_sort(sources.begin(), sources.end(), [&](const Source& a, const Source& b) {
        if (rank(a) != rank(b))
            return rank(a) < rank(b);
        return !a.keepsItsPlace && !isGraph(a.detected.form) && text::naturalLess(a.path, b.path);
    });
    const Source& last = sources.back();
    for (const Source& other : sources) {
        const Form form = other.detected.form;
        const bool fits = isPart(last.detected.form) || &other == &last ||
                          (isTrace(last.detected.form) ? isTrace(form) : form == Form::OpLog);
        if (!fits) {
            throw FileError(fmt::format("{}: it is a whole recording, and cannot be opened as one with {}",
                                        shownName(last.path), shownName(other.path)));
        }
    }
    if (last.detected.form == Form::OpLog && sources.front().detected.form == Form::OpLog) {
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
        blaming(shownName(source.path), [&] {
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
    blaming(name, [&] {
        sources[0].file = std::make_unique<InputFile>(bytes.data(), bytes.size(), progress);
        identify(sources[0]);
    });
    arrange(sources);
    return sources;
}

} // namespace opscope
