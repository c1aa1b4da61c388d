#include "cli/calibrate/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/document/markup.hpp"
#include "selection/config/values.hpp"
#include "topology/sources/text.hpp"

namespace topocoll::cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Curves::Point, bytes, measured, predicted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Curves::Series, name, points)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Curves::Panel, title, series)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Curves, machine, panels)

namespace {

constexpr int curves_format = 1;

// In pixels.
constexpr double heading_height = 64;
constexpr double panel_width = 680;
constexpr double panel_height = 340;
constexpr double plot_left = 70;
constexpr double plot_right = 510;
constexpr double plot_top = 32;
constexpr double plot_bottom = 292;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr auto curve_colours = std::to_array<std::string_view>(
    {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"});

std::string svg_text(double x, double y, std::string_view text, std::string_view attributes = "") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, markup_escaped(text));
}

std::string grid_line(double x1, double y1, double x2, double y2) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='#ddd'/>\n", x1, y1, x2, y2);
}

/// A logarithmic axis that runs between whole powers of its base.
struct LogAxis {
  double base;
  double first_pixel;
  double last_pixel;
  int lowest = 99;
  int highest = -99;

  /// Some work takes no measurable time.
  double power_of(double value) const { return std::log(std::clamp(value, 1e-9, 1e12)) / std::log(base); }
  void include(double value) {
    lowest = std::min(lowest, static_cast<int>(std::floor(power_of(value) + 1e-9)));
    highest = std::max({highest, lowest + 1, static_cast<int>(std::ceil(power_of(value) - 1e-9))});
  }
  double pixel(double value) const {
    return first_pixel + (last_pixel - first_pixel) * (power_of(value) - lowest) / (highest - lowest);
  }
};

/// What the panels of one title share.
class PlotRow {
 public:
  explicit PlotRow(std::string name) : title(std::move(name)) {}

  void include(const Curves::Panel& panel) {
    for (const Curves::Series& series : panel.series) {
      if (std::ranges::count(names_, series.name) == 0) names_.push_back(series.name);
      for (const Curves::Point& point : series.points) {
        sizes_.include(point.bytes);
        times_.include(point.measured);
        times_.include(point.predicted);
      }
    }
  }

  std::string draw(const Curves::Panel& panel) const {
    std::string svg = svg_text(plot_left, plot_top - 12, title, "font-weight='bold'") + axes();
    for (std::size_t index = 0; index < panel.series.size(); ++index)
      svg += draw(panel.series[index], plot_top + 10 + 18 * static_cast<double>(index));
    return svg;
  }

  std::string title;

 private:
  std::string axes() const {
    std::string svg;
    for (int power = sizes_.lowest; power <= sizes_.highest; power += 3) {
      const double bytes = std::exp2(power);
      const double x = sizes_.pixel(bytes);
      svg += grid_line(x, plot_top, x, plot_bottom) +
             svg_text(x, plot_bottom + 16, format_quantity(Quantity::size, bytes), "text-anchor='middle'");
    }
    for (int power = times_.lowest; power <= times_.highest; ++power) {
      const double seconds = std::pow(10, power) * (1 + 1e-9);
      const double y = times_.pixel(seconds);
      svg += grid_line(plot_left, y, plot_right, y) +
             svg_text(plot_left - 8, y + 4, format_quantity(Quantity::time, seconds), "text-anchor='end'");
    }
    return svg;
  }

  std::string draw(const Curves::Series& series, double legend_y) const {
    const std::size_t index = std::ranges::find(names_, series.name) - names_.begin();
    const auto dot = [](double x, double y) { return fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3'/>", x, y); };
    std::string line;
    std::string dots = dot(plot_right + 18, legend_y - 4);
    for (const Curves::Point& point : series.points) {
      line += fmt::format("{:.1f},{:.1f} ", sizes_.pixel(point.bytes), times_.pixel(point.predicted));
      dots += dot(sizes_.pixel(point.bytes), times_.pixel(point.measured));
    }
    return fmt::format("<polyline points='{0}' fill='none' stroke='{1}' stroke-width='1.5'/><g fill='{1}'>{2}</g>\n",
                       line, curve_colours[index % curve_colours.size()], dots) +
           svg_text(plot_right + 28, legend_y, series.name);
  }

  LogAxis sizes_{2, plot_left, plot_right};
  LogAxis times_{10, plot_bottom, plot_top};
  std::vector<std::string> names_;
};

}  // namespace

std::string curves_as_json(const Curves& curves) {
  nlohmann::json document = curves;
  document["format"] = curves_format;
  return document.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

Curves read_curves(const std::string& path) {
  try {
    const auto document = nlohmann::json::parse(TextFile::read(path).text);
    if (document.at("format") != curves_format) Where{path}.fail("has a format that this topocoll cannot read");
    return document.get<Curves>();
  } catch (const nlohmann::json::exception& error) {
    Where{path}.fail(fmt::format("is not a file from calibrate's --curves: {}", error.what()));
  }
}

std::string plot_as_svg(std::span<const Curves> machines) {
  std::vector<PlotRow> rows;
  const auto row_of = [&](const Curves::Panel& panel) { return std::ranges::find(rows, panel.title, &PlotRow::title); };
  for (const Curves& machine : machines)
    for (const Curves::Panel& panel : machine.panels)
      (row_of(panel) == rows.end() ? rows.emplace_back(panel.title) : *row_of(panel)).include(panel);

  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' font-size='12'>\n"
      "<rect width='100%' height='100%' fill='white'/>\n",
      panel_width * static_cast<double>(machines.size()),
      heading_height + panel_height * static_cast<double>(rows.size()));
  for (double left = 0; const Curves& machine : machines) {
    svg += svg_text(left + plot_left, 28, machine.machine, "font-size='15' font-weight='bold'") +
           svg_text(left + plot_left, 48, "Time over size. Dots are measured, and lines are what the model predicts.");
    for (const Curves::Panel& panel : machine.panels) {
      const double top = heading_height + panel_height * static_cast<double>(row_of(panel) - rows.begin());
      svg += fmt::format("<g transform='translate({} {})'>\n{}</g>\n", left, top, row_of(panel)->draw(panel));
    }
    left += panel_width;
  }
  return svg + "</svg>\n";
}

}  // namespace topocoll::cli
