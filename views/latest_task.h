#pragma once

#include "base/progress.h"

#include <QObject>

#include <chrono>
#include <functional>

namespace opscope {

/// Runs work on a thread of its own. Starting new work stops the old, and only the newest result lands.
///
///     m_job.start([question](Progress& progress) { return answer(question, progress); },
///                 [this](Report report) { show(std::move(report)); });
///
/// Work must own its inputs. What lands runs on the job's own (GUI) thread, and never after the job is destroyed.
/// Destroying a job stops its work but does not wait for it, so work that is stuck in a read cannot freeze the window.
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
    using QueuedWork = std::function<Landing(Progress&)>;

    /// All that the job shares with its thread, which may outlive it.
    struct Channel;

    void enqueue(QueuedWork queued);
    Q_INVOKABLE void landResult();

    /// Null unless busy.
    std::shared_ptr<Progress> m_progress;
    std::shared_ptr<Channel> m_channel;
};

/// Whether no job that `root` owns, directly or not, is busy.
bool isIdle(const QObject& root);

/// Waits for the threads of destroyed jobs to end, and says whether they have. The application's destructor waits for
/// them without a limit, since they may use static data.
bool waitForTaskThreads(std::chrono::milliseconds limit);

} // namespace opscope
