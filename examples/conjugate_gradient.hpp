#pragma once

#include <algorithm>
#include <cmath>

#include "solver.hpp"

/// Conjugate gradients for a sparse matrix whose rows are spread over the ranks; here, the grid's five-point Laplacian.
/// Even the scalars stay in the processor's memory, so a step never waits for a GPU.
class ConjugateGradient {
 public:
  ConjugateGradient(const Processor& processor, Grid grid)
      : processor_(processor),
        first_(grid.first_row_of(grid.rank) * grid.side),
        own_(grid.rows_of(grid.rank) * grid.side) {
    for (int rank = 0; rank < grid.ranks; ++rank) counts_.push_back(static_cast<int>(grid.rows_of(rank) * grid.side));
    set_up_system(static_cast<int>(grid.side));
    x_ = processor.array(std::vector<double>(own_));
    product_ = processor.array(std::vector<double>(own_));
    direction_ = processor.array(std::vector<double>(grid.side * grid.side));
    scalars_ = processor.array(std::vector<double>(scalar_count));
    measure_residual();
  }

  template <class Calls>
  void step(const Calls& calls) {
    calls.allreduce(topocoll::in_place, scalar(norm), std::plus<>{});
    turn_direction();
    calls.allgatherv(topocoll::in_place, direction_, counts_);
    multiply();
    calls.allreduce(topocoll::in_place, scalar(curvature), std::plus<>{});
    descend();
    measure_residual();
  }

  /// As the last step found it.
  double residual() const { return std::sqrt(processor_.fetch(scalars_)[last_norm]); }

  double largest_own_error() const {
    const std::vector<double> x = processor_.fetch(x_);
    double largest = 0;
    for (std::size_t at = 0; at < own_; ++at) largest = std::max(largest, std::abs(x[at] - solution(first_ + at)));
    return largest;
  }

  // The kernels are public because nvcc allows their lambdas nowhere else.

  void turn_direction() {
    const double* const scalars = scalars_.data();
    const double* const r = residual_.data();
    double* const p = direction_.data() + first_;
    processor_.for_each(
        own_, [=] EVERYWHERE(std::size_t i) { p[i] = r[i] + ratio(scalars[norm], scalars[last_norm]) * p[i]; });
  }

  void multiply() {
    const Entry* const entries = entries_.data();
    const int* const starts = row_starts_.data();
    const double* const p = direction_.data();
    const double* const own_p = p + first_;
    double* const q = product_.data();
    const auto multiply_row = [=] EVERYWHERE(std::size_t i) {
      double sum = 0;
      for (int at = starts[i]; at < starts[i + 1]; ++at) sum += entries[at].value * p[entries[at].column];
      q[i] = sum;
      return own_p[i] * sum;
    };
    processor_.sum(own_, multiply_row, scalar(curvature).data());
  }

  void descend() {
    double* const scalars = scalars_.data();
    const double* const p = direction_.data() + first_;
    const double* const q = product_.data();
    double* const x = x_.data();
    double* const r = residual_.data();
    processor_.for_each(own_, [=] EVERYWHERE(std::size_t i) {
      const double length = ratio(scalars[norm], scalars[curvature]);
      x[i] += length * p[i];
      r[i] -= length * q[i];
      if (i == 0) scalars[last_norm] = scalars[norm];
    });
  }

  /// This rank's share of it.
  void measure_residual() {
    const double* const r = residual_.data();
    processor_.sum(
        own_, [=] EVERYWHERE(std::size_t i) { return r[i] * r[i]; }, scalar(norm).data());
  }

  /// The squared residual, the same of the step before, and p'Ap.
  enum Scalar { norm, last_norm, curvature, scalar_count };
  struct Entry {
    int column;
    double value;
  };

  /// The first step has no direction to continue, and a step after the solution none to take.
  EVERYWHERE static double ratio(double above, double below) { return below > 0 ? above / below : 0; }

 private:
  std::span<double> scalar(Scalar which) { return {scalars_.data() + which, 1}; }
  static double solution(std::size_t index) { return std::sin(static_cast<double>(index)); }

  /// The right-hand side is the matrix times the solution, and is the first residual.
  void set_up_system(int side) {
    std::vector<Entry> entries;
    std::vector<int> row_starts{0};
    std::vector<double> right_side(own_);
    for (std::size_t i = 0; i < own_; ++i) {
      const int row = static_cast<int>(first_ + i);
      const auto add = [&](int column, double value) {
        entries.push_back({column, value});
        right_side[i] += value * solution(column);
      };
      if (row >= side) add(row - side, -1);
      if (row % side > 0) add(row - 1, -1);
      add(row, 4);
      if (row % side < side - 1) add(row + 1, -1);
      if (row / side < side - 1) add(row + side, -1);
      row_starts.push_back(static_cast<int>(entries.size()));
    }
    entries_ = processor_.array(entries);
    row_starts_ = processor_.array(row_starts);
    residual_ = processor_.array(right_side);
  }

  const Processor& processor_;
  std::size_t first_;  // of this rank's rows of the matrix
  std::size_t own_;
  std::vector<int> counts_;
  Array<Entry> entries_;
  Array<int> row_starts_;
  Array<double> x_;
  Array<double> residual_;
  Array<double> product_;
  Array<double> direction_;  // of all ranks
  Array<double> scalars_;
};
