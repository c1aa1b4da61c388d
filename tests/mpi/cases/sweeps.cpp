// All collectives, with one thing varied at a time. --form=1 makes the calls non-blocking, and --form=2 large-count.
#include <algorithm>
#include <vector>

#include "case.hpp"
#include "trial.hpp"

namespace cases {
namespace {

/// Checks `trial` with each collective, out of place and in place, on fresh data.
void check_all(Trial trial) {
  const auto seed = static_cast<Word>(trial.units * 7 + trial.root);
  trial.form = static_cast<Form>(option("form", 0));
  for (const Collective collective : all_collectives)
    for (const bool in_place : {false, true}) {
      trial.collective = collective;
      trial.in_place = in_place;
      trial.seed = seed + 5 * static_cast<Word>(collective) + (in_place ? 101 : 0);
      check(trial);
    }
}

void every_root() {
  for (int root = 0; root < size_of(); ++root)
    for (const long units : {3, 1100}) check_all({.units = units, .root = root});
}

void few_elements() {
  const int size = size_of();
  for (const int units : {0, 1, size - 1, size, size + 1}) check_all({.units = units, .root = units % size});
}

/// Both sides of every power of two, which is where thresholds lie, up to blocks of --bytes.
void sizes() {
  int root = 0;
  for (long words = 2; words * long{sizeof(Word)} <= option("bytes", 1 << 17); words *= 2)
    for (const long units : {words - 1, words, words + 1}) check_all({.units = units, .root = root++ % size_of()});
}

/// Calls whose largest buffer has some 20 MiB, which run in several slabs.
void large() {
  constexpr long words = 5 * 1024 * 1024 + 3;
  const auto form = static_cast<Form>(option("form", 0));
  for (const Collective collective : all_collectives) {
    using enum Collective;
    const bool one_block = collective == bcast || collective == reduce || collective == allreduce || collective >= scan;
    const long units = one_block ? words : words / size_of();
    const int root = size_of() - 1;
    check({.collective = collective, .units = units, .root = root, .form = form, .seed = 2});
    check({.collective = collective,
           .units = units / common_words,
           .root = root,
           .in_place = true,
           .form = form,
           .op = Operator::user_ordered,
           .derived = true,
           .send_layout = 2,
           .receive_layout = reduces(collective) || rank_in() % 2 ? 3U : 0U});
  }
}

void user_operators() {
  for (const Operator op : {Operator::user_sum, Operator::user_ordered})
    for (const long units : {1, 67, 20'011}) check_all({.units = units, .root = size_of() / 2, .op = op});
}

/// Each layout in turn. To move data, every rank and direction takes another; a reduction has one for all.
void datatypes() {
  const std::size_t count = layouts().size();
  const std::size_t rank = rank_in();
  for (std::size_t layout = 0; layout < count; ++layout)
    for (const long units : {1, 1500})
      for (const Collective collective : all_collectives)
        for (const bool in_place : {false, true})
          check({.collective = collective,
                 .units = units,
                 .root = static_cast<int>(layout) % size_of(),
                 .in_place = in_place,
                 .form = static_cast<Form>(option("form", 0)),
                 .op = in_place == (units == 1) ? Operator::user_sum : Operator::user_ordered,
                 .derived = true,
                 .send_layout = (layout + 5 * rank + 1) % count,
                 .receive_layout = reduces(collective) ? layout : (layout + 7 * rank) % count,
                 .seed = static_cast<Word>(layout + units)});
}

/// The world cut in two at every point, so all smaller rank counts, with the ranks in reverse order.
void subcommunicators() {
  for (int cut = 0; cut <= size_of() / 2; ++cut) {
    MPI_Comm part{};
    MPI_Comm_split(MPI_COMM_WORLD, rank_in() < cut, -rank_in(), &part);
    for (const long units : {1, 9001})
      for (const Operator op : {Operator::sum, Operator::user_ordered})
        check_all({.comm = part, .units = units, .root = size_of(part) / 2, .op = op});
    MPI_Comm_free(&part);
  }
  check_all({.comm = MPI_COMM_SELF, .units = 5});
}

/// A little of everything, for jobs that are many: one for each algorithm, or each placement.
void sample() {
  const int size = size_of();
  check_all({.units = 1});
  check_all({.units = size - 1, .root = size - 1, .op = Operator::user_ordered});
  check_all({.units = 20'011, .root = size / 2});
  check_all({.units = 301,
             .root = 1 % size,
             .op = Operator::user_ordered,
             .derived = true,
             .send_layout = 5,
             .receive_layout = 3});
}

/// Calls that differ in their arrays alone, which the program rewrites where they are. Each comes twice in a row.
void arrays_change_between_calls() {
  const int size = size_of();
  const int rank = rank_in();
  std::vector<int> counts(size);
  std::vector<int> starts(size);
  for (int call = 0; call < 16; ++call) {
    const int gap = call / 2 % 2;
    const int first_count = 1 + call / 4 % 2;
    for (int peer = 0; peer < size; ++peer) {
      counts[peer] = peer == 0 ? first_count : 1;
      starts[peer] = 3 * peer + gap;
    }
    const std::vector<int> own(2, 100 * call + rank);
    std::vector<int> expected(3L * size, -1);
    std::vector<int> all = expected;
    for (int peer = 0; peer < size; ++peer) std::fill_n(&expected[starts[peer]], counts[peer], 100 * call + peer);
    MPI_Allgatherv(own.data(), counts[rank], MPI_INT, all.data(), counts.data(), starts.data(), MPI_INT,
                   MPI_COMM_WORLD);
    require(all == expected, "allgatherv follows its arrays");

    std::vector<int> back(2, -1);
    MPI_Scatterv(all.data(), rank == 1 % size ? counts.data() : nullptr, rank == 1 % size ? starts.data() : nullptr,
                 MPI_INT, back.data(), counts[rank], MPI_INT, 1 % size, MPI_COMM_WORLD);
    require(back == std::vector{own[0], counts[rank] == 2 ? own[0] : -1}, "scatterv follows its arrays");
  }
}

const Registration sweep_cases{
    {"arrays_change_between_calls", arrays_change_between_calls},
    {"every_root", every_root},
    {"few_elements", few_elements},
    {"sizes", sizes},
    {"large", large},
    {"user_operators", user_operators},
    {"datatypes", datatypes},
    {"subcommunicators", subcommunicators},
    {"sample", sample},
};

}  // namespace
}  // namespace cases
