/// Writes the report as one HTML file that needs neither a network nor scripts.

#include "base/text.h"
#include "base/unicode.h"
#include "base/words.h"
#include "command/option_table.h"
#include "compare/differences.h"
#include "diagnosis/full_report.h"
#include "diagnosis/summary_wording.h"
#include "query/tables/table.h"
#include "writers/html/markup.h"
#include "writers/html/style.h"
#include "writers/html/summary_html.h"
#include "writers/html/timeline_svg.h"
#include "writers/writers.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace opscope {
namespace {

using html::escaped;

class HtmlReport {
public:
    HtmlReport(const FullReport& report, Sink& sink)
        : m_report(report), m_profile(report.question.index->profile()), m_out(sink.text)
    {
    }

    void write()
    {
        writeHead();
        const html::SummaryMarkup summary =
            m_report.summary ? html::summaryOf(*m_report.summary) : html::SummaryMarkup();
        const std::int64_t noteCount = std::ssize(notesOf(m_report.question));
        element("p",
                describeRecording(m_profile) +
                    (noteCount > 0 ? fmt::format(" \u00b7 {} at the end", units::counted(noteCount, "note")) : ""),
                "muted");
        m_out += summary.sheet;
        if (m_report.timeline)
            m_out += html::pictureOf(*m_report.timeline);
        element("h2", "Tables");
        for (const FullReport::TopTable& table : m_report.tables)
            writeTable(table, m_report.leadsWithOwnView && &table == m_report.tables.data());
        m_out += summary.background;
        if (!m_report.summary)
            writeSources();
        m_out += "</body>\n</html>\n";
    }

private:
    /// Appends formatted markup without escaping it. Text from a profile must go through `escaped` first.
    template <class... Arguments>
    void markup(fmt::format_string<Arguments...> format, Arguments&&... arguments)
    {
        fmt::format_to(std::back_inserter(m_out), format, std::forward<Arguments>(arguments)...);
    }

    void element(std::string_view tag, std::string_view text, std::string_view style = {})
    {
        if (style.empty())
            markup("<{0}>{1}</{0}>\n", tag, escaped(text));
        else
            markup("<{0} class=\"{2}\">{1}</{0}>\n", tag, escaped(text), style);
    }

    void writeHead()
    {
        m_out +=
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n";
        element("title",
                fmt::format("{} - opscope", m_profile.files.empty() ? "" : text::baseName(m_profile.files.front())));
        markup("<style>{}</style>\n</head>\n<body>\n", html::styleSheet());
    }

    /// Says which files the report is about, and lists their notes. A summary says that too, but a reduced job has
    /// none.
    void writeSources()
    {
        element("p", fmt::format("Recording: {} ({})", describeFiles(m_profile), m_profile.producer), "muted");
        if (const IndexPtr& baseline = m_report.question.baseline)
            element("p", "Baseline: " + describeFiles(baseline->profile()), "muted");
        else if (m_report.question.compares())
            element("p", "Baseline: another step or device of the same recording", "muted");
        for (const std::string& note : notesOf(m_report.question))
            element("p", "Note: " + note, "muted");
    }

    void writeTable(const FullReport::TopTable& top, bool isOwnView)
    {
        constexpr std::size_t kMostCellCharacters = 140;
        constexpr double kIndentEm = 0.8;
        const Report& report = top.report;
        const Table table(report, Table::Reader::Person);
        markup("<details{}>\n", isOwnView || &top == m_report.tables.data() ? " open" : "");
        element("summary", absl::StrReplaceAll(std::string(report.view->title), {{"&", ""}}));
        element("p",
                fmt::format("{}. The top {} of {}.", describeWhole(report), top.rows.size(),
                            units::counted(std::ssize(report.rows) - 1, "row")),
                "muted");
        if (isOwnView) {
            Options filter = report.options;
            filter.output = {};
            element("p", fmt::format("Filter: {} {}", report.view->name, joinWords(wordsOf(filter, report.view))),
                    "muted");
        }
        m_out += "<div class=\"scrolls\"><table>\n<tr>";
        for (const TableColumn& column : table.columns)
            element("th", column.title, column.isNumber ? "number" : "");
        m_out += "</tr>\n";
        for (const RowId row : top.rows) {
            const auto cellOf = [&](const TableColumn& column) {
                return escaped(unicode::shortened(column.text(report, row), kMostCellCharacters));
            };
            markup(R"(<tr><td class="name" style="padding-left:{:.1f}em" title="{}">{}</td>)",
                   kIndentEm * report.rows[row].depth, escaped(report.name(row)), cellOf(table.columns.front()));
            for (const TableColumn& column : std::span(table.columns).subspan(1))
                markup(R"(<td class="{}">{}</td>)", column.isNumber ? "number" : "label", cellOf(column));
            m_out += "</tr>\n";
        }
        m_out += "</table></div>\n</details>\n";
    }

    const FullReport& m_report;
    const Profile& m_profile;
    std::string& m_out;
};

} // namespace

void writeHtml(const FullReport& report, Sink& sink)
{
    HtmlReport(report, sink).write();
}

} // namespace opscope
