#pragma once

#include "profile/flow_index.h"
#include "query/name_order.h"
#include "query/period.h"
#include "query/view_tree.h"

#include <functional>
#include <map>
#include <mutex>

namespace opscope {

class CallTree;
class CostIndex;
struct CriticalPath;
struct DependencyGraph;
struct Job;
struct Pools;
struct View;

/// A view's tree with tfprof's figures on its nodes.
struct TreeSums {
    std::shared_ptr<const ViewTree> tree;
    Column<NodeId, std::uint8_t> accounted;
    FigureTable<NodeId> self;
    FigureTable<NodeId> total;
};

struct SumsKey {
    const View* view = nullptr;
    Period::Key period;
    Regexes accountTypes;

    bool operator==(const SumsKey&) const = default;
};

/// A profile, and the structures that no filter changes, each built on first use. Safe to share between threads.
class ProfileIndex {
public:
    explicit ProfileIndex(std::shared_ptr<const Profile> profile) : m_profile(std::move(profile)) {}

    const Profile& profile() const { return *m_profile; }
    /// The tree that is kept under `key`. If `build` throws, nothing is kept and the next caller builds it.
    std::shared_ptr<const ViewTree> tree(const std::string& key, const std::function<ViewTree()>& build) const;
    /// Each op's figures, kept for the last two periods: filters change far more often than the step does.
    std::shared_ptr<const FigureTable<OpId>> opFigures(const Period& period) const;
    /// The view's sums, kept for the latest period and account types. No other filter changes them.
    TreeSums sums(const SumsKey& key, const std::function<TreeSums()>& build) const;
    /// Whether any op has the figure in any step. One that none has was not recorded, which is not the same as 0.
    bool records(Figure figure) const;
    const NameOrder& nameOrder(const Progress& progress) const;
    const CallTree& callTree(const Progress& progress) const;
    const DependencyGraph& dependencies(const Progress& progress) const;
    const CriticalPath& criticalPath(const Progress& progress) const;
    const CostIndex& costs() const;
    /// With all steps.
    const Job& job() const;
    const Pools& pools() const;
    const RunsByOp& runsByOp() const;
    const FlowIndex& flows() const;

private:
    template <class Value>
    struct Lazy {
        template <class... Arguments>
        const Value& get(const Arguments&... arguments)
        {
            const std::lock_guard lock(mutex);
            if (!value)
                value = std::make_shared<const Value>(arguments...);
            return *value;
        }
        std::mutex mutex;
        std::shared_ptr<const Value> value;
    };

    struct RecordedFigures {
        explicit RecordedFigures(const ProfileIndex& index);

        std::array<bool, kFigureCount> has{};
    };

    std::shared_ptr<const Profile> m_profile;
    mutable Lazy<RecordedFigures> m_recorded;
    mutable Lazy<NameOrder> m_order;
    mutable Lazy<CallTree> m_callTree;
    mutable Lazy<DependencyGraph> m_dependencies;
    mutable Lazy<CriticalPath> m_criticalPath;
    mutable Lazy<RunsByOp> m_runsByOp;
    mutable Lazy<FlowIndex> m_flows;
    mutable Lazy<CostIndex> m_costs;
    mutable Lazy<Job> m_job;
    mutable Lazy<Pools> m_pools;
    mutable std::mutex m_figuresMutex;
    mutable std::array<std::pair<Period::Key, std::shared_ptr<const FigureTable<OpId>>>, 2> m_recentFigures;
    mutable std::mutex m_sumsMutex;
    mutable std::map<const View*, std::pair<SumsKey, TreeSums>> m_recentSums;
    mutable std::mutex m_treesMutex;
    mutable std::map<std::string, std::shared_ptr<const ViewTree>> m_trees;
};

using IndexPtr = std::shared_ptr<const ProfileIndex>;

} // namespace opscope
