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

/// Reads an SQLite database, but only the stored columns of its plain tables. Nothing that its schema defines is run:
/// no view, trigger, index, function or virtual table. Its member functions throw `FileError` and `Cancelled`.
class Database {
public:
    /// Makes one pass through a table. The pass ends early at damage, which the database's notes then report.
    class Rows {
    public:
        bool next();
        /// Returns a column's value as an integer, and rounds a real one. It is none for NULL, for a column that the
        /// table lacks, and for any value that is no number or does not fit.
        std::optional<std::int64_t> number(int column) const;
        /// Returns a column's value as text, which may be any bytes. The view lasts until `next` is called.
        std::string_view text(int column) const;

    private:
        friend class Database;
        Rows(const Database& database, std::string table, const std::string& query);

        const Database& m_database;
        std::string m_table;
        std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_statement;
    };

    /// Opens the database. An ordinary file is read in place. Any other stream is held in memory whole, and is not
    /// consumed.
    Database(InputStream& stream, Progress& progress);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    const std::vector<std::string>& tables() const { return m_tables; }
    bool has(std::string_view table) const;
    /// Returns the given columns of all rows of a table. A table that the file lacks has no rows.
    Rows select(const std::string& table, const std::vector<std::string_view>& columns) const;
    /// Returns what has been found wrong with the file so far.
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
    /// Counts down the instructions and the bytes of text that reading may still take. Pages that point to each other
    /// could make a small file seem endless, so the work is limited by the file's size.
    mutable std::int64_t m_workLeft = 0;
    mutable Notes m_notes;
};

} // namespace opscope
