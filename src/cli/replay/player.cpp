#include "cli/replay/player.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "cli/document/document.hpp"
#include "runtime/archive.hpp"
#include "runtime/communicator_state.hpp"
#include "runtime/process.hpp"
#include "selection/selector.hpp"
#include "topology/input_error.hpp"
#include "transport/exchange.hpp"

namespace topocoll::cli {
namespace {

/// Stands for any operator of the program's.
// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void merge_bits(void* in, void* inout, int* count, MPI_Datatype* type) {
  int size = 0;
  PMPI_Type_size(*type, &size);
  const long bytes = static_cast<long>(*count) * size;
  for (long at = 0; at < bytes; ++at) static_cast<std::byte*>(inout)[at] |= static_cast<const std::byte*>(in)[at];
}

/// MPI_DATATYPE_NULL if MPI_SUM takes no type of that size.
MPI_Datatype summable_type(std::size_t bytes) {
  switch (bytes) {
    case 1: return MPI_INT8_T;
    case 2: return MPI_INT16_T;
    case 4: return MPI_FLOAT;
    case 8: return MPI_DOUBLE;
    case 16: return MPI_C_DOUBLE_COMPLEX;
    default: return MPI_DATATYPE_NULL;
  }
}

std::uint64_t own_largest_buffer(const Script::Event& event, const std::vector<int>& members) {
  const auto rank = std::ranges::find(members, rank_in(MPI_COMM_WORLD)) - members.begin();
  if (event.count == 0 || rank == std::ssize(members)) return 0;
  if (!has_root(event.call.collective) || rank == event.call.root) return event.largest_buffer;
  return event.blocks.empty() ? event.block : event.blocks[rank];
}

/// Leaves out the other collectives' events, and adds the gaps before them to the next that stays.
void keep_only(const std::vector<std::string>& names, Script& script) {
  std::vector<Collective> wanted;
  std::ranges::transform(names, std::back_inserter(wanted), parse_collective);
  for (Script::Event& event : script.plot.events)
    if (std::ranges::count(wanted, event.call.collective) == 0) event.count = 0;
  for (Script::Part& part : script.parts) {
    std::vector<Script::Step> kept;
    float gap = 0;
    for (const Script::Step& step : part.steps) {
      gap += step.gap_seconds;
      if (script.plot.events[step.event].count > 0) kept.push_back({step.event, std::exchange(gap, 0)});
    }
    part.steps = std::move(kept);
  }
}

Script cast_script(const Casting& casting) {
  if (casting.most_calls < 1) throw InputError("--calls must be at least 1");
  const Recording recording = parse_recording(TextFile::read(casting.file));
  if (std::ssize(recording.tracks) > size_of(MPI_COMM_WORLD))
    Where{casting.file}.fail(fmt::format("was recorded on {} ranks, and this job has only {}", recording.tracks.size(),
                                         size_of(MPI_COMM_WORLD)));
  Script script = script_for(recording, casting.most_calls);
  if (!casting.collectives.empty()) keep_only(casting.collectives, script);
  for (Script::Event& event : script.plot.events) {
    const bool is_to_subset = std::ssize(script.plot.communicators[event.communicator]) < script.plot.ranks;
    if (casting.as_multicasts && is_to_subset && event.call.collective == Collective::bcast)
      event.call.collective = Collective::multicast;
  }
  if (std::ranges::all_of(script.plot.events, [](const Script::Event& event) { return event.count == 0; }))
    Where{casting.file}.fail("holds no call to replay");
  return script;
}

}  // namespace

Player::Player(const Casting& casting) {
  fetch_script(casting);
  make_buffers(casting.file);
  make_communicators();
  make_multicast_groups();
  PMPI_Op_create(merge_bits, 1, &commutative_op_);
  PMPI_Op_create(merge_bits, 0, &ordered_op_);
  for (std::uint32_t event = 0; event < plot_.events.size(); ++event)
    prepared_.push_back(comm_of(event) == MPI_COMM_NULL ? Prepared{} : prepare(event));
}

Player::~Player() {
  for (MPI_Comm& comm : comms_)
    if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
  for (auto& [bytes, type] : made_types_) MPI_Type_free(&type);
  MPI_Op_free(&commutative_op_);
  MPI_Op_free(&ordered_op_);
}

void Player::fetch_script(const Casting& casting) {
  std::vector<std::string> parts;
  plot_ = archive::unpacked<Script::Plot>(from_first_rank(MPI_COMM_WORLD, [&] {
    Script script = cast_script(casting);
    script.parts.resize(size_of(MPI_COMM_WORLD));
    for (Script::Part& part : script.parts) parts.push_back(archive::packed(std::exchange(part, {})));
    return archive::packed(script.plot);
  }));
  part_ = archive::unpacked<Script::Part>(scatter_texts(parts, MPI_COMM_WORLD));
}

void Player::make_buffers(const std::string& file) {
  std::uint64_t largest = 1;
  for (const Script::Event& event : plot_.events)
    largest = std::max(largest, own_largest_buffer(event, plot_.communicators[event.communicator]));
  bool fits = true;
  try {
    in_.resize(largest);
    out_.resize(largest);
  } catch (const std::bad_alloc&) {
    fits = false;
  }
  if (on_all_ranks(fits, MPI_COMM_WORLD)) return;
  largest = std::ranges::max(plot_.events, {}, &Script::Event::largest_buffer).largest_buffer;
  Where{file}.fail(fmt::format("a rank lacks the memory for two buffers of up to {}",
                               display(static_cast<double>(largest), Unit::bytes)));
}

