#pragma once

#include "readers/replays/captured_batch.h"
#include "readers/replays/captured_node.h"

#include <absl/container/flat_hash_set.h>

namespace opscope {

/// Holds the calls of a trace that began one capture, and that were captured in it, in the order of their times.
struct CaptureCalls {
    SliceId begin;
    std::vector<SliceId> launches;
    /// The start of the call that ended the capture.
    Ticks end = 0;
};

/// Returns the captures among the slices of one file, which must have their ops and launchers.
std::vector<CaptureCalls> findCaptures(const Profile& profile, IdRange<SliceId> slices);

struct CapturedGraph {
    std::vector<CapturedNode> nodes;
    /// A server captures a set of graphs for each size of batch. The batch is none for any other program.
    std::optional<CapturedBatch> batch;
    /// The graph's position in its set, and how many graphs that has. Without a server, the set is the whole file.
    std::size_t position = 0;
    std::size_t setSize = 0;
    /// The graph's rank and the end of its capture, in the file that it is from.
    RankId rank;
    Ticks end = 0;
};

/// Keeps captured graphs without the traces that they came from. All of their ids refer to its own tables, so equal
/// nodes have equal ids.
class CaptureLibrary {
public:
    explicit CaptureLibrary(Progress& progress) : m_builder(progress) {}

    /// Adds `captures`, which are those among the slices of one file, and learns which kernels the file's ops launch.
    /// `batch` is what the server's list says about the file. An annotation that states another size outweighs it.
    void add(const Profile& from, IdRange<SliceId> slices, const std::vector<CaptureCalls>& captures,
             const std::optional<CapturedBatch>& batch);
    /// Records that the server has captured this batch, whether or not its graphs can be read.
    void addBatch(const CapturedBatch& batch) { m_batches.insert(batch); }

    const Profile& tables() const { return m_builder.profile(); }
    const std::vector<CapturedGraph>& graphs() const { return m_graphs; }
    const std::set<CapturedBatch>& batches() const { return m_batches; }
    /// Says whether an op of this type was seen to launch a kernel of this name outside any graph.
    bool wasSeenToLaunch(std::string_view opType, std::string_view kernelName) const;

private:
    CapturedGraph describe(const Profile& from, const CaptureCalls& calls);
    void learnLaunches(const Profile& from, IdRange<SliceId> slices);

    ProfileBuilder m_builder;
    std::vector<CapturedGraph> m_graphs;
    std::set<CapturedBatch> m_batches;
    absl::flat_hash_set<std::pair<StringId, StringId>> m_launched;
};

} // namespace opscope
