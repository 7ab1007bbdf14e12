#include "sql/slices_query.h"

#include "base/text.h"
#include "base/unicode.h"
#include "sql/columns.h"
#include "sql/schema.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

namespace opscope {
namespace {

using RowNumbers = std::vector<std::size_t>;

/// One condition of a `where`. All wanted rows pass it.
struct RowCondition {
    std::string sql;
    std::function<bool(std::size_t row)> passes;
};

/// Says what a query of some kind of row reads from, and by which columns it tries to tell the rows, the best first.
struct QueriedTable {
    std::string_view name;
    std::string_view shown;
    std::vector<std::string_view> telling;
};

QueriedTable tableFor(const Selection& selection)
{
    const View::Rows rows = selection.view != nullptr ? selection.view->rows : View::Rows::Ops;
    if (rows == View::Rows::Kernels) {
        return {"kernel",
                "id, ts, dur, step, short_name, grid, op, line",
                {"name", "op", "scope", "input_shapes", "line", "device_name", "step"}};
    }
    if (rows == View::Rows::Collectives) {
        return {"collective",
                "id, ts, dur, rank, step, kind, bytes, wait_dur",
                {"kind", "group_name", "bytes", "element_type", "group_size", "rank", "step"}};
    }
    QueriedTable table{
        "slice",
        "id, ts, dur, self_dur, step, name, line",
        {"op", "scope", "python_stack", "line", "is_backward", "name", "input_shapes", "device_name", "step"}};
    // A row is best told by what its own view goes by.
    if (selection.stacks)
        table.telling.insert(table.telling.begin(), "python_stack");
    else if (selection.scope || (selection.view != nullptr && selection.view->hasScopes))
        table.telling.insert(table.telling.begin(), "scope");
    return table;
}

std::string sqlLiteral(std::string_view text)
{
    return "'" + absl::StrReplaceAll(std::string(text), {{"'", "''"}}) + "'";
}

/// Returns `column in (...)`, with the values in lines that an editor can show.
std::string listCondition(std::string_view column, const std::vector<std::string>& literals)
{
    constexpr std::size_t kLineBytes = 100;
    if (literals.size() == 1)
        return fmt::format("{} = {}", column, literals.front());
    std::string sql = fmt::format("{} in (", column);
    std::size_t lineStart = 0;
    for (const std::string& literal : literals) {
        if (&literal != &literals.front())
            sql += sql.size() - lineStart + literal.size() > kLineBytes ? ",\n    " : ", ";
        if (sql.ends_with("\n    "))
            lineStart = sql.size();
        sql += literal;
    }
    return sql + ")";
}

/// Returns the condition that a column has one of the values that it has in the wanted rows. It is none if those are
/// too many, or if one is NULL or cannot be shown as it is.
std::optional<RowCondition> conditionOnValues(const SqlColumn& column, const ColumnReader& read,
                                              const RowNumbers& wanted)
{
    constexpr std::size_t kMostValues = 8;
    std::set<std::string> values;
    for (const std::size_t row : wanted) {
        const SqlValue value = read(row);
        values.insert(textOfValue(value));
        if (std::holds_alternative<SqlNull>(value) || values.size() > kMostValues)
            return std::nullopt;
    }
    std::vector<std::string> literals;
    for (const std::string& value : values) {
        if (unicode::printable(value) != value)
            return std::nullopt;
        literals.push_back(column.type == SqlType::Text ? sqlLiteral(value) : value);
    }
    std::ranges::sort(literals, text::naturalLess);
    return RowCondition{listCondition(column.name, literals), [read, values](std::size_t row) {
                            const SqlValue value = read(row);
                            return !std::holds_alternative<SqlNull>(value) && values.contains(textOfValue(value));
                        }};
}

/// Returns the condition that a column of integers lies in the range of the wanted rows, or none if one has NULL.
std::optional<RowCondition> conditionOnRange(const SqlColumn& column, const ColumnReader& read,
                                             const RowNumbers& wanted)
{
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    std::int64_t most = std::numeric_limits<std::int64_t>::min();
    for (const std::size_t row : wanted) {
        const SqlValue value = read(row);
        if (!std::holds_alternative<std::int64_t>(value))
            return std::nullopt;
        least = std::min(least, std::get<std::int64_t>(value));
        most = std::max(most, std::get<std::int64_t>(value));
    }
    return RowCondition{fmt::format("{} between {} and {}", column.name, least, most), [=](std::size_t row) {
                            const SqlValue value = read(row);
                            const auto* own = std::get_if<std::int64_t>(&value);
                            return own != nullptr && *own >= least && *own <= most;
                        }};
}

/// Returns the condition that a path is one that the glob matches, or lies below one. It is none unless all wanted rows
/// pass it.
std::optional<RowCondition> conditionOnGlob(const SqlColumn& column, const ColumnReader& read, const RowNumbers& wanted,
                                            const std::string& glob, std::string_view separator)
{
    const std::string pattern = fmt::format("{}{}*", glob, separator);
    const auto passes = [read, pattern, separator](std::size_t row) {
        const SqlValue value = read(row);
        return !std::holds_alternative<SqlNull>(value) &&
               sqlite3_strglob(pattern.c_str(), textOfValue(value).append(separator).c_str()) == 0;
    };
    if (unicode::printable(glob) != glob || !std::ranges::all_of(wanted, passes))
        return std::nullopt;
    return RowCondition{fmt::format("{} || '{}' glob {}", column.name, separator, sqlLiteral(pattern)), passes};
}

/// Returns a glob for the longest path that all wanted rows are at or below. It is empty if there is none.
std::string commonPathOf(const ColumnReader& read, const RowNumbers& wanted, std::string_view separator)
{
    const auto pathOf = [&](std::size_t row) { return textOfValue(read(row)).append(separator); };
    std::string path = pathOf(wanted.front());
    for (const std::size_t row : wanted) {
        const std::string own = pathOf(row);
        path.erase(std::ranges::mismatch(path, own).in1, path.end());
    }
    path.resize(text::contains(path, separator) ? path.rfind(separator) : 0);
    return absl::StrReplaceAll(path, {{"*", "[*]"}, {"?", "[?]"}, {"[", "[[]"}});
}

/// Finds the conditions that tell some rows of a table from the others.
class ConditionFinder {
public:
    ConditionFinder(const SqlSource& source, const SqlTable& table, const std::function<bool(SliceId)>& isWanted)
        : m_source(source), m_table(table), m_readId(table.find("id")->open(source))
    {
        const std::size_t rowCount = table.countRows(source);
        for (std::size_t row = 0; row < rowCount; ++row) {
            const SliceId slice = sliceAt(row);
            (slice && isWanted(slice) ? m_wanted : m_unwanted).push_back(row);
        }
        m_intruders = m_unwanted;
    }

