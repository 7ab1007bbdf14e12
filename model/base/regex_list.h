#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace opscope {

using Regexes = std::vector<std::string>;

/// Matches a whole string against any of its RE2 patterns.
class RegexList {
public:
    /// Throws `UsageError`, with RE2's reason, if a pattern is not valid.
    explicit RegexList(const Regexes& patterns);
    ~RegexList();

    bool matches(std::string_view text) const;
    /// Says whether the list is exactly `.*`, which passes even names with a line break.
    bool passesAll() const { return m_passesAll; }
    bool empty() const { return m_regexes.empty(); }

private:
    std::vector<std::unique_ptr<re2::RE2>> m_regexes;
    bool m_passesAll;
};

/// Splits at commas, but not at an escaped one or one inside brackets, as in `a{1,2}`. Drops empty parts.
Regexes splitRegexes(std::string_view list);
/// Returns a regex that matches only `name`, and that `splitRegexes` keeps in one piece.
std::string regexFor(std::string_view name);
/// Returns the name from which `regexFor` made `regex`, for showing to the user. Any other regex is returned as it is.
std::string nameIn(std::string_view regex);
/// Returns a regex that matches every name that starts with `prefix`, and that `splitRegexes` keeps in one piece.
std::string regexForPrefix(std::string_view prefix);
/// Makes each bare word of `list` match anywhere in a name. It is for filters that are typed in the window.
std::string widenBareWords(std::string_view list);

} // namespace opscope
