#include "base/regex_list.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>

namespace opscope {
namespace {

/// Escapes the characters of `name` that are special in a list of regexes. `RE2::QuoteMeta` escapes every slash and
/// colon too, which makes the filter hard to read.
std::string escaped(std::string_view name)
{
    constexpr std::string_view kSpecial = R"(\.+*?()|[]{}^$,)";
    std::string regex;
    for (const char c : name) {
        if (static_cast<unsigned char>(c) < ' ') {
            regex += fmt::format("\\x{:02x}", c);
            continue;
        }
        if (kSpecial.find(c) != std::string_view::npos)
            regex += '\\';
        regex += c;
    }
    return regex;
}

} // namespace

RegexList::RegexList(const Regexes& patterns) : m_passesAll(patterns == Regexes{".*"})
{
    for (const std::string& pattern : patterns) {
        m_regexes.push_back(std::make_unique<RE2>(pattern, RE2::Quiet));
        if (!m_regexes.back()->ok())
            throw UsageError("bad regex: " + m_regexes.back()->error());
    }
}

RegexList::~RegexList() = default;

bool RegexList::matches(std::string_view text) const
{
    return m_passesAll || std::any_of(m_regexes.begin(), m_regexes.end(),
                                      [&](const auto& regex) { return RE2::FullMatch(text, *regex); });
}

Regexes splitRegexes(std::string_view list)
{
    Regexes parts(1);
    int depth = 0;
    bool inClass = false;
    for (std::size_t at = 0; at < list.size(); ++at) {
        const char c = list[at];
        if (c == ',' && depth <= 0 && !inClass) {
            parts.emplace_back();
            continue;
        }
        parts.back() += c;
        if (c == '\\' && at + 1 < list.size())
            parts.back() += list[++at];
        else if (inClass || c == '[')
            inClass = c != ']';
        else if (c == '(' || c == '{')
            ++depth;
        else if (c == ')' || c == '}')
            --depth;
    }
    std::erase(parts, "");
    return parts;
}

// The `^`, here and in `regexForPrefix`, keeps `widenBareWords` from taking the regex for a bare word.
std::string regexFor(std::string_view name)
{
    return "^" + escaped(name) + "$";
}

std::string nameIn(std::string_view regex)
{
    std::string name;
    for (std::size_t at = 1; at + 1 < regex.size(); ++at)
        name += regex[regex[at] == '\\' ? ++at : at];
    return regexFor(name) == regex ? name : std::string(regex);
}

std::string regexForPrefix(std::string_view prefix)
{
    return "^" + escaped(prefix) + ".*";
}

std::string widenBareWords(std::string_view list)
{
    Regexes parts = splitRegexes(list);
    for (std::string& part : parts) {
        if (part.find_first_of(R"(\+*?()[]{}^$)") != std::string::npos)
            continue;
        std::vector<std::string_view> words;
        for (const std::string_view word : text::split(part, "|")) {
            if (!text::trimmed(word).empty())
                words.push_back(text::trimmed(word));
        }
        if (words.size() == 1)
            part = fmt::format(".*{}.*", words.front());
        else if (!words.empty())
            part = fmt::format(".*({}).*", fmt::join(words, "|"));
    }
    return fmt::to_string(fmt::join(parts, ","));
}

} // namespace opscope
