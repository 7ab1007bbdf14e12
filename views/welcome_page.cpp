#include "views/welcome_page.h"

#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QBoxLayout>
#include <QCommandLinkButton>
#include <QLabel>
#include <QPainter>

namespace opscope {

WelcomePage::WelcomePage(const QList<Entry>& samples, const QList<Entry>& recent, QWidget* parent)
    : QWidget(parent), m_dropTarget(new QWidget)
{
    auto* invitation = new QLabel(tr("<p style='font-size:xx-large; font-weight:600'>Drop a profile here</p>"
                                     "<p>A PyTorch or Chrome trace, an xplane.pb from TensorFlow or JAX, a tfprof "
                                     "profile, or a folder that holds them.</p>"));
    invitation->setAlignment(Qt::AlignCenter);
    invitation->setWordWrap(true);
    auto* browse = new QPushButton(tr("Open..."));
    connect(browse, &QPushButton::clicked, this, &WelcomePage::browseRequested);
    auto* record = new QPushButton(tr("Record a Program..."));
    connect(record, &QPushButton::clicked, this, &WelcomePage::recordRequested);
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    buttons->addWidget(browse);
    buttons->addWidget(record);
    buttons->addStretch();
    auto* target = new QVBoxLayout(m_dropTarget);
    target->setContentsMargins(32, 40, 32, 40);
    target->setSpacing(16);
    target->addWidget(invitation);
    target->addLayout(buttons);

    auto* lists = new QHBoxLayout;
    lists->setSpacing(24);
    if (!samples.isEmpty())
        lists->addLayout(listOf(tr("Samples"), samples), 1);
    if (!recent.isEmpty())
        lists->addLayout(listOf(tr("Recent"), recent.mid(0, 3)), 1);
    auto* content = new QWidget;
    content->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 110);
    auto* column = new QVBoxLayout(content);
    column->setSpacing(20);
    column->addStretch();
    column->addWidget(m_dropTarget);
    column->addLayout(lists);
    column->addStretch();
    auto* page = new QHBoxLayout(this);
    page->addStretch();
    page->addWidget(content, 100);
    page->addStretch();
}

QVBoxLayout* WelcomePage::listOf(const QString& heading, const QList<Entry>& entries)
{
    auto* list = new QVBoxLayout;
    list->setSpacing(4);
    list->addWidget(new QLabel("<b>" + heading + "</b>"));
    for (const Entry& entry : entries) {
        auto* button = new QCommandLinkButton(menuText(entry.title), menuText(entry.description));
        button->setIcon({});
        button->setIconSize({0, 0});
        button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        button->setFixedHeight(fontMetrics().height() * 4);
        connect(button, &QPushButton::clicked, this, [this, paths = entry.paths] { Q_EMIT chosen(paths); });
        list->addWidget(button);
    }
    list->addStretch();
    return list;
}

void WelcomePage::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colors::tinted(colors::accent(), 0.55), 2, Qt::DashLine));
    painter.setBrush(colors::tinted(colors::accent(), 0.05));
    painter.drawRoundedRect(QRect(m_dropTarget->mapTo(this, QPoint()), m_dropTarget->size()), 12, 12);
}

} // namespace opscope
