#include "widgets/qt_text.h"

#include "base/unicode.h"
#include "base/units.h"
#include "widgets/theme.h"

#include <QObject>

namespace opscope {

QString tr(const char* text)
{
    return QObject::tr(text);
}

QString timeText(double micros)
{
    return toQt(units::time(micros));
}

QString percentText(double share, int decimals)
{
    return toQt(units::percent(share, decimals));
}

QString countedText(std::int64_t value, std::string_view noun)
{
    return toQt(units::counted(value, noun));
}

QString shown(std::string_view text, int characters)
{
    const auto mostBytes = static_cast<std::size_t>(characters) * 8;
    const std::string kept =
        text.size() <= mostBytes
            ? std::string(text)
            : std::string(text.substr(0, mostBytes / 2)).append(text.substr(text.size() - mostBytes / 2));
    const QString whole = toQt(unicode::printable(kept));
    return whole.size() <= characters
               ? whole
               : whole.left(characters * 2 / 3) + QChar(0x2026) + whole.right(characters / 3 - 1);
}

QString html(std::string_view text, int characters)
{
    constexpr int kLongestWord = 32;
    const QChar breakHere(0x200b);
    QString breakable;
    int wordLength = 0;
    for (const QChar c : shown(text, characters)) {
        breakable += c;
        const bool parts = c == '/' || c == ':' || c == '(';
        wordLength = c == ' ' || parts ? 0 : wordLength + 1;
        if (parts || (wordLength >= kLongestWord && !c.isHighSurrogate())) {
            breakable += breakHere;
            wordLength = 0;
        }
    }
    return breakable.toHtmlEscaped();
}

QString menuText(QString text)
{
    return text.replace('&', "&&");
}

QString tooltipFor(const QString& plain)
{
    return "<qt>" + plain.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QString colored(const QString& richText, const QColor& color)
{
    return "<span style='color:" + color.name() + "'>" + richText + "</span>";
}

QString muted(const QString& richText)
{
    return colored(richText, colors::mutedText());
}

QString linked(const QString& richText, const QString& target)
{
    return "<a href='" + target + "' style='text-decoration:none'>" + richText + "</a>";
}

} // namespace opscope
