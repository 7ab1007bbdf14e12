#pragma once

#include "base/progress.h"
#include "profile/notes.h"
#include "readers/bytes/input_stream.h"

#include <optional>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace opscope {

bool startsWithDatabase(InputStream& stream);

/// An SQLite database, of which only the stored columns of plain tables are read. Nothing that its schema defines is
/// run: no view, trigger, index, function or virtual table. Members throw `FileError` and `Cancelled`.
class Database {
public:
    /// One pass through a table. It ends early at damage, which the database then reports.
    class Rows {
    public:
        bool next();
        /// None for NULL, for a column that the table lacks, and for any value that is no whole number.
        std::optional<std::int64_t> number(int column) const;
        /// It lasts until `next`, and may be any bytes.
        std::string_view text(int column) const;

    private:
        friend class Database;
        Rows(const Database& database, std::string table, const std::string& query);

        const Database& m_database;
        std::string m_table;
        std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_statement;
    };

    /// An ordinary file is read in place. Any other stream is held in memory whole, and is not consumed.
    Database(InputStream& stream, Progress& progress);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    const std::vector<std::string>& tables() const { return m_tables; }
    bool has(std::string_view table) const;
    /// A table that the file lacks has no rows.
    Rows select(const std::string& table, const std::vector<std::string_view>& columns) const;
    /// What has been found wrong with the file.
    const Notes& notes() const { return m_notes; }

private:
    void openFile(const std::string& path);
    void openBytes(std::string_view bytes);
    void distrustSchema();
    bool mustStop() const;

    Progress& m_progress;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_connection;
    std::vector<std::string> m_tables;
    std::int64_t m_fileBytes = 0;
    /// Pages that point to each other could make a small file seem endless, so work is limited by its size.
    mutable std::int64_t m_workLeft = 0;
    mutable Notes m_notes;
};

} // namespace opscope