    /// `mergedScope` is the name of a row of merged repeats, in which `*` stands for a number. It may be empty.
    std::vector<std::string> find(const std::vector<std::string_view>& telling, std::string_view mergedScope)
    {
        if (m_wanted.empty())
            return {"false"};
        for (const std::string_view name : telling) {
            if (m_intruders.empty())
                break;
            const SqlColumn& column = *m_table.find(name);
            const ColumnReader read = column.open(m_source);
            const std::string_view separator = name == "scope" ? "/" : kFrameSeparator;
            if (name == "scope" && !mergedScope.empty()) {
                const std::string glob = absl::StrReplaceAll(std::string(mergedScope), {{"?", "[?]"}, {"[", "[[]"}});
                tryCondition(conditionOnGlob(column, read, m_wanted, glob, separator));
            }
            if (name == "scope" || name == "python_stack")
                tryCondition(
                    conditionOnGlob(column, read, m_wanted, commonPathOf(read, m_wanted, separator), separator));
            if (name == "step")
                tryCondition(conditionOnRange(column, read, m_wanted));
            tryCondition(conditionOnValues(column, read, m_wanted));
        }
        if (!m_intruders.empty())
            return {conditionOnIds()};

        dropNeedlessConditions();
        std::vector<std::string> texts;
        for (const RowCondition& condition : m_conditions)
            texts.push_back(condition.sql);
        return texts;
    }

private:
    /// Returns the slice of a row, which is none for an instant.
    SliceId sliceAt(std::size_t row) const
    {
        const auto id = static_cast<std::size_t>(std::get<std::int64_t>(m_readId(row)));
        return id < m_source.profile().slices.size() ? SliceId(id) : SliceId();
    }

