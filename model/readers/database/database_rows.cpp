#include "readers/database/database.h"

#include "base/input_limits.h"
#include "base/parallel.h"
#include "base/unicode.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <cmath>
#include <span>

namespace opscope {
namespace {

std::optional<std::int64_t> numberIn(sqlite3_value* value)
{
    // A table that has been through a CSV file or a data frame holds its numbers as text or as reals.
    const int type = sqlite3_value_numeric_type(value);
    if (type == SQLITE_INTEGER)
        return sqlite3_value_int64(value);
    if (type == SQLITE_FLOAT && std::abs(sqlite3_value_double(value)) < 0x1p63)
        return std::llround(sqlite3_value_double(value));
    return std::nullopt;
}

} // namespace

Database::Rows::Rows(const Database& database, std::string table, const std::string& query, std::size_t takenCount)
    : m_database(database), m_table(std::move(table)), m_takesRows(takenCount > 0),
      m_columnCount(takenCount), m_batch{.status = SQLITE_DONE}
{
    if (query.empty())
        return;
    const std::lock_guard lock(database.m_mutex);
    if (sqlite3_prepare_v2(database.m_connection.get(), query.c_str(), -1, &m_statement, nullptr) != SQLITE_OK) {
        database.m_progress.check();
        database.m_notes.add(fmt::format("the table {} cannot be read ({})", unicode::printable(m_table),
                                         unicode::printable(sqlite3_errmsg(database.m_connection.get()))));
        return;
    }
    if (!m_takesRows)
        m_columnCount = static_cast<std::size_t>(sqlite3_column_count(m_statement));
    m_batch.status = SQLITE_ROW;
}

Database::Rows::~Rows()
{
    // Dropping the future waits for a fetch that is running.
    m_nextBatch = {};
    const std::lock_guard lock(m_database.m_mutex);
    sqlite3_finalize(m_statement);
}

void Database::Rows::Batch::add(sqlite3_value* value)
{
    const int type = sqlite3_value_type(value);
    std::optional<std::int64_t> number;
    if (type == SQLITE_INTEGER) {
        number = sqlite3_value_int64(value);
    } else if (type != SQLITE_NULL) {
        const auto* bytes = reinterpret_cast<const char*>(sqlite3_value_text(value));
        const auto size = static_cast<std::size_t>(bytes != nullptr ? sqlite3_value_bytes(value) : 0);
        // A cell could not say where more text ends.
        if (texts.size() + size >= kNoIndex)
            throw std::bad_alloc();
        texts.append(std::string_view(bytes, size));
        number = type == SQLITE_BLOB ? std::nullopt : numberIn(value);
    }
    cells.push_back(
        {number.value_or(0), static_cast<std::uint32_t>(texts.size()), number.has_value(), type == SQLITE_INTEGER});
}

bool Database::Rows::Batch::isFull() const
{
    // A batch must take several milliseconds, or the system runs both threads on one core.
    constexpr std::size_t kMostCells = 1 << 19;
    return cells.size() >= kMostCells || texts.size() >= 8 * limits::kMegabyte;
}

void Database::Rows::takeRow(sqlite3_context* context, int count, sqlite3_value** values)
{
    Batch& batch = *static_cast<const Database*>(sqlite3_user_data(context))->m_filling;
    try {
        for (sqlite3_value* value : std::span(values, static_cast<std::size_t>(count)))
            batch.add(value);
        sqlite3_result_int(context, batch.isFull() ? 1 : 0);
    } catch (const std::bad_alloc&) {
        // A row that is not whole must not be read.
        batch.cells.clear();
        sqlite3_result_error_nomem(context);
    }
}

Database::Rows::Batch Database::Rows::fetch(Batch batch) const
{
    batch.cells.clear();
    batch.texts.clear();
    const std::lock_guard lock(m_database.m_mutex);
    m_database.m_filling = &batch;
    do {
        batch.status = sqlite3_step(m_statement);
        for (std::size_t column = 0; !m_takesRows && batch.status == SQLITE_ROW && column < m_columnCount; ++column)
            batch.add(sqlite3_column_value(m_statement, static_cast<int>(column)));
    } while (batch.status == SQLITE_ROW && !batch.isFull());
    m_database.m_filling = nullptr;
    m_database.m_workLeft -= std::ssize(batch.texts);
    return batch;
}

bool Database::Rows::next()
{
    m_textsOfIntegers.clear();
    m_firstCell += m_columnCount;
    if (m_firstCell >= m_batch.cells.size() && m_batch.status == SQLITE_ROW) {
        Batch used = std::exchange(m_batch, m_nextBatch.valid() ? m_nextBatch.get() : fetch({}));
        m_firstCell = 0;
        if (m_batch.status == SQLITE_ROW)
            m_nextBatch = inBackground([this, spare = std::move(used)]() mutable { return fetch(std::move(spare)); });
    }
    if (m_firstCell < m_batch.cells.size())
        return true;
    reportEnd(std::exchange(m_batch.status, SQLITE_DONE));
    return false;
}

void Database::Rows::reportEnd(int status) const
{
    m_database.m_progress.check();
    if (status == SQLITE_NOMEM)
        throw std::bad_alloc();
    const std::lock_guard lock(m_database.m_mutex);
    if (m_database.m_workLeft < 0)
        throw FileError("the database is damaged: it gives more rows than a file of its size can hold");
    if (status != SQLITE_DONE) {
        m_database.m_notes.addLoss(fmt::format("the table {} is damaged or cut short; what follows the damage is lost",
                                               unicode::printable(m_table)));
    }
}

std::string_view Database::Rows::text(int column) const
{
    const std::size_t position = positionOf(column);
    const Cell& cell = m_batch.cells[position];
    if (cell.isInteger)
        return m_textsOfIntegers.emplace_front(std::to_string(cell.number));
    const std::size_t start = position == 0 ? 0 : m_batch.cells[position - 1].textEnd;
    return std::string_view(m_batch.texts).substr(start, cell.textEnd - start);
}

} // namespace opscope
