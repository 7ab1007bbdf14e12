#include "views/what_if_strip.h"

#include "base/regex_list.h"
#include "diagnosis/summary_wording.h"
#include "query/what_if.h"
#include "views/latest_task.h"
#include "widgets/labels.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QHBoxLayout>
#include <QMenu>
#include <QPainter>
#include <QToolButton>

namespace opscope {
namespace {

QString describe(const WhatIf& whatIf)
{
    QString name = shown(nameIn(whatIf.regex), 44);
    if (!whatIf.ranks.empty())
        name = tr("%1 on %2").arg(name, shown(nameIn(whatIf.ranks), 20));
    if (whatIf.factor == 0)
        return tr("%1 gone").arg(name);
    const bool isFaster = whatIf.factor <= 1;
    return (isFaster ? tr("%1 %2x faster") : tr("%1 %2x slower"))
        .arg(name, QString::number(isFaster ? 1 / whatIf.factor : whatIf.factor, 'g', 3));
}

} // namespace

WhatIfStrip::WhatIfStrip(Workspace& workspace, QWidget* parent)
    : QWidget(parent), m_workspace(workspace), m_task(new LatestTask(this)), m_list(new QToolButton),
      m_prediction(new ElidedLabel)
{
    setObjectName("whatIfs");
    m_prediction->setObjectName("prediction");
    m_list->setObjectName("whatIfList");
    m_list->setAccessibleName(tr("The what-ifs. Choose one to remove it."));
    m_list->setPopupMode(QToolButton::InstantPopup);
    m_list->setMenu(new QMenu(m_list));
    auto* clear = new QToolButton;
    clear->setObjectName("clearWhatIfs");
    clear->setText(tr("Clear"));

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(kLoosePx, kTightPx, kSnugPx, kTightPx);
    row->addWidget(m_list);
    row->addWidget(m_prediction, 1);
    row->addWidget(clear);

    connect(m_list->menu(), &QMenu::aboutToShow, this, [this] { listWhatIfs(*m_list->menu()); });
    connect(clear, &QToolButton::clicked, this,
            [this] { m_workspace.editOptions([](Options& options) { options.whatIfs.clear(); }); });
    connect(m_task, &LatestTask::failed, m_prediction, &QLabel::setText);
    connect(&workspace, &Workspace::questionChanged, this, &WhatIfStrip::refresh);
    connect(&workspace, &Workspace::opened, this, [this] {
        m_asked = {};
        refresh();
    });
    hide();
}

void WhatIfStrip::refresh()
{
    const Options& options = m_workspace.options();
    const Options asked{.step = options.step,
                        .timeRange = options.timeRange,
                        .sourceText = options.showsSource(),
                        .whatIfs = options.whatIfs,
                        .memoryBy = options.memoryBy};
    if (std::exchange(m_asked, asked) == asked)
        return;
    setVisible(!asked.whatIfs.empty());
    if (asked.whatIfs.empty()) {
        m_task->cancel();
        return;
    }

    const QString more = asked.whatIfs.size() > 1 ? tr(", and %1 more").arg(asked.whatIfs.size() - 1) : QString();
    m_list->setText(menuText(tr("What if: %1").arg(describe(asked.whatIfs.back())) + more));
    setToolTip(tooltipFor(toQt(describePredictionLimits(m_workspace.profile()))));
    m_prediction->setText(tr("Replaying..."));
    m_task->start(
        [question = Question{m_workspace.index(), nullptr, &kCodeView, asked}](Progress& progress) {
            return predict(question, progress);
        },
        [this](const Prediction& prediction) { m_prediction->setText(shown(opscope::describe(prediction), 600)); });
}

void WhatIfStrip::listWhatIfs(QMenu& menu)
{
    menu.clear();
    for (const WhatIf& whatIf : m_workspace.options().whatIfs) {
        menu.addAction(menuText(tr("Remove: %1").arg(describe(whatIf))), this, [this, whatIf] {
            Options options = m_workspace.options();
            std::erase(options.whatIfs, whatIf);
            m_workspace.setOptions(options);
        });
    }
}

void WhatIfStrip::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), colors::tinted(colors::better(), 0.14));
    painter.fillRect(0, 0, 4, height(), colors::better());
}

} // namespace opscope
