#include "widgets/option_field.h"

#include "base/errors.h"
#include "base/regex_list.h"
#include "command/command.h"
#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>

namespace opscope {

OptionField::OptionField(std::string_view option, const QString& title, const Options& defaults, QWidget* parent)
    : QLineEdit(parent), m_spec(*findOption(option)), m_default(m_spec.get(defaults))
{
    setObjectName(toQt(option));
    setAccessibleName(title);
    setAccessibleDescription(toQt(m_spec.help));
    setToolTip(tooltipFor(QString("%1\n-%2").arg(toQt(m_spec.help), objectName())));
    setClearButtonEnabled(m_spec.value == "REGEXES");
}

bool OptionField::applyTo(Options& options)
{
    const std::string typed = text().trimmed().toStdString();
    m_problem.clear();
    try {
        if (typed.empty())
            m_spec.set(options, m_default);
        else if (m_spec.value == "REGEXES")
            m_spec.set(options, widenBareWords(typed));
        else
            m_spec.set(options, typed);
    } catch (const UsageError& error) {
        m_problem = tr("%1: %2").arg(accessibleName(), shown(error.what()));
    }
    update();
    return m_problem.isEmpty();
}

void OptionField::display(const Options& options)
{
    if (Options typed = options; applyTo(typed) && typed == options)
        return;
    const std::string value = m_spec.get(options);
    // A bare word is shown as it would have been typed.
    const std::string word = value.size() > 4 ? value.substr(2, value.size() - 4) : value;
    const bool isBareWord = m_spec.value == "REGEXES" && widenBareWords(word) == value;
    setText(value == m_default ? QString() : toQt(isBareWord ? word : value));
    m_problem.clear();
}

void OptionField::keyPressEvent(QKeyEvent* event)
{
    if (event->matches(QKeySequence::Paste) && looksLikeCommand(QGuiApplication::clipboard()->text().toStdString()))
        Q_EMIT commandPasted(QGuiApplication::clipboard()->text());
    else
        QLineEdit::keyPressEvent(event);
}

void OptionField::paintEvent(QPaintEvent* event)
{
    QLineEdit::paintEvent(event);
    if (m_problem.isEmpty())
        return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colors::worse(), 2));
    painter.drawRoundedRect(rect().adjusted(1, 1, -1, -1), kCornerPx, kCornerPx);
}

} // namespace opscope