void Player::make_communicators() {
  comms_.assign(plot_.communicators.size(), MPI_COMM_NULL);
  std::vector<bool> is_made(comms_.size());
  for (const Script::Event& event : plot_.events) {
    if (event.count == 0 || is_made[event.communicator]) continue;
    is_made[event.communicator] = true;
    const std::vector<int>& members = plot_.communicators[event.communicator];
    const auto self = std::ranges::find(members, rank_in(MPI_COMM_WORLD));
    MPI_Comm_split(MPI_COMM_WORLD, self == members.end() ? MPI_UNDEFINED : 0, static_cast<int>(self - members.begin()),
                   &comms_[event.communicator]);
  }
}

void Player::make_multicast_groups() {
  std::optional<Communicator> world;
  for (const Script::Event& event : plot_.events) {
    if (event.count == 0 || event.call.collective != Collective::multicast) continue;
    if (!world) world.emplace(MPI_COMM_WORLD);
    if (comms_[event.communicator] != MPI_COMM_NULL)
      groups_.try_emplace(event.communicator, *world, plot_.communicators[event.communicator]);
  }
}

MPI_Datatype Player::type_of_size(std::size_t bytes) {
  const auto [entry, is_new] = made_types_.try_emplace(bytes);
  if (is_new) {
    PMPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &entry->second);
    PMPI_Type_commit(&entry->second);
  }
  return entry->second;
}

Player::Prepared Player::prepare(std::uint32_t number) {
  const Script::Event& event = plot_.events[number];
  // Counts are ints, so a longer call goes in larger units, and loses what remains.
  std::size_t unit = event.call.element;
  while (event.largest_buffer / unit > std::numeric_limits<int>::max()) unit *= 2;
  const auto in_units = [&](const std::vector<std::uint64_t>& sizes) {
    Blocks blocks;
    for (const std::uint64_t bytes : sizes) {
      blocks.offsets.push_back(blocks.counts.empty() ? 0 : blocks.offsets.back() + blocks.counts.back());
      blocks.counts.push_back(static_cast<int>(bytes / unit));
    }
    return blocks;
  };

  Prepared prepared;
  if (!reduces(event.call.collective)) {
    prepared.type = unit == 1 ? MPI_BYTE : type_of_size(unit);
  } else if ((prepared.type = summable_type(unit)) == MPI_DATATYPE_NULL || event.op != OperatorKind::predefined) {
    prepared.type = type_of_size(unit);
    prepared.op = event.call.commutative ? commutative_op_ : ordered_op_;
  }
  const auto exchange = part_.exchanges.find(number);
  const bool exchanges = exchange != part_.exchanges.end();
  prepared.sent = in_units(exchanges ? exchange->second.sends : event.blocks);
  prepared.received = in_units(exchanges ? exchange->second.receives : event.blocks);
  prepared.count =
      event.blocks.empty() ? static_cast<int>(event.block / unit) : prepared.sent.counts[rank_in(comm_of(number))];
  return prepared;
}

void Player::impose(std::size_t event, const Request& request) const {
  if (CommunicatorState* const state = state_of(comm_of(event)))
    state->impose({request.algorithm, request.parameters, "it was being timed"});
}

void Player::play(std::size_t event, const HostMpi& mpi) {
  MPI_Comm comm = comm_of(event);
  if (comm == MPI_COMM_NULL) return;
  auto& [type, op, n, sent, received] = prepared_[event];
  const int root = plot_.events[event].call.root;
  const int* const counts = received.counts.data();
  const int* const offsets = received.offsets.data();
  std::byte* const in = in_.data();
  std::byte* const out = out_.data();

  using enum Collective;
  switch (plot_.events[event].call.collective) {
    case barrier: mpi.Barrier(comm); break;
    case multicast:
      if (&mpi != &host())
        return groups_.at(plot_.events[event].communicator)
            .multicast(std::span(out, plot_.events[event].block), members_of(event)[root]);
      [[fallthrough]];
    case bcast: mpi.Bcast(out, n, type, root, comm); break;
    case reduce: mpi.Reduce(in, out, n, type, op, root, comm); break;
    case allreduce: mpi.Allreduce(in, out, n, type, op, comm); break;
    case scan: mpi.Scan(in, out, n, type, op, comm); break;
    case exscan: mpi.Exscan(in, out, n, type, op, comm); break;
    case reduce_scatter_block: mpi.Reduce_scatter_block(in, out, n, type, op, comm); break;
    case reduce_scatter: mpi.Reduce_scatter(in, out, counts, type, op, comm); break;
    case gather: mpi.Gather(in, n, type, out, n, type, root, comm); break;
    case gatherv: mpi.Gatherv(in, n, type, out, counts, offsets, type, root, comm); break;
    case allgather: mpi.Allgather(in, n, type, out, n, type, comm); break;
    case allgatherv: mpi.Allgatherv(in, n, type, out, counts, offsets, type, comm); break;
    case scatter: mpi.Scatter(in, n, type, out, n, type, root, comm); break;
    case scatterv: mpi.Scatterv(in, counts, offsets, type, out, n, type, root, comm); break;
    case alltoall: mpi.Alltoall(in, n, type, out, n, type, comm); break;
    case alltoallw:
    case alltoallv:
      mpi.Alltoallv(in, sent.counts.data(), sent.offsets.data(), type, out, counts, offsets, type, comm);
      break;
  }
}

}  // namespace topocoll::cli
