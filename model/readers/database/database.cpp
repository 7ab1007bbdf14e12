#include "readers/database/database.h"

#include "base/input_limits.h"
#include "base/unicode.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cmath>
#include <filesystem>
#include <set>
#include <uriparser/Uri.h>

namespace opscope {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kMagic = "SQLite format 3\0"sv;
constexpr std::size_t kHeaderBytes = 100;
constexpr int kInstructionsPerCheck = 10'000;

std::string quotedName(std::string_view name)
{
    return '"' + absl::StrReplaceAll(std::string(name), {{"\"", "\"\""}}) + '"';
}

std::string fileUri(const std::string& absolutePath)
{
    // The URI is `file://` and the path, in which each byte may become three.
    std::string uri(3 * absolutePath.size() + 8, '\0');
    uriUnixFilenameToUriStringA(absolutePath.c_str(), uri.data());
    uri.resize(uri.find('\0'));
    return uri;
}

/// Returns the size of the file according to its header, or 0 if the header does not state it.
std::int64_t statedBytes(std::string_view header)
{
    constexpr std::size_t kPageSizeOffset = 16;
    constexpr std::size_t kPageCountOffset = 28;
    constexpr std::int64_t kLargestPageBytes = 65'536;
    if (header.size() < kHeaderBytes)
        return 0;
    const auto* bytes = reinterpret_cast<const unsigned char*>(header.data());
    const std::int64_t pageBytes = boost::endian::load_big_u16(bytes + kPageSizeOffset);
    return (pageBytes == 1 ? kLargestPageBytes : pageBytes) * boost::endian::load_big_u32(bytes + kPageCountOffset);
}

std::int64_t sizeOfFileOrZero(const std::string& path)
{
    std::error_code isMissing;
    const std::uintmax_t bytes = std::filesystem::file_size(path, isMissing);
    return isMissing ? 0 : static_cast<std::int64_t>(bytes);
}

int allowOnlyReading(void*, int action, const char*, const char* function, const char*, const char* viewOrTrigger)
{
    const bool isOurFunction = action == SQLITE_FUNCTION && std::string_view(function) == Database::Rows::kTakeRow;
    const bool isReading = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_PRAGMA || isOurFunction;
    return isReading && viewOrTrigger == nullptr ? SQLITE_OK : SQLITE_DENY;
}

} // namespace

bool startsWithDatabase(InputStream& stream)
{
    return stream.peek(kMagic.size()) == kMagic;
}

Database::Database(InputStream& stream, Progress& progress) : m_progress(progress), m_connection(nullptr, sqlite3_close)
{
    const std::int64_t wholeBytes = statedBytes(stream.peek(kHeaderBytes));
    if (const std::string path = stream.pathOnDisk(); !path.empty())
        openFile(path);
    else
        openBytes(stream.peek(limits::kUnpackedBytes));
    if (m_fileBytes < wholeBytes)
        m_notes.addLoss("the database is cut short, so some of its events are missing");
    constexpr std::int64_t kMostWorkPerByte = 16;
    m_workLeft = kMostWorkPerByte * (m_fileBytes + static_cast<std::int64_t>(limits::kMegabyte));
    distrustSchema();

    // Testing `rootpage` leaves out virtual tables, which have no page of their own.
    Rows entries(*this, "of contents", "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0");
    while (entries.next())
        m_tables.emplace_back(entries.text(0));
    if (m_tables.empty() && !m_notes.all().empty())
        throw FileError("it is an SQLite database, but is damaged or cut short before its first table");
}

