#pragma once

#include "base/load_estimate.h"

#include <QElapsedTimer>
#include <QWidget>

class QProgressBar;
class QTimer;

namespace opscope {

class ElidedLabel;
class LatestTask;

/// Shows the name, size, progress and time left of a load that lasts long enough to notice.
class LoadingStrip : public QWidget {
    Q_OBJECT

public:
    explicit LoadingStrip(LatestTask& task, QWidget* parent = nullptr);

    /// Starts to follow a load. Call it when the task has started to load `title`, which is plain text.
    void follow(const QString& title);

private:
    void showProgress();

    LatestTask& m_task;
    ElidedLabel* m_heading;
    ElidedLabel* m_state;
    QProgressBar* m_bar;
    QTimer* m_polling;
    QElapsedTimer m_sinceStart;
    QString m_title;
    LoadEstimate m_estimate;
};

} // namespace opscope
