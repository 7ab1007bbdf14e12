#include "readers/trace/batch_work.h"

#include "base/parallel.h"

#include <condition_variable>
#include <mutex>
#include <optional>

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

void workInBatches(bool isSmall, const std::function<std::unique_ptr<BatchWorker>()>& makeWorker)
{
    // Cutting and delivering take turns, so more threads would only wait.
    constexpr std::size_t kMostThreads = 8;
    Turns turns;
    forEachOnAllCores(isSmall ? 1 : workerCountFor(kMostThreads),
                      [&](std::size_t /*position*/, std::size_t /*worker*/) { turns.work(makeWorker); });
    turns.throwIfFailed();
}

} // namespace opscope
