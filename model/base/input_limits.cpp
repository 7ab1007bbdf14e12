#include "base/input_limits.h"

#include "base/errors.h"
#include "base/units.h"

#include <fmt/format.h>

#include <limits>

namespace opscope::limits {

void checkStringLength(std::size_t bytes)
{
    if (bytes > kStringBytes)
        throw FileError(fmt::format("it holds a string longer than the limit of {} MB", kStringBytes / kMegabyte));
}

void checkNesting(std::size_t depth)
{
    if (depth > kNesting)
        throw FileError(fmt::format("its JSON nests deeper than the limit of {} levels", kNesting));
}

void checkScopeDepth(std::uint32_t levels)
{
    if (levels > kScopeDepth)
        throw FileError(fmt::format("its scopes nest deeper than the limit of {} levels", units::grouped(kScopeDepth)));
}

void checkFieldLength(std::uint64_t bytes)
{
    if (bytes > kUnpackedBytes) {
        throw FileError(
            fmt::format("a length field claims {} bytes, over the limit of {} GB", bytes, kUnpackedBytes >> 30));
    }
}

void checkSum(Wide sum, std::string_view what)
{
    if (sum > std::numeric_limits<std::int64_t>::max())
        throw FileError(fmt::format("its {} add up to more than the limit of 2^63", what));
}

void addBytes(std::int64_t& sum, std::int64_t bytes)
{
    checkSum(magnitude(Wide{sum} + bytes), "byte counts");
    sum += bytes;
}

} // namespace opscope::limits
