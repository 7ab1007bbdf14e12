#include "window/status_strip.h"

#include "views/latest_task.h"
#include "widgets/labels.h"

#include <QProgressBar>
#include <QTimer>
#include <QToolButton>

#include <algorithm>

namespace opscope {

StatusStrip::StatusStrip(QWidget* parent)
    : QStatusBar(parent), m_status(new ElidedLabel), m_command(new ElidedLabel), m_copy(new QToolButton),
      m_progress(new QProgressBar), m_cancel(new QToolButton), m_polling(new QTimer(this)), m_flashing(new QTimer(this))
{
    setSizeGripEnabled(false);
    setContentsMargins(6, 0, 4, 0);
    m_status->setObjectName("status");
    m_command->setObjectName("command");
    m_command->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_command->setForegroundRole(QPalette::PlaceholderText);
    m_command->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_copy->setText(tr("Copy"));
    m_copy->setAccessibleName(tr("Copy the command line"));
    m_copy->setToolTip(tr("Copy the command line that gives this view, with its input files"));
    m_progress->setAccessibleName(tr("Progress"));
    m_progress->setFixedSize(fontMetrics().horizontalAdvance('0') * 26, fontMetrics().height() + 2);
    m_cancel->setObjectName("cancel");
    m_cancel->setText(tr("Cancel"));
    m_cancel->setShortcut(Qt::Key_Escape);
    addWidget(m_progress);
    addWidget(m_cancel);
    addWidget(m_status);
    addWidget(m_command, 1);
    addPermanentWidget(m_copy);
    m_polling->setInterval(100);
    m_flashing->setInterval(5000);
    m_flashing->setSingleShot(true);
    connect(m_copy, &QToolButton::clicked, this, &StatusStrip::copyRequested);
    connect(m_polling, &QTimer::timeout, this, &StatusStrip::showProgress);
    connect(m_flashing, &QTimer::timeout, this, [this] { m_status->setText(m_lastingStatus); });
    connect(m_cancel, &QToolButton::clicked, this, [this] {
        for (const auto& entry : m_tasks) {
            if (entry.second)
                entry.first->cancel();
        }
    });
    showProgress();
    setCommand({});
}

void StatusStrip::setStatus(const QString& status)
{
    m_lastingStatus = status;
    if (!m_flashing->isActive())
        m_status->setText(status);
}

void StatusStrip::setCommand(const QString& command)
{
    m_command->setText(command);
    m_copy->setVisible(!command.isEmpty());
}

void StatusStrip::flash(const QString& message)
{
    m_status->setText(message);
    m_flashing->start();
}

void StatusStrip::follow(LatestTask& task, bool cancellable)
{
    m_tasks.emplace_back(&task, cancellable);
    connect(&task, &LatestTask::busyChanged, this, [this, cancellable](bool busy) {
        if (busy)
            m_polling->start();
        if (!busy || cancellable)
            showProgress();
    });
}

void StatusStrip::showProgress()
{
    const auto busy =
        std::find_if(m_tasks.begin(), m_tasks.end(), [](const auto& entry) { return entry.first->isBusy(); });
    m_progress->setVisible(busy != m_tasks.end());
    m_cancel->setVisible(busy != m_tasks.end() && busy->second);
    if (busy == m_tasks.end()) {
        m_polling->stop();
        return;
    }
    const Progress& progress = *busy->first->progress();
    m_progress->setRange(0, progress.percent() < 0 ? 0 : 100);
    m_progress->setValue(progress.percent());
    m_progress->setFormat(tr(progress.phase()) + " %p%");
}

} // namespace opscope
