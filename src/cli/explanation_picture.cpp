#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include <fmt/format.h>

#include "cli/explanation.hpp"
#include "topology/input_error.hpp"
#include "topology/views/dot.hpp"
#include "topology/views/view.hpp"

// One ring of the machine for each round, with that round's messages as chords. Lengths are in inches.
namespace topocoll::cli {
namespace {

constexpr int most_dots = 48;
constexpr int most_panels = 12;
constexpr int panels_in_row = 4;
constexpr std::array group_colours{"#a6cee3", "#b2df8a", "#fdbf6f", "#cab2d6", "#fb9a99", "#ffff99", "#d9d9d9"};

struct Reach {
  const char* words;
  const char* colour;
};
constexpr std::array<Reach, 3> reaches{
    {{"within a node", "#888888"}, {"within a group", "#1f78b4"}, {"between groups", "#e31a1c"}}};

const Reach& reach_between(const Place& a, const Place& b) {
  return reaches[a.group != b.group ? 2 : (a.node != b.node ? 1 : 0)];
}

/// What a circle of the ring stands for: a rank or, where there are too many, a node or a group.
struct Dot {
  std::string label;
  Place place;
  double turn;  // clockwise from the top, with gaps between nodes and wider ones between groups
};

struct Ring {
  std::string_view unit = "rank";
  std::vector<Dot> dots;
  std::vector<int> dot_of_rank;
  double turns = 0;

  Ring(const Explanation& explanation, const JobMap::Description& names) : dot_of_rank(explanation.places.size()) {
    const Lineup& lineup = explanation.placement.by_place();
    if (explanation.placement.size() > most_dots && lineup.census(Level::node).domains > 1) unit = "node";
    if (lineup.census(Level::node).domains > 2 * most_dots && lineup.census(Level::group).domains > 1) unit = "group";
    for (const int rank : lineup.hierarchy().ranks()) {
      const Place& place = explanation.places[rank];
      const bool new_group = dots.empty() || dots.back().place.group != place.group;
      const bool new_node = new_group || dots.back().place.node != place.node;
      if (unit == "rank") add(std::to_string(rank), place, (new_node ? 0.5 : 0) + (new_group ? 0.7 : 0));
      if (unit == "node" && new_node) add(std::to_string(place.node), place, new_group ? 0.7 : 0);
      if (unit == "group" && new_group) add(names.groups[place.group], place, 0.5);
      dot_of_rank[rank] = static_cast<int>(dots.size()) - 1;
    }
  }

  void add(std::string label, const Place& place, double gap) {
    dots.push_back({std::move(label), place, turns + gap});
    turns += gap + 1;
  }

  double radius() const { return std::max(1.1, 0.3 * turns / (2 * std::numbers::pi)); }
};

struct Panel {
  int first_round = 0;
  int last_round = 0;
  MessageCount total;
  std::map<std::pair<int, int>, std::size_t> chords;  // bytes from dot to dot
};

std::vector<Panel> panels_of(const Execution& execution, const Ring& ring) {
  const std::vector<int> rounds = effective_rounds(execution);
  const int last = rounds.empty() ? 0 : std::ranges::max(rounds);
  const int per_panel = std::max((last + most_panels - 1) / most_panels, 1);
  std::vector<Panel> panels;
  for (int first = 1; first <= std::max(last, 1); first += per_panel)
    panels.push_back({first, std::min(first + per_panel - 1, last), {}, {}});
  for (const StepId send : execution.order())
    for (const StepId arrival : execution.partners_of(send)) {
      Panel& panel = panels[(rounds[execution.number_of(send)] - 1) / per_panel];
      const std::size_t bytes = step_at(execution.schedules(), send).bytes();
      const std::pair ends(ring.dot_of_rank[send.rank], ring.dot_of_rank[arrival.rank]);
      panel.total.add(bytes);
      if (ends.first != ends.second) panel.chords[ends] += bytes;
    }
  return panels;
}

std::string panel_as_dot(const Panel& panel, int index, const Ring& ring, std::size_t widest) {
  const double pitch = 2 * ring.radius() + 1;
  const int row = index / panels_in_row;
  const double x = index % panels_in_row * pitch;
  const double y = -row * (pitch + 0.3);
  const std::string rounds = panel.last_round > panel.first_round
                                 ? fmt::format("rounds {} to {}", panel.first_round, panel.last_round)
                                 : fmt::format("round {}", panel.first_round);
  std::string text = fmt::format(
      "title{} [shape=plain, style=\"\", fixedsize=false, fontsize=12, pos=\"{:.2f},{:.2f}!\", "
      "label=<<b>{}</b>: {}, {}>];\n",
      index, x, y + ring.radius() + 0.4, rounds, counted(panel.total.messages, "message"),
      about_bytes(panel.total.bytes));
  for (int number = 0; const Dot& dot : ring.dots) {
    const double angle = 2 * std::numbers::pi * dot.turn / ring.turns;
    text += fmt::format("p{}_{} [pos=\"{:.2f},{:.2f}!\", fillcolor=\"{}\", label=<{}>];\n", index, number++,
                        x + ring.radius() * std::sin(angle), y + ring.radius() * std::cos(angle),
                        group_colours[dot.place.group % group_colours.size()], dot_text(dot.label, 6));
  }
  for (const auto& [ends, bytes] : panel.chords)
    text += fmt::format("p{0}_{1} -> p{0}_{2} [color=\"{3}b0\", penwidth={4:.1f}];\n", index, ends.first, ends.second,
                        reach_between(ring.dots[ends.first].place, ring.dots[ends.second].place).colour,
                        0.6 + 1.6 * static_cast<double>(bytes) / static_cast<double>(widest));
  return text;
}

}  // namespace

std::string explanation_as_dot(const Explanation& explanation, const JobMap::Description& names) {
  const auto chosen = std::ranges::find(explanation.candidates, true, &Explanation::Candidate::chosen);
  if (chosen == explanation.candidates.end()) throw InputError("native has no schedule to draw");
  const auto schedules = explanation.schedules(*chosen);
  if (!schedules) throw InputError("the schedule is too long to draw; try fewer ranks or a smaller size");

  const Ring ring(explanation, names);
  const std::vector<Panel> panels = panels_of(Execution(*schedules), ring);
  std::size_t widest = 1;
  for (const Panel& panel : panels)
    for (const auto& [ends, bytes] : panel.chords) widest = std::max(widest, bytes);
  std::string legend = fmt::format("Circles are {}s, coloured by group. Messages:", ring.unit);
  for (const Reach& reach : reaches) legend += fmt::format("  <font color=\"{}\">{}</font>", reach.colour, reach.words);

  std::string text = fmt::format(
      "// topocoll schedule picture, format 1\n"
      "digraph schedule {{\n"
      "graph [layout=neato, outputorder=edgesfirst, fontname=Helvetica, fontsize=14, labelloc=t, pad=0.3,\n"
      "       label=<<b>{}</b><br/>{}<br/><font point-size=\"11\">{}</font><br/> >];\n"
      "node [fontname=Helvetica, fontsize=8, shape=circle, style=filled, fixedsize=true, width=0.24, penwidth=0.4];\n"
      "edge [arrowsize=0.45];\n",
      describe_call(explanation), describe_candidate(*chosen), legend);
  for (int index = 0; const Panel& panel : panels) text += panel_as_dot(panel, index++, ring, widest);
  return text + "}\n";
}

}  // namespace topocoll::cli
