#pragma once

#include "support/fixtures.h"

#include <optional>

namespace opscope::test {

/// Runs a simulated program on several ranks, each with one host thread and one stream, and writes PyTorch's traces of
/// it. A test can run the same program again with a cause removed, and so check a prediction against what happens.
/// Times are in microseconds. Each launch takes the host 5us, and its kernel can start when it returns.
class SimulatedRanks {
public:
    explicit SimulatedRanks(int rankCount);

    int rankCount() const { return static_cast<int>(m_ranks.size()); }

    void beginStep(int rank);
    /// Waits for the rank's stream, and ends its step.
    void endStep(int rank);
    /// Runs `body` as one step of every rank.
    void step(const std::function<void()>& body);

    /// Runs a function of m.py on the host.
    void python(int rank, std::string_view function, double micros);
    /// Launches a kernel that is named like its op. `shapes` is the op's `Input Dims`.
    void compute(int rank, std::string_view op, double micros, std::string_view shapes = "");
    void synchronize(int rank);

    /// Launches a collective whose transfer starts when the last of `ranks` arrives. Empty `ranks` stands for all.
    void allRanks(std::string_view name, double transferMicros, std::vector<int> ranks = {});
    /// Launches a broadcast of so little data that the root waits for nobody.
    void broadcast(int root, double transferMicros);
    /// Launches a reduce or a gather of so little data that only the root waits.
    void toRoot(std::string_view name, int root, double transferMicros);
    void send(int from, int to, double transferMicros);

    /// Returns the mean length of a step, over steps and ranks.
    double microsPerStep() const;
    std::string traceOf(int rank) const;
    /// Opens the traces of all ranks but `missing` as one job.
    IndexPtr open(std::optional<int> missing = std::nullopt) const;

    /// Each rank has a host of its own, whose clock is this far ahead of that of the rank before it. Set it first.
    double clockSkewMicros = 0;
    /// Without this flag, a collective's kernel tells nothing but its kind.
    bool statesGroups = true;
    /// Returns the number of elements that a rank gives to a collective.
    std::function<int(int rank)> elementsOf = [](int) { return 1000; };

private:
    struct Rank {
        double hostTime = 0;
        double streamTime = 0;
        double stepStart = 0;
        int stepCount = 0;
        int correlation = 0;
        std::vector<std::string> events;
    };

    double onClockOf(int rank, double micros) const { return 1e6 + micros + clockSkewMicros * rank; }
    /// Makes a launch call within an op, and returns when its kernel starts.
    double launch(int rank, std::string_view op, std::string_view arguments = "");
    void finishKernel(int rank, std::string_view name, double end, std::string_view arguments = "");
    /// Launches a collective on `ranks`. `endOf` is given a position in `ranks`, and the times at which all arrive.
    void collective(std::string_view name, const std::vector<int>& ranks,
                    const std::function<double(std::size_t, const std::vector<double>&)>& endOf);
    std::vector<int> everyRank() const;

    std::vector<Rank> m_ranks;
    std::vector<double> m_stepMicros;
    int m_sequence = 0;
};

} // namespace opscope::test
