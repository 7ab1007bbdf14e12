#include "views/tables/report_columns.h"

#include "base/units.h"
#include "query/frames.h"
#include "widgets/qt_text.h"

#include <QStringList>

#include <algorithm>

namespace opscope {
namespace {

QString cell(const Report& report, const Figures& figures, Figure figure)
{
    // A figure that the whole recording lacks was not recorded, which is not the same as 0.
    if (figures[figure] == 0 && report.total(Report::root())[figure] == 0)
        return QChar(0x2013);
    const double value = report.value(figures, figure);
    const bool isTally = (figure == Figure::Runs || figure == Figure::Ops) && value == std::floor(value) && value < 1e9;
    return toQt(isTally ? units::grouped(static_cast<std::int64_t>(value)) : formatted(figure, value));
}

QString joined(const std::vector<std::string_view>& names)
{
    QStringList parts;
    for (const std::string_view name : names)
        parts += shown(name.starts_with('/') ? shortDeviceName(name) : name, 80);
    return parts.mid(0, 32).join(", ");
}

ReportColumn figureColumn(Figure figure, const QString& help, bool shownAtFirst)
{
    const FigureInfo& info = infoOf(figure);
    return {.id = toQt(info.key),
            .title = toQt(info.title),
            .help = help,
            .text = [figure](const Report& r, RowId row) { return cell(r, r.weight(row), figure); },
            .orderBy = std::string(info.key),
            .orderOn = figure == Figure::Ops ? Basis::Total : Basis::Default,
            .widthInDigits = figure == Figure::Runs || figure == Figure::Ops ? 8
                             : figure == Figure::AcceleratorTime             ? 11
                                                                             : 10,
            .shownAtFirst = shownAtFirst};
}

ReportColumn textColumn(const QString& id, const QString& title, const std::string& orderBy, int widthInDigits,
                        decltype(ReportColumn::text) text)
{
    return {.id = id,
            .title = title,
            .text = std::move(text),
            .orderBy = orderBy,
            .widthInDigits = widthInDigits,
            .isNumber = false};
}

void addCodeColumns(std::vector<ReportColumn>& columns)
{
    columns.push_back(textColumn("place", tr("File and line"), "name", 20, [](const Report& r, RowId row) {
        return r.node(row).frame ? shown(placeOf(r.profile(), r.node(row).frame)) : QString();
    }));
    columns.push_back(textColumn("source", tr("Source"), "source", 26, [](const Report& r, RowId row) {
        return r.node(row).frame ? shown(r.profile().strings[r.profile().frames[r.node(row).frame].source]) : QString();
    }));
    columns.back().applies = [](const Report& r) {
        return std::any_of(r.profile().frames.begin(), r.profile().frames.end(),
                           [](const Frame& f) { return static_cast<bool>(f.source); });
    };
}

void addTimeColumns(std::vector<ReportColumn>& columns, View view)
{
    ReportColumn& whole = columns.emplace_back(
        figureColumn(Figure::Time, tr("CPU time plus accelerator time, of the row and all below it"), true));
    whole.title = view == View::Op ? tr("Time") : tr("Total");
    whole.widthInDigits = 12;
    whole.share = [](const Report& r, RowId row) { return r.share(r.weight(row)); };
    columns.push_back({"share",
                       tr("Share"),
                       tr("The row's part of all time"),
                       [](const Report& r, RowId row) { return percentText(r.share(r.weight(row))); },
                       {},
                       "micros",
                       Basis::Default,
                       8,
                       true,
                       view == View::Op});
    if (view == View::Op) {
        columns.push_back({"cumulative",
                           tr("Cumulative"),
                           tr("The share of this type and of all types after it"),
                           [](const Report& r, RowId row) {
                               return r.rows[row].depth == 1 ? percentText(r.share(r.total(row))) : QString();
                           },
                           {},
                           "micros"});
    } else {
        columns.push_back({"self", tr("Self"), tr("The time of the row's own ops, without the rows below it"),
                           [](const Report& r, RowId row) { return cell(r, r.self(row), Figure::Time); },
                           [](const Report& r, RowId row) { return r.share(r.self(row)); }, "micros", Basis::Self});
        columns.back().applies = [](const Report& r) { return !r.options.bottomUp; };
    }
}

void addComparisonColumns(std::vector<ReportColumn>& columns)
{
    const std::size_t first = columns.size();
    columns.push_back({"baseline",
                       tr("Baseline"),
                       tr("The row's time in the baseline"),
                       [](const Report& r, RowId row) { return timeText(r.baselineMicros(row)); },
                       {},
                       "baseline"});
    columns.push_back(
        {"delta", tr("Change"), tr("Grey changes are within step-to-step noise"),
         [](const Report& r, RowId row) { return toQt(units::signedTime(r.change(row).micros)); },
         [](const Report& r, RowId row) {
             return std::abs(r.change(row).micros) /
                    std::max({1e-9, std::abs(r.change(Report::root()).micros), 0.1 * r.baselineMicros(Report::root())});
         },
         "delta", Basis::Default, 13});
    columns.push_back({"percent",
                       tr("Percent"),
                       tr("A tilde marks a change within step-to-step noise"),
                       [](const Report& r, RowId row) {
                           const Change change = r.change(row);
                           return (change.isNoise() ? "~ " : "") + toQt(describePercent(change));
                       },
                       {},
                       "percent"});
    for (std::size_t i = first; i < columns.size(); ++i)
        columns[i].applies = [](const Report& r) { return r.baseline.has_value(); };
}

} // namespace

std::vector<ReportColumn> columnsFor(View view)
{
    const bool isOp = view == View::Op;
    std::vector<ReportColumn> columns{textColumn("name",
                                                 view == View::Code ? tr("Function")
                                                 : isOp             ? tr("Op type")
                                                                    : tr("Scope"),
                                                 view == View::Code ? "function" : "name", 30,
                                                 [](const Report& r, RowId row) { return shown(r.shortName(row)); })};
    if (view == View::Code)
        addCodeColumns(columns);
    addTimeColumns(columns, view);
    addComparisonColumns(columns);
    const std::size_t firstOptional = columns.size();
    columns.push_back(figureColumn(Figure::AcceleratorTime, tr("Time on GPU or TPU streams"), true));
    columns.push_back(figureColumn(Figure::CpuTime,
                                   tr("Time on host threads, including that spent launching accelerator work"), true));
    columns.push_back(figureColumn(Figure::Ops, tr("The number of distinct ops"), isOp));
    columns.push_back(figureColumn(Figure::Runs, tr("The number of executions"), isOp));
    columns.push_back(figureColumn(Figure::RequestedBytes, tr("Bytes that the ops asked for"), false));
    columns.push_back(figureColumn(Figure::PeakBytes, tr("Bytes in use at each op's peak, summed"), false));
    columns.push_back(figureColumn(Figure::ResidualBytes, tr("Bytes still allocated after the ops"), false));
    columns.push_back(figureColumn(Figure::OutputBytes, tr("Bytes of the ops' outputs"), false));
    columns.push_back(figureColumn(Figure::Parameters, tr("Elements of variables"), false));
    columns.push_back(figureColumn(Figure::Flops, tr("Floating-point operations"), false));
    columns.push_back(textColumn("device", tr("Devices"), "device", 14,
                                 [](const Report& r, RowId row) { return joined(r.devicesOf(r.rows[row].node)); }));
    columns.back().shownAtFirst = isOp;
    columns.push_back(textColumn("op_types", tr("Op types"), "op_types", 20,
                                 [](const Report& r, RowId row) { return joined(r.typesOf(r.rows[row].node)); }));
    columns.back().shownAtFirst = false;
    for (std::size_t i = firstOptional; i < columns.size(); ++i)
        columns[i].yieldsToComparison = true;
    return columns;
}

} // namespace opscope
