#pragma once

#include <QString>

#include <string_view>

class QColor;

/// Figures and text from a profile on their way to Qt, which would otherwise guess what is HTML.
namespace opscope {

inline QString toQt(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// For code outside a QObject.
QString tr(const char* text);

/// The forms of `units`.
QString timeText(double micros);
QString percentText(double share, int decimals = 1);
QString countedText(std::int64_t value, std::string_view noun);

/// One line of at most `characters`, with control characters spelled out and any excess taken from the middle.
QString shown(std::string_view text, int characters = 300);
/// `shown`, escaped for rich text, and able to wrap between the parts of a long name.
QString html(std::string_view text, int characters = 300);
/// For a menu or a button, where an ampersand would mark a shortcut.
QString menuText(QString text);
/// Rich text that shows `plain` as it is.
QString tooltipFor(const QString& plain);

/// These take and give rich text.
QString colored(const QString& richText, const QColor& color);
QString muted(const QString& richText);
/// With a patch of the colour before it.
QString legendEntry(const QColor& color, const QString& richText);
QString linked(const QString& richText, const QString& target);

} // namespace opscope
