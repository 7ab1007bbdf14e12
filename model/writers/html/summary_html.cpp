#include "writers/html/summary_html.h"

#include "base/text.h"
#include "diagnosis/sections.h"
#include "writers/html/markup.h"

#include <fmt/format.h>

namespace opscope::html {
namespace {

std::string markupOf(const Phrase& phrase)
{
    constexpr auto kClasses = std::to_array<std::string_view>({"", "strong", "muted", "worse", "better", "warning"});
    if (phrase.emphasis == Phrase::Emphasis::None)
        return escaped(phrase.shown());
    return fmt::format(R"(<span class="{}">{}</span>)", kClasses[static_cast<std::size_t>(phrase.emphasis)],
                       escaped(phrase.shown()));
}

std::vector<Part> partsOf(const SplitBars::Bar& bar)
{
    std::vector<Part> parts;
    parts.reserve(bar.parts.size());
    for (const SplitBars::Part& part : bar.parts)
        parts.push_back(
            {part.share, classOf(hueOf(part.activity)), fmt::format("{} {}", part.title, units::time(part.micros))});
    return parts;
}

std::string markupOf(const KeyFigure& figure, std::string_view style = {})
{
    std::string markup = fmt::format(R"(<div><span class="figure {}">{}</span>)", style, escaped(figure.value));
    for (const std::string_view line : text::split(figure.caption, "\n"))
        markup += fmt::format("<small>{}</small>", escaped(line));
    return markup + "</div>";
}

struct BlockAsHtml {
    std::string operator()(const Paragraph& paragraph) const
    {
        std::string markup = "<p>";
        for (const Phrase& phrase : paragraph)
            markup += markupOf(phrase);
        return markup + "</p>\n";
    }

    std::string operator()(const Grid& grid) const
    {
        std::string markup = "<div class=\"scrolls\"><table>\n";
        for (const std::vector<Phrase>& row : grid.rows) {
            markup += "<tr>";
            for (std::size_t column = 0; column < row.size(); ++column) {
                const std::string_view ofText = column + 1 < row.size() ? "label" : "";
                markup += fmt::format(R"(<td class="{}">{}</td>)", grid.holdsNumbers(column) ? "number" : ofText,
                                      markupOf(row[column]));
            }
            markup += "</tr>\n";
        }
        return markup + "</table></div>\n";
    }

    std::string operator()(const KeyFigures& key) const
    {
        std::string markup = R"(<div class="figures">)";
        for (const KeyFigure& figure : key.figures)
            markup += markupOf(figure);
        return markup + "</div>\n";
    }

    std::string operator()(const Ranking& ranking) const
    {
        std::string markup = "<table class=\"ranking\">\n";
        for (const Ranking::Entry& entry : ranking.entries) {
            std::string colour = entry.hue ? classOf(*entry.hue) : "";
            if (ranking.isOfChanges)
                colour = entry.micros > 0 ? "worse" : "better";
            markup += fmt::format(
                R"(<tr><td class="label" title="{}">{}</td><td>{}</td><td class="number">{}</td></tr>)",
                escaped(entry.name.text), markupOf(entry.name),
                splitBar({{ranking.barOf(entry), colour, entry.name.shown()}}), escaped(ranking.figureOf(entry)));
        }
        return markup + "</table>\n";
    }

    std::string operator()(const SplitBars& split) const
    {
        constexpr std::size_t kMostBars = 64;
        const SplitBars::Bar& first = split.bars.front();
        if (first.name.empty())
            return splitBar(partsOf(first)) + legend(partsOf(first));
        std::string markup = "<table class=\"wide\">\n";
        for (const SplitBars::Bar& bar : std::span(split.bars).first(std::min(split.bars.size(), kMostBars))) {
            markup += fmt::format(
                "<tr><td class=\"label\">{}</td><td class=\"wide\">{}</td><td class=\"number\">{} {}</td></tr>\n",
                escaped(bar.name), splitBar(partsOf(bar)), units::percent(bar.parts.back().share, 0),
                escaped(bar.parts.back().title));
        }
        std::vector<Part> kinds;
        for (const SplitBars::Part& part : first.parts)
            kinds.push_back({0, classOf(hueOf(part.activity)), part.title});
        markup += "</table>\n" + legend(kinds);
        if (split.bars.size() > kMostBars)
            markup += fmt::format("<p class=\"muted\">And {} more.</p>\n", split.bars.size() - kMostBars);
        return markup;
    }

    std::string operator()(const StepChart& chart) const
    {
        const auto [shortest, longest] = std::ranges::minmax(chart.steps, {}, &StepTime::wallMicros);
        if (chart.steps.size() == 1)
            return fmt::format("<p>Step {} takes {}.</p>\n", longest.number, units::time(longest.wallMicros));
        std::vector<Part> columns;
        columns.reserve(chart.steps.size());
        for (const StepTime& step : chart.steps) {
            const char* style = step.isOutlier ? "worse" : "";
            columns.push_back({step.wallMicros / longest.wallMicros, step.isSteady ? style : "neutral",
                               fmt::format("Step {}: {}{}", step.number, units::time(step.wallMicros),
                                           step.isSteady ? "" : ", start-up")});
        }
        return fmt::format("{}<p>{} take from {} to {}.</p>\n", columnChart(columns),
                           units::counted(std::ssize(chart.steps), "step"), units::time(shortest.wallMicros),
                           units::time(longest.wallMicros));
    }

    std::string operator()(const CommandToCopy& command) const
    {
        return fmt::format("<p><code>{}</code></p>\n", escaped(command.text));
    }

    std::string operator()(const FindingCard& card) const
    {
        const Finding& finding = *card.finding;
        std::string place = escaped(card.place);
        if (!finding.place.source.empty())
            place += fmt::format(" <code>{}</code>", escaped(finding.place.source));
        std::string outcome;
        if (!card.outcome.value.empty())
            outcome = fmt::format(R"(<p><span class="muted">{}</span> <b>{}</b></p>{})", escaped(card.outcome.caption),
                                  escaped(card.outcome.value), splitBar({{card.remainingShare, "", card.stake}}));
        return fmt::format("<div class=\"finding\">{}<div><p><b>{}</b></p>\n<p>{}</p>\n<p>{}</p>\n"
                           "<p class=\"muted\">{}</p></div>\n<div>{}</div></div>\n",
                           markupOf(card.saving, finding.bytesAtStake ? "" : "better"), escaped(finding.title), place,
                           escaped(finding.advice), escaped(finding.evidence), outcome);
    }
};

} // namespace

SummaryMarkup summaryOf(const Summary& summary)
{
    std::map<Section::Place, std::string> markupAt;
    for (const Section& section : sectionsOf(summary)) {
        std::string& markup = markupAt[section.place];
        if (!section.title.empty())
            markup += fmt::format("<{0}>{1}</{0}>\n", section.heading == Section::Heading::Headline ? "h1" : "h2",
                                  escaped(section.title));
        for (const Section::Block& block : section.blocks)
            markup += std::visit(BlockAsHtml(), block);
    }
    using enum Section::Place;
    return {fmt::format("<div class=\"sheet\">\n<main>\n{}</main>\n<aside>\n{}</aside>\n</div>\n", markupAt[Main],
                        markupAt[Side]),
            fmt::format("<h2>{}</h2>\n{}{}", kBackgroundTitle, markupAt[Notes], markupAt[Background])};
}

} // namespace opscope::html
