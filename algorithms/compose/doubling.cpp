#include "algorithms/compose/doubling.hpp"

#include <algorithm>
#include <iterator>

#include "algorithms/compose/exchange.hpp"

namespace topocoll {
namespace {

/// Every rank adds the parts' sums from left to right, so all get the same bits.
class DoublingSum {
 public:
  DoublingSum(Builder& builder, const Bearings& at, Domains domains)
      : builder_(builder),
        at_(at),
        domains_(domains),
        share_(shared_by(domains.holding(at.position)).share_of(at.position)) {}

  Slice output() const { return {Buffer::output, share_.offset, share_.size}; }

  void exchange(const Split& split, Slice mine, Slice sum) {
    const Doubling doubling(split, domains_, at_.position);
    tell(doubling.listeners(), mine);
    const auto hear = [&](int part, auto step) {
      for_each_owner(doubling.informant(part), [&](int rank, Extent piece) {
        step(rank, sum.part(piece.offset, piece.size), mine.part(piece.offset, piece.size));
      });
    };
    if (split.mine() == 0) {
      hear(1, [&](int rank, Slice total, Slice own) { builder_.reduce(total, own, from(rank)); });
    } else if (split.mine() == 1) {
      hear(0, [&](int rank, Slice total, Slice own) { builder_.reduce(total, from(rank), own); });
    } else {
      hear(0, [&](int rank, Slice total, Slice /*own*/) { builder_.recv(rank, total); });
    }
    for (int part = split.mine() <= 1 ? 2 : 1; part < split.parts(); ++part) {
      if (part == split.mine())
        builder_.reduce(sum, sum, mine);
      else
        hear(part, [&](int rank, Slice total, Slice /*own*/) { builder_.reduce(total, total, from(rank)); });
    }
  }

 private:
  Sharing shared_by(Run domain) const { return Sharing::evenly(at_.blocks.whole(), domain, at_.blocks.unit()); }

  /// The ranks of another domain whose shares overlap this rank's, and where within it.
  template <class Visitor>
  void for_each_owner(Run domain, Visitor visitor) const {
    shared_by(domain).cut.for_each_piece(share_, [&](int index, Extent piece) {
      visitor(at_.rank_at(domain.first + index), Extent{piece.offset - share_.offset, piece.size});
    });
  }

  void tell(const std::vector<Run>& listeners, Slice mine) {
    std::vector<int> readers_of_all;
    for (const Run domain : listeners)
      for_each_owner(domain, [&](int rank, Extent piece) {
        piece.size == mine.size ? readers_of_all.push_back(rank)
                                : builder_.send(rank, mine.part(piece.offset, piece.size));
      });
    builder_.send(readers_of_all, mine);
  }

  Builder& builder_;
  const Bearings& at_;
  Domains domains_;
  Extent share_;
};

}  // namespace

Doubling::Doubling(const Split& split, Domains domains, int position)
    : split_(split),
      domains_(domains),
      index_(domains.index_at(position) - domains.touching(split[split.mine()]).first) {}

// The domains that a larger part has to spare turn to different informants in each part.
Run Doubling::informant(int part) const {
  const Run members = domains_.touching(split_[part]);
  return domains_[members.first + (index_ < size_of(members) ? index_ : (index_ + split_.mine()) % size_of(members))];
}

std::vector<Run> Doubling::listeners() const {
  std::vector<Run> listeners;
  for (int step = 1; step < split_.parts(); ++step)
    std::ranges::copy(listeners_in((split_.mine() + step) % split_.parts()), std::back_inserter(listeners));
  return listeners;
}

std::vector<Run> Doubling::listeners_in(int part) const {
  const int size = size_of(domains_.touching(split_[split_.mine()]));
  const Run members = domains_.touching(split_[part]);
  std::vector<Run> listeners;
  if (index_ < size_of(members)) listeners.push_back(domains_[members.first + index_]);
  for (int spare = size + (index_ + size - part % size) % size; spare < size_of(members); spare += size)
    listeners.push_back(domains_[members.first + spare]);
  return listeners;
}

void sum_by_doubling(Builder& builder, const Bearings& at, std::span<const Split> splits, Domains domains, Slice mine) {
  DoublingSum doubling(builder, at, domains);
  auto sums_left = std::ranges::count_if(splits, [](const Split& split) { return split.parts() > 1; });
  // Output and scratch take turns, so that no sum overwrites what is still being sent.
  const Slice spare = builder.scratch(sums_left > 1 ? mine.size : 0);
  for (auto split = splits.rbegin(); split != splits.rend(); ++split, builder.next_round()) {
    if (split->parts() == 1) continue;
    const Slice sum = --sums_left % 2 == 0 ? doubling.output() : spare;
    doubling.exchange(*split, mine, sum);
    mine = sum;
  }
  builder.copy(doubling.output(), mine);
}

Volley doubling_volley(const Nesting& nesting, const Stage& stage, int members, double bytes) {
  Volley volley = nesting.exchange(stage, bytes);
  // The smallest part has the most listeners for each informant.
  const int informants = std::max(members, stage.smallest);
  const int listeners = (stage.size - 1) / informants;
  // On a network, most of what it sends beyond the others leaves while they still wait for their arrivals.
  const double felt = stage.level > Level::node ? 0.25 : 1;
  volley.sends += felt * std::max(0.0, listeners - volley.sends);
  if (stage.level > Level::node) volley.shared[node_uplinks] *= volley.sends / volley.arrivals;
  volley.published = true;
  return volley;
}

}  // namespace topocoll
