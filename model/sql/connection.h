// Holds what SQLite's callbacks into opscope share.
#pragma once

#include "sql/arguments.h"

#include <sqlite3.h>

namespace opscope {

/// One query's connection to an empty database in memory.
class SqlConnection {
public:
    explicit SqlConnection(SqlSource from);
    SqlConnection(const SqlConnection&) = delete;
    SqlConnection& operator=(const SqlConnection&) = delete;

    sqlite3* database() const { return m_database.get(); }

    /// Runs `work` for SQLite, and returns its status. No exception may pass through C, so one that `work` throws is
    /// kept until SQLite has returned.
    template <class Work>
    int guard(Work work) noexcept
    {
        try {
            work();
            return SQLITE_OK;
        } catch (...) {
            m_failure = std::current_exception();
            return SQLITE_ERROR;
        }
    }
    /// Throws what `guard` has kept, if anything.
    void rethrowFailure() const;
    /// Takes the status of a call that sets the connection up, which fails only if memory runs out.
    void require(int status) const;

    const SqlSource source;
    ArgumentFinder arguments{source};
    /// These are found out while the query is prepared.
    bool readsArguments = false;
    bool callsExtractArg = false;

private:
    std::exception_ptr m_failure;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_database{nullptr, sqlite3_close};
};

/// Returns the value that SQLite holds. A text lasts as long as `value`, and a blob counts as a text.
SqlValue valueIn(sqlite3_value* value);
/// Gives SQLite a copy of the value.
void setResult(sqlite3_context* context, const SqlValue& value);

} // namespace opscope
