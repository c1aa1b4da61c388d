#include "algorithms/pricing.hpp"

#include <algorithm>

namespace topocoll {

Volley Volley::cut_into(double pieces) const {
  Volley cut = *this;
  cut.bytes /= pieces;
  cut.sends *= pieces;
  cut.arrivals *= pieces;
  for (double& messages : cut.shared) messages *= pieces;
  return cut;
}

Volley Volley::by_one_in(double ranks) const {
  Volley thinned = *this;
  for (double& messages : thinned.shared) messages *= 1 / ranks;
  return thinned;
}

void Cost::delay(double seconds) { *std::ranges::max_element(by_level) += seconds; }

Cost operator*(double times, Cost cost) {
  for (double& seconds : cost.by_level) seconds *= times;
  for (double& seconds : cost.busy) seconds *= times;
  return cost;
}

Cost alongside(const Cost& a, const Cost& b) {
  Cost both = slower(a, b);
  std::ranges::transform(a.busy, b.busy, both.busy.begin(), [](double x, double y) { return std::max(x, y); });
  both.longest_round = std::max(a.longest_round, b.longest_round);
  return both;
}

double backlog(const Pricing& pricing, Level level, double bytes, const Cost& round) {
  if (level <= Level::node || bytes >= pricing.eager_limit(level)) return 0;
  constexpr double sending = 0.6;  // of a rank's time; what it receives does not slow its sends
  constexpr double felt = 0.35;    // a pile takes only part of the bandwidth, and only while it lasts
  return felt * std::max(0.0, busiest_link(round.busy) - sending * round.busy[Cost::rank_time]);
}

Cost pipelined(const Cost& segment, int segments, int window, double bunching) {
  if (segments <= 1) return segment;
  const double link = busiest_shared(segment.busy);
  const double period = std::max({link, segment.busy[Cost::rank_time], segment.longest_round / window});
  // Segments in flight share a link and so end together, and the last of them crowd the rounds that follow.
  const double crowding =
      std::min((std::min(segments, window) - 1) * link * 0.5, segment.seconds() - segment.longest_round);
  Cost total = segment;
  total.delay((segments - 1) * period + bunching * crowding);
  for (double& seconds : total.busy) seconds *= segments;
  return total;
}

}  // namespace topocoll
