#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver.hpp"

/// Jacobi's iteration for Laplace's equation. Around a rank's rows lies a frame: the boundary, or its neighbours' rows.
class Jacobi {
 public:
  Jacobi(const Processor& processor, Grid grid)
      : processor_(processor),
        grid_(grid),
        rows_(grid.rows_of(grid.rank)),
        width_(grid.side + 2),
        now_(processor.array(first_guess())),
        next_(processor.array(first_guess())),
        change_(processor.array(std::vector{0.0})) {}

  template <class Calls>
  void step(const Calls& calls) {
    relax();
    std::swap(now_, next_);
    const int above = grid_.rank > 0 ? grid_.rank - 1 : topocoll::no_rank;
    const int below = grid_.rank + 1 < grid_.ranks ? grid_.rank + 1 : topocoll::no_rank;
    calls.grouped([&](auto& group) {
      group.receive(row(0), above);
      group.receive(row(rows_ + 1), below);
      group.send(row(1), above);
      group.send(row(rows_), below);
    });
    calls.allreduce(topocoll::in_place, change_, std::plus<>{});
  }

  double residual() const { return std::sqrt(processor_.fetch(change_).front()); }

  double largest_own_error() const {
    const std::vector<double> values = processor_.fetch(now_);
    double largest = 0;
    for (std::size_t at = 0; at < values.size(); ++at) largest = std::max(largest, std::abs(values[at] - solution(at)));
    return largest;
  }

  /// Public because nvcc allows a kernel's lambda nowhere else.
  void relax() {
    const std::size_t width = width_;
    const double* const now = now_.data() + width;
    double* const next = next_.data() + width;
    const unsigned char* const is_inner = is_inner_.data();
    const auto relax_point = [=] EVERYWHERE(std::size_t at) {
      const double* const point = now + at;
      next[at] = is_inner[at] ? (point[-1] + point[1] + *(point - width) + point[width]) / 4 : *point;
      return (next[at] - *point) * (next[at] - *point);
    };
    processor_.sum(rows_ * width, relax_point, change_.data());
  }

 private:
  std::span<double> row(std::size_t index) { return {now_.data() + index * width_, width_}; }

  /// A harmonic quadratic, for which the five-point stencil is exact.
  double solution(std::size_t at) const {
    const std::size_t line = grid_.first_row_of(grid_.rank) + at / width_;
    const double x = static_cast<double>(at % width_) / static_cast<double>(width_);
    const double y = static_cast<double>(line) / static_cast<double>(width_);
    return x * x - y * y + x * y;
  }

  bool is_boundary(std::size_t at) const {
    const std::size_t line = grid_.first_row_of(grid_.rank) + at / width_;
    return line == 0 || line == width_ - 1 || at % width_ == 0 || at % width_ == width_ - 1;
  }

  std::vector<double> first_guess() const {
    std::vector<double> values((rows_ + 2) * width_);
    for (std::size_t at = 0; at < values.size(); ++at) values[at] = is_boundary(at) ? solution(at) : 0;
    return values;
  }

  std::vector<unsigned char> inner_points() const {
    std::vector<unsigned char> flags(rows_ * width_);
    for (std::size_t at = 0; at < flags.size(); ++at) flags[at] = !is_boundary(at + width_);
    return flags;
  }

  const Processor& processor_;
  Grid grid_;
  std::size_t rows_;
  std::size_t width_;
  Array<double> now_;
  Array<double> next_;
  Array<double> change_;  // the sum of its squares, in the last step
  Array<unsigned char> is_inner_ = processor_.array(inner_points());
};
