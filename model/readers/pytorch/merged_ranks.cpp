#include "readers/pytorch/merged_ranks.h"

#include "base/text.h"
#include "readers/pytorch/kineto_keys.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <set>

namespace opscope {
namespace {

using Role = KinetoNames::Role;
/// For each process, the name of its rank. An empty one stands for the first rank.
using Labels = std::vector<std::string>;

/// SGLang's merger puts the rank before each process id, as in `[TP00] 4100`.
Labels statedLabels(const Events& events)
{
    Labels labels;
    for (const Process& process : events.processes) {
        const std::string_view id = events.builder[process.id];
        const bool isLabelled = id.starts_with('[') && text::contains(id, "]");
        labels.emplace_back(isLabelled ? text::before(id.substr(1), "]") : "");
    }
    return labels;
}

/// Where nothing states the ranks, each host process is one, and a GPU's process goes with the host whose launches
/// explain its kernels best.
class RankGuesser {
public:
    RankGuesser(Events& events, KinetoNames& names) : m_events(events), m_runs(events.runs), m_names(names) {}

    Labels guess()
    {
        Labels labels(m_events.processes.size());
        findHosts();
        if (m_hosts.size() < 2)
            return labels;

        gatherLaunchesAndKernels();
        for (const std::uint32_t host : m_hosts)
            labels[host] = fmt::format("pid{}", m_events.builder[m_events.processes[host].id]);
        for (const auto& [process, kernels] : m_sampledKernels) {
            if (!m_hosts.contains(process))
                labels[process] = labels[claimHostOf(kernels)];
        }
        return labels;
    }

private:
    std::uint32_t processOf(RunId run) const { return m_events.thread(m_runs.lane[run]).process; }

    /// A host launches work or marks steps. A process with nothing but ops may be a loader's worker.
    void findHosts()
    {
        for (const LaneId lane : m_events.lanes()) {
            const std::uint32_t process = m_events.thread(lane).process;
            for (const RunId run : m_events.lane(lane).runs) {
                const Role role = m_names.role(run);
                if (role == Role::DeviceEvent || m_hosts.contains(process))
                    break;
                if (role == Role::RuntimeCall || (role == Role::Op && m_names.meaning(run).step))
                    m_hosts.insert(process);
            }
        }
    }

    void gatherLaunchesAndKernels()
    {
        constexpr std::size_t kMostSampled = 256;
        for (const RunId run : m_events.slices()) {
            const Role role = m_names.role(run);
            const std::optional<std::int64_t> id = m_events.number(run, kineto::kCorrelation);
            if (id && role == Role::RuntimeCall)
                m_launches.try_emplace({processOf(run), *id}, run);
            else if (id && role == Role::DeviceEvent && m_sampledKernels[processOf(run)].size() < kMostSampled)
                m_sampledKernels[processOf(run)].push_back(run);
        }
    }

    /// A point for each kernel that has a launch on the host before it, and another if both name the same op.
    int evidenceFor(std::uint32_t host, const std::vector<RunId>& kernels) const
    {
        int points = 0;
        for (const RunId kernel : kernels) {
            const auto launch = m_launches.find({host, m_events.number(kernel, kineto::kCorrelation).value_or(0)});
            if (launch == m_launches.end() || m_runs.start[launch->second] > m_runs.start[kernel])
                continue;
            const bool namesSameOp =
                m_events.number(launch->second, kineto::kExternalId) == m_events.number(kernel, kineto::kExternalId);
            points += namesSameOp ? 2 : 1;
        }
        return points;
    }

    /// Ranks that run the same code state the same ids, so among equals the first host without a GPU is taken.
    std::uint32_t claimHostOf(const std::vector<RunId>& kernels)
    {
        const auto merit = [&](std::uint32_t host) {
            return std::pair(evidenceFor(host, kernels), !m_claimed.contains(host));
        };
        const std::uint32_t best = std::ranges::max(m_hosts, {}, merit);
        m_claimed.insert(best);
        return best;
    }

    Events& m_events;
    const Runs& m_runs;
    KinetoNames& m_names;
    std::set<std::uint32_t> m_hosts;
    std::set<std::uint32_t> m_claimed;
    absl::flat_hash_map<std::pair<std::uint32_t, std::int64_t>, RunId> m_launches;
    std::map<std::uint32_t, std::vector<RunId>> m_sampledKernels;
};

std::set<std::string> distinct(const Labels& labels)
{
    std::set<std::string> names(labels.begin(), labels.end());
    names.erase("");
    return names;
}

} // namespace

void separateMergedRanks(Events& events, KinetoNames& names)
{
    Labels labels = statedLabels(events);
    if (distinct(labels).size() < 2)
        labels = RankGuesser(events, names).guess();
    if (distinct(labels).size() < 2)
        return;

    // Among several files the labels alone might not be distinct. In a lone one its stated rank is only the first's.
    ProfileBuilder& builder = events.builder;
    const std::string prefix =
        builder.profile().isMeantAsWholeJob ? fmt::format("{}-", builder.profile().rankName(events.rank)) : "";
    std::map<std::string, RankId> ranks;
    for (const std::string& label : distinct(labels)) {
        const RankId rank = ranks.empty() ? events.rank : builder.addRank({});
        builder.nameRank(rank, builder.intern(prefix == "-" ? label : prefix + label));
        ranks[label] = rank;
    }
    for (std::size_t process = 0; process < labels.size(); ++process)
        events.processes[process].rank = ranks[labels[process]];
}

} // namespace opscope
