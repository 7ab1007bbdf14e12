/// One HTML file that needs neither a network nor scripts.

#include "base/text.h"
#include "base/unicode.h"
#include "base/words.h"
#include "command/option_table.h"
#include "diagnosis/full_report.h"
#include "diagnosis/summary_wording.h"
#include "query/tables/table.h"
#include "writers/html/markup.h"
#include "writers/html/style.h"
#include "writers/writers.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace opscope {
namespace {

using html::escaped;
using html::Part;

std::string_view colourOf(Activity activity)
{
    constexpr auto kClasses =
        std::to_array<std::string_view>({"hue0", "hue1", "hue2", "hue3", "hue4", "hue5", "hue6", "neutral"});
    return kClasses[static_cast<std::size_t>(activity)];
}

std::string_view inkOf(double worsening)
{
    if (worsening == 0)
        return "";
    return worsening > 0 ? "worse" : "better";
}

class HtmlReport {
public:
    HtmlReport(const FullReport& report, Sink& sink)
        : m_report(report), m_profile(report.question.index->profile()), m_out(sink.text)
    {
    }

    void write()
    {
        writeHead();
        if (m_report.summary)
            writeSummary(*m_report.summary);
        element("h2", "Tables");
        for (const FullReport::TopTable& table : m_report.tables)
            writeTable(table, m_report.leadsWithOwnView && &table == m_report.tables.data());
        m_out += "</body>\n</html>\n";
    }

private:
    /// Text from a profile must go through `escaped` before it is given to this.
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
        markup("<style>{}</style>\n</head>\n<body>\n", html::kStyle);
        element("p", fmt::format("Recording: {} ({})", describeFiles(m_profile), m_profile.producer), "muted");
        if (const IndexPtr& baseline = m_report.question.baseline)
            element("p", "Baseline: " + describeFiles(baseline->profile()), "muted");
        else if (m_report.question.compares())
            element("p", "Baseline: another step or device of the same recording", "muted");
        for (const std::string& note : m_report.question.notes())
            element("p", "Note: " + note, "muted");
    }

    void writeSummary(const Summary& summary)
    {
        if (m_profile.runs.size() == 0) {
            element("h1", summary.peakBytes ? "Peak memory is " + describePeak(summary) : "No times were recorded.");
            return writeFindings(summary);
        }
        if (summary.change)
            writeChange(summary);
        writeVerdict(summary);
        writeFindings(summary);
        writeSteps(summary);
        writeAccelerators(summary);
    }

    void writeChange(const Summary& summary)
    {
        element("h1", describeWallChange(summary));
        m_out += "<div class=\"scrolls\"><table>\n<tr><th></th><th class=\"number\">Baseline</th><th "
                 "class=\"number\">This run</th><th>Change</th></tr>\n";
        for (const ComparedFigure& figure : summary.sides.figures) {
            m_out += "<tr>";
            element("td", figure.title, "label");
            element("td", figure.describe(figure.before), "number");
            element("td", figure.describe(figure.now), "number");
            element("td", figure.describeChange(), fmt::format("label {}", inkOf(figure.worsening())));
            m_out += "</tr>\n";
        }
        m_out += "</table></div>\n";
        element("p", describeChange(summary), "muted");
        for (const auto& [title, list] : wallChangeLists(summary)) {
            element("h2", title);
            m_out += "<table>\n";
            for (const Ranked& entry : *list) {
                markup("<tr><td class=\"number {}\">{}</td><td>{}</td></tr>\n", inkOf(entry.micros),
                       units::signedTime(entry.micros), escaped(entry.name));
            }
            m_out += "</table>\n";
        }
    }

