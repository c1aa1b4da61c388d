#include "api/core.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include <fmt/core.h>

#include "api/repeats.hpp"
#include "runtime/diagnostics.hpp"
#include "runtime/job.hpp"
#include "runtime/process.hpp"

namespace topocoll::detail {
namespace {

using ContextPair = std::array<int, 2>;

/// Not an allgather, for which SimGrid sends a message for each pair of ranks.
template <class Value>
std::vector<Value> share_among(MPI_Comm comm, const Value& mine) {
  constexpr int bytes = sizeof(Value);
  std::vector<Value> all(size_of(comm));
  host().Gather(&mine, bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, 0, comm);
  host().Bcast(all.data(), bytes * size_of(comm), MPI_BYTE, 0, comm);
  return all;
}

std::vector<int> column_of(const std::vector<ContextPair>& pairs, int column) {
  std::vector<int> contexts(pairs.size());
  std::ranges::transform(pairs, contexts.begin(), [&](const ContextPair& pair) { return pair[column]; });
  return contexts;
}

template <class Value>
Transfer transfer_of(bool sends, int rank, std::span<Value> values) {
  return {sends, rank, reinterpret_cast<std::byte*>(values.data()), values.size_bytes()};
}

}  // namespace

struct Core::OwnCarrier {
  static constexpr int tags_of_every_mpi = 32767;

  explicit OwnCarrier(MPI_Comm original)
      : comm(PrivateComm::duplicate(original)), host_of_rank(share_among(comm, host_number(comm))) {
    PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  }

