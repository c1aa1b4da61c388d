#include "algorithms/schedule/builder.hpp"

namespace topocoll {

void Builder::send(std::span<const int> peers, Slice data) {
  if (!data.empty() && !peers.empty()) append({.action = Action::send, .left = data}, peers);
}

void Builder::recv(int peer, Slice target) {
  if (!target.empty()) append({.action = Action::receive, .target = target}, {&peer, 1});
}

void Builder::copy(Slice target, Slice source) {
  if (!target.empty() && target != source) append({.action = Action::copy, .target = target, .left = source});
}

void Builder::reduce(Slice target, Slice left, Slice right) {
  if (!target.empty()) append({.action = Action::reduce, .target = target, .left = left, .right = right});
}

void Builder::reduce(Slice target, Arrival left, Slice right) {
  if (!target.empty()) append({.action = Action::reduce_left, .target = target, .right = right}, {&left.peer, 1});
}

void Builder::reduce(Slice target, Slice left, Arrival right) {
  if (!target.empty()) append({.action = Action::reduce_right, .target = target, .left = left}, {&right.peer, 1});
}

void Builder::signal(std::span<const int> peers) {
  if (!peers.empty()) append({.action = Action::send}, peers);
}

void Builder::await(int peer) { append({.action = Action::receive}, {&peer, 1}); }

void Builder::append(Step step, std::span<const int> peers) {
  step.round = round_;
  step.after = after_;
  step.peers.first = static_cast<int>(draft_.peers.size());
  draft_.peers.insert(draft_.peers.end(), peers.begin(), peers.end());
  step.peers.end = static_cast<int>(draft_.peers.size());
  draft_.steps.push_back(step);
}

}  // namespace topocoll
