#include "views/loading_strip.h"

#include "base/units.h"
#include "views/latest_task.h"
#include "widgets/labels.h"
#include "widgets/qt_text.h"

#include <QGridLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>

namespace opscope {

LoadingStrip::LoadingStrip(LatestTask& task, QWidget* parent)
    : QWidget(parent), m_task(task), m_heading(new ElidedLabel), m_state(new ElidedLabel), m_bar(new QProgressBar),
      m_polling(new QTimer(this))
{
    setObjectName("loading");
    m_heading->setObjectName("loadingHeading");
    m_state->setObjectName("loadingState");
    m_heading->setFont(fontOf(TextStyle::Strong));
    m_bar->setAccessibleName(tr("Progress of the load"));
    m_bar->setTextVisible(false);
    m_bar->setFixedHeight(fontMetrics().height() / 2);
    auto* cancel = new QPushButton(tr("Cancel"));
    cancel->setObjectName("cancelLoad");
    cancel->setShortcut(Qt::Key_Escape);

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(kLoosePx, kSnugPx, kLoosePx, kSnugPx);
    grid->setHorizontalSpacing(kLoosePx);
    grid->addWidget(m_heading, 0, 0);
    grid->addWidget(m_bar, 1, 0);
    grid->addWidget(m_state, 2, 0);
    grid->addWidget(cancel, 1, 1, 2, 1, Qt::AlignTop);
    grid->setColumnStretch(0, 1);
    hide();

    m_polling->setInterval(100);
    connect(m_polling, &QTimer::timeout, this, &LoadingStrip::showProgress);
    connect(cancel, &QPushButton::clicked, &task, &LatestTask::cancel);
    connect(&task, &LatestTask::busyChanged, this, [this](bool isBusy) {
        if (isBusy)
            return;
        m_polling->stop();
        hide();
    });
}

void LoadingStrip::follow(const QString& title)
{
    m_title = title;
    m_estimate = {};
    m_sinceStart.start();
    m_polling->start();
}

void LoadingStrip::showProgress()
{
    constexpr double kNoticeableSeconds = 0.35;
    constexpr int kBarSteps = 1000;
    const double seconds = static_cast<double>(m_sinceStart.elapsed()) / 1000;
    m_estimate.update(*m_task.progress(), seconds);

    const auto totalBytes = static_cast<double>(m_estimate.totalBytes());
    m_heading->setText(totalBytes > 0 ? tr("Opening %1 (%2)").arg(m_title, toQt(units::bytes(totalBytes)))
                                      : tr("Opening %1").arg(m_title));
    m_state->setText(toQt(m_estimate.description()));
    m_bar->setRange(0, m_estimate.share() ? kBarSteps : 0);
    m_bar->setValue(qRound(m_estimate.share().value_or(0) * kBarSteps));
    if (seconds >= kNoticeableSeconds)
        show();
}

} // namespace opscope
