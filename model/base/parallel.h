#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace opscope {

/// Returns the number of workers among which `forEachOnAllCores` shares out `count` calls.
inline std::size_t workerCountFor(std::size_t count)
{
    return std::max<std::size_t>(std::min<std::size_t>(std::thread::hardware_concurrency(), count), 1);
}

/// Calls `work(position, worker)` for each position below `count`, on all cores. A worker has a number below
/// `workerCountFor(count)`, and takes one position at a time, in rising order. If a call throws, no further ones start,
/// and the exception is passed on once those in progress have ended.
template <class Work>
void forEachOnAllCores(std::size_t count, const Work& work)
{
    std::atomic<std::size_t> next = 0;
    const auto takeTurns = [&](std::size_t worker) {
        try {
            for (std::size_t position = next++; position < count; position = next++)
                work(position, worker);
        } catch (...) {
            next = count;
            throw;
        }
    };
    const std::size_t workerCount = workerCountFor(count);
    std::vector<std::future<void>> helpers;
    for (std::size_t worker = 1; worker < workerCount; ++worker)
        helpers.push_back(std::async(takeTurns, worker));
    takeTurns(0);
    for (std::future<void>& helper : helpers)
        helper.get();
}

} // namespace opscope
