#include "readers/trace/batch_work.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace opscope {
namespace {

class Turns {
public:
    void work(const std::function<std::unique_ptr<BatchWorker>()>& makeWorker)
    {
        try {
            const std::unique_ptr<BatchWorker> worker = makeWorker();
            while (const std::optional<std::size_t> turn = cut(*worker)) {
                worker->parse();
                std::unique_lock lock(m_turnMutex);
                m_turnChanged.wait(lock, [&] { return m_turn == *turn || m_failure; });
                if (m_failure)
                    return;
                worker->deliver();
                ++m_turn;
                m_turnChanged.notify_all();
            }
        } catch (...) {
            const std::lock_guard lock(m_turnMutex);
            if (!m_failure)
                m_failure = std::current_exception();
            m_turnChanged.notify_all();
        }
    }

    /// Rethrows the first failure of any thread. Call it once all threads have ended.
    void throwIfFailed() const
    {
        if (m_failure)
            std::rethrow_exception(m_failure);
    }

private:
    /// Has the worker cut a batch, and returns that batch's turn to be delivered. Returns none if nothing is left.
    std::optional<std::size_t> cut(BatchWorker& worker)
    {
        const std::lock_guard lock(m_cutMutex);
        if (m_hasEnded)
            return std::nullopt;
        // If cutting throws, no other thread may go on with the stream.
        m_hasEnded = true;
        if (!worker.cut())
            return std::nullopt;
        m_hasEnded = false;
        return m_cutCount++;
    }

    std::mutex m_cutMutex;
    std::size_t m_cutCount = 0;
    bool m_hasEnded = false;

    std::mutex m_turnMutex;
    std::condition_variable m_turnChanged;
    std::size_t m_turn = 0;
    std::exception_ptr m_failure;
};

} // namespace

void workInBatches(const ReadSettings& settings, bool isSmall,
                   const std::function<std::unique_ptr<BatchWorker>()>& makeWorker)
{
    constexpr unsigned kMostThreads = 6;
    const unsigned count =
        settings.threads > 0 ? settings.threads : std::min(std::thread::hardware_concurrency(), kMostThreads);
    Turns turns;
    {
        std::vector<std::jthread> helpers;
        try {
            while (!isSmall && helpers.size() + 1 < count)
                helpers.emplace_back([&] { turns.work(makeWorker); });
        } catch (const std::system_error&) { // Fewer threads give the same result.
        }
        turns.work(makeWorker);
    }
    turns.throwIfFailed();
}

} // namespace opscope
