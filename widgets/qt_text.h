#pragma once

#include <QString>

#include <string_view>

class QColor;
class QFontMetrics;

/// These functions prepare figures and text from a profile for Qt, which would otherwise guess what is HTML.
namespace opscope {

inline QString toQt(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Translates text for code outside a QObject.
QString tr(const char* text);

/// These functions return the texts of `units` as Qt strings.
QString timeText(double micros);
QString roundTimeText(double micros);
QString roundBytesText(double bytes);
QString percentText(double share, int decimals = 1);
QString countedText(std::int64_t value, std::string_view noun);

/// Returns one line of at most `characters`, with control characters spelled out and any excess taken from the middle.
QString shown(std::string_view text, int characters = 300);
/// Returns what `shown` does, escaped for rich text and able to wrap between the parts of a long name.
QString html(std::string_view text, int characters = 300);
/// Returns the text elided to the width. If it has the size of a kernel's tile, that stays.
QString elidedName(const QFontMetrics& metrics, const QString& name, Qt::TextElideMode mode, int widthPx);
/// Escapes text for a menu or a button, where an ampersand would mark a shortcut.
QString menuText(QString text);
/// Returns rich text that shows `plain` as it is.
QString tooltipFor(const QString& plain);

/// `colored` and `muted` return the rich text in another colour.
QString colored(const QString& richText, const QColor& color);
QString muted(const QString& richText);
/// Returns the rich text with a patch of the colour before it.
QString legendEntry(const QColor& color, const QString& richText);
QString linked(const QString& richText, const QString& target);

} // namespace opscope
