#include "sql/connection.h"

namespace opscope {

SqlConnection::SqlConnection(SqlSource from) : source(std::move(from))
{
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(":memory:", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    m_database.reset(opened);
    require(status);
}

void SqlConnection::rethrowFailure() const
{
    if (m_failure)
        std::rethrow_exception(m_failure);
}

void SqlConnection::require(int status) const
{
    rethrowFailure();
    if (status == SQLITE_NOMEM)
        throw std::bad_alloc();
    if (status != SQLITE_OK)
        throw std::logic_error(sqlite3_errmsg(database()));
}

SqlValue valueIn(sqlite3_value* value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
        return {};
    case SQLITE_INTEGER:
        return sqlInteger(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return sqlite3_value_double(value);
    default:
        break;
    }
    const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
    const auto size = static_cast<std::size_t>(sqlite3_value_bytes(value));
    if (bytes == nullptr && size > 0)
        throw std::bad_alloc();
    return std::string_view(size > 0 ? bytes : "", size);
}

void setResult(sqlite3_context* context, const SqlValue& value)
{
    if (const auto* integer = std::get_if<std::int64_t>(&value))
        sqlite3_result_int64(context, *integer);
    else if (const auto* text = std::get_if<std::string_view>(&value))
        // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite defines the constant in that way
        sqlite3_result_text64(context, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    else if (const auto* real = std::get_if<double>(&value))
        sqlite3_result_double(context, *real);
    else
        sqlite3_result_null(context);
}

} // namespace opscope
