#include "passes/short_names.h"

#include "base/text.h"
#include "base/unicode.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cctype>
#include <vector>

namespace opscope {
namespace {

struct Identifier {
    std::string_view text;
    /// The number of angle brackets and parentheses that are open around the identifier.
    int depth = 0;
    /// Says whether `::` follows the identifier.
    bool isScope = false;
};

bool isPartOfIdentifier(char c)
{
    return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
}

std::vector<Identifier> identifiersOf(std::string_view name)
{
    std::vector<Identifier> identifiers;
    int parentheses = 0;
    int angles = 0;
    for (std::size_t at = 0; at < name.size();) {
        std::size_t end = at;
        while (end < name.size() && isPartOfIdentifier(name[end]))
            ++end;
        if (end > at) {
            identifiers.push_back(
                {name.substr(at, end - at), parentheses + angles, name.substr(end).starts_with("::")});
            at = end;
            continue;
        }
        // Within parentheses, `<` and `>` may be comparisons, which do not pair up.
        if (name[at] == '(' || name[at] == ')')
            parentheses += name[at] == '(' ? 1 : -1;
        else if (parentheses == 0 && (name[at] == '<' || name[at] == '>'))
            angles += name[at] == '<' ? 1 : -1;
        ++at;
    }
    return identifiers;
}

/// Says whether the identifier tells nothing about what a kernel does. That is so for scopes, numbers, types, keywords
/// and the layers of PyTorch's and Eigen's wrappers.
bool isNoise(const Identifier& identifier)
{
    static const RE2 kNoise(
        R"(\d\w*|void|bool|char|short|int|long|float\d?|double|unsigned|signed|const|true|false|__\w+|\w*_t|anonymous)"
        R"(|namespace|lambda|operator|[Hh]alf|BFloat16|Scalar|Tensor|TensorIterator\w*|TensorListMetadata|[Aa]rray\w*)"
        R"(|TensorListScalarListMetadata|FusedOptimizerTensorListMetadata|OpaqueType|gpu_\w*kernel\w*|[AB]?UnaryFunctor)"
        R"(|BinaryFunctor|ReduceOp|enable_\w+|Tensor(Evaluator|AssignOp|Map|Cwise\w+)|MakePointer|GpuDevice)"
        R"(|cublasGemv\w+)");
    return identifier.isScope || RE2::FullMatch(identifier.text, kNoise);
}

/// Says whether this is a function through which a library starts all of its kernels. The first template argument of
/// such a function is the real kernel.
bool isEntryPoint(std::string_view function)
{
    static const RE2 kEntryPoint(R"([Kk]ernel\d?|device_kernel|kentry)");
    return RE2::FullMatch(function, kEntryPoint);
}

std::string shortenCppName(std::string_view name)
{
    static const RE2 kWrapper(R"(\w*elementwise_kernel\w*|reduce_kernel|multi_tensor_apply_kernel|EigenMetaKernel)");

    // The function is the last word outside all brackets.
    const std::vector<Identifier> identifiers = identifiersOf(name);
    std::size_t function = identifiers.size();
    for (std::size_t i = 0; i < identifiers.size(); ++i) {
        if (identifiers[i].depth == 0 && identifiers[i].text != "const")
            function = i;
    }
    if (function == identifiers.size())
        return std::string(name);
    const std::string_view functionName = identifiers[function].text;
    const bool isBland = isEntryPoint(functionName);
    if (!isBland && !RE2::FullMatch(functionName, kWrapper))
        return std::string(functionName);

    for (std::size_t i = function + 1; i < identifiers.size(); ++i) {
        if (isNoise(identifiers[i]))
            continue;
        const std::string_view argument = identifiers[i].text;
        return isBland ? std::string(argument) : fmt::format("{}<{}>", functionName, argument);
    }
    const bool hasNamespace = function > 0 && identifiers[function - 1].isScope;
    if (isBland && hasNamespace)
        return fmt::format("{}::{}", identifiers[function - 1].text, functionName);
    return std::string(functionName);
}

/// Takes the parts of a mangled name, each of which follows its length, off the front of `rest`. Returns the last one,
/// which is empty if there is none.
std::string_view takeMangledParts(std::string_view& rest)
{
    std::string_view last;
    while (!rest.empty() && text::isDigit(rest.front())) {
        const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
        const auto length = static_cast<std::size_t>(text::toInteger(digits).value_or(0));
        rest.remove_prefix(digits.size());
        if (length == 0 || length > rest.size())
            break;
        last = rest.substr(0, length);
        rest.remove_prefix(length);
    }
    return last;
}

/// Returns the function in a mangled name or, for an entry point, the kernel that it starts. Profilers leave a name
/// mangled when it is very long. It then opens with its namespaces and the function, as in
/// `_ZN7ck_tile6kentryILi1ENS_12Rmsnorm2dFwdI...`.
std::string shortenMangledName(std::string_view name)
{
    std::string_view rest = name.substr(name.starts_with("_ZN") ? 3 : 2);
    const std::string_view function = takeMangledParts(rest);
    if (function.empty())
        return std::string(name);
    if (!isEntryPoint(function))
        return std::string(function);

    // `NS_` opens a type in the function's own namespace.
    rest = text::after(rest, "NS_");
    const std::string_view argument = takeMangledParts(rest);
    return std::string(argument.empty() ? function : argument);
}

/// Says whether the name looks like that of a C++ function. `Memcpy HtoD (Pageable -> Device)` has brackets too, but
/// with a blank before them.
bool isCppName(std::string_view name)
{
    static const RE2 kCall(R"(^(void |[\w:]+[<(]|\(anonymous|\w+::\w))");
    return RE2::PartialMatch(name, kCall);
}

} // namespace

std::string shortKernelName(std::string_view name)
{
    constexpr std::size_t kMostCharacters = 100;
    if (name.starts_with("_Z"))
        return unicode::shortened(shortenMangledName(name), kMostCharacters);
    if (isCppName(name))
        return unicode::shortened(shortenCppName(name), kMostCharacters);
    return unicode::shortened(name, kMostCharacters);
}

std::string_view tileIn(std::string_view name)
{
    // CUTLASS gives a tile as the arguments of a template.
    static const RE2 kTile(R"((\d{2,3}x\d{1,3}(?:x\d{1,3})?)|Shape<(\d{2,3}, \d{1,3}, \d{1,3})>)");
    re2::StringPiece spelled;
    re2::StringPiece inTemplate;
    if (!RE2::PartialMatch(name, kTile, &spelled, &inTemplate))
        return {};
    const re2::StringPiece& tile = spelled.empty() ? inTemplate : spelled;
    return {tile.data(), tile.size()};
}

} // namespace opscope
