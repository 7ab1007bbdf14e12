#include "writers/export_tables.h"

#include "profile/export_format.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace opscope {
namespace {

template <class IdType>
std::int64_t numberOrAbsent(const Column<IdType, std::int32_t>& numbers, IdType id)
{
    return id ? numbers[id] : kAbsentInExport;
}

/// Returns whichever of `id` and its ancestors in `nodes` have no number yet, the outermost first.
template <class IdType, class Nodes>
std::vector<IdType> missingAncestry(const Column<IdType, std::int32_t>& numbers, const Nodes& nodes, IdType id)
{
    std::vector<IdType> missing;
    for (IdType at = id; at && numbers[at] == kAbsentInExport; at = nodes[at].parent)
        missing.push_back(at);
    std::reverse(missing.begin(), missing.end());
    return missing;
}

} // namespace

ExportTables::ExportTables(const Profile& profile)
    : m_profile(profile), m_stringNumbers(profile.strings.size(), kAbsentInExport),
      m_listNumbers(profile.lists.size(), kAbsentInExport), m_pathNumbers(profile.paths.size(), kAbsentInExport),
      m_stackNumbers(profile.stacks.size(), kAbsentInExport)
{
    // The format requires these tables even if they are empty.
    for (const std::string_view name : {"lists", "paths", "stacks", "ops", "devices", "tallies"})
        m_tables[name];
}

std::int64_t ExportTables::add(std::string_view table, const Row& row)
{
    Table& added = m_tables[table];
    fmt::format_to(std::back_inserter(added.text), ",[{}]", fmt::join(row, ","));
    return added.rowCount++;
}

std::int64_t ExportTables::number(StringId id)
{
    if (id && m_stringNumbers[id] == kAbsentInExport) {
        m_stringNumbers[id] = static_cast<std::int32_t>(m_strings.size());
        m_strings.push_back(m_profile.strings[id]);
    }
    return numberOrAbsent(m_stringNumbers, id);
}

std::int64_t ExportTables::number(ListId id)
{
    if (id && m_listNumbers[id] == kAbsentInExport) {
        Row members;
        for (const StringId member : m_profile.list(id))
            members.push_back(number(member));
        m_listNumbers[id] = static_cast<std::int32_t>(add("lists", members));
    }
    return numberOrAbsent(m_listNumbers, id);
}

std::int64_t ExportTables::number(PathId id)
{
    for (const PathId missing : missingAncestry(m_pathNumbers, m_profile.paths, id)) {
        const Path& path = m_profile.paths[missing];
        m_pathNumbers[missing] =
            static_cast<std::int32_t>(add("paths", {numberOrAbsent(m_pathNumbers, path.parent), number(path.part)}));
    }
    return numberOrAbsent(m_pathNumbers, id);
}

std::int64_t ExportTables::number(StackId id)
{
    for (const StackId missing : missingAncestry(m_stackNumbers, m_profile.stacks, id)) {
        const Stack& stack = m_profile.stacks[missing];
        const Frame& frame = m_profile.frames[stack.frame];
        Row row{numberOrAbsent(m_stackNumbers, stack.parent), number(frame.file), number(frame.function),
                number(frame.source), frame.line};
        if (frame.isLine)
            row.push_back(1);
        m_stackNumbers[missing] = static_cast<std::int32_t>(add("stacks", row));
    }
    return numberOrAbsent(m_stackNumbers, id);
}

void ExportTables::write(JsonWriter& json, Sink& sink) const
{
    json.newLine().key("strings").strings(m_strings);
    for (const auto& [name, table] : m_tables) {
        sink.drain();
        json.newLine().key(name).raw(
            fmt::format("[{}]", std::string_view(table.text).substr(table.text.empty() ? 0 : 1)));
    }
}

} // namespace opscope
