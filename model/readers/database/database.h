#pragma once

#include "base/progress.h"
#include "profile/notes.h"
#include "readers/bytes/input_stream.h"

#include <forward_list>
#include <future>
#include <mutex>
#include <optional>
#include <vector>

struct sqlite3;
struct sqlite3_context;
struct sqlite3_stmt;
struct sqlite3_value;

namespace opscope {

bool startsWithDatabase(InputStream& stream);

/// Reads an SQLite database, but only the stored columns of its plain tables. Nothing that its schema defines is run:
/// no view, trigger, index, function or virtual table. Its member functions throw `FileError` and `Cancelled`.
class Database {
public:
    /// Makes one pass through a table. The pass ends early at damage, which the database's notes then report. Another
    /// thread fetches the next rows while these are being used.
    class Rows {
    public:
        /// A query that reads a table passes each row to this function of ours, and gives a row of its own only when a
        /// batch is full. That is much faster than asking SQLite for each value.
        static constexpr const char* kTakeRow = "opscope_take_row";

        Rows(const Rows&) = delete;
        Rows& operator=(const Rows&) = delete;
        ~Rows();

        bool next();
        /// Returns a column's value as an integer, and rounds a real one. It is none for NULL, for a column that the
        /// table lacks, and for any value that is no number or does not fit.
        std::optional<std::int64_t> number(int column) const
        {
            const Cell& cell = m_batch.cells[positionOf(column)];
            return cell.hasNumber ? std::optional(cell.number) : std::nullopt;
        }
        /// Returns a column's value as text, which may be any bytes. The view lasts until `next` is called.
        std::string_view text(int column) const;

    private:
        friend class Database;

        struct Cell {
            std::int64_t number = 0;
            /// Where the cell's text ends among the batch's texts. It starts where that of the cell before it ends.
            std::uint32_t textEnd = 0;
            bool hasNumber = false;
            /// An integer has no text in its batch, since that is seldom asked for.
            bool isInteger = false;
        };
        struct Batch {
            std::vector<Cell> cells;
            std::string texts;
            /// What SQLite last answered, which is `SQLITE_ROW` if more rows may follow.
            int status = 0;

            void add(sqlite3_value* value);
            bool isFull() const;
        };

        /// `takenCount` is the number of values that the query passes to `kTakeRow`, or 0 for a query that returns its
        /// rows.
        Rows(const Database& database, std::string table, const std::string& query, std::size_t takenCount = 0);
        static void takeRow(sqlite3_context* context, int count, sqlite3_value** values);
        std::size_t positionOf(int column) const { return m_firstCell + static_cast<std::size_t>(column); }
        /// Fills a batch, in the memory of one that has been used.
        Batch fetch(Batch batch) const;
        void reportEnd(int status) const;

        const Database& m_database;
        std::string m_table;
        sqlite3_stmt* m_statement = nullptr;
        bool m_takesRows;
        std::size_t m_columnCount;
        Batch m_batch;
        /// The current row starts at this cell of the batch.
        std::size_t m_firstCell = 0;
        mutable std::forward_list<std::string> m_textsOfIntegers;
        std::future<Batch> m_nextBatch;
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
    /// Guards the connection, `m_filling` and `m_workLeft`, which the threads that fetch rows use too.
    mutable std::mutex m_mutex;
    /// The batch that is being fetched, to which `Rows::takeRow` adds.
    mutable Rows::Batch* m_filling = nullptr;
    std::vector<std::string> m_tables;
    std::int64_t m_fileBytes = 0;
    /// Counts down the instructions and the bytes of text that reading may still take. Pages that point to each other
    /// could make a small file seem endless, so the work is limited by the file's size.
    mutable std::int64_t m_workLeft = 0;
    mutable Notes m_notes;
};

} // namespace opscope
