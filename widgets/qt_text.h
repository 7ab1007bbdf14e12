#pragma once

#include <QString>

#include <string_view>

/// Text from a profile on its way to Qt, which would otherwise guess whether it is HTML.
namespace opscope {

inline QString toQt(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// One line of at most `characters`, with control characters spelled out and any excess taken from the middle.
QString shown(std::string_view text, int characters = 300);
/// `shown`, escaped for rich text, and able to wrap between the parts of a long name.
QString html(std::string_view text, int characters = 300);
/// For a menu or a button, where an ampersand would mark a shortcut.
QString menuText(QString text);
/// Rich text that shows `plain` as it is.
QString tooltipFor(const QString& plain);

} // namespace opscope
