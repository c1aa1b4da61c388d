#include "transport/messages.hpp"

#include <utility>

#include "transport/host_mpi.hpp"
#include "transport/host_progress.hpp"
#include "transport/simulation.hpp"

namespace topocoll {
namespace {

/// SimGrid lets a short message overtake a long one with the same tag, so there the tags count the messages between
/// two ranks. It runs one call at a time.
int next_in_sequence(int& count) {
  constexpr int tags = 32767;
  return count = count % tags + 1;
}

}  // namespace

void Messages::send(const std::byte* data, std::size_t bytes, int to, int tag, int ticket) {
  if (simulated) tag = next_in_sequence(sent_to_[to]);
  check(PMPI_Isend(data, static_cast<int>(bytes), MPI_BYTE, to, tag, comm_, new_request(ticket)));
}

void Messages::receive(std::byte* data, std::size_t bytes, int from, int tag, int ticket) {
  if (simulated) tag = next_in_sequence(received_from_[from]);
  check(PMPI_Irecv(data, static_cast<int>(bytes), MPI_BYTE, from, tag, comm_, new_request(ticket)));
}

MPI_Request* Messages::new_request(int ticket) {
  tickets_.push_back(ticket);
  return &requests_.emplace_back(MPI_REQUEST_NULL);
}

std::span<const int> Messages::collect(bool within_progress, int& error) {
  finished_.resize(requests_.size());
  if (simulated)
    finished_.resize(wait_for_one(error));
  else
    finished_.resize(within_progress ? test_each(error) : test_some(error));
  if (finished_.empty()) return {};

  constexpr int collected = -1;
  for (int& index : finished_) index = std::exchange(tickets_[index], collected);
  std::size_t kept = 0;
  for (std::size_t index = 0; index < tickets_.size(); ++index) {
    if (tickets_[index] == collected) continue;
    requests_[kept] = requests_[index];
    tickets_[kept++] = tickets_[index];
  }
  requests_.resize(kept);
  tickets_.resize(kept);
  return finished_;
}

int Messages::test_some(int& error) {
  statuses_.resize(requests_.size());
  int count = 0;
  const int result =
      PMPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, finished_.data(), statuses_.data());
  for (int index = 0; result != MPI_SUCCESS && index < count; ++index)
    if (error == MPI_SUCCESS) error = statuses_[index].MPI_ERROR;
  if (result != MPI_SUCCESS && error == MPI_SUCCESS) throw MpiError{result};
  return count;
}

int Messages::wait_for_one(int& error) {
  MPI_Status status{};
  const int result = PMPI_Waitany(static_cast<int>(requests_.size()), requests_.data(), finished_.data(), &status);
  if (error == MPI_SUCCESS) error = result == MPI_SUCCESS ? status.MPI_ERROR : result;
  return 1;
}

int Messages::test_each(int& error) {
  int count = 0;
  for (std::size_t index = 0; index < requests_.size(); ++index) {
    if (!is_complete(requests_[index])) continue;
    const int result = PMPI_Wait(&requests_[index], MPI_STATUS_IGNORE);
    if (error == MPI_SUCCESS) error = result;
    finished_[count++] = static_cast<int>(index);
  }
  return count;
}

}  // namespace topocoll
