#include "base/words.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr char kNoQuote = '\0';

/// Says whether a backslash escapes `next` inside `quote`. Other backslashes are kept, as in the regex `\d+`.
bool escapes(char next, char quote)
{
    if (quote == kNoQuote)
        return next == '"' || next == '\'' || next == ' ';
    return quote == '"' && next == '"';
}

} // namespace

std::vector<std::string> splitWords(std::string_view line)
{
    std::vector<std::string> words;
    bool inWord = false;
    char quote = kNoQuote;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        const char next = at + 1 < line.size() ? line[at + 1] : '\0';
        const bool continuesLine = c == '\\' && next == '\n';
        if (quote == kNoQuote && (text::isBlank(c) || continuesLine)) {
            inWord = false;
            continue;
        }
        if (!inWord)
            words.emplace_back();
        inWord = true;
        if (c == '\\' && escapes(next, quote)) {
            words.back() += next;
            ++at;
        } else if (c == quote) {
            quote = kNoQuote;
        } else if (quote == kNoQuote && (c == '\'' || c == '"')) {
            quote = c;
        } else {
            words.back() += c;
        }
    }
    if (quote != kNoQuote)
        throw UsageError("a quote is not closed");
    return words;
}

std::string joinWords(const std::vector<std::string>& words)
{
    const auto isPlain = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
               std::string_view("_-+=:,./%@").find(c) != std::string_view::npos;
    };
    std::string line;
    for (const std::string& word : words) {
        line += line.empty() ? "" : " ";
        if (!word.empty() && std::all_of(word.begin(), word.end(), isPlain))
            line += word;
        else
            line += fmt::format("'{}'", fmt::join(text::split(word, "'"), R"('\'')"));
    }
    return line;
}

} // namespace opscope
