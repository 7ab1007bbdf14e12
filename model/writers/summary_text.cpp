// Renders the summary's sections as text.
#include "base/unicode.h"
#include "diagnosis/sections.h"
#include "writers/writers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace opscope {
namespace {

class SectionsAsText {
public:
    explicit SectionsAsText(std::string& out) : m_out(out) {}

    void write(const Section& section)
    {
        if (!m_out.empty())
            m_out += '\n';
        m_indent = "";
        if (!section.title.empty()) {
            line(section.title);
            m_indent = "  ";
        }
        for (const Section::Block& block : section.blocks)
            std::visit(*this, block);
    }

    void operator()(const Paragraph& paragraph)
    {
        std::string words;
        for (const Phrase& phrase : paragraph)
            words += phrase.text;
        line(words);
    }

    void operator()(const Grid& grid)
    {
        std::vector<std::size_t> widths(grid.rows.front().size());
        for (const std::vector<Phrase>& row : grid.rows) {
            for (std::size_t column = 0; column < row.size(); ++column)
                widths[column] = std::max(widths[column], unicode::characterCount(row[column].text));
        }
        for (const std::vector<Phrase>& row : grid.rows) {
            std::string cells;
            for (std::size_t column = 0; column < row.size(); ++column) {
                const std::string padding(widths[column] - unicode::characterCount(row[column].text), ' ');
                cells += grid.holdsNumbers(column) ? padding + row[column].text : row[column].text + padding;
                cells += "  ";
            }
            line(cells.substr(0, cells.find_last_not_of(' ') + 1));
        }
    }

    void operator()(const KeyFigures& /*figures*/) {}

    void operator()(const Ranking& ranking)
    {
        Grid grid{0, ranking.isOfChanges ? 1U : 2U};
        for (const Ranking::Entry& entry : ranking.entries) {
            if (ranking.isOfChanges)
                grid.rows.push_back({{units::signedTime(entry.micros)}, entry.name});
            else
                grid.rows.push_back({{units::time(entry.micros)}, {units::percent(entry.share)}, entry.name});
        }
        (*this)(grid);
    }

    void operator()(const SplitBars& split)
    {
        for (const SplitBars::Bar& bar : split.bars) {
            std::vector<std::string> parts;
            for (const SplitBars::Part& part : bar.parts) {
                if (bar.name.empty())
                    line(fmt::format("{:>10} {:>6}  {}", units::time(part.micros), units::percent(part.share),
                                     part.title));
                else
                    parts.push_back(
                        fmt::format("{} {} ({})", part.title, units::time(part.micros), units::percent(part.share)));
            }
            if (!parts.empty())
                line(fmt::format("{}: {}", bar.name, fmt::join(parts, ", ")));
        }
    }

    void operator()(const StepChart& chart)
    {
        constexpr std::size_t kMostListed = 12;
        for (std::size_t i = 0; i < chart.steps.size(); ++i) {
            const StepTime& step = chart.steps[i];
            const char* remark = step.isOutlier ? ", an outlier" : "";
            if (i < kMostListed || step.isOutlier)
                line(fmt::format("{:>10}  step {}{}", units::time(step.wallMicros), step.number,
                                 step.isSteady ? remark : ", start-up"));
        }
        if (chart.steps.size() > kMostListed)
            line("Of the later steps only outliers are listed; -output json has all.");
    }

    void operator()(const CommandToCopy& command) { line("  " + command.text); }

    void operator()(const FindingCard& card)
    {
        const Finding& finding = *card.finding;
        line(fmt::format("{}. {} ({})", ++m_findingCount, finding.title, card.stake));
        if (!card.place.empty())
            line("   In " + card.place);
        if (!finding.place.source.empty())
            line("       " + finding.place.source);
        line("   " + finding.evidence);
        line("   " + finding.advice);
        line("   See: " + commandOf(finding.link));
    }

private:
    void line(std::string_view words) { m_out.append(m_indent).append(unicode::printable(words)).append("\n"); }

    std::string& m_out;
    std::string_view m_indent;
    int m_findingCount = 0;
};

} // namespace

void writeSummaryText(const Summary& summary, Sink& sink)
{
    SectionsAsText text(sink.text);
    for (const Section& section : sectionsOf(summary))
        text.write(section);
}

} // namespace opscope
