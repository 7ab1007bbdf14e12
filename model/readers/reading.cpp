#include "readers/reading.h"

#include "base/remote_path.h"
#include "base/text.h"
#include "readers/tfprof/graph_builder.h"

#include <fmt/format.h>

namespace opscope {

Reading::Reading(Progress& progress, const ReadSettings& readSettings, std::size_t fileCount)
    : builder(progress), settings(readSettings), m_fileCount(fileCount)
{
    builder.provenance().isKeptForSql = settings.keepForSql;
}

Reading::~Reading() = default;

void Reading::beginFile(const std::string& path, const std::string& shownName, const std::string& rankName)
{
    m_rankNameOfPath = rankName;
    m_path = path;
    builder.provenance().files.push_back(originalOf(path));
    builder.notes().setFile(shownName);
}

void Reading::expectAnotherRank()
{
    ++m_fileCount;
    builder.provenance().isMeantAsWholeJob = true;
}

std::string Reading::distinctRankName(const std::string& stated)
{
    const std::string stem(text::before(text::baseName(m_path), "."));
    const std::string numbered = fmt::format("{}#{}", stem, m_rankNames.size());
    for (const std::string& name : {stated, m_rankNameOfPath, stem, numbered}) {
        if (!name.empty() && !m_rankNames.contains(name)) {
            m_rankNames.insert(name);
            return name;
        }
    }
    return m_path;
}

RankId Reading::addRank(const std::string& stated, const std::string& host, std::int64_t worldSize)
{
    const std::string name = hasSeveralFiles() ? distinctRankName(stated) : stated;
    return builder.addRank({.name = builder.intern(name), .host = builder.intern(host), .worldSize = worldSize});
}

RankId Reading::addRankOf(const std::string& path, const std::string& stated, const std::string& host,
                          std::int64_t worldSize)
{
    m_path = path;
    return builder.addRank(
        {.name = builder.intern(distinctRankName(stated)), .host = builder.intern(host), .worldSize = worldSize});
}

GraphBuilder& Reading::graph()
{
    if (!m_graph)
        m_graph = std::make_unique<GraphBuilder>(builder);
    return *m_graph;
}

void Reading::finishGraph()
{
    if (m_graph)
        m_graph->finish();
    m_graph.reset();
}

} // namespace opscope