    void writeVerdict(const Summary& summary)
    {
        element(summary.change ? "h2" : "h1", describeVerdict(summary));
        std::vector<Part> parts;
        for (const ActivityName& name : kActivities) {
            if (const double micros = summary.split[name.activity]; micros > 0)
                parts.push_back({micros / summary.perStep(summary.wall), colourOf(name.activity),
                                 fmt::format("{} {}", titleOf(name, m_profile), units::time(micros))});
        }
        m_out += html::splitBar(parts) + html::legend(parts);
        element("p", fmt::format("Wall time {}, CPU time {}, accelerator time {} ({}).",
                                 units::time(summary.perStep(summary.wall)), timeIfRecorded(summary.cpuMicros),
                                 timeIfRecorded(summary.acceleratorMicros), summary.period));
        if (summary.peakBytes)
            element("p", fmt::format("Peak memory is {}.", describePeak(summary)));
        if (summary.prediction)
            element("p", describe(*summary.prediction));
    }

    void writeFindings(const Summary& summary)
    {
        element("h2", "Findings");
        if (summary.findings.empty())
            element("p", "None of the checks found a problem.", "muted");
        for (const Finding& finding : summary.findings) {
            markup("<div class=\"finding\"><p><b>{}</b> <span class=\"muted\">{}{}</span></p>\n",
                   escaped(finding.title), finding.bytesAtStake ? "" : "saves ",
                   escaped(describeStake(summary, finding)));
            if (!finding.frame.empty())
                markup("<p>In <b>{}</b></p>\n", escaped(finding.frame));
            element("p", finding.evidence);
            element("p", finding.advice, "muted");
            m_out += "</div>\n";
        }
        if (predictsSavings(summary) || summary.prediction)
            element("p", describePredictionLimits(m_profile), "muted");
    }

    void writeSteps(const Summary& summary)
    {
        if (summary.steps.size() < 2)
            return;
        const auto [shortest, longest] = std::ranges::minmax(summary.steps, {}, &StepTime::wallMicros);
        std::vector<Part> columns;
        columns.reserve(summary.steps.size());
        for (const StepTime& step : summary.steps)
            columns.push_back({step.wallMicros / longest.wallMicros, step.isOutlier ? "outlier" : "hue0",
                               fmt::format("Step {}: {}", step.number, units::time(step.wallMicros))});
        element("h2", "Step times");
        m_out += html::columnChart(columns);
        element("p",
                fmt::format("{} take from {} to {}. {}", units::counted(std::ssize(summary.steps), "step"),
                            units::time(shortest.wallMicros), units::time(longest.wallMicros), describeSteps(summary)),
                "muted");
        for (const StepsOfKind& steps : summary.stepKinds)
            element("p", describe(steps));
    }

    void writeAccelerators(const Summary& summary)
    {
        constexpr std::size_t kMostBars = 64;
        if (summary.accelerators.empty())
            return;
        const std::vector<Part> kinds{{0, colourOf(Activity::DeviceCompute), "compute"},
                                      {0, colourOf(Activity::Copy), "copies"},
                                      {0, colourOf(Activity::Communication), "communication"},
                                      {0, "neutral", "idle"}};
        element("h2", "Wall time of accelerators");
        m_out += "<table class=\"wide\">\n";
        for (const AcceleratorUse& use :
             std::span(summary.accelerators).first(std::min(summary.accelerators.size(), kMostBars))) {
            std::vector<Part> parts;
            for (const Ticks ticks : {use.compute, use.copies, use.communication, use.idle}) {
                const Part& kind = kinds[parts.size()];
                parts.push_back({use.share(ticks), kind.colour,
                                 fmt::format("{} {}", kind.title, units::time(use.microsPerStep(m_profile, ticks)))});
            }
            markup("<tr><td class=\"label\">{}</td><td class=\"wide\">{}</td><td class=\"number\">{} idle</td></tr>\n",
                   escaped(m_profile.strings[use.name]), html::splitBar(parts), units::percent(use.share(use.idle), 0));
        }
        m_out += "</table>\n" + html::legend(kinds);
        if (summary.accelerators.size() > kMostBars)
            element("p", fmt::format("And {} more.", summary.accelerators.size() - kMostBars), "muted");
        if (!summary.slowestRank.empty())
            element("p",
                    fmt::format("The others wait for {}: {}.", summary.slowestRank, summary.straggler->evidence()));
        element("p", describeUtilisation(summary));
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
