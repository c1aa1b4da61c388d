// A random program from --seed, which runs for --seconds and checks every result.
#include <algorithm>
#include <cstdio>
#include <deque>
#include <random>
#include <vector>

#include "case.hpp"
#include "trial.hpp"

namespace cases {
namespace {

class Dice {
 public:
  explicit Dice(unsigned long seed) : engine_(seed) {}
  int below(std::size_t limit) { return static_cast<int>(engine_() % limit); }
  bool one_in(int cases) { return below(cases) == 0; }

 private:
  std::mt19937_64 engine_;
};

/// All ranks throw the `common_` dice alike, even where their communicators differ, and so take the same steps.
class RandomProgram {
 public:
  explicit RandomProgram(long seed) : common_(seed), own_(seed * 1000 + rank_in() + 1) {}

  void run(double seconds) {
    const double end = now() + seconds;
    long steps = 0;
    for (int more = 1; more;) {
      for (int i = 0; i < 20; ++i, ++steps) step();
      more = now() < end;
      MPI_Bcast(&more, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    finish_pending();
    while (comms_.size() > 1) free_communicator();
    if (rank_in() == 0) std::printf("%ld steps\n", steps);
  }

 private:
  void step() {
    if (own_.one_in(100)) sleep_for(own_.below(2000) * 1e-6);
    const int throw_of_100 = common_.below(100);
    if (throw_of_100 < 2)
      comms_.size() < 6 ? add_communicator() : free_communicator();
    else if (throw_of_100 < 10)
      pass_a_message_around_a_collective();
    else if (throw_of_100 < 30)
      pending_.emplace_back(any_trial(Form::nonblocking));
    else if (throw_of_100 < 36)
      finish_pending();
    else
      check(any_trial(common_.one_in(4) ? Form::large_count : Form::blocking));
  }

  MPI_Comm any_communicator() { return comms_[common_.below(comms_.size())]; }

  Trial any_trial(Form form) {
    Trial trial{.collective = all_collectives[common_.below(all_collectives.size())], .comm = any_communicator()};
    trial.units = common_.below(2UL << common_.below(common_.one_in(30) ? 18 : 12));
    trial.root = common_.below(1000) % size_of(trial.comm);
    const bool plain = form == Form::nonblocking && plain_nonblocking_;
    trial.in_place = common_.one_in(3) && !plain;
    trial.form = form;
    trial.op = static_cast<Operator>(common_.below(3));
    trial.seed = common_.below(1'000'000);
    trial.derived = common_.one_in(3) && trial.op != Operator::sum && !plain;
    const std::size_t common_layout = common_.below(layouts().size());
    if (trial.derived) {
      trial.units /= common_words;
      trial.send_layout = own_.below(layouts().size());
      trial.receive_layout = reduces(trial.collective) ? common_layout : own_.below(layouts().size());
    }
    return trial;
  }

  void finish_pending() {
    while (!pending_.empty()) {
      const bool oldest = own_.one_in(2);
      (oldest ? pending_.front() : pending_.back()).finish();
      oldest ? pending_.pop_front() : pending_.pop_back();
    }
  }

  void pass_a_message_around_a_collective() {
    MPI_Comm comm = any_communicator();
    const int count = 1 + common_.below(2UL << common_.below(16));
    const int size = size_of(comm);
    const std::vector<int> sent(count, rank_in(comm));
    std::vector<int> received(count, -1);
    std::array<MPI_Request, 2> requests{};
    MPI_Irecv(received.data(), count, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, requests.data());
    MPI_Issend(sent.data(), count, MPI_INT, (rank_in(comm) + 1) % size, count % 1000, comm, &requests[1]);
    check(any_trial(Form::blocking));
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    require(std::ranges::count(received, (rank_in(comm) + size - 1) % size) == count, "the previous rank's message");
  }

  void add_communicator() {
    MPI_Comm parent = any_communicator();
    const int parts = common_.below(3);
    MPI_Comm& comm = comms_.emplace_back();
    if (parts == 0)
      MPI_Comm_dup(parent, &comm);
    else
      MPI_Comm_split(parent, own_.below(parts), own_.below(100), &comm);
  }

  void free_communicator() {
    finish_pending();
    const auto comm = comms_.begin() + 1 + common_.below(comms_.size() - 1);
    MPI_Comm_free(&*comm);
    comms_.erase(comm);
  }

  // MPICH 4.0, which serves its non-blocking calls itself, gets some wrong in place or with derived datatypes.
  bool plain_nonblocking_ = option("plain-nonblocking", 0);
  Dice common_, own_;
  std::vector<MPI_Comm> comms_{MPI_COMM_WORLD};
  std::deque<Attempt> pending_;
};

void random_program() { RandomProgram(option("seed", 1)).run(static_cast<double>(option("seconds", 5))); }

const Registration random_cases{{"random", random_program}};

}  // namespace
}  // namespace cases
