#pragma once

#include "base/json_writer.h"
#include "profile/profile.h"
#include "writers/sink.h"

#include <map>

namespace opscope {

/// Gathers the tables that open a timeline export. Rows are lists of whole numbers, and refer to other rows by their
/// position. docs/stored-formats.md describes them.
class ExportTables {
public:
    using Row = std::vector<std::int64_t>;

    explicit ExportTables(const Profile& profile);

    /// Adds a row to the table with this name, and returns its position.
    std::int64_t add(std::string_view table, const Row& row);
    /// Each `number` adds its id's row if that is missing, and returns the row's position.
    std::int64_t number(StringId id);
    std::int64_t number(ListId id);
    std::int64_t number(PathId id);
    std::int64_t number(StackId id);

    /// Writes each table as a member of the object that `json`, which must write to `sink`, has open.
    void write(JsonWriter& json, Sink& sink) const;

private:
    struct Table {
        /// Holds the rows as JSON, each after a comma.
        std::string text;
        std::int32_t rowCount = 0;
    };

    const Profile& m_profile;
    std::map<std::string_view, Table> m_tables;
    std::vector<std::string_view> m_strings;
    Column<StringId, std::int32_t> m_stringNumbers;
    Column<ListId, std::int32_t> m_listNumbers;
    Column<PathId, std::int32_t> m_pathNumbers;
    Column<StackId, std::int32_t> m_stackNumbers;
};

} // namespace opscope
