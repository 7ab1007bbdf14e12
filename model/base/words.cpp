#include "base/words.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace opscope {

std::vector<std::string> splitWords(std::string_view line)
{
    std::vector<std::string> words;
    bool inWord = false;
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        const char next = at + 1 < line.size() ? line[at + 1] : '\0';
        if (quote == 0 && (text::isBlank(c) || (c == '\\' && next == '\n'))) {
            inWord = false;
            continue;
        }
        if (!std::exchange(inWord, true))
            words.emplace_back();
        if (c == '\\' && quote != '\'' && (next == '"' || (quote == 0 && (next == '\'' || next == ' '))))
            words.back() += line[++at];
        else if (c == quote || (quote == 0 && (c == '\'' || c == '"')))
            quote = quote == 0 ? c : '\0';
        else
            words.back() += c;
    }
    if (quote != 0)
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
