#pragma once

#include <functional>
#include <memory>

namespace opscope {

/// Does one thread's part in reading a stream. Threads take turns to cut a batch off the stream, parse it on their own,
/// and take turns again, in the same order, to deliver it. So the result does not depend on the number of threads.
class BatchWorker {
public:
    virtual ~BatchWorker() = default;

    /// Cuts the next batch off the stream, and returns false if nothing is left. One thread cuts at a time, while
    /// another may be delivering.
    virtual bool cut() = 0;
    virtual void parse() = 0;
    virtual void deliver() = 0;
};

/// Runs a worker on each of several threads until nothing is left, and throws what the first to fail threw. With
/// `isSmall` the input is not worth a second thread, and only the calling thread works.
void workInBatches(bool isSmall, const std::function<std::unique_ptr<BatchWorker>()>& makeWorker);

} // namespace opscope
