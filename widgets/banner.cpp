#include "widgets/banner.h"

#include "widgets/icons.h"
#include "widgets/labels.h"
#include "widgets/theme.h"

#include <QGridLayout>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QToolButton>

namespace opscope {

Banner::Banner(QWidget* parent)
    : QWidget(parent), m_message(new ElidedLabel), m_unfold(new QPushButton(tr("Show"))), m_offer(new QPushButton),
      m_details(new QPlainTextEdit)
{
    auto* close = new QToolButton;
    close->setIcon(iconOf(Glyph::Close));
    close->setAutoRaise(true);
    close->setAccessibleName(tr("Close the message"));
    m_unfold->setCheckable(true);
    m_offer->setObjectName("offer");
    m_offer->setAccessibleName(tr("Act on the message"));
    m_details->setReadOnly(true);
    m_details->setTabChangesFocus(true);
    m_details->setAccessibleName(tr("Details of the message"));
    m_details->setFixedHeight(fontMetrics().height() * 6);
    m_details->hide();

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(kLoosePx, kTightPx, kSnugPx, kTightPx);
    layout->addWidget(m_message, 0, 0);
    layout->addWidget(m_offer, 0, 1);
    layout->addWidget(m_unfold, 0, 2);
    layout->addWidget(close, 0, 3);
    layout->addWidget(m_details, 1, 0, 1, 4);
    layout->setColumnStretch(0, 1);
    connect(close, &QToolButton::clicked, this, &QWidget::hide);
    connect(m_unfold, &QPushButton::toggled, m_details, &QWidget::setVisible);
    connect(m_unfold, &QPushButton::toggled, this,
            [this](bool isOpen) { m_unfold->setText(isOpen ? tr("Hide") : tr("Show")); });
    connect(m_offer, &QPushButton::clicked, this, [this] {
        hide();
        // The action may show the banner again with another action, so it is taken out before it runs.
        const auto action = std::exchange(m_action, {});
        action();
    });
    hide();
}

void Banner::announce(Tone tone, const QString& message, const QString& details)
{
    const bool isLong = fontMetrics().horizontalAdvance(message) > window()->width() - 200;
    m_tone = tone;
    m_message->setText(message.section('\n', 0, 0));
    m_details->setPlainText(details.isEmpty() ? message : details);
    m_unfold->setVisible(!details.isEmpty() || isLong);
    m_unfold->setChecked(isLong && tone == Tone::Failure);
    m_offer->hide();
    setAccessibleName(message);
    show();
    update();
}

void Banner::offer(const QString& title, std::function<void()> action)
{
    m_action = std::move(action);
    m_offer->setText(title);
    m_offer->show();
}

void Banner::unfold()
{
    m_unfold->setChecked(!m_unfold->isHidden());
}

QString Banner::message() const
{
    return m_message->text();
}

void Banner::paintEvent(QPaintEvent* /*event*/)
{
    QColor color = colors::accent();
    if (m_tone == Tone::Failure)
        color = colors::worse();
    else if (m_tone == Tone::Warning)
        color = colors::warning();
    QPainter painter(this);
    painter.fillRect(rect(), colors::tinted(color, 0.14));
    painter.fillRect(0, 0, 4, height(), color);
}

} // namespace opscope
