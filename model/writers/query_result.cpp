/// Writes the rows of an SQL query as they come, so that a result of any size takes little memory.

#include "base/json_writer.h"
#include "base/unicode.h"
#include "sql/statement.h"
#include "writers/writers.h"

namespace opscope {
namespace {

/// Lines a result up in columns, a page of rows at a time. A column only ever grows wider.
class ResultGrid {
public:
    ResultGrid(const std::vector<ResultColumn>& columns, Sink& sink)
        : m_sink(sink), m_widths(columns.size()), m_holdsText(columns.size())
    {
        for (const ResultColumn& column : columns)
            addText(column.name);
    }

    void add(const SqlValue& value)
    {
        constexpr std::size_t kPageBytes = std::size_t{1} << 20;
        if (std::holds_alternative<std::string_view>(value))
            m_holdsText[m_cells.size() % m_widths.size()] = true;
        addText(textOfValue(value));
        if (m_pendingBytes > kPageBytes && m_cells.size() % m_widths.size() == 0)
            writePage();
    }

    void writePage()
    {
        for (std::size_t position = 0; position < m_cells.size(); ++position) {
            const std::size_t column = position % m_widths.size();
            const bool endsLine = column + 1 == m_widths.size();
            const std::string& cell = m_cells[position];
            const std::size_t padding = m_widths[column] - std::min(m_widths[column], unicode::characterCount(cell));
            m_sink.text.append(m_holdsText[column] ? 0 : padding, ' ').append(cell);
            m_sink.text.append(m_holdsText[column] && !endsLine ? padding : 0, ' ').append(endsLine ? "\n" : "  ");
            m_sink.drain();
        }
        m_cells.clear();
        m_pendingBytes = 0;
    }

private:
    void addText(std::string_view text)
    {
        // A longer text is written whole, and pushes the rest of its own line aside.
        constexpr std::size_t kMostCharacters = 100;
        std::size_t& width = m_widths[m_cells.size() % m_widths.size()];
        const std::string& cell = m_cells.emplace_back(unicode::printable(text));
        width = std::max(width, std::min(unicode::characterCount(cell), kMostCharacters));
        m_pendingBytes += cell.size() + 1;
    }

    Sink& m_sink;
    std::vector<std::size_t> m_widths;
    std::vector<bool> m_holdsText;
    std::vector<std::string> m_cells;
    std::size_t m_pendingBytes = 0;
};

} // namespace

void writeResultAsText(SqlStatement& statement, Sink& sink)
{
    ResultGrid grid(statement.columns(), sink);
    while (statement.next()) {
        for (std::size_t column = 0; column < statement.columns().size(); ++column)
            grid.add(statement.value(column));
    }
    grid.writePage();
}

void writeResultAsCsv(SqlStatement& statement, Sink& sink)
{
    // Each cell is followed by a comma, and the last of those then becomes the end of the line.
    for (const ResultColumn& column : statement.columns()) {
        appendCsvText(sink.text, column.name);
        sink.text += ',';
    }
    sink.text.back() = '\n';
    while (statement.next()) {
        for (std::size_t column = 0; column < statement.columns().size(); ++column) {
            const SqlValue value = statement.value(column);
            if (const auto* text = std::get_if<std::string_view>(&value))
                appendCsvText(sink.text, *text);
            else if (!std::holds_alternative<SqlNull>(value))
                sink.text += textOfValue(value);
            sink.text += ',';
        }
        sink.text.back() = '\n';
        sink.drain();
    }
}

void writeResultAsJson(SqlStatement& statement, const std::vector<std::string>& notes, Sink& sink)
{
    JsonWriter json(sink.text);
    json.beginObject().key("columns").beginArray();
    for (const ResultColumn& column : statement.columns())
        json.string(column.name);
    json.endArray().key("notes").strings(notes).key("rows").beginArray();
    while (statement.next()) {
        json.newLine().beginObject();
        for (std::size_t column = 0; column < statement.columns().size(); ++column) {
            const SqlValue value = statement.value(column);
            const auto* real = std::get_if<double>(&value);
            json.key(statement.columns()[column].name);
            if (const auto* text = std::get_if<std::string_view>(&value))
                json.string(*text);
            else if (std::holds_alternative<SqlNull>(value) || (real != nullptr && !std::isfinite(*real)))
                json.null();
            else
                json.raw(textOfValue(value));
        }
        json.endObject();
        sink.drain();
    }
    sink.text += '\n';
    json.endArray().endObject();
    sink.text += '\n';
}

} // namespace opscope
