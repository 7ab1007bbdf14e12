// Defines the table `args`. Arguments stay compressed, so a scan unpacks either one key of all sets or set after set.

#include "sql/arguments.h"
#include "sql/schema.h"
#include "sql/table_access.h"

#include <fmt/format.h>

namespace opscope {
namespace {

enum ArgumentColumn : std::uint8_t {
    SetColumn,
    FlatKeyColumn,
    KeyColumn,
    IntColumn,
    StringColumn,
    RealColumn,
    TypeColumn,
    DisplayColumn
};

/// Returns the value as text. It is written to `buffer` unless it is a text already.
std::string_view displayed(const FlatArguments& list, const FlatArgument& argument, std::string& buffer)
{
    using Type = FlatArgument::Type;
    if (argument.type == Type::Text)
        return std::get<std::string_view>(list.valueOf(argument));
    if (argument.type == Type::Truth)
        return argument.bits != 0 ? "true" : "false";
    if (argument.type == Type::Unsigned)
        return buffer = std::to_string(static_cast<std::uint64_t>(argument.bits));
    return buffer = textOfValue(list.valueOf(argument));
}

SqlValue argumentCell(const FlatArguments& list, std::size_t row, std::size_t column, std::string& buffer)
{
    static constexpr auto kTypeNames = std::to_array<std::string_view>({"int", "uint", "real", "string", "bool"});
    const FlatArgument& argument = list.all[row];
    const SqlValue value = list.valueOf(argument);
    switch (column) {
    case SetColumn:
        return sqlId(argument.set);
    case FlatKeyColumn:
        return list.strings[argument.flatKey];
    case KeyColumn:
        return list.strings[argument.key];
    case IntColumn:
        return std::holds_alternative<std::int64_t>(value) ? value : SqlValue();
    case StringColumn:
        return std::holds_alternative<std::string_view>(value) ? value : SqlValue();
    case RealColumn:
        return std::holds_alternative<double>(value) ? value : SqlValue();
    case TypeColumn:
        return kTypeNames[static_cast<std::size_t>(argument.type)];
    default:
        return displayed(list, argument, buffer);
    }
}

class ArgumentAccess : public TableAccess {
public:
    /// Holds the arguments that have one key, with their indexes.
    struct OfKey {
        std::shared_ptr<const FlatArguments> list;
        std::unique_ptr<NumberedRows> rows;
    };

    ArgumentAccess(const SqlSource& from, const SqlTable& table)
        : source(from), flattener(*from.profile().arguments), m_table(table)
    {
    }

    std::unique_ptr<TableScan> newScan() override;

    const OfKey& ofKey(std::string_view key)
    {
        if (const auto known = m_byKey.find(key); known != m_byKey.end())
            return known->second;
        const std::shared_ptr<const FlatArguments> list = argumentsWithKey(source, key);
        std::vector<SqlColumn> columns = m_table.columns;
        for (std::size_t column = 0; column < columns.size(); ++column) {
            columns[column].open = [list, column](const SqlSource&) -> ColumnReader {
                return [list, column, buffer = std::string()](std::size_t row) mutable {
                    return argumentCell(*list, row, column, buffer);
                };
            };
        }
        auto rows = std::make_unique<NumberedRows>(source, fmt::format("args {}", key), columns, list->all.size());
        return m_byKey[std::string(key)] = {list, std::move(rows)};
    }

    const SqlSource& source;
    ArgumentFlattener flattener;

private:
    const SqlTable& m_table;
    std::map<std::string, OfKey, std::less<>> m_byKey;
};

class ArgumentScan : public TableScan {
public:
    explicit ArgumentScan(ArgumentAccess& access) : m_access(access) {}

    void start(const Lookup& lookup) override
    {
        const SqlValue* key = lookup.valueOf(KeyColumn);
        key = key != nullptr ? key : lookup.valueOf(FlatKeyColumn);
        if (key != nullptr) {
            const ArgumentAccess::OfKey& ofKey = m_access.ofKey(std::get<std::string_view>(*key));
            if (std::exchange(m_list, ofKey.list.get()) != ofKey.list.get())
                m_scanOfKey = ofKey.rows->newScan();
            return m_scanOfKey->start(lookup);
        }
        m_scanOfKey.reset();
        m_list = &m_ofSet;
        m_ofSet.clear();
        m_nextSet = 0;
        m_endSet = m_access.source.profile().arguments->nextIndex();
        if (const SqlValue* set = lookup.valueOf(SetColumn)) {
            m_nextSet = std::get<std::int64_t>(*set);
            m_endSet = m_nextSet >= 0 && m_nextSet < m_endSet ? m_nextSet + 1 : m_nextSet;
        }
    }

    bool next() override
    {
        if (m_scanOfKey) {
            const bool hasRow = m_scanOfKey->next();
            m_row = static_cast<std::size_t>(m_scanOfKey->rowId());
            return hasRow;
        }
        for (++m_row; m_row >= m_ofSet.all.size(); m_row = 0) {
            if (m_nextSet == m_endSet)
                return false;
            flattenNextSet();
        }
        return true;
    }

    SqlValue value(std::size_t column) override { return argumentCell(*m_list, m_row, column, m_buffer); }

    std::int64_t rowId() override
    {
        const FlatArgument& argument = m_list->all[m_row];
        return static_cast<std::int64_t>(std::uint64_t{argument.set.index} << 32 | argument.offset);
    }

private:
    void flattenNextSet()
    {
        m_access.source.progress.check();
        m_ofSet.clear();
        m_access.flattener.flatten(ArgumentsId(static_cast<std::size_t>(m_nextSet++)), m_ofSet);
    }

    ArgumentAccess& m_access;
    /// The current row is at `m_row` in this list, which holds either the arguments of one key or those of one set.
    const FlatArguments* m_list = nullptr;
    std::size_t m_row = 0;
    /// It is null while the scan goes set by set.
    std::unique_ptr<TableScan> m_scanOfKey;
    FlatArguments m_ofSet;
    std::int64_t m_nextSet = 0;
    std::int64_t m_endSet = 0;
    std::string m_buffer;
};

std::unique_ptr<TableScan> ArgumentAccess::newScan()
{
    return std::make_unique<ArgumentScan>(*this);
}

} // namespace

SqlTable argumentTable()
{
    using enum SqlType;
    // The columns are in the order of `ArgumentColumn`.
    std::vector<SqlColumn> columns{
        {"arg_set_id", Key, "The set that it belongs to, which `slice` refers to."},
        {"flat_key", Text, "Its key without positions in lists, such as `args.grid`."},
        {"key", Text, "Its key, such as `args.correlation` or `args.grid[0]`."},
        {"int_value", Integer, "Its value, if that is an integer or a truth value."},
        {"string_value", Text, "Its value, if that is a text."},
        {"real_value", Real, "Its value, if that is another number."},
        {"value_type", Text, "`int`, `real`, `string`, `bool`, or `uint` for an integer that takes all 64 bits."},
        {"display_value", Text, "Its value as text."},
    };
    for (const ArgumentColumn column : {SetColumn, FlatKeyColumn, KeyColumn})
        columns[column].narrowsScan = true;
    return {.name = "args",
            .help = "Each number or text among the arguments that the file gives a slice.",
            .typicalRowCount = 1e7,
            .columns = std::move(columns),
            .newAccess = [](const SqlSource& source, const SqlTable& table) -> std::unique_ptr<TableAccess> {
                return std::make_unique<ArgumentAccess>(source, table);
            }};
}

} // namespace opscope
