#include "query/views/repeat_names.h"

#include "base/text.h"

#include <re2/re2.h>

#include <algorithm>
#include <vector>

namespace opscope {
namespace {

/// Cuts a name into text and numbers by turns. The first and the last piece are text, which may be empty. Digits that a
/// letter follows, as in `conv2d`, are text.
std::vector<std::string_view> piecesOf(std::string_view name)
{
    std::vector<std::string_view> pieces;
    std::size_t textStart = 0;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (!text::isDigit(name[at]))
            continue;
        const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
        if (end == name.size() || std::isalpha(static_cast<unsigned char>(name[end])) == 0) {
            pieces.insert(pieces.end(), {name.substr(textStart, at - textStart), name.substr(at, end - at)});
            textStart = end;
        }
        at = end;
    }
    pieces.push_back(name.substr(textStart));
    return pieces;
}

} // namespace

std::string patternOfRepeats(std::string_view name)
{
    // The number in an op's type tells one op from another.
    static const RE2 kOpType(R"(^[a-z_]\w*::|Backward\d+$|^triton_)");
    if (RE2::PartialMatch(name, kOpType))
        return {};
    const std::vector<std::string_view> pieces = piecesOf(name);
    std::string pattern;
    for (std::size_t piece = 0; piece < pieces.size(); piece += 2)
        pattern.append(piece > 0 ? "\n" : "").append(pieces[piece]);
    // TensorFlow calls the first of its repeats `dense`, and the second `dense_1`.
    if (pattern.size() > 2 && pattern.ends_with("_\n"))
        pattern.resize(pattern.size() - 2);
    return pattern;
}

std::string nameOfRepeats(std::span<const std::string> names)
{
    std::vector<std::vector<std::string_view>> all;
    for (const std::string& name : names)
        all.push_back(piecesOf(name));
    const std::vector<std::string_view>& most =
        *std::ranges::max_element(all, {}, [](const auto& pieces) { return pieces.size(); });
    std::string merged;
    for (std::size_t piece = 0; piece < most.size(); ++piece) {
        const auto differs = [&](const std::vector<std::string_view>& other) {
            return piece >= other.size() || other[piece] != most[piece];
        };
        const bool isNumber = piece % 2 == 1;
        merged += isNumber && std::ranges::any_of(all, differs) ? "*" : most[piece];
    }
    return merged;
}

} // namespace opscope
