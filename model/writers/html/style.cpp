#include "writers/html/style.h"

#include "writers/html/markup.h"

#include <fmt/format.h>

namespace opscope::html {
namespace {

constexpr std::string_view kRules = R"css(
:root { color-scheme: light dark; --text: #1b2130; --muted: #586174; --back: #fff; --panel: #f3f4f7; --rule: #dfe2e8;
  --worse: #b9262b; --better: #0f7245; --amount: #86a8f0; }
@media (prefers-color-scheme: dark) {
  :root { --text: #e6e8ee; --muted: #a3abba; --back: #1a1c22; --panel: #24272f; --rule: #363a44; --worse: #ff8f87;
    --better: #62d39b; --amount: #4f74c4; }
}
body { font: 15px/1.45 system-ui, sans-serif; color: var(--text); background: var(--back); max-width: 80rem;
  margin: 0 auto; padding: 1.5rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; line-height: 1.25; margin: .25rem 0 .5rem; }
h2, summary { font-size: 1rem; font-weight: 600; margin: 1.5rem 0 .5rem; }
summary { cursor: pointer; margin-top: .8rem; }
p { margin: .3rem 0; }
code { background: var(--panel); border-radius: 4px; padding: .1em .4em; font-size: .9em; }
.sheet { display: flex; flex-wrap: wrap; gap: 0 2.5rem; }
main { flex: 1 1 38rem; min-width: 0; }
aside { flex: 0 1 24rem; min-width: 0; }
aside > h2:first-child { margin-top: .6rem; }
.muted, th, .legend, small { color: var(--muted); font-weight: 400; }
small { display: block; font-size: .87rem; }
.worse { color: var(--worse); }
.better { color: var(--better); }
.strong, .warning { font-weight: 600; }
.figures { display: flex; flex-wrap: wrap; gap: .5rem 2rem; margin: .8rem 0; }
.figure { font-size: 1.35rem; font-weight: 600; white-space: nowrap; }
.finding { display: flex; gap: 1rem; border-top: 1px solid var(--rule); padding: .7rem 0; }
.finding > :first-child { flex: 0 0 9.5rem; }
.finding > :nth-child(3) b { white-space: nowrap; }
.finding > :nth-child(2) { flex: 1; min-width: 0; }
.finding > :nth-child(3) { flex: 0 0 11.5rem; }
.scrolls { overflow-x: auto; }
table { border-collapse: collapse; font-size: .92em; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .6rem .15rem 0; text-align: left; vertical-align: middle; }
details th, details td { border-bottom: 1px solid var(--rule); padding-left: .6rem; }
th, .number, .label { white-space: nowrap; }
.number { text-align: right; }
.name { min-width: 18rem; }
.ranking { table-layout: fixed; }
.ranking .label { width: 48%; overflow: hidden; text-overflow: ellipsis; }
.wide, .ranking, .bar, .columns, .timeline { width: 100%; }
.bar { height: 1.4rem; display: block; border-radius: 4px; }
td .bar, .finding .bar { height: .6rem; border-radius: 2px; }
.finding .bar { background: var(--rule); }
.columns { height: 5rem; }
.legend span { white-space: nowrap; margin-right: 1rem; font-size: .87rem; }
.legend svg { width: .8em; height: .8em; margin-right: .35em; }
.timeline { font-size: 11px; min-width: 50rem; }
text { fill: var(--text); }
text.muted { fill: var(--muted); }
line { stroke: var(--rule); }
rect { fill: var(--amount); }
rect.neutral { fill: var(--rule); }
rect.worse { fill: var(--worse); }
rect.better { fill: var(--better); }
rect.quiet { fill-opacity: .3; }
rect.gap { fill: none; stroke: var(--muted); stroke-dasharray: 3 3; }
)css";

} // namespace

std::string styleSheet()
{
    std::string sheet(kRules);
    for (const HueEntry& entry : kHues)
        sheet += fmt::format("rect.{0} {{ fill: #{1:06x}; }} text.{0} {{ fill: #{2:06x}; }}\n", classOf(entry.hue),
                             entry.rgb, labelRgbOn(entry.rgb));
    return sheet;
}

} // namespace opscope::html
