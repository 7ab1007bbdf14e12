#pragma once

#include "profile/builder.h"
#include "readers/read_settings.h"

#include <set>

namespace opscope {

class CaptureFolder;
class GraphBuilder;

/// Holds the state that the readers of one recording's files share.
class Reading {
public:
    Reading(Progress& progress, const ReadSettings& readSettings, std::size_t fileCount);
    ~Reading();

    ProfileBuilder builder;
    const ReadSettings& settings;
    /// Says whether one of the files is a saved profile, which has all that an op log could add.
    bool hasSavedProfile = false;
    /// Holds the captures of graphs that lie beside the current file. It is null if there are none.
    CaptureFolder* captureFolder = nullptr;

    bool hasSeveralFiles() const { return m_fileCount > 1 || settings.isPartOfJob; }
    const std::string& path() const { return m_path; }
    /// Makes `path` the current file. `rankName`, which may be empty, names its rank if the file states no name.
    void beginFile(const std::string& path, const std::string& shownName, const std::string& rankName);
    /// Says that the current file holds several ranks, each of which then needs a name.
    void expectAnotherRank();
    /// Adds a rank for the current file. `stated` is what the file calls it, and may be empty. In a job of several
    /// files every rank gets a name of its own, from its file if need be.
    RankId addRank(const std::string& stated, const std::string& host, std::int64_t worldSize);
    /// Adds a rank that was read from `path` earlier. Unlike `addRank`, it always gives the rank a name of its own.
    RankId addRankOf(const std::string& path, const std::string& stated, const std::string& host,
                     std::int64_t worldSize);

    /// Returns the builder of the graph that the parts of a tfprof recording describe together.
    GraphBuilder& graph();
    /// Returns the number of the next step. Each RunMetadata is a step, in the order in which they are read.
    std::int64_t takeStepNumber() { return m_nextStepNumber++; }
    /// Completes the graph, if there is one. Call it once, after the last file.
    void finishGraph();

private:
    std::string distinctRankName(const std::string& stated);

    std::size_t m_fileCount;
    std::string m_path;
    std::string m_rankNameOfPath;
    std::set<std::string> m_rankNames;
    std::unique_ptr<GraphBuilder> m_graph;
    std::int64_t m_nextStepNumber = 0;
};

} // namespace opscope
