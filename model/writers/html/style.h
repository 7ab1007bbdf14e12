#pragma once

#include <string_view>

namespace opscope::html {

/// The style sheet of the HTML report gives its fills the hues of the window's Summary.
inline constexpr std::string_view kStyle = R"css(
:root { color-scheme: light dark; --text: #1d2329; --muted: #5d6872; --back: #fff; --rule: #dde1e5; --card: #fdf5e6;
  --worse: #b3261e; --better: #1b7a3d; --light: 68%; }
@media (prefers-color-scheme: dark) {
  :root { --text: #e3e6e9; --muted: #9aa4ad; --back: #1b1e21; --rule: #3a4046; --card: #332d20; --worse: #f28b82;
    --better: #81c995; --light: 45%; }
}
body { font: 15px/1.45 system-ui, sans-serif; color: var(--text); background: var(--back); max-width: 72rem;
  margin: 0 auto; padding: 1.5rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin: .75rem 0; }
h2, summary { font-size: 1.1rem; font-weight: 600; margin: 1.6rem 0 .4rem; }
summary { cursor: pointer; margin-top: .8rem; }
p { margin: .35rem 0; }
.muted, th, .legend { color: var(--muted); font-weight: 400; }
.worse { color: var(--worse); }
.better { color: var(--better); }
.strong, .warning { font-weight: 600; }
.finding { background: var(--card); border-radius: 6px; padding: .5rem .9rem; margin: .5rem 0; }
.scrolls { overflow-x: auto; }
table { border-collapse: collapse; font-size: .92em; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .6rem; text-align: left; border-bottom: 1px solid var(--rule); vertical-align: top; }
th, .number, .label { white-space: nowrap; }
.number { text-align: right; }
.name { min-width: 18rem; }
.wide, .bar, .columns { width: 100%; }
.bar { height: 1.2rem; display: block; }
.columns { height: 6rem; border-bottom: 1px solid var(--rule); }
.legend span { white-space: nowrap; margin-right: 1rem; }
.legend svg { width: .8em; height: .8em; margin-right: .35em; }
rect { fill: hsl(var(--hue, 210) 55% var(--light)); }
.hue1 { --hue: 290; } .hue2, .outlier { --hue: 40; } .hue3 { --hue: 170; } .hue4 { --hue: 110; } .hue5 { --hue: 65; }
.hue6 { --hue: 0; } rect.neutral { fill: var(--rule); }
)css";

} // namespace opscope::html
