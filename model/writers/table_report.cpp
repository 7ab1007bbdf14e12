#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "writers/writers.h"

#include <fmt/format.h>

/// JSON and CSV, which have the same fields.
namespace opscope {
namespace {

struct FigureField {
    std::string name;
    const Column<NodeId, Figures>* values;
    Scale scale;
    Figure figure;
};

std::vector<FigureField> figureFields(const Report& report)
{
    std::vector<FigureField> fields;
    const auto addSide = [&](std::string_view prefix, const NodeFigures& side) {
        for (const FigureInfo& info : kFigures) {
            fields.push_back({fmt::format("{}{}", prefix, info.field), &side.self, side.scale, info.figure});
            fields.push_back({fmt::format("{}total_{}", prefix, info.field), &side.total, side.scale, info.figure});
        }
    };
    addSide("", report.figures);
    if (report.baseline)
        addSide("baseline_", *report.baseline);
    return fields;
}

/// Exact, unless a mean makes it a fraction that has no end.
void appendNumber(std::string& out, const FigureField& field, NodeId node)
{
    const Figures& figures = (*field.values)[node];
    const std::int64_t perUnit = infoOf(field.figure).unit == Unit::Micros ? field.scale.ticksPerMicro : 1;
    const std::int64_t steps = field.scale.divisor(field.figure) / perUnit;
    if (figures[field.figure] % steps == 0)
        units::appendExactMicros(out, figures[field.figure] / steps, perUnit);
    else
        out += fmt::to_string(field.scale(figures, field.figure));
}

std::string_view presenceOf(const Change& change)
{
    return change.presence == Change::Presence::New    ? "new"
           : change.presence == Change::Presence::Gone ? "gone"
                                                       : "both";
}

std::string orElse(std::optional<double> value, std::string_view absent)
{
    return value ? fmt::to_string(*value) : std::string(absent);
}

template <class Texts>
void appendJsonList(std::string& out, const Texts& texts)
{
    out += '[';
    for (const auto& member : texts) {
        out += out.back() == '[' ? "" : ", ";
        json::appendString(out, member);
    }
    out += ']';
}

/// A spreadsheet would run a cell that starts like a formula, so such a cell gets an apostrophe first.
void appendCsvText(std::string& out, std::string_view raw)
{
    const std::string shown = unicode::printable(raw);
    const std::string_view start = text::trimmed(shown).substr(0, 1);
    out += start.find_first_of("=+-@") == 0 ? "\"'" : "\"";
    out += fmt::to_string(fmt::join(text::split(shown, "\""), "\"\""));
    out += '"';
}

} // namespace

void writeJson(const Report& report, Sink& sink)
{
    std::string& out = sink.text;
    const std::vector<FigureField> fields = figureFields(report);
    out += fmt::format(R"({{"view": "{}", "period": "{}", "notes": )", nameOf(report.view), report.period);
    appendJsonList(out, report.notes);
    out += ", \"rows\": [";
    for (const RowId row : report.rows.ids()) {
        const NodeId node = report.rows[row].node;
        out += row == Report::root() ? "\n{\"name\": " : ",\n{\"name\": ";
        json::appendString(out, report.name(row));
        out.append(", \"depth\": ").append(std::to_string(report.rows[row].depth));
        for (const FigureField& field : fields) {
            out.append(", \"").append(field.name).append("\": ");
            appendNumber(out, field, node);
        }
        appendJsonList(out.append(", \"devices\": "), report.devicesOf(node));
        if (const FrameId id = report.node(row).frame) {
            const Frame& frame = report.profile().frames[id];
            json::appendString(out.append(", \"file\": "), report.profile().strings[frame.file]);
            json::appendString(out.append(fmt::format(R"(, "line": {}, "function": )", frame.line)),
                               report.profile().strings[frame.function]);
        }
        if (report.baseline) {
            const Change change = report.change(row);
            out += fmt::format(
                R"(, "delta_micros": {}, "delta_percent": {}, "noise_micros": {}, "within_noise": {}, "presence": "{}")",
                change.micros, orElse(change.percent, "null"), orElse(change.noiseMicros, "null"),
                change.noiseMicros ? fmt::to_string(change.isWithinNoise()) : "null", presenceOf(change));
        }
        out += '}';
        sink.drain();
    }
    out += "\n]}\n";
}

void writeCsv(const Report& report, Sink& sink)
{
    std::string& out = sink.text;
    const std::vector<FigureField> fields = figureFields(report);
    out += "name,depth";
    for (const FigureField& field : fields)
        out.append(",").append(field.name);
    out += report.baseline ? ",devices,delta_micros,delta_percent,noise_micros,presence\n" : ",devices\n";
    for (const RowId row : report.rows.ids()) {
        const NodeId node = report.rows[row].node;
        appendCsvText(out, report.name(row));
        out.append(",").append(std::to_string(report.rows[row].depth));
        for (const FigureField& field : fields)
            appendNumber(out.append(","), field, node);
        appendCsvText(out.append(","), fmt::to_string(fmt::join(report.devicesOf(node), "|")));
        if (report.baseline) {
            const Change change = report.change(row);
            out += fmt::format(",{},{},{},{}", change.micros, orElse(change.percent, ""),
                               orElse(change.noiseMicros, ""), presenceOf(change));
        }
        out += '\n';
        sink.drain();
    }
}

} // namespace opscope
