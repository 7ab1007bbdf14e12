#include "query/tables/table_columns.h"

#include "base/unicode.h"
#include "base/units.h"
#include "profile/frames.h"
#include "query/figures/op_figures.h"
#include "query/figures/repeat_figures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace opscope {
namespace {

using Columns = std::vector<TableColumn>;

enum class Side : std::uint8_t { Now, Baseline };

const NodeFigures& figuresOf(const Report& report, Side side)
{
    return side == Side::Now ? report.figures : *report.baseline;
}

/// Starts the column for programs that holds a measure's self or total on one side.
TableColumn fieldOf(const Measure& measure, Side side, Basis basis)
{
    const std::string_view sidePrefix = side == Side::Baseline ? "baseline_" : "";
    const std::string_view basisPrefix = basis == Basis::Total ? "total_" : "";
    TableColumn column{.field = fmt::format("{}{}{}", sidePrefix, basisPrefix, measure.fieldName())};
    column.needsBaseline = side == Side::Baseline;
    if (!measure.figure)
        column.needs = &measure;
    return column;
}

/// Makes `column` the one that people see for the measure.
void showAs(TableColumn& column, const Measure& measure)
{
    column.id = measure.key;
    column.title = measure.title;
    column.help = measure.help;
    column.orderBy = measure.key;
    column.unit = measure.unit;
    column.widthInDigits = measure.widthInDigits;
    column.isNumber = measure.unit != Unit::Text;
}

/// Returns the figure with every digit, or as a double if its sum does not divide evenly by the steps of a mean.
Cell exactCell(const Figures& figures, Figure figure, Scale scale)
{
    const std::int64_t perUnit = isTime(figure) ? scale.ticksPerMicro : 1;
    const std::int64_t steps = scale.divisor(figure) / perUnit;
    if (figures[figure] % steps != 0)
        return scale(figures, figure);
    return Digits{units::exactMicros(figures[figure] / steps, perUnit)};
}

std::string figureText(const Report& report, const Figures& figures, Figure figure)
{
    if (figures[figure] == 0 && !recordsFigure(*report.index, figure))
        return std::string(kDash);
    const double value = report.value(figures, figure);
    const bool isCount = figure == Figure::Runs || figure == Figure::Ops;
    if (isCount && value == std::floor(value) && value < 1e9)
        return units::grouped(static_cast<std::int64_t>(value));
    return formatted(figure, value);
}

/// Returns the row's flops as text. They are marked as a lower bound if those of some slices are unknown.
std::string flopsText(const Report& report, RowId row)
{
    const MeasureValues* lacking = report.figures.valuesOf(&runsWithoutFlopsMeasure());
    const std::string text = figureText(report, report.weight(row), Figure::Flops);
    if (lacking == nullptr || !(lacking->whole[report.rows[row].node] > 0))
        return text;
    return report.weight(row)[Figure::Flops] == 0 ? std::string(kDash) : "\u2265 " + text;
}

TableColumn figureColumn(const Measure& measure, Side side, Basis basis)
{
    TableColumn column = fieldOf(measure, side, basis);
    column.cell = [figure = *measure.figure, side, basis](const Report& report, RowId row) {
        const NodeFigures& figures = figuresOf(report, side);
        const FigureTable<NodeId>& values = basis == Basis::Total ? figures.total : figures.self;
        return exactCell(values[report.rows[row].node], figure, figures.scale);
    };
    return column;
}

/// Sets up a figure's columns for people. They see what a row stands for as a whole, and for time in a
/// tree also its self.
void showFigure(TableColumn& self, TableColumn& total, const Measure& measure, const View& view)
{
    const Figure figure = *measure.figure;
    TableColumn& whole = view.isList() ? self : total;
    showAs(whole, measure);
    whole.text = [figure](const Report& r, RowId row) { return figureText(r, r.weight(row), figure); };
    whole.number = [figure](const Report& r, RowId row) { return r.value(r.weight(row), figure); };
    if (figure == Figure::Flops)
        whole.text = flopsText;
    if (figure == Figure::Ops)
        whole.orderOn = Basis::Total;
    if (figure != Figure::Time)
        return;

    whole.bar = [](const Report& r, RowId row) { return r.share(r.weight(row)); };
    if (view.isList())
        return;
    whole.title = "Total";
    whole.help += ", of the row and all below it";
    self.id = "self";
    self.title = "Self";
    self.help = "The time of the row's own ops, without the rows below it";
    self.orderBy = measure.key;
    self.orderOn = Basis::Self;
    self.text = [](const Report& r, RowId row) { return figureText(r, r.self(row), Figure::Time); };
    self.number = [](const Report& r, RowId row) { return r.micros(r.self(row)); };
    self.unit = Unit::Micros;
    self.bar = [](const Report& r, RowId row) { return r.share(r.self(row)); };
    self.isPointless = [](const Report& r) { return r.options.bottomUp; };
}

void addFigures(Columns& columns, const View& view, Side side)
{
    for (const Measure& measure : figureMeasures()) {
        if (std::ranges::count(view.lackedFigures, *measure.figure) > 0)
            continue;
        TableColumn self = figureColumn(measure, side, Basis::Self);
        TableColumn total = figureColumn(measure, side, Basis::Total);
        if (side == Side::Now)
            showFigure(self, total, measure, view);
        columns.push_back(std::move(self));
        columns.push_back(std::move(total));
    }
}

/// Returns a measure's cell. With `Basis::Self` it holds a sum without the rows below, and otherwise the value of
/// the row as a whole.
Cell measureCell(const MeasureValues& values, NodeId node, Basis basis)
{
    if (values.measure->unit == Unit::Text)
        return values.texts[node].empty() ? Cell(NotRecorded()) : Cell(values.texts[node]);
    const double number = basis == Basis::Self ? values.self[node] : values.whole[node];
    return std::isnan(number) ? Cell(NotRecorded()) : Cell(number);
}

std::string measureText(const Report& report, NodeId node, const Measure& measure)
{
    if (measure.unit == Unit::Text) {
        const std::string_view text = report.textOf(node, &measure);
        return std::string(text.empty() ? kDash : text);
    }
    const double number = report.figures.valuesOf(&measure)->whole[node];
    return std::isnan(number) ? std::string(kDash) : formatted(measure.unit, number);
}

TableColumn measureColumn(const Measure& measure, Side side, Basis basis)
{
    TableColumn column = fieldOf(measure, side, basis);
    column.cell = [&measure, side, basis](const Report& report, RowId row) {
        return measureCell(*figuresOf(report, side).valuesOf(&measure), report.rows[row].node, basis);
    };
    if (measure.unit != Unit::Text && !measure.identifiesRow) {
        column.number = [cell = column.cell](const Report& report, RowId row) {
            const Cell value = cell(report, row);
            return std::holds_alternative<double>(value) ? std::get<double>(value) : NAN;
        };
    }
    return column;
}

/// Lets people see the baseline's value beside the row's own.
void showBaseline(TableColumn& column, const Measure& measure)
{
    showAs(column, measure);
    column.id = "baseline_" + column.id;
    column.title += " before";
    column.help = "In the baseline: " + column.help;
    column.orderBy = "baseline";
    column.widthInDigits = std::max(measure.widthInDigits, static_cast<int>(column.title.size()) + 1);
    column.text = [&measure](const Report& r, RowId row) {
        const double number = r.baseline->valuesOf(&measure)->whole[r.rows[row].node];
        return std::isnan(number) ? std::string(kDash) : formatted(measure.unit, number);
    };
}

/// Shows wall time in the same way as time: with a bar, and in a tree with the row's own part beside it.
void showWallTime(TableColumn& self, TableColumn& whole, const View& view)
{
    const auto shareOf = [](const Report& report, double micros) {
        const double all = report.wall()->whole[ViewTree::root()];
        return all > 0 ? micros / all : 0;
    };
    whole.bar = [shareOf](const Report& r, RowId row) { return shareOf(r, r.wall()->whole[r.rows[row].node]); };
    if (view.isList())
        return;
    showAs(self, wallMeasure());
    self.id = "own_wall";
    self.title = "Own wall";
    self.help = "The wall time of the row itself, without the rows below it";
    self.orderOn = Basis::Self;
    self.widthInDigits = 11;
    self.text = [](const Report& r, RowId row) {
        const double micros = r.wall()->self[r.rows[row].node];
        return std::isnan(micros) ? std::string(kDash) : units::time(micros);
    };
    self.bar = [shareOf](const Report& r, RowId row) { return shareOf(r, r.wall()->self[r.rows[row].node]); };
    self.isPointless = [](const Report& r) { return r.options.bottomUp || r.baseline; };
}

TableColumn wallChangeColumn()
{
    const auto cell = [](const Report& r, RowId row) {
        const double change = r.wallChangeOf(r.rows[row].node);
        return std::isnan(change) ? Cell(NotRecorded()) : Cell(change);
    };
    const auto text = [](const Report& r, RowId row) {
        const Change change = r.wallChange(row);
        return std::isnan(change.micros) ? std::string(kDash)
                                         : (change.isNoise() ? "~ " : "") + units::signedTime(change.micros);
    };
    return {.field = std::string(kWallChangeKey),
            .cell = cell,
            .id = std::string(kWallChangeKey),
            .title = "Wall change",
            .help = "The row's wall time less that in the baseline. A tilde marks a change within noise",
            .text = text,
            .number = [](const Report& r, RowId row) { return r.wallChangeOf(r.rows[row].node); },
            .unit = Unit::Micros,
            .orderBy = std::string(kWallChangeKey),
            .widthInDigits = 13,
            .needs = &wallMeasure(),
            .needsBaseline = true};
}

void addMeasures(Columns& columns, const View& view, Side side)
{
    for (const Measure& measure : measures().subspan(kFigureCount)) {
        const bool isSum = measure.combine == Combine::Sum;
        if (isSum)
            columns.push_back(measureColumn(measure, side, Basis::Self));
        TableColumn& whole = columns.emplace_back(measureColumn(measure, side, isSum ? Basis::Total : Basis::Default));

        const bool isShownAsName = !view.aliases.empty() && view.aliases.front() == measure.key;
        if (side == Side::Now && !isShownAsName) {
            showAs(whole, measure);
            whole.text = [&measure](const Report& r, RowId row) { return measureText(r, r.rows[row].node, measure); };
        } else if (side == Side::Baseline && measure.unit != Unit::Text) {
            showBaseline(whole, measure);
        }
        if (side == Side::Now && measure.key == kLiveKey) {
            whole.bar = [&measure](const Report& r, RowId row) {
                const Column<NodeId, double>& bytes = r.figures.valuesOf(&measure)->whole;
                return bytes[ViewTree::root()] > 0 ? bytes[r.rows[row].node] / bytes[ViewTree::root()] : 0;
            };
        }
        // A variable's values take many lines, and so they are for Details unless they are asked for.
        if (measure.isOfVariables || (measure.isOfRepeats && !view.mergesRepeats))
            whole.isPointless = [&measure](const Report& r) { return !r.options.asksFor(measure.key); };
        if (side == Side::Now && measure.key == kRepeatsKey)
            whole.text = [](const Report& r, RowId row) { return describeRepeats(r, r.rows[row].node); };
        if (side == Side::Now && measure.isWallTime)
            showWallTime(columns[columns.size() - 2], whole, view);
    }
}

std::string ownMeasureText(const Report& report, NodeId node, const Measure& measure)
{
    // A row that has gone is still known by what it had in the baseline.
    const bool isGone =
        measure.identifiesRow && measure.unit != Unit::Text && report.baseline && !report.figures.self[node].ran();
    if (isGone && !std::isnan(report.baseline->valuesOf(&measure)->whole[node]))
        return formatted(measure.unit, report.baseline->valuesOf(&measure)->whole[node]);
    const std::string text = unicode::shortened(measureText(report, node, measure), 60);
    const Measure* doubt = report.view->ownMeasure(measure.lowerBoundUnlessZero);
    const bool isLowerBound = doubt != nullptr && text != kDash && report.figures.valuesOf(doubt)->whole[node] != 0;
    return (isLowerBound ? "\u2265 " : "") + text;
}

void addOwnMeasures(Columns& columns, const View& view)
{
    for (const Measure& measure : view.ownMeasures) {
        TableColumn& column = columns.emplace_back(measureColumn(measure, Side::Now, Basis::Default));
        showAs(column, measure);
        column.text = [&measure](const Report& r, RowId row) { return ownMeasureText(r, r.rows[row].node, measure); };
    }
    for (const Measure& measure : view.ownMeasures) {
        TableColumn& column = columns.emplace_back(measureColumn(measure, Side::Baseline, Basis::Default));
        if (measure.unit != Unit::Text)
            showBaseline(column, measure);
    }
    for (TableColumn& column : changeColumns())
        columns.push_back(std::move(column));
}

void addName(Columns& columns, const View& view)
{
    columns.push_back({.field = "name",
                       .cell = [](const Report& r, RowId row) -> Cell { return r.name(row); },
                       .id = "name",
                       .title = std::string(view.rowTitle),
                       .text = [](const Report& r, RowId row) { return r.shortName(row); },
                       .orderBy = std::string(view.nameOrder),
                       .widthInDigits = view.aliases.empty() ? 30 : 64,
                       .isNumber = false,
                       .stretches = true});
    columns.push_back({.field = "depth", .cell = [](const Report& r, RowId row) -> Cell {
                           return Digits{std::to_string(r.rows[row].depth)};
                       }});
}

void addShares(Columns& columns, const View& view)
{
    columns.push_back({.id = "share",
                       .title = "Share",
                       .help = view.rows == View::Rows::Kernels ? "The row's part of all accelerator time"
                                                                : "The row's part of all time",
                       .text = [](const Report& r, RowId row) { return units::percent(r.share(r.weight(row))); },
                       .orderBy = "micros",
                       .widthInDigits = 8});
    if (!view.isTfprofs) {
        columns.back().field = "share";
        columns.back().cell = [](const Report& r, RowId row) -> Cell { return r.share(r.weight(row)); };
    }
    if (!rowRulesOf(view, {}).hasCumulativeTotals)
        return;
    const auto cumulative = [](const Report& r, RowId row) {
        return r.rows[row].depth == 1 ? units::percent(r.share(r.total(row))) : "";
    };
    columns.push_back({.id = "cumulative",
                       .title = "Cumulative",
                       .help = "The share of this type and of all types after it",
                       .text = cumulative,
                       .orderBy = "micros"});
}

std::string joinedForPeople(const std::vector<std::string_view>& names)
{
    constexpr std::size_t kMostListed = 32;
    std::vector<std::string> parts;
    for (const std::string_view name : std::span(names).first(std::min(names.size(), kMostListed)))
        parts.push_back(name.starts_with('/') ? shortDeviceName(name) : std::string(name));
    return fmt::to_string(fmt::join(parts, ", "));
}

void addSets(Columns& columns)
{
    columns.push_back(
        {.field = "devices",
         .cell = [](const Report& r, RowId row) -> Cell { return r.devicesOf(r.rows[row].node); },
         .id = "device",
         .title = "Devices",
         .text = [](const Report& r, RowId row) { return joinedForPeople(r.devicesOf(r.rows[row].node)); },
         .orderBy = "device",
         .widthInDigits = 14,
         .isNumber = false,
         .stretches = true});
    columns.push_back({.id = "op_types",
                       .title = "Op types",
                       .text = [](const Report& r, RowId row) { return joinedForPeople(r.typesOf(r.rows[row].node)); },
                       .orderBy = "op_types",
                       .widthInDigits = 20,
                       .isNumber = false,
                       .stretches = true});
}

void addFrameField(Columns& columns, const std::string& field, Cell (*cellOf)(const Profile&, const Frame&))
{
    const auto cell = [cellOf](const Report& r, RowId row) {
        const FrameId frame = r.node(row).frame;
        return frame ? cellOf(r.profile(), r.profile().frames[frame]) : Cell(Absent());
    };
    columns.push_back({.field = field, .cell = cell});
}

void addFrames(Columns& columns)
{
    addFrameField(columns, "file",
                  [](const Profile& p, const Frame& f) -> Cell { return std::string(p.strings[f.file]); });
    addFrameField(columns, "line",
                  [](const Profile&, const Frame& f) -> Cell { return Digits{std::to_string(f.line)}; });
    addFrameField(columns, "function",
                  [](const Profile& p, const Frame& f) -> Cell { return std::string(p.strings[f.function]); });

    const auto place = [](const Report& r, RowId row) {
        return r.node(row).frame ? placeOf(r.profile(), r.node(row).frame) : "";
    };
    const auto source = [](const Report& r, RowId row) {
        const FrameId frame = r.node(row).frame;
        return std::string(frame ? r.profile().strings[r.profile().frames[frame].source] : "");
    };
    const auto lacksFrames = [](const Report& r) {
        return r.view->rows == View::Rows::Blocks && r.options.memoryBy != MemoryBy::Code;
    };
    const auto lacksSource = [](const Report& r) {
        return std::ranges::none_of(r.profile().frames,
                                    [](const Frame& frame) { return static_cast<bool>(frame.source); });
    };
    columns.push_back({.id = "place",
                       .title = "File and line",
                       .text = place,
                       .orderBy = "name",
                       .widthInDigits = 20,
                       .isNumber = false,
                       .stretches = true,
                       .isPointless = lacksFrames});
    columns.push_back({.id = "source",
                       .title = "Source",
                       .text = source,
                       .orderBy = "source",
                       .widthInDigits = 26,
                       .isNumber = false,
                       .stretches = true,
                       .isPointless = lacksSource});
}

} // namespace

std::vector<TableColumn> allColumnsOf(const View& view)
{
    Columns columns;
    addName(columns, view);
    if (!view.ownMeasures.empty()) {
        addOwnMeasures(columns, view);
        return columns;
    }
    addFigures(columns, view, Side::Now);
    addFigures(columns, view, Side::Baseline);
    addShares(columns, view);
    addSets(columns);
    if (view.hasFrames)
        addFrames(columns);
    for (TableColumn& column : changeColumns())
        columns.push_back(std::move(column));
    addMeasures(columns, view, Side::Now);
    addMeasures(columns, view, Side::Baseline);
    columns.push_back(wallChangeColumn());
    columns.push_back({.field = "noise_wall_micros",
                       .cell = [](const Report& r, RowId row) { return numberIfKnown(r.wallChange(row).noiseMicros); },
                       .needs = &wallMeasure(),
                       .needsBaseline = true});
    return columns;
}

} // namespace opscope
