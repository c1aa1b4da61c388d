#include "topocoll/communicator.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include <fmt/core.h>

#include "api/core.hpp"
#include "api/translation.hpp"
#include "runtime/process.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll {
namespace {

using detail::Core;

std::shared_ptr<Core> adopt(MPI_Comm comm) {
  int initialized = 0;
  int finalized = 0;
  int is_inter = 0;
  PMPI_Initialized(&initialized);
  PMPI_Finalized(&finalized);
  if (!initialized || finalized)
    throw std::logic_error("a Communicator must be made between MPI_Init and MPI_Finalize");
  if (comm != MPI_COMM_NULL) PMPI_Comm_test_inter(comm, &is_inter);
  if (comm == MPI_COMM_NULL || is_inter) throw std::invalid_argument("a Communicator needs an intracommunicator");
  if (comm == MPI_COMM_WORLD) start_process();
  if (!has_started_process()) throw std::logic_error("the first Communicator must be that of MPI_COMM_WORLD");
  return detail::Registry::start().core_of(comm, false);
}

std::shared_ptr<Core> make_group(const std::shared_ptr<Core>& parent, Integers listed) {
  parent->require_open();
  std::vector<int> members;
  for (std::size_t index = 0; index < listed.size(); ++index) {
    if (listed[index] < 0 || listed[index] >= parent->size())
      throw std::invalid_argument(
          fmt::format("MulticastGroup: there is no rank {} among {}", listed[index], parent->size()));
    members.push_back(static_cast<int>(listed[index]));
  }
  std::ranges::sort(members);
  if (const auto twice = std::ranges::adjacent_find(members); twice != members.end())
    throw std::invalid_argument(fmt::format("MulticastGroup: rank {} is listed twice", *twice));
  if (!std::ranges::binary_search(members, parent->rank()))
    throw std::invalid_argument(
        fmt::format("MulticastGroup: only members make it, and rank {} is none", parent->rank()));
  return std::make_shared<Core>(parent, std::move(members));
}

}  // namespace

Communicator::Communicator(MPI_Comm comm) : Communicator(adopt(comm)) {}

Communicator::Communicator(std::shared_ptr<Core> core)
    : Forms(std::move(core)), rank_(way_.core->rank()), size_(way_.core->size()) {}

MPI_Comm Communicator::handle() const { return way_.core->is_open() ? way_.core->handle() : MPI_COMM_NULL; }

Communicator Communicator::split(int colour, int key) const {
  way_.core->require_open();
  if (colour < 0) throw std::invalid_argument(fmt::format("split: the colour is {}, but must not be negative", colour));
  MPI_Comm part = MPI_COMM_NULL;
  detail::require_success("split", host().Comm_split(handle(), colour, key, &part));
  return Communicator(detail::Registry::get().core_of(part, true));
}

Communicator Communicator::split(Locality level) const { return split(topology().domain_of(rank_, level)); }

Communicator Communicator::split_across(Locality level) const {
  const std::vector<int> near = topology().ranks_near(rank_, level);
  return split(static_cast<int>(std::ranges::find(near, rank_) - near.begin()));
}

Topology Communicator::topology() const {
  static_assert(std::tuple_size_v<Topology::Domains> == level_count);
  way_.core->require_open();
  std::vector<Topology::Domains> by_rank;
  // A place's number counts within the domain above it.
  std::array<std::map<std::pair<int, int>, int>, level_count> numbers;
  for (const Place& place : way_.core->places()) {
    Topology::Domains& domains = by_rank.emplace_back(place.by_level());
    for (std::size_t level = level_count - 1; level-- > 0;)
      domains[level] =
          numbers[level].emplace(std::pair(domains[level + 1], domains[level]), numbers[level].size()).first->second;
  }
  return Topology(std::move(by_rank));
}

int Topology::domain_count(Locality level) const {
  int count = 0;
  for (int rank = 0; rank < std::ssize(by_rank_); ++rank) count = std::max(count, domain_of(rank, level) + 1);
  return count;
}

std::vector<int> Topology::ranks_near(int rank, Locality level) const {
  std::vector<int> ranks;
  for (int other = 0; other < std::ssize(by_rank_); ++other)
    if (domain_of(other, level) == domain_of(rank, level)) ranks.push_back(other);
  return ranks;
}

Locality Topology::nearest_shared(int rank, int other) const {
  const Domains& ours = by_rank_.at(rank);
  const Domains& theirs = by_rank_.at(other);
  std::size_t level = 0;
  while (level + 1 < ours.size() && ours[level] != theirs[level]) ++level;
  return static_cast<Locality>(level);
}

MulticastGroup::MulticastGroup(const Communicator& communicator, Integers members)
    : Forms(make_group(communicator.way_.core, members)) {}

std::span<const int> MulticastGroup::members() const { return way_.core->members(); }

}  // namespace topocoll
