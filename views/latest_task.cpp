#include "views/latest_task.h"

#include <QCoreApplication>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace opscope {
namespace {

/// Counts the threads of all tasks.
class ThreadCount {
public:
    void add()
    {
        const std::lock_guard lock(m_mutex);
        ++m_count;
    }

    /// Stops counting the calling thread, and must be the last thing that it does. Waiters see the lower count only
    /// once its thread-local data has been destroyed too.
    void removeAtThreadExit()
    {
        std::unique_lock lock(m_mutex);
        --m_count;
        std::notify_all_at_thread_exit(m_changed, std::move(lock));
    }

    bool waitForNone(std::chrono::milliseconds limit)
    {
        std::unique_lock lock(m_mutex);
        return m_changed.wait_for(lock, limit, [this] { return m_count == 0; });
    }

private:
    std::mutex m_mutex;
    std::condition_variable m_changed;
    int m_count = 0;
};

ThreadCount& taskThreads()
{
    // An ending thread notifies after it has unlocked, when the program may be exiting, so this is never destroyed.
    static auto* const count = new ThreadCount;
    return *count;
}

void waitWithoutLimit()
{
    while (!waitForTaskThreads(std::chrono::seconds(1))) {
    }
}

void waitWhenApplicationEnds()
{
    qAddPostRoutine(waitWithoutLimit);
}

} // namespace

Q_COREAPP_STARTUP_FUNCTION(waitWhenApplicationEnds)

struct LatestTask::Channel {
    /// Holds what the work leaves for the GUI thread: a landing, or else the reason why it failed.
    struct Result {
        Landing landing;
        std::string failure;
    };

    std::mutex mutex;
    std::condition_variable wake;
    /// Points to the task that owns the channel. It is null once that task has been destroyed.
    LatestTask* task = nullptr;
    QueuedWork queued;
    std::shared_ptr<Progress> progress;
    std::optional<Result> result;
    std::vector<std::shared_ptr<const void>> garbage;

    static Result attempt(const QueuedWork& work, Progress& workProgress)
    {
        try {
            return {.landing = work(workProgress)};
        } catch (const std::bad_alloc&) {
            return {.failure = "There is not enough memory."};
        } catch (const std::exception& error) {
            return {.failure = error.what()};
        }
    }

    /// Runs queued work and frees garbage until the task has been destroyed.
    void serve()
    {
        for (;;) {
            std::unique_lock lock(mutex);
            wake.wait(lock, [this] { return task == nullptr || queued || !garbage.empty(); });
            if (task == nullptr)
                return;
            const QueuedWork next = std::exchange(queued, {});
            const std::shared_ptr<Progress> nextProgress = progress;
            auto toFree = std::exchange(garbage, {});
            lock.unlock();

            toFree.clear();
            if (next)
                deliver(attempt(next, *nextProgress), *nextProgress);
        }
    }

    void deliver(Result finished, const Progress& finishedProgress)
    {
        const std::lock_guard lock(mutex);
        if (task == nullptr || finishedProgress.stopped())
            return;
        result = std::move(finished);
        // The method is invoked by name and not as a functor, so that only Qt's own objects pass between the threads
        // here.
        QMetaObject::invokeMethod(task, "landResult", Qt::QueuedConnection);
    }
};

LatestTask::LatestTask(QObject* parent) : QObject(parent), m_channel(std::make_shared<Channel>())
{
    m_channel->task = this;
    // The thread cannot end before the task is destroyed, so it can be counted after it has started.
    std::thread([channel = m_channel]() mutable {
        channel->serve();
        channel.reset();
        taskThreads().removeAtThreadExit();
    }).detach();
    taskThreads().add();
}

LatestTask::~LatestTask()
{
    if (m_progress)
        m_progress->stop();
    const std::lock_guard lock(m_channel->mutex);
    m_channel->task = nullptr;
    m_channel->wake.notify_one();
}

void LatestTask::enqueue(QueuedWork queued)
{
    const bool wasBusy = isBusy();
    {
        const std::lock_guard lock(m_channel->mutex);
        if (m_progress)
            m_progress->stop();
        m_progress = queued ? std::make_shared<Progress>() : nullptr;
        m_channel->progress = m_progress;
        m_channel->queued = std::move(queued);
        // A result that has not landed yet is out of date, so it is dropped.
        m_channel->garbage.push_back(
            std::make_shared<std::optional<Channel::Result>>(std::exchange(m_channel->result, {})));
    }
    m_channel->wake.notify_one();
    if (wasBusy != isBusy())
        Q_EMIT busyChanged(isBusy());
}

void LatestTask::cancel()
{
    if (isBusy())
        enqueue({});
}

void LatestTask::discard(std::shared_ptr<const void> garbage)
{
    const std::lock_guard lock(m_channel->mutex);
    m_channel->garbage.push_back(std::move(garbage));
    m_channel->wake.notify_one();
}

void LatestTask::landResult()
{
    std::unique_lock lock(m_channel->mutex);
    const std::optional<Channel::Result> result = std::exchange(m_channel->result, {});
    lock.unlock();
    if (!result)
        return;
    m_progress.reset();
    Q_EMIT busyChanged(false);
    if (result->landing)
        result->landing();
    else
        Q_EMIT failed(QString::fromStdString(result->failure));
}

bool isIdle(const QObject& root)
{
    const auto tasks = root.findChildren<LatestTask*>();
    return std::none_of(tasks.begin(), tasks.end(), [](const LatestTask* task) { return task->isBusy(); });
}

bool waitForTaskThreads(std::chrono::milliseconds limit)
{
    return taskThreads().waitForNone(limit);
}

} // namespace opscope
