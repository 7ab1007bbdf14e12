/// Writes a `Table` in three ways: as JSON, as CSV, and as a grid of text.

#include "base/json_writer.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "query/tables/table.h"
#include "writers/writers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace opscope {
namespace {

struct JsonCell {
    JsonWriter& json;

    void operator()(Absent) const {}
    void operator()(NotRecorded) const { json.null(); }
    void operator()(const Digits& digits) const { json.raw(digits.text); }
    void operator()(double number) const { json.number(number); }
    void operator()(bool truth) const { json.boolean(truth); }
    void operator()(Keyword word) const { json.string(word.text); }
    void operator()(const std::string& text) const { json.string(text); }
    void operator()(const std::vector<std::string_view>& texts) const { json.strings(texts); }
};

struct CsvCell {
    std::string& out;

    void operator()(Absent) const {}
    void operator()(NotRecorded) const {}
    void operator()(const Digits& digits) const { out += digits.text; }
    void operator()(double number) const { out += fmt::to_string(number); }
    void operator()(bool truth) const { out += truth ? "true" : "false"; }
    void operator()(Keyword word) const { out += word.text; }
    void operator()(const std::vector<std::string_view>& texts) const
    {
        (*this)(fmt::to_string(fmt::join(texts, "|")));
    }
    void operator()(const std::string& text) const { appendCsvText(out, text); }
};

using GridLine = std::vector<std::string>;

/// Returns the cells of the titles and of each row. The name goes last, where its length pushes nothing out of line.
std::vector<GridLine> gridOf(const Table& table)
{
    const Report& report = table.report;
    const std::span<const TableColumn> others = std::span(table.columns).subspan(1);
    std::vector<GridLine> lines(1);
    for (const TableColumn& column : others)
        lines[0].push_back(column.title);
    lines[0].push_back(table.columns[0].title);

    for (RowId row(1); row.index < report.rows.size(); ++row.index) {
        GridLine& line = lines.emplace_back();
        for (const TableColumn& column : others)
            line.push_back(unicode::printable(column.text(report, row)));
        const std::string indent(std::size_t{2} * (report.rows[row].depth - 1), ' ');
        line.push_back(indent + unicode::printable(table.columns[0].text(report, row)));
    }
    return lines;
}

} // namespace

void appendCsvText(std::string& out, std::string_view text)
{
    const std::string shown = unicode::printable(text);
    const bool looksLikeFormula = text::trimmed(shown).find_first_of("=+-@") == 0;
    out += looksLikeFormula ? "\"'" : "\"";
    out += fmt::to_string(fmt::join(text::split(shown, "\""), "\"\""));
    out += '"';
}

void writePrediction(const Prediction& prediction, JsonWriter& json)
{
    json.key("predicted_wall_micros").number(prediction.predictedMicros);
    if (prediction.nextOwner.empty()) {
        json.key("predicted_bound_by").null().key("predicted_top_owner").null();
        return;
    }
    json.key("predicted_bound_by").string(keyOf(boundOf(prediction.split)));
    json.key("predicted_top_owner").string(prediction.nextOwner);
}

void writeJson(const Report& report, Sink& sink)
{
    const Table table(report, Table::Reader::Program);
    JsonWriter json(sink.text);
    json.beginObject();
    json.key("view").string(report.view->name);
    json.key("period").string(report.period);
    json.key("notes").strings(report.notes);
    for (const MeasuredTree::Fact& fact : report.facts) {
        json.key(fact.key);
        if (fact.number)
            json.integer(*fact.number);
        else if (fact.text.empty())
            json.null();
        else
            json.string(fact.text);
    }
    if (report.prediction) {
        json.key("wall_micros").number(report.prediction->recordedMicros);
        writePrediction(*report.prediction, json);
    }
    json.key("rows").beginArray();
    for (const RowId row : report.rows.ids()) {
        json.newLine().beginObject();
        for (const TableColumn& column : table.columns) {
            const Cell cell = column.cell(report, row);
            if (!std::holds_alternative<Absent>(cell))
                std::visit(JsonCell{json.key(column.field)}, cell);
        }
        json.endObject();
        sink.drain();
    }
    sink.text += '\n';
    json.endArray().endObject();
    sink.text += '\n';
}

void writeCsv(const Report& report, Sink& sink)
{
    const Table table(report, Table::Reader::Program);
    // Each cell is followed by a comma, and the last of those then becomes the end of the line.
    for (const TableColumn& column : table.columns)
        sink.text.append(column.field).append(",");
    sink.text.back() = '\n';
    for (const RowId row : report.rows.ids()) {
        for (const TableColumn& column : table.columns) {
            std::visit(CsvCell{sink.text}, column.cell(report, row));
            sink.text += ',';
        }
        sink.text.back() = '\n';
        sink.drain();
    }
}

void writeGrid(const Report& report, Sink& sink)
{
    const Table table(report, Table::Reader::Person);
    const std::vector<GridLine> lines = gridOf(table);
    std::vector<std::size_t> widths(table.columns.size() - 1);
    for (const GridLine& line : lines) {
        for (std::size_t i = 0; i < widths.size(); ++i)
            widths[i] = std::max(widths[i], unicode::characterCount(line[i]));
    }

    sink.text += unicode::printable(describeWhole(report)) + '\n';
    for (const GridLine& line : lines) {
        for (std::size_t i = 0; i < widths.size(); ++i) {
            const std::string padding(widths[i] - unicode::characterCount(line[i]), ' ');
            sink.text += table.columns[i + 1].isNumber ? padding + line[i] : line[i] + padding;
            sink.text += "  ";
        }
        sink.text += line.back() + '\n';
        sink.drain();
    }
}

} // namespace opscope
