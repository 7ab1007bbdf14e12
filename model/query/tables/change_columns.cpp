#include "base/units.h"
#include "query/tables/table_columns.h"

#include <algorithm>

namespace opscope {
namespace {

/// Returns the length of the row's bar. A bar is full for the change of the whole, or for a tenth of the baseline
/// if that is more.
double changeBar(const Report& report, RowId row)
{
    const double whole = std::abs(report.change(Report::root()).micros);
    const double full = std::max({1e-9, whole, 0.1 * report.baselineMicros(Report::root())});
    return std::abs(report.change(row).micros) / full;
}

std::string percentText(const Report& report, RowId row)
{
    const Change change = report.change(row);
    return (change.isNoise() ? "~ " : "") + describePercent(change);
}

Cell withinNoiseCell(const Report& report, RowId row)
{
    const Change change = report.change(row);
    return change.noiseMicros ? Cell(change.isWithinNoise()) : Cell(NotRecorded());
}

Cell presenceCell(const Report& report, RowId row)
{
    const Change::Presence presence = report.change(row).presence;
    if (presence == Change::Presence::Both)
        return Keyword{"both"};
    return Keyword{presence == Change::Presence::New ? "new" : "gone"};
}

bool hasEqualCounts(const Report& report)
{
    return std::ranges::all_of(report.countChangeMicros, [](double micros) { return micros == 0; });
}

} // namespace

std::vector<TableColumn> changeColumns()
{
    std::vector<TableColumn> columns{
        {.id = "baseline",
         .title = "Baseline",
         .help = "The row's time in the baseline",
         .text = [](const Report& r, RowId row) { return units::time(r.baselineMicros(row)); },
         .number = [](const Report& r, RowId row) { return r.baselineMicros(row); },
         .unit = Unit::Micros,
         .orderBy = "baseline"},
        {.field = "delta_micros",
         .cell = [](const Report& r, RowId row) -> Cell { return r.change(row).micros; },
         .id = "delta",
         .title = "Change",
         .help = "Grey changes are within step-to-step noise",
         .text = [](const Report& r, RowId row) { return units::signedTime(r.change(row).micros); },
         .number = [](const Report& r, RowId row) { return r.change(row).micros; },
         .unit = Unit::Micros,
         .bar = changeBar,
         .orderBy = "delta",
         .widthInDigits = 13},
        {.field = "delta_percent",
         .cell = [](const Report& r, RowId row) { return numberIfKnown(r.change(row).percent); },
         .id = "percent",
         .title = "Percent",
         .help = "A tilde marks a change within step-to-step noise",
         .text = percentText,
         .orderBy = "percent"},
        {.field = "noise_micros",
         .cell = [](const Report& r, RowId row) { return numberIfKnown(r.change(row).noiseMicros); }},
        {.field = "within_noise", .cell = withinNoiseCell},
        {.field = "presence", .cell = presenceCell},
        {.field = "delta_from_count_micros",
         .cell = [](const Report& r, RowId row) -> Cell { return r.change(row).fromCountMicros; },
         .id = "delta_from_count",
         .title = "From count",
         .help = "The part of the change that comes from more or fewer runs, at the baseline's time for each",
         .text = [](const Report& r, RowId row) { return units::signedTime(r.change(row).fromCountMicros); },
         .number = [](const Report& r, RowId row) { return r.change(row).fromCountMicros; },
         .unit = Unit::Micros,
         .isPointless = hasEqualCounts},
        {.field = "delta_from_length_micros",
         .cell = [](const Report& r, RowId row) -> Cell { return r.change(row).fromLengthMicros(); },
         .id = "delta_from_length",
         .title = "From length",
         .help = "The part of the change that comes from longer or shorter runs",
         .text = [](const Report& r, RowId row) { return units::signedTime(r.change(row).fromLengthMicros()); },
         .number = [](const Report& r, RowId row) { return r.change(row).fromLengthMicros(); },
         .unit = Unit::Micros,
         .isPointless = hasEqualCounts},
    };
    for (TableColumn& column : columns)
        column.needsBaseline = true;
    return columns;
}

} // namespace opscope
