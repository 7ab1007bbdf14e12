#include "base/parallel.h"

#include "base/text.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace opscope {
namespace {

/// It is 0 outside any `CoreShare`.
thread_local std::size_t coresOfThread = 0;

std::atomic<bool> usesShortestChunks = false;

std::size_t coresOfProcess()
{
    constexpr std::int64_t kMostCores = 1024;
    const char* const chosen = std::getenv("OPSCOPE_THREADS");
    if (const std::int64_t count = text::toInteger(chosen != nullptr ? chosen : "").value_or(0); count > 0)
        return static_cast<std::size_t>(std::min(count, kMostCores));
#ifdef CPU_COUNT
    // A cluster's scheduler gives a job only some of the machine's cores.
    if (cpu_set_t allowed; ::sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return static_cast<std::size_t>(CPU_COUNT(&allowed));
#endif
    return std::max(std::thread::hardware_concurrency(), 1U);
}

} // namespace

std::size_t coreCount()
{
    static const std::size_t ofProcess = coresOfProcess();
    return coresOfThread > 0 ? coresOfThread : ofProcess;
}

CoreShare::CoreShare(std::size_t cores) : m_former(std::exchange(coresOfThread, cores)) {}

CoreShare::~CoreShare()
{
    coresOfThread = m_former;
}

std::size_t workerCountFor(std::size_t count)
{
    return std::clamp<std::size_t>(count, 1, coreCount());
}

void forEachOnAllCores(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work)
{
    const std::size_t workerCount = workerCountFor(count);
    const std::size_t coresOfWorker = coreCount() / workerCount;
    std::atomic<std::size_t> next = 0;
    std::mutex failureMutex;
    std::size_t failedPosition = count;
    std::exception_ptr failure;
    const auto takeTurns = [&](std::size_t worker) {
        const CoreShare share(coresOfWorker);
        for (std::size_t position = next++; position < count; position = next++) {
            try {
                work(position, worker);
            } catch (...) {
                next = count;
                const std::lock_guard lock(failureMutex);
                if (position < failedPosition) {
                    failedPosition = position;
                    failure = std::current_exception();
                }
            }
        }
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t worker = 1; worker < workerCount; ++worker)
        helpers.push_back(inBackground([&, worker] { takeTurns(worker); }));
    takeTurns(0);
    for (std::future<void>& helper : helpers)
        helper.get();
    if (failure)
        std::rethrow_exception(failure);
}

std::uint32_t chunkLength()
{
    constexpr std::uint32_t kUsualLength = 64 * kChunkAlignment;
    return usesShortestChunks ? kChunkAlignment : kUsualLength;
}

std::size_t coresWorthUsingFor(std::size_t rowCount)
{
    return rowCount > chunkLength() ? coreCount() : 1;
}

void useShortestChunks(bool isUsed)
{
    usesShortestChunks = isUsed;
}

} // namespace opscope
