#include "sql/listing.h"

#include "sql/schema.h"

namespace opscope {

std::vector<SqlColumn> columnsOfSlices(const ColumnOpener& slices, std::initializer_list<std::string_view> names,
                                       const std::vector<SqlColumn>& own)
{
    std::vector<SqlColumn> columns{{"id", SqlType::Key, "Its id in `slice`.", slices, true}};
    for (const std::string_view name : names) {
        SqlColumn& column = columns.emplace_back(*sliceTable().find(name));
        column.open = lookedUp(slices, column.open);
    }
    columns.insert(columns.end(), own.begin(), own.end());
    return columns;
}

StepId stepAt(const Profile& profile, RankId rank, Ticks time)
{
    const std::span<const RankStep> steps = profile.steps.of(rank);
    const auto found = std::ranges::partition_point(steps, [&](const RankStep& s) { return s.window.end <= time; });
    return found != steps.end() && found->window.start <= time ? found->step : StepId();
}

} // namespace opscope
