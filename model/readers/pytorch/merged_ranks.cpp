#include "readers/pytorch/merged_ranks.h"

#include "base/text.h"
#include "readers/pytorch/kineto_keys.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <set>

namespace opscope {
namespace {

using Role = KinetoNames::Role;
/// Holds the name of each process's rank. An empty name stands for the first rank.
using Labels = std::vector<std::string>;

/// Returns the ranks that the process ids state. SGLang's merger puts the rank before each id, as in `[TP00] 4100`.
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

/// Guesses the ranks where nothing states them. Each host process is a rank, and a GPU's process goes with the host
/// whose launches explain its kernels best.
class RankGuesser {
public:
    RankGuesser(Events& events, KinetoNames& names) : m_events(events), m_slices(events.slices), m_names(names) {}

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
    std::uint32_t processOf(SliceId slice) const { return m_events.thread(m_slices.lane[slice]).process; }

    /// Finds the host processes, which are those that launch work or mark steps. A process with nothing but ops may be
    /// a data loader's worker.
    void findHosts()
    {
        for (const LaneId lane : m_events.lanes()) {
            const std::uint32_t process = m_events.thread(lane).process;
            for (const SliceId slice : m_events.lane(lane).slices) {
                const Role role = m_names.role(slice);
                if (role == Role::DeviceEvent || m_hosts.contains(process))
                    break;
                if (role == Role::RuntimeCall || (role == Role::Op && m_names.meaning(slice).step))
                    m_hosts.insert(process);
            }
        }
    }

    void gatherLaunchesAndKernels()
    {
        constexpr std::size_t kMostSampled = 256;
        for (const SliceId slice : m_events.sliceIds()) {
            const Role role = m_names.role(slice);
            const std::optional<std::int64_t> id = m_events.number(slice, kineto::kCorrelation);
            if (id && role == Role::RuntimeCall)
                m_launches.try_emplace({processOf(slice), *id}, slice);
            else if (id && role == Role::DeviceEvent && m_sampledKernels[processOf(slice)].size() < kMostSampled)
                m_sampledKernels[processOf(slice)].push_back(slice);
        }
    }

    /// Scores how well the host explains the kernels. Each kernel gives a point if the host has its launch before it,
    /// and another if the launch and the kernel name the same op.
    int evidenceFor(std::uint32_t host, const std::vector<SliceId>& kernels) const
    {
        int points = 0;
        for (const SliceId kernel : kernels) {
            const auto launch = m_launches.find({host, m_events.number(kernel, kineto::kCorrelation).value_or(0)});
            if (launch == m_launches.end() || m_slices.start[launch->second] > m_slices.start[kernel])
                continue;
            const bool namesSameOp =
                m_events.number(launch->second, kineto::kExternalId) == m_events.number(kernel, kineto::kExternalId);
            points += namesSameOp ? 2 : 1;
        }
        return points;
    }

    /// Returns the host that explains the kernels best, and marks it as having a GPU. Ranks that run the same code
    /// state the same ids, so among equals the first host without a GPU is taken.
    std::uint32_t claimHostOf(const std::vector<SliceId>& kernels)
    {
        const auto merit = [&](std::uint32_t host) {
            return std::pair(evidenceFor(host, kernels), !m_claimed.contains(host));
        };
        const std::uint32_t best = std::ranges::max(m_hosts, {}, merit);
        m_claimed.insert(best);
        return best;
    }

    Events& m_events;
    const Slices& m_slices;
    KinetoNames& m_names;
    std::set<std::uint32_t> m_hosts;
    std::set<std::uint32_t> m_claimed;
    absl::flat_hash_map<std::pair<std::uint32_t, std::int64_t>, SliceId> m_launches;
    std::map<std::uint32_t, std::vector<SliceId>> m_sampledKernels;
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

    // Among several files the labels alone might not be distinct, so the name of the file's rank goes before them. A
    // lone file gets no such prefix, since the rank that it states is only the first of those that were merged.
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
