#include "writers/html/summary_html.h"

#include "diagnosis/sections.h"
#include "writers/html/markup.h"

#include <fmt/format.h>

namespace opscope::html {
namespace {

std::string_view colourOf(Activity activity)
{
    constexpr auto kClasses =
        std::to_array<std::string_view>({"hue0", "hue1", "hue2", "hue3", "hue4", "hue5", "hue6", "neutral"});
    return kClasses[static_cast<std::size_t>(activity)];
}

std::string markupOf(const Phrase& phrase)
{
    constexpr auto kClasses = std::to_array<std::string_view>({"", "strong", "muted", "worse", "better", "warning"});
    if (phrase.emphasis == Phrase::Emphasis::None)
        return escaped(phrase.text);
    return fmt::format(R"(<span class="{}">{}</span>)", kClasses[static_cast<std::size_t>(phrase.emphasis)],
                       escaped(phrase.text));
}

std::vector<Part> partsOf(const SplitBars::Bar& bar)
{
    std::vector<Part> parts;
    parts.reserve(bar.parts.size());
    for (const SplitBars::Part& part : bar.parts)
        parts.push_back(
            {part.share, colourOf(part.activity), fmt::format("{} {}", part.title, units::time(part.micros))});
    return parts;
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
            kinds.push_back({0, colourOf(part.activity), part.title});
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
            const char* style = step.isOutlier ? "outlier" : "hue0";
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
        std::string place = card.place.empty() ? "" : fmt::format("<p>In <b>{}</b></p>\n", escaped(card.place));
        if (!finding.place.source.empty())
            place += fmt::format("<p><code>{}</code></p>\n", escaped(finding.place.source));
        return fmt::format("<div class=\"finding\"><p><b>{}</b> <span class=\"muted\">{}</span></p>\n{}<p>{}</p>\n"
                           "<p class=\"muted\">{}</p>\n</div>\n",
                           escaped(finding.title), escaped(card.stake), place, escaped(finding.evidence),
                           escaped(finding.advice));
    }
};

} // namespace

std::string summaryOf(const Summary& summary)
{
    std::string markup;
    for (const Section& section : sectionsOf(summary)) {
        if (!section.title.empty())
            markup += fmt::format("<{0}>{1}</{0}>\n", section.heading == Section::Heading::Headline ? "h1" : "h2",
                                  escaped(section.title));
        for (const Section::Block& block : section.blocks)
            markup += std::visit(BlockAsHtml(), block);
    }
    return markup;
}

} // namespace opscope::html
