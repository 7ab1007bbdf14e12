#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace opscope {

/// Calls `work(position)` for each position below `count`, on all cores and in no fixed order. If a call throws, no
/// further ones start, and the exception is passed on once those in progress have ended.
template <class Work>
void forEachOnAllCores(std::size_t count, const Work& work)
{
    std::atomic<std::size_t> next = 0;
    const auto takeTurns = [&] {
        try {
            for (std::size_t position = next++; position < count; position = next++)
                work(position);
        } catch (...) {
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(std::thread::hardware_concurrency(), count))
        helpers.push_back(std::async(takeTurns));
    takeTurns();
    for (std::future<void>& helper : helpers)
        helper.get();
}

} // namespace opscope
