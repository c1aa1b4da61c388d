#pragma once

#include <span>
#include <string>
#include <vector>

namespace topocoll::cli {

/// One machine's measured and predicted times, over the message size.
struct Curves {
  struct Point {
    double bytes;
    double measured;
    double predicted;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
  };
  struct Panel {
    std::string title;
    std::vector<Series> series;
  };

  std::string machine;
  std::vector<Panel> panels;
};

std::string curves_as_json(const Curves& curves);
/// Throws InputError.
Curves read_curves(const std::string& path);

/// A column for each machine and a row for each title, with the same axes and colours along a row.
std::string plot_as_svg(std::span<const Curves> machines);

}  // namespace topocoll::cli
