// What a collective is given and what it must return, worked out from the definitions in the MPI standard.
#include "trial.hpp"

#include <algorithm>
#include <numeric>

#include "case.hpp"

namespace cases {
namespace {

using enum Collective;

bool is_among(Collective collective, std::initializer_list<Collective> some) {
  return std::ranges::find(some, collective) != some.end();
}

bool has_unequal_blocks(Collective c) {
  return is_among(c, {gatherv, scatterv, allgatherv, alltoallv, alltoallw, reduce_scatter});
}
bool gathers(Collective c) { return is_among(c, {gather, gatherv}); }
bool scatters(Collective c) { return is_among(c, {scatter, scatterv}); }
bool sends_each_its_own(Collective c) { return scatters(c) || is_among(c, {alltoall, alltoallv, alltoallw}); }

std::vector<long> for_each_rank(int size, auto value) {
  std::vector<long> values(size);
  for (int rank = 0; rank < size; ++rank) values[rank] = value(rank);
  return values;
}

}  // namespace

bool has_root(Collective collective) {
  return gathers(collective) || scatters(collective) || is_among(collective, {bcast, reduce});
}

Attempt::Attempt(const Trial& trial) : trial_(trial), rank_(rank_in(trial.comm)), size_(size_of(trial.comm)) {
  in_place_ = trial.in_place && (!has_root(trial.collective) || rank_ == trial.root);
  if (reduces(trial.collective))
    prepare_reduction();
  else if (trial.collective == bcast)
    prepare_broadcast();
  else if (trial.collective != barrier)
    prepare_exchange();
  send_.go_away();
  receive_.go_away();
  if (call() != MPI_SUCCESS) require(false, "MPI_SUCCESS from " + describe());
}

void Attempt::finish() {
  if (trial_.form == Form::nonblocking) MPI_Wait(&request_, MPI_STATUS_IGNORE);
  receive_.come_back();
  send_.come_back();
  if (defined_words_ >= 0) receive_.accept_from(0, defined_words_);
  if (!send_.is_as_expected()) require(false, "an untouched send buffer in " + describe());
  if (!receive_.is_as_expected())
    require(false, "another value at word " + std::to_string(receive_.first_wrong_word()) + " in " + describe());
}

long Attempt::words(int from, int to) const {
  const long unit = trial_.derived ? common_words : 1;
  if (!has_unequal_blocks(trial_.collective)) return trial_.units * unit;
  const bool is_symmetric = trial_.in_place;  // as MPI_Alltoallv demands
  const Word pick = from + (sends_each_its_own(trial_.collective) ? to * (is_symmetric ? 1 : 3) : 0) + trial_.seed;
  const std::array<long, 4> choices{trial_.units, 0, 2 * trial_.units, (trial_.units + 1) / 2};
  return choices[pick % choices.size()] * unit;
}

Message Attempt::message(int from, int to) const {
  return {trial_.seed * 4099 + from * 64 + (sends_each_its_own(trial_.collective) ? to : 0)};
}

Buffer Attempt::buffer(const std::vector<long>& block_words, std::size_t layout, bool one_per_rank) const {
  if (trial_.collective == alltoallw) return {block_words, layout, Spacing::by_bytes, trial_.derived};
  const bool has_displacements = one_per_rank && has_unequal_blocks(trial_.collective);
  return {block_words, layout, has_displacements ? Spacing::by_extents : Spacing::adjacent, false};
}

void Attempt::prepare_broadcast() {
  receive_ = buffer({words(0, 0)}, trial_.receive_layout, false);
  if (rank_ == trial_.root) receive_.fill(0, message(trial_.root, 0));
  receive_.expect(0, message(trial_.root, 0));
}

void Attempt::prepare_exchange() {
  const Collective collective = trial_.collective;
  const int root = trial_.root;

  if (scatters(collective) ? rank_ == root : !in_place_) {
    const int blocks = sends_each_its_own(collective) ? size_ : 1;
    send_ = buffer(for_each_rank(blocks, [&](int to) { return words(rank_, to); }), trial_.send_layout, blocks > 1);
    for (int to = 0; to < blocks; ++to) send_.fill(to, message(rank_, to));
  }
  if (scatters(collective)) {
    if (in_place_) return;
    receive_ = buffer({words(root, rank_)}, trial_.receive_layout, false);
    receive_.expect(0, message(root, rank_));
  } else if (!gathers(collective) || rank_ == root) {
    receive_ = buffer(for_each_rank(size_, [&](int from) { return words(from, rank_); }), trial_.receive_layout, true);
    for (int peer = 0; peer < size_; ++peer) {
      if (in_place_ && (peer == rank_ || sends_each_its_own(collective))) receive_.fill(peer, message(rank_, peer));
      receive_.expect(peer, message(peer, rank_));
    }
  }
}

void Attempt::prepare_reduction() {
  const Collective collective = trial_.collective;
  const bool is_shared_out = is_among(collective, {reduce_scatter, reduce_scatter_block});
  const auto shares = for_each_rank(is_shared_out ? size_ : 1, [&](int owner) { return words(owner, 0); });
  const int my_share = is_shared_out ? rank_ : 0;
  const long first = std::accumulate(shares.begin(), shares.begin() + my_share, 0L);
  const long total = std::accumulate(shares.begin(), shares.end(), 0L);
  for (const long share : shares) shares_.push_back(share / layouts()[trial_.receive_layout].words());

  Buffer& input = in_place_ ? receive_ : send_;
  input = buffer({total}, trial_.receive_layout, false);
  input.fill(0, message(rank_, 0));
  if (collective == reduce && rank_ != trial_.root) return;
  if (!in_place_) receive_ = buffer({shares[my_share]}, trial_.receive_layout, false);

  int operands = size_;
  if (collective == scan) operands = rank_ + 1;
  if (collective == exscan) operands = rank_;
  if (operands == 0 && in_place_) return;  // the first rank's buffer stays as it is
  if (operands == 0) defined_words_ = 0;
  if (is_shared_out && in_place_) defined_words_ = shares[my_share];
  std::vector<Message> inputs(size_);
  for (int from = 0; from < size_; ++from) inputs[from] = message(from, 0);
  receive_.expect(0, [&](long i) {
    Word result = inputs[0](first + i);
    for (int from = 1; from < operands; ++from) result = combine(trial_.op, result, inputs[from](first + i));
    return result;
  });
}

}  // namespace cases
