#include "algorithms/pricing.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace topocoll {

Volley Volley::reversed() const {
  Volley back = *this;
  std::swap(back.sends, back.arrivals);
  back.published = false;
  back.reduced = true;
  return back;
}

Volley Volley::cut_into(double pieces) const {
  Volley cut = *this;
  cut.bytes /= pieces;
  for (double* messages : {&cut.sends, &cut.arrivals, &cut.between_groups}) *messages *= pieces;
  for (double& messages : cut.shared) messages *= pieces;
  return cut;
}

double Cost::seconds() const { return std::accumulate(by_level.begin(), by_level.end(), 0.0); }

void Cost::delay(double seconds) { *std::ranges::max_element(by_level) += seconds; }

Cost& Cost::operator+=(const Cost& next) {
  for (std::size_t level = 0; level < by_level.size(); ++level) by_level[level] += next.by_level[level];
  for (std::size_t resource = 0; resource < busy.size(); ++resource) busy[resource] += next.busy[resource];
  longest_round = std::max(longest_round, next.longest_round);
  return *this;
}

Cost operator+(Cost first, const Cost& next) { return first += next; }

Cost operator*(double times, Cost cost) {
  for (double& seconds : cost.by_level) seconds *= times;
  for (double& seconds : cost.busy) seconds *= times;
  return cost;
}

const Cost& slower(const Cost& a, const Cost& b) { return a.seconds() < b.seconds() ? b : a; }

Cost alongside(const Cost& a, const Cost& b) {
  Cost both = slower(a, b);
  std::ranges::transform(a.busy, b.busy, both.busy.begin(), [](double x, double y) { return std::max(x, y); });
  both.longest_round = std::max(a.longest_round, b.longest_round);
  return both;
}

Cost pipelined(const Cost& segment, int segments, int window) {
  if (segments <= 1) return segment;
  const double period = std::max(std::ranges::max(segment.busy), segment.longest_round / window);
  // Segments in flight share a link and so end together, and the last of them crowd the rounds that follow.
  const double link = *std::max_element(segment.busy.begin(), segment.busy.begin() + Cost::rank_time);
  const double crowding =
      std::min((std::min(segments, window) - 1) * link / 2, segment.seconds() - segment.longest_round);
  Cost total = segment;
  total.delay((segments - 1) * period + crowding);
  for (double& seconds : total.busy) seconds *= segments;
  return total;
}

}  // namespace topocoll
