#include "runtime/device/backends/schedules.hpp"

#include <numeric>
#include <stdexcept>

#include "runtime/device/device_call.hpp"
#include "runtime/device/waiting.hpp"
#include "runtime/diagnostics.hpp"
#include "runtime/job.hpp"

namespace topocoll {
namespace {

constexpr int counts_tag = 0;
constexpr int collective_tags = counts_tag + 1;
constexpr int transfer_tags = collective_tags + gpu::Channels::tag_count;

/// The site as if it were a whole job, so that the planner's addresses are the communicator's ranks.
JobMap map_of(const DeviceSite& site) {
  JobMap::Tables tables;
  tables.global_links.assign(site.links.begin(), site.links.end());
  const auto set = [](std::vector<int>& table, int index, int value) {
    table.resize(std::max<std::size_t>(table.size(), index + 1));
    table[index] = value;
  };
  for (const Place& place : device_places(site)) {
    tables.node_of_rank.push_back(place.node);
    tables.seat_of_rank.push_back({static_cast<std::uint16_t>(place.cache), 0, 0});
    set(tables.switch_of_node, place.node, place.network_switch);
    set(tables.group_of_switch, place.network_switch, place.group);
  }
  return {std::move(tables), {}, {}};
}

std::vector<int> all_ranks_of(MPI_Comm comm) {
  std::vector<int> ranks(size_of(comm));
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

}  // namespace

void drain(gpu::Channels& channels) {
  std::vector<int> tickets;
  int error = MPI_SUCCESS;
  await_device(
      [&] {
        const bool moved = channels.advance(tickets, error);
        return channels.is_idle() ? Progress::done : moved ? Progress::some : Progress::none;
      },
      [&] { return describe_ranks(channels.awaited_ranks()); });
  check(error);
}

ScheduleBackend::ScheduleBackend(Job& job, MPI_Comm comm, const DeviceSite& site, Policy policy, gpu::Stock& stock)
    : job_(job),
      comm_(PrivateComm::duplicate(comm)),
      stock_(stock),
      policy_(std::move(policy)),
      map_(map_of(site)),
      planner_(all_ranks_of(comm), {map_, policy_, nullptr, rank_in(comm), false}),
      operation_(nullptr, comm_),
      contexts_({counts_tag}),
      routes_(gpu::Channels::find_routes(comm_, stock, site.places[rank_in(comm)].node,
                                         site.mpi_reads_devices ? gpu::Route::direct : gpu::Route::staged)),
      channels_(comm_, collective_tags, routes_, stock),
      transfers_(comm_, transfer_tags, routes_, stock) {}

Request ScheduleBackend::run(const Arguments& arguments) {
  Binding& binding = operation_.binding();
  if (!bind_call(arguments, {rank_in(comm_), size_of(comm_), job_.datatypes(), job_.self()}, binding))
    throw MpiError{MPI_ERR_ARG};
  reduction_ = device_reduction(binding.reducer).value_or(gpu::Reduction{});
  const std::shared_ptr<const Plan> plan = planner_.plan_for(PlanKey(binding));
  if (!plan->choice.algorithm) throw std::runtime_error("no schedule for device memory: " + plan->choice.note);

  operation_.start(*plan, planner_, {&contexts_, counts_tag, false}, *this);
  await_device([&] { return operation_.poll(); }, [&] { return describe_ranks(channels_.awaited_ranks()); });
  drain(channels_);
  await_stream(channels_.queue().stream());
  if (gpu::capacity_of(scratch_) > gpu::Stock::largest_kept) scratch_.reset();
  check(operation_.finish());
  return {plan->choice.algorithm, plan->choice.parameters};
}

std::byte* ScheduleBackend::scratch_for(std::size_t bytes) {
  if (bytes > gpu::capacity_of(scratch_)) {
    await_stream(channels_.queue().stream());
    scratch_.reset();
    scratch_ = stock_.take(gpu::Space::device, bytes);
  }
  return scratch_.get();
}

/// Local work counts as finished once it is on the queue, since all that touches the buffers follows the queue.
void ScheduleBackend::start(const Work& work) {
  const auto arriving = [&](const std::byte* operand, bool is_left) {
    channels_.receive({work.peer, work.target, work.bytes, work.ticket, operand, is_left, reduction_});
  };
  const gpu::StreamHandle stream = channels_.queue().stream();
  switch (work.action) {
    case Action::send:
      if (work.peer == Work::no_peer) break;
      return channels_.send({work.peer, work.left, work.bytes, work.ticket});
    case Action::receive: return arriving(nullptr, false);
    case Action::reduce_left: return arriving(work.right, false);
    case Action::reduce_right: return arriving(work.left, true);
    case Action::copy:
      if (work.bytes > 0 && work.target != work.left) gpu::driver().copy({work.target, work.left, work.bytes}, stream);
      break;
    case Action::reduce:
      if (work.bytes > 0) gpu::driver().reduce(reduction_, {work.target, work.left, work.right, work.bytes}, stream);
      break;
    case Action::join: break;
  }
  enqueued_.push_back(work.ticket);
}

bool ScheduleBackend::advance(std::vector<int>& tickets, int& error) {
  tickets.insert(tickets.end(), enqueued_.begin(), enqueued_.end());
  enqueued_.clear();
  return channels_.advance(tickets, error) || !tickets.empty();
}

}  // namespace topocoll