    /// Keeps the condition if it shuts out any of the rows that still intrude.
    void tryCondition(std::optional<RowCondition> condition)
    {
        m_source.progress.check();
        if (condition && std::erase_if(m_intruders, std::not_fn(condition->passes)) > 0)
            m_conditions.push_back(std::move(*condition));
    }

    /// The first condition stays, since it says best what the rows are.
    void dropNeedlessConditions()
    {
        for (std::size_t position = m_conditions.size(); position-- > 1;) {
            m_source.progress.check();
            std::vector<RowCondition> others = m_conditions;
            others.erase(others.begin() + static_cast<std::ptrdiff_t>(position));
            const auto passesOthers = [&](std::size_t row) {
                return std::ranges::all_of(others, [&](const RowCondition& each) { return each.passes(row); });
            };
            if (std::ranges::none_of(m_unwanted, passesOthers))
                m_conditions = std::move(others);
        }
    }

    /// Lists the ops whose slices are all wanted, if the table has ops, and the other slices one by one.
    std::string conditionOnIds() const
    {
        const Profile& profile = m_source.profile();
        Column<OpId, bool> isWhole(profile.ops.size(), m_table.find("op_id") != nullptr);
        for (const std::size_t row : m_unwanted) {
            if (const SliceId slice = sliceAt(row); slice && profile.slices.op[slice])
                isWhole[profile.slices.op[slice]] = false;
        }
        std::set<std::uint32_t> ops;
        std::set<std::uint32_t> slices;
        for (const std::size_t row : m_wanted) {
            if (const OpId op = profile.slices.op[sliceAt(row)]; op && isWhole[op])
                ops.insert(op.index);
            else
                slices.insert(sliceAt(row).index);
        }
        std::vector<std::string> lists;
        for (const auto& [column, ids] : {std::pair("op_id", &ops), {"id", &slices}}) {
            std::vector<std::string> literals;
            for (const std::uint32_t id : *ids)
                literals.push_back(std::to_string(id));
            if (!literals.empty())
                lists.push_back(listCondition(column, literals));
        }
        return fmt::to_string(fmt::join(lists, "\n   or "));
    }

    const SqlSource& m_source;
    const SqlTable& m_table;
    ColumnReader m_readId;
    RowNumbers m_wanted;
    RowNumbers m_unwanted;
    /// These rows are not wanted, but pass all conditions so far.
    RowNumbers m_intruders;
    std::vector<RowCondition> m_conditions;
};

bool isOfRank(const Selection& selection)
{
    return selection.view != nullptr && selection.view->rows == View::Rows::Ranks;
}

} // namespace

bool canBeQueried(const Selection& selection)
{
    return selection.hasWork() || isOfRank(selection);
}

std::string queryOfSlices(const IndexPtr& index, const Selection& selection, const Progress& progress)
{
    const Profile& profile = index->profile();
    requireWholeRecording(profile);
    const SqlSource source{index, {}, progress};
    const QueriedTable queried = tableFor(selection);

    std::vector<std::string> conditions;
    if (isOfRank(selection)) {
        for (const RankId rank : profile.ranks.ids()) {
            if (profile.rankTitle(rank) == selection.topTitle)
                conditions = {"rank = " + textOfValue(readRankNumbers(source)(rank.index))};
        }
    } else {
        std::function<bool(SliceId)> isWanted = selection.testOfSlices(*index, progress);
        // A slice that belongs to no op stands for all of its name.
        if (selection.slice && !selection.ops)
            isWanted = [&](SliceId id) { return profile.slices.name[id] == profile.slices.name[selection.slice]; };
        const bool isMerged = selection.view != nullptr && selection.view->hasScopes &&
                              text::contains(selection.title, "*") &&
                              (!selection.scope || profile.name(selection.scope) != selection.title);
        conditions = ConditionFinder(source, *sqlTableNamed(queried.name), isWanted)
                         .find(queried.telling, isMerged ? selection.title : "");
    }
    const std::string where = conditions.empty() ? "" : fmt::format("where {}\n", fmt::join(conditions, "\n  and "));
    return fmt::format("select {}\nfrom {}\n{}order by ts", queried.shown, queried.name, where);
}

} // namespace opscope
