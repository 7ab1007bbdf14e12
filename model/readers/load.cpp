#include "readers/load.h"

#include "base/text.h"
#include "readers/json/chrome_reader.h"
#include "readers/mappings/mappings.h"
#include "readers/protobuf/text_message.h"
#include "readers/protobuf/wire_stream.h"
#include "readers/sources.h"
#include "readers/tfprof/parts.h"
#include "readers/xspace/xspace_mapping.h"
#include "readers/xspace/xspace_reader.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

namespace opscope {
namespace {

class Loader {
public:
    Loader(std::vector<Source> sources, Progress& progress, const ReadSettings& settings)
        : m_sources(std::move(sources)), m_builder(progress), m_settings(settings)
    {
    }

    std::shared_ptr<const Profile> load()
    {
        m_builder.draft().isMadeOfParts = isPart(m_sources.back().detected.form);
        for (Source& source : m_sources) {
            m_builder.draft().files.push_back(source.path);
            m_builder.notes().setFile(shownName(std::filesystem::path(source.path).filename()));
            blaming(shownName(source.path), [&] { readFile(source); });
        }
        return blaming(shownName(m_sources.front().path), [&] { return finish(); });
    }

private:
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

} // namespace

std::shared_ptr<const Profile> loadProfile(const Inputs& inputs, Progress& progress, const ReadSettings& settings)
{
    progress.begin("Looking at the files", 0);
    std::vector<Source> sources = sourcesOf(inputs, progress);
    std::int64_t totalBytes = 0;
    for (const Source& source : sources)
        totalBytes += source.storedBytes;
    progress.begin("Reading", totalBytes);
    return Loader(std::move(sources), progress, settings).load();
}

std::shared_ptr<const Profile> loadBytes(std::string_view bytes, const std::string& name, const ReadSettings& settings)
{
    Progress progress;
    return Loader(sourcesOf(bytes, name, progress), progress, settings).load();
}

} // namespace opscope
