#pragma once

#include "sql/table.h"

struct sqlite3_stmt;

namespace opscope {

class SqlConnection;

/// Reports a mistake in a query. The message does not quote the query.
struct QueryError : UsageError {
    /// Says which bytes of the query are to blame.
    struct Place {
        std::size_t offset = 0;
        std::size_t length = 0;
    };

    QueryError(const std::string& message, std::optional<Place> where) : UsageError(message), place(where) {}

    std::optional<Place> place;
};

/// Returns the error's message, followed by the line of the query with a mark under the mistake.
std::string describeAtItsPlace(const QueryError& error, std::string_view query);

/// Returns the memory that queries may take for sorting and grouping, which is a part of the machine's.
std::int64_t usualQueryLimitBytes();

struct SqlQuery {
    /// Without a recording, the query can be checked but not run.
    IndexPtr index;
    std::string text;
    PeakChoice peaks;
    std::int64_t limitBytes = usualQueryLimitBytes();
};

struct ResultColumn {
    /// No two columns of a result have the same name.
    std::string name;
    bool holdsSliceId = false;
};

/// Runs one statement that only reads, and gives its rows one at a time. It touches no file. Its members throw
/// `UsageError`, of which `QueryError` is one, `MemoryError` and `Cancelled`.
class SqlStatement {
public:
    SqlStatement(const SqlQuery& query, const Progress& progress);
    ~SqlStatement();

    const std::vector<ResultColumn>& columns() const { return m_columns; }
    /// Says whether the recording must have been read with its arguments.
    bool readsArguments() const;

    /// Moves to the next row, and says whether there is one.
    bool next();
    /// Returns a value of the current row. A text lasts until `next` is called, and a blob is given in hexadecimal.
    SqlValue value(std::size_t column);
    /// Returns how many instructions SQLite has run, which measures the work without a clock.
    std::int64_t instructionCount() const;

private:
    void restrictToReading();
    void prepare(const std::string& text);
    void describeColumns();
    [[noreturn]] void fail(int status, std::string_view text) const;
    /// Runs `work`, and turns a lack of memory into a `MemoryError`.
    template <class Work>
    auto withinLimit(Work work) const;

    std::int64_t m_limitBytes;
    std::unique_ptr<SqlConnection> m_connection;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_statement;
    std::vector<ResultColumn> m_columns;
    std::vector<std::string> m_blobTexts;
};

} // namespace opscope
