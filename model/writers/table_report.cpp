#include "base/json_writer.h"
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

void writeChange(JsonWriter& json, const Change& change)
{
    json.key("delta_micros").number(change.micros);
    json.key("delta_percent").number(change.percent);
    json.key("noise_micros").number(change.noiseMicros);
    if (change.noiseMicros)
        json.key("within_noise").boolean(change.isWithinNoise());
    else
        json.key("within_noise").null();
    json.key("presence").string(presenceOf(change));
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
    const std::vector<FigureField> fields = figureFields(report);
    JsonWriter json(sink.text);
    json.beginObject();
    json.key("view").string(nameOf(report.view));
    json.key("period").string(report.period);
    json.key("notes").strings(report.notes);
    json.key("rows").beginArray();
    for (const RowId row : report.rows.ids()) {
        const NodeId node = report.rows[row].node;
        json.newLine().beginObject();
        json.key("name").string(report.name(row));
        json.key("depth").integer(report.rows[row].depth);
        for (const FigureField& field : fields) {
            std::string number;
            appendNumber(number, field, node);
            json.key(field.name).raw(number);
        }
        json.key("devices").strings(report.devicesOf(node));
        if (const FrameId id = report.node(row).frame) {
            const Frame& frame = report.profile().frames[id];
            json.key("file").string(report.profile().strings[frame.file]);
            json.key("line").integer(frame.line);
            json.key("function").string(report.profile().strings[frame.function]);
        }
        if (report.baseline)
            writeChange(json, report.change(row));
        json.endObject();
        sink.drain();
    }
    sink.text += '\n';
    json.endArray().endObject();
    sink.text += '\n';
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
