#pragma once

#include <QStatusBar>

class QProgressBar;
class QTimer;
class QToolButton;

namespace opscope {

class ElidedLabel;
class LatestTask;

/// The status bar shows the tab's status, the command that gives the same view, and the progress of long work.
class StatusStrip : public QStatusBar {
    Q_OBJECT

public:
    explicit StatusStrip(QWidget* parent = nullptr);

    void setStatus(const QString& status);
    void setCommand(const QString& command);
    /// Shows `message` in place of the status for a few seconds.
    void flash(const QString& message);
    /// Shows the task's progress whenever it takes long enough to notice.
    void follow(LatestTask& task, bool cancellable);

Q_SIGNALS:
    void copyRequested();

private:
    void showProgress();

    ElidedLabel* m_status;
    ElidedLabel* m_command;
    QToolButton* m_copy;
    QProgressBar* m_progress;
    QToolButton* m_cancel;
    QTimer* m_polling;
    QTimer* m_flashing;
    QString m_lastingStatus;
    std::vector<std::pair<LatestTask*, bool>> m_tasks;
};

} // namespace opscope
