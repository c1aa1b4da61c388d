#include "runtime/recording/recorder.hpp"

#include "runtime/calls/sizes.hpp"

namespace topocoll {
namespace {

constexpr std::size_t room_in_file = std::size_t{56} << 20;
constexpr std::size_t most_room_for_a_rank = std::size_t{2} << 20;
// Generous lengths of their text.
constexpr std::size_t room_for_track = 48;
constexpr std::size_t room_for_communicator = 24;
constexpr std::size_t room_for_call = 80;
constexpr std::size_t room_for_use = 22;
constexpr std::size_t room_for_send = 12;
constexpr std::size_t room_for_piece = 12;

OperatorKind kind_of_operator(MPI_Op op) {
  if (op == MPI_OP_NULL || predefined_operator(op)) return OperatorKind::predefined;
  int commutes = 0;
  PMPI_Op_commutative(op, &commutes);
  return commutes ? OperatorKind::commutative : OperatorKind::ordered;
}

/// Where the members share a call's line, they share its cost.
std::size_t room_for(const RecordedCall& call, int members) {
  std::size_t bytes = room_for_use + room_for_call / (has_varying_counts(call.collective) ? 1 : members);
  for (std::size_t rank = 0; rank < call.sends.size(); ++rank)
    if (rank == 0 || call.sends[rank] != call.sends[rank - 1]) bytes += room_for_send;
  // This bounds the memory of a long list that is short as text.
  return bytes + call.sends.size() / 2;
}

}  // namespace

Recorder::Recorder(int job_size) : room_(std::min(room_in_file / job_size, most_room_for_a_rank)) {
  take_room(room_for_track);
}

std::size_t Recorder::Hash::operator()(const RecordedCall& call) const {
  std::size_t seed =
      ((call.block * 1021 + call.root) * 1021 + call.communicator) * 31 + static_cast<int>(call.collective);
  for (const std::uint64_t bytes : call.sends) seed = seed * 1000003 + bytes;
  return seed;
}

void Recorder::add(const SeenCall& call) {
  if (call.communicator.size == 1) return;
  if (is_full_ || call.communicator.members.empty() || !keep(call)) ++omitted_;
}

void Recorder::describe(const SeenCall& call) {
  const Arguments& arguments = call.arguments;
  const Caller caller = call.caller();
  latest_.collective = arguments.collective;
  latest_.blocking = call.ruling.blocking;
  latest_.root = arguments.root;
  latest_.block = own_block_bytes(arguments, caller);
  const Datatype* const element =
      reduces(arguments.collective) ? caller.datatypes.find(arguments.receive.type) : nullptr;
  latest_.element = element ? element->size : 0;
  latest_.op = element ? kind_of_operator(arguments.op) : OperatorKind::predefined;
  latest_.sends.resize(has_block_for_each_pair(arguments.collective) ? caller.ranks : 0);
  for (int rank = 0; rank < std::ssize(latest_.sends); ++rank)
    latest_.sends[rank] = bytes_sent_to(rank, arguments, caller);
}

bool Recorder::keep(const SeenCall& call) {
  const SeenCommunicator& communicator = call.communicator;
  if (communicator.number >= std::ssize(number_of_communicator_))
    number_of_communicator_.resize(communicator.number + 1, -1);
  int& number = number_of_communicator_[communicator.number];
  if (number < 0) {
    if (!take_room(room_for_communicator + communicator.members.size())) return false;
    number = static_cast<int>(communicators_.size());
    communicators_.push_back(communicator.members);
  }
  describe(call);
  latest_.communicator = number;

  auto known = usage_.find(latest_);
  if (known == usage_.end()) {
    if (!take_room(room_for(latest_, communicator.size))) return false;
    known = usage_.emplace(latest_, Usage{static_cast<std::uint32_t>(usage_.size())}).first;
  }
  Usage& usage = known->second;
  if (!sequence_.continues_with(usage.number) && !take_room(room_for_piece)) return false;
  sequence_.append(usage.number);
  ++usage.count;
  if (latest_end_ != 0) usage.gaps += std::max<Ticks>(call.began - latest_end_, 0);
  latest_end_ = call.ended;
  return true;
}

bool Recorder::take_room(std::size_t bytes) {
  is_full_ |= bytes > room_;
  if (!is_full_) room_ -= bytes;
  return !is_full_;
}

Recording Recorder::part(const Timeline& timeline) const {
  Recording part{communicators_, std::vector<RecordedCall>(usage_.size()), {}};
  Recording::Track track{std::vector<Recording::Use>(usage_.size()), sequence_.pieces(), omitted_};
  for (const auto& [call, usage] : usage_) {
    const double gap = timeline.length_of(usage.gaps) / static_cast<double>(std::max<std::uint64_t>(usage.count, 1));
    part.calls[usage.number] = call;
    track.uses[usage.number] = {usage.number, static_cast<std::uint64_t>(gap * 1e9)};
  }
  part.tracks.push_back(std::move(track));
  return part;
}

}  // namespace topocoll
