#include "readers/load.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/json/chrome_reader.h"
#include "readers/recordings.h"
#include "readers/text_message.h"
#include "readers/tfprof/parts.h"
#include "readers/trace/mappings.h"
#include "readers/wire_stream.h"
#include "readers/xspace/xspace_reader.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

namespace opscope {
namespace {

namespace fs = std::filesystem;

struct Source {
    std::string path;
    bool keepsItsPlace = false;
    Detected detected;
    /// Stays open between detection and reading only if it cannot be opened twice.
    std::unique_ptr<InputFile> file;
};

std::string shownName(const std::string& path)
{
    return path == "-" ? "standard input" : unicode::printable(unicode::repairedUtf8(path));
}

/// Runs `work`, and puts `name` before the cause if it fails.
template <class Work>
auto blaming(const std::string& name, Work work)
{
    try {
        return work();
    } catch (const FileError& error) {
        throw FileError(fmt::format("{}: {}", name, error.what()));
    } catch (const std::bad_alloc&) {
        throw FileError(name + ": there is not enough memory to read it");
    }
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

class Loader {
public:
    Loader(std::vector<Source> sources, Progress& progress, const ReadSettings& settings)
        : m_sources(std::move(sources)), m_builder(progress), m_settings(settings)
    {
    }

    std::shared_ptr<const Profile> load()
    {
        arrange();
        m_builder.draft().isMadeOfParts = isPart(m_sources.back().detected.form);
        for (Source& source : m_sources) {
            m_builder.draft().files.push_back(source.path);
            m_builder.notes().setFile(shownName(fs::path(source.path).filename()));
            blaming(shownName(source.path), [&] { readFile(source); });
        }
        return blaming(shownName(m_sources.front().path), [&] { return finish(); });
    }

private:
    /// Puts the files in the order of reading, and refuses those that cannot be one recording.
    void arrange()
    {
        const auto rank = [](const Source& source) {
            const Form form = source.detected.form;
            return std::pair(isRun(form)     ? Form::RunMetadata
                             : isTrace(form) ? Form::XSpace
                                             : form,
                             !source.keepsItsPlace);
        };
        std::stable_sort(m_sources.begin(), m_sources.end(), [&](const Source& a, const Source& b) {
            if (rank(a) != rank(b))
                return rank(a) < rank(b);
            return !a.keepsItsPlace && !isGraph(a.detected.form) && text::naturalLess(a.path, b.path);
        });
        const Source& last = m_sources.back();
        for (const Source& other : m_sources) {
            const Form form = other.detected.form;
            const bool fits = isPart(last.detected.form) || &other == &last ||
                              (isTrace(last.detected.form) ? isTrace(form) : form == Form::OpLog);
            if (!fits) {
                throw FileError(fmt::format("{}: it is a whole recording, and cannot be opened as one with {}",
                                            shownName(last.path), shownName(other.path)));
            }
        }
        if (last.detected.form == Form::OpLog && m_sources.front().detected.form == Form::OpLog) {
            throw FileError(shownName(last.path) + ": it is an op log, which holds Python stacks but no graph and no "
                                                   "timings; open it together with its graph and run_meta files");
        }
    }

    void readFile(Source& source)
    {
        if (!source.file) {
            source.file = std::make_unique<InputFile>(source.path, m_builder.progress());
            if (source.detected.encoding != Encoding::Binary)
                source.file->decodeAsText();
        }
        const Form form = source.detected.form;
        if (source.detected.encoding == Encoding::Binary || form == Form::ChromeTrace) {
            read(source, source.file->stream());
        } else {
            const std::string binary = toBinaryMessage(source.file->stream(), source.detected, m_builder.progress());
            read(source, InputFile(binary.data(), binary.size(), m_builder.progress()).stream());
        }
        m_builder.notes().addAll(source.file->notes());
        source.file.reset();
    }

    void read(const Source& source, InputStream& stream)
    {
        const Form form = source.detected.form;
        if (isTrace(form))
            return readTrace(source, stream);
        GraphBuilder& graph = m_graph ? *m_graph : m_graph.emplace(m_builder);
        if (isGraph(form)) {
            const auto reader = form == Form::Graph       ? readGraphField
                                : form == Form::MetaGraph ? readMetaGraphField
                                                          : readSavedModelField;
            wire::streamFields(stream, m_builder.notes(), [&](const wire::Field& field) { reader(graph, field); });
        } else if (isRun(form)) {
            readRun(form, stream);
        } else if (form == Form::EventFile) {
            readEventFile(graph, stream);
        } else if (form == Form::ProfileProto) {
            readProfileProto(graph, stream);
        } else if (m_sources.back().detected.form == Form::ProfileProto) {
            m_builder.notes().add("the op log was ignored, since a saved profile has its own stacks");
        } else {
            readOpLog(graph, stream);
        }
    }

    void readRun(Form form, InputStream& stream)
    {
        // The meaning of a device depends on the others, so a run is held whole.
        const wire::Message message = wire::wholeMessage(stream, m_builder.notes());
        const std::int64_t step = m_runCount++;
        if (!(form == Form::StepStats ? readStepStats(*m_graph, message, step)
                                      : readRunMetadata(*m_graph, message, step)))
            m_builder.notes().add("it holds no timings; record the run with trace_level=FULL_TRACE in its RunOptions");
    }

    void readTrace(const Source& source, InputStream& stream)
    {
        Events events(m_builder);
        HloModules modules(m_builder);
        std::string host;
        if (source.detected.form == Form::XSpace)
            host = readXSpace(stream, events, modules, m_settings);
        else
            readChromeTrace(stream, events, m_settings);
        if (m_sources.size() > 1)
            events.rank = distinctRank(events.rank.empty() ? host : events.rank, source.path);
        events.sort();
        if (source.detected.form == Form::XSpace)
            mapXSpace(events, modules);
        else
            mapChromeTrace(events);
    }

    std::string distinctRank(const std::string& stated, const std::string& path)
    {
        const std::string stem(text::before(text::baseName(path), "."));
        for (const std::string& name : {stated, stem, fmt::format("{}#{}", stem, m_ranks.size())}) {
            if (!name.empty() && m_ranks.insert(name).second)
                return name;
        }
        return path;
    }

    std::shared_ptr<const Profile> finish()
    {
        if (m_graph)
            m_graph->finish();
        m_graph.reset();
        const Profile& profile = m_builder.draft();
        m_builder.notes().setFile({});
        if (profile.ops.empty() && profile.runs.size() == 0 && profile.counters.empty()) {
            const auto& notes = profile.notes.all();
            throw FileError("it holds no ops and no timed events" +
                            (notes.empty() ? "" : " (" + notes.front().what + ")"));
        }
        if (profile.isTfprofGraph && profile.runs.size() == 0) {
            m_builder.notes().add("there are no timings, only a graph; open it together with a RunMetadata, usually a "
                                  "file named run_meta, to see times");
        }
        return m_builder.finish();
    }

    std::vector<Source> m_sources;
    ProfileBuilder m_builder;
    const ReadSettings& m_settings;
    std::optional<GraphBuilder> m_graph;
    std::int64_t m_runCount = 0;
    std::set<std::string> m_ranks;
};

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

} // namespace

std::shared_ptr<const Profile> loadProfile(const Inputs& inputs, Progress& progress, const ReadSettings& settings)
{
    progress.begin("Looking at the files", 0);
    std::vector<Source> sources = listSources(inputs, progress);
    if (sources.empty())
        throw UsageError("no input was given");
    std::int64_t totalBytes = 0;
    for (Source& source : sources) {
        blaming(shownName(source.path), [&] {
            source.file = std::make_unique<InputFile>(source.path, progress);
            identify(source);
        });
        if (std::error_code ignored; source.path != "-" && fs::is_regular_file(source.path, ignored)) {
            totalBytes += static_cast<std::int64_t>(fs::file_size(source.path, ignored));
            source.file.reset();
        }
    }
    progress.begin("Reading", totalBytes);
    return Loader(std::move(sources), progress, settings).load();
}

std::shared_ptr<const Profile> loadBytes(std::string_view bytes, const std::string& name, const ReadSettings& settings)
{
    Progress progress;
    std::vector<Source> sources(1);
    sources[0].path = name;
    blaming(name, [&] {
        sources[0].file = std::make_unique<InputFile>(bytes.data(), bytes.size(), progress);
        identify(sources[0]);
    });
    return Loader(std::move(sources), progress, settings).load();
}

} // namespace opscope