void Database::openFile(const std::string& path)
{
    std::error_code ignored;
    const std::string realPath = std::filesystem::canonical(path, ignored);
    const std::int64_t logBytes = sizeOfFileOrZero(realPath + "-wal");
    // Neither way takes a lock or puts a file beside the database, so it also opens in a folder that is read-only. An
    // immutable database is read without its log.
    const std::string uri = fileUri(realPath) + (logBytes > 0 ? "?vfs=unix-none" : "?immutable=1");
    sqlite3* connection = nullptr;
    const int status = sqlite3_open_v2(uri.c_str(), &connection,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    m_connection.reset(connection);
    if (status != SQLITE_OK)
        throw FileError(fmt::format("cannot read it: {}", sqlite3_errstr(status)));
    if (logBytes > 0) {
        sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
        // In this mode SQLite keeps the log's index in memory, and not in a file.
        sqlite3_exec(connection, "PRAGMA locking_mode = EXCLUSIVE", nullptr, nullptr, nullptr);
        m_notes.add("the -wal file beside it shows that its writer has not finished; all that was committed is read");
    }
    m_fileBytes = sizeOfFileOrZero(realPath) + logBytes;
    if (sizeOfFileOrZero(realPath + "-journal") > 0)
        m_notes.addLoss("the -journal file beside it shows that its writer has not finished, so events may be missing");
}

void Database::openBytes(std::string_view bytes)
{
    // SQLite takes a database from memory only if these two bytes of its header ask for no write-ahead log.
    constexpr std::size_t kVersionsOffset = 18;
    auto* image = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    if (bytes.size() >= kVersionsOffset + 2)
        std::fill_n(image + kVersionsOffset, 2, 1);

    m_fileBytes = std::ssize(bytes);
    sqlite3* connection = nullptr;
    int status = sqlite3_open_v2(":memory:", &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    m_connection.reset(connection);
    if (status == SQLITE_OK)
        status = sqlite3_deserialize(connection, "main", image, m_fileBytes, m_fileBytes, SQLITE_DESERIALIZE_READONLY);
    if (status != SQLITE_OK)
        throw FileError(fmt::format("cannot read it: {}", sqlite3_errstr(status)));
}

void Database::distrustSchema()
{
    sqlite3* connection = m_connection.get();
    for (const int option : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW,
                             SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_DQS_DML})
        sqlite3_db_config(connection, option, 0, nullptr);
    // Nothing can be written, so this only makes SQLite accept a file that is shorter than its header says.
    sqlite3_db_config(connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
    sqlite3_drop_modules(connection, nullptr);
    sqlite3_create_function(connection, Rows::kTakeRow, -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, this, Rows::takeRow,
                            nullptr, nullptr);
    sqlite3_set_authorizer(connection, allowOnlyReading, nullptr);
    sqlite3_progress_handler(
        connection, kInstructionsPerCheck,
        [](void* self) { return static_cast<int>(static_cast<const Database*>(self)->mustStop()); }, this);
    sqlite3_exec(connection, "PRAGMA cell_size_check = ON", nullptr, nullptr, nullptr);
}

bool Database::mustStop() const
{
    // An instruction reads one value, which stands for about this much of a typical file.
    constexpr std::int64_t kBytesPerInstruction = 5;
    m_workLeft -= kInstructionsPerCheck;
    try {
        m_progress.advance(kBytesPerInstruction * kInstructionsPerCheck);
    } catch (const Cancelled&) {
        return true;
    }
    return m_workLeft < 0;
}

bool Database::has(std::string_view table) const
{
    return std::ranges::find(m_tables, table) != m_tables.end();
}

Database::Rows Database::select(const std::string& table, const std::vector<std::string_view>& columns) const
{
    if (!has(table))
        return {*this, table, ""};
    // `table_info` lists no generated column, so no expression that the file defines is run.
    constexpr int kNameColumn = 1;
    std::set<std::string, std::less<>> stored;
    for (Rows rows(*this, table, fmt::format("PRAGMA table_info({})", quotedName(table))); rows.next();)
        stored.emplace(rows.text(kNameColumn));

    std::vector<std::string> selected;
    selected.reserve(columns.size());
    for (const std::string_view column : columns)
        selected.push_back(stored.contains(column) ? quotedName(column) : "NULL");
    const std::string query = fmt::format("SELECT 1 FROM {} NOT INDEXED WHERE {}({})", quotedName(table),
                                          Rows::kTakeRow, fmt::join(selected, ", "));
    return {*this, table, query, columns.size()};
}

} // namespace opscope
