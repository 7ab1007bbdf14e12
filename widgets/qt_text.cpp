#include "widgets/qt_text.h"

#include "base/unicode.h"

namespace opscope {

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

} // namespace opscope
