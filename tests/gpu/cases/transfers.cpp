// Sends and receives on a stream. They need --streams.
#include <deque>
#include <numeric>

#include "gpu_case.hpp"

namespace cases {
namespace {

using topocoll::StreamTransfer;
using Direction = StreamTransfer::Direction;

std::vector<int> words_from(int sender, std::size_t count) {
  std::vector<int> words(count);
  std::iota(words.begin(), words.end(), sender * 10'000'000 + static_cast<int>(count % 97));
  return words;
}

int transfer(MPI_Comm comm, const std::vector<StreamTransfer>& group) {
  return transfer_on_stream(topocoll::state_of(comm), comm, group, test_stream());
}

/// In one group every rank sends all lengths to the rank so far ahead of it, which may be itself.
void check_shift(MPI_Comm comm, int distance, std::initializer_list<std::size_t> lengths) {
  const int ahead = (rank_in() + distance) % size_of();
  const int behind = (rank_in() + size_of() - distance % size_of()) % size_of();
  std::deque<DeviceWords> sent;
  std::deque<DeviceWords> received;
  std::vector<StreamTransfer> group{{Direction::send, MPI_PROC_NULL, nullptr, 8}};
  for (const std::size_t length : lengths) {
    const DeviceWords& out = sent.emplace_back(words_from(rank_in(), length));
    const DeviceWords& in = received.emplace_back(std::vector(length, -1));
    group.push_back({Direction::send, ahead, out.data(), out.bytes()});
    group.push_back({Direction::receive, behind, in.data(), in.bytes()});
  }
  require(transfer(comm, group) == MPI_SUCCESS, "a group without error");
  for (DeviceWords& words : received) {
    const std::vector<int>& arrived = words.fetch();
    require(arrived == words_from(behind, arrived.size()),
            std::to_string(arrived.size()) + " words from the rank behind");
  }
}

/// Rank 0 groups its send with the receive of the answer, and rank 1 makes two calls.
void check_question_and_answer(MPI_Comm comm, std::size_t length) {
  if (rank_in() > 1) return;
  DeviceWords question(words_from(rank_in(), length));
  if (rank_in() == 1) {
    transfer(comm, {{Direction::receive, 0, question.data(), question.bytes()}});
    transfer(comm, {{Direction::send, 0, question.data(), question.bytes()}});
    return test_stream().synchronize();
  }
  DeviceWords answer(std::vector(length, -1));
  transfer(comm, {{Direction::receive, 1, answer.data(), answer.bytes()},
                  {Direction::send, 1, question.data(), question.bytes()}});
  require(answer.fetch() == words_from(0, length), "rank 0's own words back");
}

/// More messages in one group than NVSHMEM's back end has slots.
void check_burst(MPI_Comm comm) {
  if (rank_in() > 1) return;
  constexpr std::size_t count = 11;
  DeviceWords words(words_from(rank_in(), count));
  std::vector<StreamTransfer> group;
  for (std::size_t index = 0; index < count; ++index)
    group.push_back({rank_in() == 0 ? Direction::send : Direction::receive, 1 - rank_in(),
                     static_cast<int*>(words.data()) + index, sizeof(int)});
  transfer(comm, group);
  require(words.fetch() == words_from(0, count), "rank 0's words in their order");
}

void check_transfers(MPI_Comm comm) {
  constexpr std::size_t long_length = 700'001;
  for (int distance = 0; distance < 3; ++distance) check_shift(comm, distance, {5, 0, long_length, 1000});
  for (int round = 0; round < 10; ++round) check_shift(comm, 1, {3});
  if (size_of() == 1) return;
  check_burst(comm);
  for (const std::size_t length : {std::size_t{1}, long_length}) check_question_and_answer(comm, length);
}

void transfers() {
  MPI_Comm comm{};
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  check_transfers(comm);
  if (topocoll::CommunicatorState* const state = topocoll::state_of(comm))
    for (const std::string_view backend : prepare_backends(*state)) {
      impose_backend(*state, backend);
      check_transfers(comm);
    }

  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  require(transfer(comm, {{Direction::send, size_of(), nullptr, 0}}) == MPI_ERR_RANK, "MPI_ERR_RANK");
  require(transfer(comm, {{Direction::send, rank_in(), nullptr, 0}}) == MPI_ERR_ARG, "no lone send to oneself");
  MPI_Comm_free(&comm);
}

const Registration transfer_cases{{"transfers", transfers}};

}  // namespace
}  // namespace cases
