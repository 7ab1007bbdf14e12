#pragma once

#include "base/progress.h"

#include <QObject>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace opscope {

/// Runs work on a thread of its own. Starting new work stops the old, and only the newest result lands.
///
///     m_job.start([question](Progress& progress) { return answer(question, progress); },
///                 [this](Report report) { show(std::move(report)); });
///
/// Work must own its inputs. What lands runs on the job's own (GUI) thread, and never after the job is destroyed.
class LatestJob : public QObject {
    Q_OBJECT

public:
    explicit LatestJob(QObject* parent = nullptr);
    ~LatestJob() override;

    template <class Work, class Land>
    void start(Work work, Land land)
    {
        enqueue([work = std::move(work), land = std::move(land)](Progress& progress) -> Landing {
            auto result = std::make_shared<decltype(work(progress))>(work(progress));
            return [land, result] { land(std::move(*result)); };
        });
    }
    void cancel();
    /// From `start` until its result has landed.
    bool isBusy() const { return m_progress != nullptr; }
    /// Null unless busy.
    const Progress* progress() const { return m_progress.get(); }
    /// Lets go of `garbage` on the job's thread, since freeing a large result would stall the window.
    void discard(std::shared_ptr<const void> garbage);

Q_SIGNALS:
    /// The work threw.
    void failed(const QString& message);
    void busyChanged(bool busy);

private:
    using Landing = std::function<void()>;
    using Task = std::function<Landing(Progress&)>;

    void enqueue(Task task);
    void serve();
    Q_INVOKABLE void landResult();
    Landing attempt(const Task& task, Progress& progress);

    std::shared_ptr<Progress> m_progress;

    std::mutex m_mutex;
    std::condition_variable m_wake;
    Task m_task;
    std::shared_ptr<Progress> m_taskProgress;
    Landing m_landing;
    std::vector<std::shared_ptr<const void>> m_garbage;
    bool m_closing = false;
    std::thread m_thread;
};

/// Whether no job that `root` owns, directly or not, is busy.
bool isIdle(const QObject& root);

} // namespace opscope
