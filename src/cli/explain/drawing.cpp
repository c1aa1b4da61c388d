#include <algorithm>
#include <complex>
#include <map>
#include <numbers>

#include <fmt/format.h>

#include "cli/explain/explanation.hpp"
#include "topology/input_error.hpp"
#include "topology/views/dot.hpp"
#include "topology/views/view.hpp"

// One ring of the machine for each round, with that round's messages as chords. Lengths are in points.
namespace topocoll::cli {
namespace {

constexpr int most_dots = 48;
constexpr int most_panels = 12;
constexpr int panels_in_row = 4;
constexpr double dot_radius = 9;
constexpr std::array group_colours{"#a6cee3", "#b2df8a", "#fdbf6f", "#cab2d6", "#fb9a99", "#ffff99", "#d9d9d9"};

using Point = std::complex<double>;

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

  double radius() const { return std::max(80.0, 1.2 * dot_radius * turns / std::numbers::pi); }
  Point offset_of(int dot) const { return std::polar(radius(), std::numbers::pi * (0.5 - 2 * dots[dot].turn / turns)); }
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
      panel.chords[ends] += bytes;
    }
  return panels;
}

std::string coordinates(Point point) { return fmt::format("{:.1f},{:.1f}", point.real(), point.imag()); }

/// A curve between two dots, given from the centre. It bends inwards, so that neighbours' messages stay visible.
std::string chord_between(Point from, Point to, Point centre) {
  constexpr double arrow_length = 4.5;
  const double radius = std::abs(from);
  const double depth = dot_radius + 14 + std::abs(to - from) / 4;
  const auto inside = [&](Point dot, double by) { return coordinates(centre + dot * (1 - by / radius)); };
  return fmt::format("e,{} {} {} {} {}", inside(to, dot_radius), inside(from, dot_radius), inside(from, depth),
                     inside(to, depth), inside(to, dot_radius + arrow_length));
}

std::string panel_as_dot(const Panel& panel, int index, const Ring& ring, std::size_t widest) {
  const double pitch = 2 * ring.radius() + 80;
  const int row = index / panels_in_row;
  const Point centre(index % panels_in_row * pitch, -row * pitch);
  const std::string rounds = panel.last_round > panel.first_round
                                 ? fmt::format("rounds {} to {}", panel.first_round, panel.last_round)
                                 : fmt::format("round {}", panel.first_round);
  std::string text = fmt::format(
      "title{} [shape=plain, style=\"\", fixedsize=false, fontsize=12, pos=\"{}\", label=<<b>{}</b>: {}, {}>];\n",
      index, coordinates(centre + Point(0, ring.radius() + 28)), rounds, counted(panel.total.messages, "message"),
      about_bytes(panel.total.bytes));
  for (int number = 0; number < std::ssize(ring.dots); ++number) {
    const Dot& dot = ring.dots[number];
    const bool is_busy_within = panel.chords.contains({number, number});
    text +=
        fmt::format("p{}_{} [pos=\"{}\", fillcolor=\"{}\", penwidth={}, label=<{}>];\n", index, number,
                    coordinates(centre + ring.offset_of(number)), group_colours[dot.place.group % group_colours.size()],
                    is_busy_within ? 2.2 : 0.4, dot_text(dot.label, 6));
  }
  for (const auto& [ends, bytes] : panel.chords) {
    const auto [from, to] = ends;
    if (from == to) continue;
    text += fmt::format("p{0}_{1} -> p{0}_{2} [pos=\"{3}\", color=\"{4}b0\", penwidth={5:.1f}];\n", index, from, to,
                        chord_between(ring.offset_of(from), ring.offset_of(to), centre),
                        reach_between(ring.dots[from].place, ring.dots[to].place).colour,
                        0.5 + static_cast<double>(bytes) / static_cast<double>(widest));
  }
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
    for (const auto& [ends, bytes] : panel.chords)
      if (ends.first != ends.second) widest = std::max(widest, bytes);
  std::string legend = fmt::format("Circles are {}s, coloured by group{}. Messages:", ring.unit,
                                   ring.unit == "rank" ? "" : ", and bold with messages inside");
  for (const Reach& reach : reaches) legend += fmt::format("  <font color=\"{}\">{}</font>", reach.colour, reach.words);

  std::string text = fmt::format(
      "// topocoll schedule picture, format 1\n"
      "digraph schedule {{\n"
      "graph [layout=nop2, outputorder=edgesfirst, fontname=Helvetica, fontsize=14, labelloc=t, pad=0.3,\n"
      "       label=<<b>{}</b>, by {}<br/> <br/><font point-size=\"11\">{}</font><br/> >];\n"
      "node [fontname=Helvetica, fontsize=8, shape=circle, style=filled, fixedsize=true, width=0.25];\n"
      "edge [arrowsize=0.45];\n",
      describe_call(explanation), describe_candidate(*chosen), legend);
  for (int index = 0; const Panel& panel : panels) text += panel_as_dot(panel, index++, ring, widest);
  return text + "}\n";
}

}  // namespace topocoll::cli
