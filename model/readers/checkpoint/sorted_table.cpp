#include "readers/checkpoint/sorted_table.h"

#include "readers/protobuf/wire.h"

#include <leveldb/env.h>
#include <leveldb/iterator.h>
#include <leveldb/options.h>
#include <leveldb/table.h>

#include <memory>

namespace opscope {
namespace {

/// Lets LevelDB read a table that is in memory. A sound table has each of its bytes read once, so one that asks for
/// more is refused.
class TableInMemory : public leveldb::RandomAccessFile {
public:
    explicit TableInMemory(std::string_view bytes) : m_bytes(bytes), m_unreadBytes(bytes.size()) {}

    leveldb::Status Read(std::uint64_t offset, std::size_t count, leveldb::Slice* result, char*) const override
    {
        // Every block ends with its type and checksum, so a smaller count is that of a length that has wrapped around.
        constexpr std::size_t kBlockTrailerBytes = 5;
        if (count < kBlockTrailerBytes || count > m_unreadBytes || offset > m_bytes.size() - count)
            return leveldb::Status::Corruption("a block lies outside the file");
        m_unreadBytes -= count;
        *result = {m_bytes.data() + offset, count};
        return leveldb::Status::OK();
    }

private:
    std::string_view m_bytes;
    mutable std::size_t m_unreadBytes;
};

/// Says whether the offsets and lengths in the table's footer lie within it. No checksum covers them, and LevelDB takes
/// as much memory as they claim.
bool hasSoundFooter(std::string_view table)
{
    constexpr std::size_t kFooterBytes = 48;
    constexpr int kNumbersInFooter = 4;
    if (table.size() < kFooterBytes)
        return false;
    std::string_view footer = table.substr(table.size() - kFooterBytes);
    for (int position = 0; position < kNumbersInFooter; ++position) {
        if (std::uint64_t number = 0; !wire::takeVarint(footer, number) || number > table.size())
            return false;
    }
    return true;
}

void requireOk(const leveldb::Status& status)
{
    if (!status.ok())
        throw FileError("it is damaged or cut short (" + status.ToString() + ")");
}

} // namespace

void forEachEntryOfTable(std::string_view table,
                         const std::function<void(std::string_view key, std::string_view value)>& use)
{
    if (!hasSoundFooter(table))
        throw FileError("it is damaged or cut short");
    TableInMemory file(table);
    leveldb::Options options;
    options.paranoid_checks = true;
    leveldb::Table* opened = nullptr;
    requireOk(leveldb::Table::Open(options, &file, table.size(), &opened));
    const std::unique_ptr<leveldb::Table> owner(opened);

    leveldb::ReadOptions reading;
    reading.verify_checksums = true;
    const std::unique_ptr<leveldb::Iterator> entry(opened->NewIterator(reading));
    for (entry->SeekToFirst(); entry->Valid(); entry->Next())
        use({entry->key().data(), entry->key().size()}, {entry->value().data(), entry->value().size()});
    requireOk(entry->status());
}

} // namespace opscope
