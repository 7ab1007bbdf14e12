#include "views/latest_job.h"

#include <algorithm>

namespace opscope {

LatestJob::LatestJob(QObject* parent) : QObject(parent), m_thread([this] { serve(); }) {}

LatestJob::~LatestJob()
{
    {
        const std::lock_guard lock(m_mutex);
        m_closing = true;
        if (m_progress)
            m_progress->stop();
    }
    m_wake.notify_one();
    m_thread.join();
}

void LatestJob::enqueue(Task task)
{
    const bool wasBusy = isBusy();
    {
        const std::lock_guard lock(m_mutex);
        if (m_progress)
            m_progress->stop();
        m_taskProgress = m_progress = task ? std::make_shared<Progress>() : nullptr;
        m_task = std::move(task);
        m_garbage.push_back(std::make_shared<Landing>(std::exchange(m_landing, {})));
    }
    m_wake.notify_one();
    if (wasBusy != isBusy())
        Q_EMIT busyChanged(isBusy());
}

void LatestJob::cancel()
{
    if (isBusy())
        enqueue({});
}

void LatestJob::discard(std::shared_ptr<const void> garbage)
{
    {
        const std::lock_guard lock(m_mutex);
        m_garbage.push_back(std::move(garbage));
    }
    m_wake.notify_one();
}

LatestJob::Landing LatestJob::attempt(const Task& task, Progress& progress)
{
    std::string message;
    try {
        return task(progress);
    } catch (const std::bad_alloc&) {
        message = "There is not enough memory.";
    } catch (const std::exception& error) {
        message = error.what();
    }
    return [this, message] { Q_EMIT failed(QString::fromStdString(message)); };
}

void LatestJob::serve()
{
    for (;;) {
        std::unique_lock lock(m_mutex);
        m_wake.wait(lock, [this] { return m_closing || m_task || !m_garbage.empty(); });
        if (m_closing)
            return;
        const Task task = std::exchange(m_task, {});
        const auto progress = m_taskProgress;
        auto garbage = std::exchange(m_garbage, {});
        lock.unlock();
        garbage.clear();
        if (!task)
            continue;
        Landing landing = attempt(task, *progress);
        const std::lock_guard landingLock(m_mutex);
        if (!progress->stopped()) {
            m_landing = std::move(landing);
            // Called by name, so that all that passes between the threads here is Qt's own.
            QMetaObject::invokeMethod(this, "landResult", Qt::QueuedConnection);
        }
    }
}

void LatestJob::landResult()
{
    std::unique_lock lock(m_mutex);
    const Landing landing = std::exchange(m_landing, {});
    lock.unlock();
    if (!landing)
        return;
    m_progress.reset();
    Q_EMIT busyChanged(false);
    landing();
}

bool isIdle(const QObject& root)
{
    const auto jobs = root.findChildren<LatestJob*>();
    return std::none_of(jobs.begin(), jobs.end(), [](const LatestJob* job) { return job->isBusy(); });
}

} // namespace opscope
