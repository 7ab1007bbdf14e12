#pragma once

#include "base/progress.h"

#include <QObject>

#include <chrono>
#include <functional>

namespace opscope {

/// Runs work on a thread of its own. Starting new work stops the old, and only the newest result lands.
///
///     m_task.start([question](Progress& progress) { return answer(question, progress); },
///                  [this](Report report) { show(std::move(report)); });
///
/// Work must own its inputs. What lands runs on the GUI thread, which owns the task, and never after the task is
/// destroyed. Destroying a task stops its work but does not wait for it, so work that is stuck in a read cannot freeze
/// the window.
class LatestTask : public QObject {
    Q_OBJECT

public:
    explicit LatestTask(QObject* parent = nullptr);
    ~LatestTask() override;

    template <class Work, class Land>
    void start(Work work, Land land)
    {
        enqueue([work = std::move(work), land = std::move(land)](Progress& progress) -> Landing {
            auto result = std::make_shared<decltype(work(progress))>(work(progress));
            return [land, result] { land(std::move(*result)); };
        });
    }
    void cancel();
    /// Says whether work has been started that has not yet landed, failed or been cancelled.
    bool isBusy() const { return m_progress != nullptr; }
    /// Returns the progress of the current work, or null if the task is not busy.
    const Progress* progress() const { return m_progress.get(); }
    /// Releases `garbage` on the task's worker thread, since freeing a large result would stall the window.
    void discard(std::shared_ptr<const void> garbage);

Q_SIGNALS:
    /// The work has thrown an exception, which `message` describes.
    void failed(const QString& message);
    void busyChanged(bool busy);

private:
    using Landing = std::function<void()>;
    using QueuedWork = std::function<Landing(Progress&)>;

    /// Holds all that the task shares with its worker thread, which may outlive it.
    struct Channel;

    void enqueue(QueuedWork queued);
    Q_INVOKABLE void landResult();

    /// Holds the progress of the current work. It is null unless the task is busy.
    std::shared_ptr<Progress> m_progress;
    std::shared_ptr<Channel> m_channel;
};

/// Says whether every task that `root` owns, directly or not, is idle.
bool isIdle(const QObject& root);

/// Waits up to `limit` for the threads of destroyed tasks to end, and says whether they have. The application's
/// destructor waits for them without a limit, since they may use static data.
bool waitForTaskThreads(std::chrono::milliseconds limit);

} // namespace opscope
