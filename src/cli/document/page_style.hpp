#pragma once

#include <string_view>

namespace topocoll::cli {

constexpr std::string_view page_style = R"css(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1c2430; --faint: #5d6877; --line: #e1e5ea;
  --first: #2a6fbb; --second: #1b9a82; --part: #e9a23b }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --card: #1b212a; --ink: #e4e8ee; --faint: #98a3b2; --line: #2e3744; --first: #5a9be0 } }
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1240px; padding: 28px 20px; background: var(--page); color: var(--ink);
  font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0 0 4px; font-size: 26px }
h2 { margin: 0 0 8px; font-size: 16px }
p { margin: 2px 0 }
header p, .remark, th, dt, .legend, .name { color: var(--faint) }
.remark { margin: -4px 0 8px; font-size: 13px }
main, dl { display: flex; flex-wrap: wrap; gap: 14px; margin: 14px 0 0 }
section, dl div { padding: 14px 16px; border: 1px solid var(--line); border-radius: 8px; background: var(--card) }
section { flex: 1 1 auto; min-width: 0 }
section.wide { flex-basis: 100% }
section:not(.wide) .remark { width: 0; min-width: 100% }
dl div { flex: 1 1 150px }
dt { font-size: 13px }
dd { margin: 0; font-size: 24px; font-weight: 600 }
.scroll { max-height: 500px; overflow: auto; scrollbar-width: thin }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 12px 4px 0; text-align: left; vertical-align: top; overflow-wrap: normal }
th { position: sticky; top: 0; background: var(--card); font-weight: 500; white-space: nowrap }
td { border-top: 1px solid var(--line) }
#choices td:last-child:not(.bars) { min-width: 380px }
.number { text-align: right; white-space: nowrap }
.bars { width: 22%; min-width: 80px; padding-right: 0; vertical-align: middle }
.bar { height: 10px; min-width: 1px; background: var(--first) }
.bar:not(:only-child) { height: 7px }
.bar + .bar { margin-top: 2px; background: var(--second) }
.bar div { height: 100%; margin-left: auto; background: var(--part) }
.advice { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr)); gap: 4px 24px;
  padding: 8px 0; border-top: 1px solid var(--line) }
pre { margin: 0; padding: 6px 10px; border-radius: 5px; background: var(--page); font-size: 12.5px; white-space: pre-wrap;
  user-select: all }
.sites { display: flex; flex-wrap: wrap; align-items: flex-start; gap: 8px }
.site { padding: 4px 8px 8px; border: 1px solid var(--line); border-radius: 6px; background: var(--page) }
.site .site { background: var(--card) }
.site .site .sites, .dense .sites { gap: 3px }
.dense .site { padding: 3px }
.dense .site .site > .name { display: none }
.name { font-size: 12px }
.leaf { max-width: 160px; padding: 4px 8px; border-radius: 4px; font-size: 11.5px; line-height: 1.3; text-align: center }
.dense .leaf { width: 9px; height: 9px; padding: 0; border-radius: 2px }
.legend { margin-top: 10px; font-size: 13px }
.legend i { display: inline-block; width: 120px; height: 10px; margin: 0 6px; border-radius: 2px;
  background: linear-gradient(to right, hsl(211 64% 88%), hsl(211 64% 32%)) }
@media print { .scroll { max-height: none } * { print-color-adjust: exact } }
)css";

}  // namespace topocoll::cli
