// Flattens the slices' arguments as Perfetto does, so that `{"grid": [8, 1]}` has `args.grid[0]` and `args.grid[1]`.
#pragma once

#include "sql/table.h"

namespace opscope {

/// One number, text or truth value among the arguments of a slice.
struct FlatArgument {
    enum class Type : std::uint8_t { Integer, Unsigned, Real, Text, Truth };

    ArgumentsId set;
    /// The offset in the set's JSON tells the argument from the others of its set.
    std::uint32_t offset = 0;
    /// The flat key is the key without its positions in lists.
    StringId key;
    StringId flatKey;
    /// Holds the integer, the bits of the real number, or the `StringId` of the text.
    std::int64_t bits = 0;
    Type type = Type::Integer;
};

struct FlatArguments {
    /// Returns what `extract_arg` gives for the argument. A text lasts as long as this list.
    SqlValue valueOf(const FlatArgument& argument) const;
    /// Returns the value that a set has under a key, or NULL if it has none.
    SqlValue find(ArgumentsId set, std::string_view key) const;

    /// Drops the arguments. Their texts are kept for a while, since most of them come again.
    void clear();

    StringPool strings;
    /// The arguments are in the order of their sets.
    std::vector<FlatArgument> all;
};

/// Flattens one set of arguments after another. Only one thread may use a flattener.
class ArgumentFlattener {
public:
    explicit ArgumentFlattener(const ArgumentStore& store);
    ~ArgumentFlattener();

    /// Appends the set's arguments to `to`. With `wanted`, it appends only those that have it as their key or flat key.
    void flatten(ArgumentsId set, FlatArguments& to, std::optional<std::string_view> wanted = std::nullopt);

private:
    class Walker;
    std::unique_ptr<Walker> m_walker;
};

/// Returns the arguments of all sets that have this key or flat key. They are found in one pass on all cores, and kept
/// for later queries. Throws `Cancelled`.
std::shared_ptr<const FlatArguments> argumentsWithKey(const SqlSource& source, std::string_view key);

/// Finds single arguments for one query. It unpacks the set that it is asked about, until a key has been asked for so
/// often that one pass through all sets is cheaper.
class ArgumentFinder {
public:
    explicit ArgumentFinder(const SqlSource& source) : m_source(source) {}

    /// Returns the value that a set has under a key, or NULL if there is none. A text lasts until the next call.
    SqlValue find(std::int64_t set, std::string_view key);

private:
    struct OfKey {
        std::size_t askedCount = 0;
        std::shared_ptr<const FlatArguments> all;
    };

    const SqlSource& m_source;
    std::optional<ArgumentFlattener> m_flattener;
    FlatArguments m_ofSet;
    std::map<std::string, OfKey, std::less<>> m_keys;
};

} // namespace opscope