  PrivateComm comm;
  std::vector<int> host_of_rank;
  ContextNumbers context_numbers{tags_of_every_mpi};
};

Core::Core(MPI_Comm comm, bool is_ours)
    : handle_(comm),
      is_ours_(is_ours),
      rank_(rank_in(comm)),
      size_(size_of(comm)),
      repeats_(std::make_unique<Repeats>()) {
  if (CommunicatorState* const state = state_of(comm)) state_ = state->shared_from_this();
  welcome_communicator(MPI_SUCCESS, &comm);
  choose_carrier();
  const auto contexts = share_among(comm, ContextPair{context_numbers().take(), context_numbers().take()});
  link_.emplace(carrier(true), addresses_, rank_, column_of(contexts, 0));
  introductions_.emplace(carrier(false), addresses_, rank_, column_of(contexts, 1));
}

void Core::choose_carrier() {
  if (state_ && !state_->job().settings().disable) addresses_ = state_->job().planners().job_ranks_of(handle_);
  if (!addresses_.empty() && std::ranges::count(addresses_, MPI_UNDEFINED) == 0) {
    job_ = &state_->job();
    wait_policy_ = job_->wait_policy();
    return;
  }
  own_carrier_ = std::make_shared<OwnCarrier>(handle_);
  wait_policy_ = {own_carrier_->comm, false, 0};
  addresses_.resize(size_);
  std::iota(addresses_.begin(), addresses_.end(), 0);
}

Core::Core(std::shared_ptr<Core> parent, std::vector<int> members)
    : parent_(std::move(parent)),
      members_(std::move(members)),
      handle_(parent_->handle_),
      rank_(static_cast<int>(std::ranges::find(members_, parent_->rank_) - members_.begin())),
      size_(static_cast<int>(members_.size())),
      repeats_(std::make_unique<Repeats>()),
      job_(parent_->job_),
      own_carrier_(parent_->own_carrier_),
      wait_policy_(parent_->wait_policy_) {
  for (const int member : members_) addresses_.push_back(parent_->addresses_[member]);
  const bool is_served = parent_->state_ && parent_->state_->bypass_reason().empty();
  const ContextPair own{context_numbers().take(), is_served ? context_numbers().take() : ContextNumbers::unused};
  const std::vector<ContextPair> contexts = introduce(own);
  if (contexts.empty()) throw std::invalid_argument("MulticastGroup: the members' lists of members differ");
  link_.emplace(carrier(true), addresses_, rank_, column_of(contexts, 0));
  if (is_served)
    state_ = std::make_shared<CommunicatorState>(*parent_->state_, addresses_, rank_, column_of(contexts, 1));
}

std::vector<ContextPair> Core::introduce(ContextPair contexts) {
  struct Card {
    ContextPair contexts;
    std::uint64_t digest;
    bool all_agree;
  };
  const auto stir = [](std::uint64_t digest, int member) { return digest * 1000003 + member + 1; };
  Card own{contexts, std::accumulate(members_.begin(), members_.end(), std::uint64_t{0}, stir), true};
  std::vector<ContextPair> all(size_);
  std::vector<Transfer> transfers;
  const auto flush = [&] {
    transfer(*parent_->introductions_, transfers);
    transfers.clear();
  };
  if (rank_ > 0) {
    transfers = {transfer_of(true, members_[0], std::span(&own, 1))};
    flush();
    transfers = {transfer_of(false, members_[0], std::span(&own, 1))};
    flush();
    if (own.all_agree) transfers = {transfer_of(false, members_[0], std::span(all))};
  } else {
    std::vector<Card> cards(size_, own);
    for (int rank = 1; rank < size_; ++rank)
      transfers.push_back(transfer_of(false, members_[rank], std::span(&cards[rank], 1)));
    flush();
    own.all_agree = std::ranges::count(cards, own.digest, &Card::digest) == size_;
    std::ranges::transform(cards, all.begin(), &Card::contexts);
    for (int rank = 1; rank < size_; ++rank) {
      transfers.push_back(transfer_of(true, members_[rank], std::span(&own, 1)));
      if (own.all_agree) transfers.push_back(transfer_of(true, members_[rank], std::span(all)));
    }
  }
  flush();
  return own.all_agree ? all : std::vector<ContextPair>{};
}

Core::~Core() {
  if (has_ended()) return;
  let_go();
  if (is_ours_ && !is_freed_) free_communicator(&handle_, host().Comm_free);
}

void Core::let_go() noexcept {
  for (std::optional<Link>* const link : {&link_, &introductions_}) {
    // A message whose receive was withdrawn may yet arrive, and must not meet a later user of the number.
    if (*link && !(*link)->has_withdrawn()) context_numbers().give_back((*link)->own_context());
    link->reset();
  }
  repeats_.reset();
  state_.reset();
  own_carrier_.reset();
}

void Core::refuse_as_closed() const {
  throw std::logic_error(has_ended() ? "a topocoll call after MPI_Finalize"
                                     : "a topocoll call on a communicator that MPI_Comm_free has freed");
}

Link::Carrier Core::carrier(bool may_share_memory) const {
  // Without a hook, a message in shared memory would stand still while its rank waits in the host MPI.
  const bool shares = may_share_memory && job_ && host_has_progress_hook();
  return {wait_policy_.private_comm, shares ? job_->shared_memory() : nullptr, Registry::get().is_threaded()};
}

ContextNumbers& Core::context_numbers() const { return job_ ? job_->context_numbers() : own_carrier_->context_numbers; }

Background* Core::background() const { return job_ ? &job_->background() : nullptr; }

std::vector<Place> Core::places() const {
  std::vector<Place> places(size_);
  for (int rank = 0; rank < size_; ++rank)
    places[rank] = job_ ? job_->map().place_of(addresses_[rank]) : Place{.node = own_carrier_->host_of_rank[rank]};
  return places;
}

void Core::transfer(Link& link, std::span<Transfer> transfers) const {
  if (transfers.size() == 1 && link.neighbour_at(transfers[0].rank) < 0 && may_wait_in_host()) {
    link.finish_remote(transfers[0]);
    return check_outcome(transfers);
  }
  TransferBatch batch;
  batch.start(link, transfers, nullptr);
  wait_until_done(
      wait_policy_,
      [&] {
        const Progress progress = batch.poll(may_wait_in_host());
        // An earlier non-blocking message to the same rank goes first.
        return progress == Progress::none && job_ && job_->background().advance_now() ? Progress::some : progress;
      },
      [&](double seconds) { complain(seconds, "a message with " + describe_ranks(batch.ranks())); });
  check_outcome(transfers);
}

bool Core::needs_host_messages() const { return job_ && (job_->map().node_count() > 1 || !job_->shares_memory()); }

void Core::nudge_host() const {
  int found = 0;
  PMPI_Iprobe(MPI_ANY_SOURCE, ContextNumbers::unused, wait_policy_.private_comm, &found, MPI_STATUS_IGNORE);
}

void Core::complain(double seconds, const std::string& awaited) const {
  print_diagnostic(fmt::format("rank {} of {} (world rank {}) has waited {:.1f} s for {}", rank_,
                               parent_ || !is_open() ? "a group" : describe_communicator(handle_), addresses_[rank_],
                               seconds, awaited));
}

}  // namespace topocoll::detail
