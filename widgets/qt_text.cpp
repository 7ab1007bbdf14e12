#include "widgets/qt_text.h"

#include "base/unicode.h"
#include "base/units.h"
#include "passes/short_names.h"
#include "widgets/theme.h"

#include <QFontMetrics>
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

QString roundTimeText(double micros)
{
    return toQt(units::roundTime(micros));
}

QString roundBytesText(double bytes)
{
    return toQt(units::roundBytes(bytes));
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
    // A name can be megabytes long, so its middle goes before it is converted. Each half that stays could fill the
    // result even with characters of four bytes.
    const auto endBytes = static_cast<std::size_t>(characters) * 4;
    std::string kept;
    if (text.size() <= 2 * endBytes)
        kept = text;
    else
        kept.append(text.substr(0, endBytes)).append(text.substr(text.size() - endBytes));
    QString whole = toQt(unicode::printable(kept));
    if (whole.size() <= characters)
        return whole;
    const QChar ellipsis(0x2026);
    return whole.left(characters * 2 / 3) + ellipsis + whole.right(characters / 3 - 1);
}

QString html(std::string_view text, int characters)
{
    constexpr int kLongestWord = 32;
    const QChar zeroWidthSpace(0x200b);
    QString breakable;
    int wordLength = 0;
    for (const QChar c : shown(text, characters)) {
        breakable += c;
        const bool isSeparator = c == '/' || c == ':' || c == '(';
        wordLength = c == ' ' || isSeparator ? 0 : wordLength + 1;
        if (isSeparator || (wordLength >= kLongestWord && !c.isHighSurrogate())) {
            breakable += zeroWidthSpace;
            wordLength = 0;
        }
    }
    return breakable.toHtmlEscaped();
}

QString elidedName(const QFontMetrics& metrics, const QString& name, Qt::TextElideMode mode, int widthPx)
{
    QString plainly = metrics.elidedText(name, mode, widthPx);
    if (plainly == name)
        return plainly;
    const std::string whole = name.toStdString();
    const QString tile = toQt(tileIn(whole));
    if (plainly.contains(tile))
        return plainly;
    const QChar ellipsis(0x2026);
    const QString ending = tile + (name.endsWith(tile) ? QString() : QString(ellipsis));
    const int headPx = widthPx - metrics.horizontalAdvance(ending);
    // Too short a beginning would no longer say what kind of kernel it is.
    return 3 * headPx < widthPx ? plainly
                                : metrics.elidedText(name.left(name.indexOf(tile)), Qt::ElideRight, headPx) + ending;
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

QString legendEntry(const QColor& color, const QString& richText)
{
    return QString("<span style='white-space:nowrap'><span style='background:%1'>&nbsp;&nbsp;&nbsp;</span> "
                   "%2</span>&nbsp;&nbsp;&nbsp; ")
        .arg(color.name(), richText);
}

QString linked(const QString& richText, const QString& target)
{
    return "<a href='" + target + "' style='text-decoration:none'>" + richText + "</a>";
}

} // namespace opscope
