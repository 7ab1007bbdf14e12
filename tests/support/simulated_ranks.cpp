#include "support/simulated_ranks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace opscope::test {
namespace {

constexpr double kLaunchMicros = 5;

} // namespace

SimulatedRanks::SimulatedRanks(int rankCount) : m_ranks(rankCount) {}

void SimulatedRanks::beginStep(int rank)
{
    m_ranks[rank].stepStart = m_ranks[rank].hostTime;
}

void SimulatedRanks::endStep(int rank)
{
    synchronize(rank);
    Rank& own = m_ranks[rank];
    m_stepMicros.push_back(own.hostTime - own.stepStart);
    own.events.push_back(stepMarker(own.stepCount++, onClockOf(rank, own.stepStart), m_stepMicros.back()));
}

void SimulatedRanks::step(const std::function<void()>& body)
{
    for (const int rank : everyRank())
        beginStep(rank);
    body();
    for (const int rank : everyRank())
        endStep(rank);
}

void SimulatedRanks::python(int rank, std::string_view function, double micros)
{
    Rank& own = m_ranks[rank];
    if (micros > 0)
        own.events.push_back(pythonFrame(fmt::format("m.py(1): {}", function), onClockOf(rank, own.hostTime), micros));
    own.hostTime += micros;
}

double SimulatedRanks::launch(int rank, std::string_view op, std::string_view arguments)
{
    Rank& own = m_ranks[rank];
    const double start = onClockOf(rank, own.hostTime);
    own.events.push_back(hostOp(op, start, kLaunchMicros, arguments));
    own.events.push_back(runtimeCall("cudaLaunchKernel", start + 1, kLaunchMicros - 1, ++own.correlation));
    own.hostTime += kLaunchMicros;
    own.streamTime = std::max(own.streamTime, own.hostTime);
    return own.streamTime;
}

void SimulatedRanks::finishKernel(int rank, std::string_view name, double end, std::string_view arguments)
{
    Rank& own = m_ranks[rank];
    own.events.push_back(
        kernel(name, onClockOf(rank, own.streamTime), end - own.streamTime, own.correlation, arguments));
    own.streamTime = end;
}

void SimulatedRanks::compute(int rank, std::string_view op, double micros, std::string_view shapes)
{
    const std::string arguments =
        shapes.empty() ? "" : fmt::format(R"("Input Dims":{},"Input type":["float"])", shapes);
    finishKernel(rank, op, launch(rank, op, arguments) + micros);
}

void SimulatedRanks::synchronize(int rank)
{
    Rank& own = m_ranks[rank];
    const double end = std::max(own.hostTime, own.streamTime) + 1;
    own.events.push_back(runtimeCall("cudaDeviceSynchronize", onClockOf(rank, own.hostTime), end - own.hostTime));
    own.hostTime = end;
}

std::vector<int> SimulatedRanks::everyRank() const
{
    std::vector<int> ranks(m_ranks.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
}

void SimulatedRanks::collective(std::string_view name, const std::vector<int>& ranks,
                                const std::function<double(std::size_t, const std::vector<double>&)>& endOf)
{
    std::vector<double> arrivals;
    arrivals.reserve(ranks.size());
    for (const int rank : ranks)
        arrivals.push_back(launch(rank, "record_param_comms"));
    ++m_sequence;
    for (std::size_t position = 0; position < ranks.size(); ++position) {
        const std::string stated =
            fmt::format(R"("Collective name":"{0}","In msg nelems":{1},"Out msg nelems":{1},"dtype":"Float",)"
                        R"("Group size":{2},"Process Group Name":"{3}","Seq":{4})",
                        name, elementsOf(ranks[position]), ranks.size(), fmt::join(ranks, "_"), m_sequence);
        finishKernel(ranks[position], fmt::format("ncclDevKernel_{}", name), endOf(position, arrivals),
                     statesGroups ? stated : "");
    }
}

void SimulatedRanks::allRanks(std::string_view name, double transferMicros, std::vector<int> ranks)
{
    collective(name, ranks.empty() ? everyRank() : std::move(ranks),
               [&](std::size_t, const auto& arrivals) { return std::ranges::max(arrivals) + transferMicros; });
}

void SimulatedRanks::broadcast(int root, double transferMicros)
{
    collective("broadcast", everyRank(), [&](std::size_t rank, const auto& arrivals) {
        return std::max(arrivals[rank], arrivals[root]) + transferMicros;
    });
}

void SimulatedRanks::toRoot(std::string_view name, int root, double transferMicros)
{
    collective(name, everyRank(), [&](std::size_t rank, const auto& arrivals) {
        return (std::cmp_equal(rank, root) ? std::ranges::max(arrivals) : arrivals[rank]) + transferMicros;
    });
}

void SimulatedRanks::send(int from, int to, double transferMicros)
{
    const double end = std::max(launch(from, "record_param_comms"), launch(to, "record_param_comms")) + transferMicros;
    const auto stated = [&](std::string_view name, std::string_view peerKey, int peer) {
        return fmt::format(R"("Collective name":"{0}","In msg nelems":1000,"Out msg nelems":1000,"dtype":"Float",)"
                           R"("Group size":{1},"Process Group Name":"0","{2}":{3})",
                           name, rankCount(), peerKey, peer);
    };
    finishKernel(from, "ncclDevKernel_SendRecv", end, statesGroups ? stated("send", "Dst Rank", to) : "");
    finishKernel(to, "ncclDevKernel_SendRecv", end, statesGroups ? stated("recv", "Src Rank", from) : "");
}

double SimulatedRanks::microsPerStep() const
{
    return std::reduce(m_stepMicros.begin(), m_stepMicros.end()) / static_cast<double>(m_stepMicros.size());
}

std::string SimulatedRanks::traceOf(int rank) const
{
    return trace(
        m_ranks[rank].events,
        fmt::format(R"("host_name":"host{0}","distributedInfo":{{"rank":{0},"world_size":{1}}},)", rank, rankCount()));
}

IndexPtr SimulatedRanks::open(std::optional<int> missing) const
{
    std::vector<std::pair<std::string, std::string>> files;
    for (const int rank : everyRank()) {
        if (rank != missing)
            files.emplace_back(fmt::format("rank{}.json", rank), traceOf(rank));
    }
    return openFiles(files);
}

} // namespace opscope::test
