// Every collective in every form, apart and in place, on seeded sizes, roots and blocks.
#include <algorithm>
#include <numeric>
#include <random>

#include "case.hpp"

namespace api_test {
namespace {

using Span = std::span<int>;
constexpr int untouched = -7;

/// What a rank gives at one index of its input.
int given(int rank, std::size_t index) { return 1000 * rank + static_cast<int>(index % 997); }

int sum_over(int ranks, std::size_t index) {
  int sum = 0;
  for (int rank = 0; rank < ranks; ++rank) sum += given(rank, index);
  return sum;
}

struct Layout {
  std::vector<std::size_t> counts;
  Numbers starts;
  std::size_t size = 0;

  Span block(Numbers& whole, int rank) const { return Span(whole).subspan(starts[rank], counts[rank]); }
};

/// Back to back, or in reverse order with gaps.
Layout lay_out(std::vector<std::size_t> counts, bool scattered) {
  Layout layout{counts, Numbers(counts.size())};
  for (std::size_t step = 0; step < counts.size(); ++step) {
    const std::size_t rank = scattered ? counts.size() - 1 - step : step;
    layout.starts[rank] = static_cast<int>(layout.size += scattered ? 2 : 0);
    layout.size += counts[rank];
  }
  return layout;
}

enum class Place { apart, same_memory, tagged };

/// One draw of all that the ranks agree on.
class Draw {
 public:
  Draw(const Communicator& comm, unsigned seed)
      : comm_(comm),
        rank_(comm.rank()),
        size_(comm.size()),
        random_(seed),
        form_(static_cast<Form>(seed % static_cast<unsigned>(Form::count))),
        place_(static_cast<Place>(seed % 3)),
        count_(seed % 7 == 0 ? 0 : 1 + random_() % (seed % 4 == 0 ? 30'000 : 20)),
        root_(static_cast<int>(random_() % size_)) {}

  void check_all() {
    broadcast();
    elementwise();
    for (const bool varying : {false, true}) {
      gathering(varying);
      scattering(varying);
      scattered_sum(varying);
      exchange(varying);
    }
  }

 private:
  Layout draw_layout(bool varying, bool scattered) {
    std::vector<std::size_t> counts(size_, count_);
    for (std::size_t& count : counts) count = varying ? random_() % 3 * count_ : count;
    return lay_out(counts, varying && scattered);
  }

  /// `call(calls, in, out)` finds this rank's input in `in`, and must leave `expected` at the start of `result`. With
  /// the tag, its `out` is `whole`.
  void check(const char* name, const auto& call, Span in, Span out, Span whole, Span result, const Numbers& expected) {
    const auto prepare = [&] {
      std::ranges::fill(out, untouched);
      for (std::size_t index = 0; index < in.size(); ++index) in[index] = given(rank_, index);
    };
    const auto compare = [&] { expect(std::ranges::equal(result.first(expected.size()), expected), name); };
    if (place_ == Place::tagged)
      make_in_form(
          form_, comm_, [&](const auto& calls) { return call(calls, in_place, whole); }, prepare, compare);
    else
      make_in_form(
          form_, comm_, [&](const auto& calls) { return call(calls, in, out); }, prepare, compare);
  }

  void broadcast() {
    Numbers data(count_);
    make_in_form(
        form_, comm_, [&](const auto& calls) { return calls.bcast(data, root_); },
        [&] { std::iota(data.begin(), data.end(), rank_); }, [&] { expect(data == counting(count_, root_), "bcast"); });
  }

  static Numbers sums(int ranks, std::size_t first, std::size_t count) {
    Numbers expected(count);
    for (std::size_t index = 0; index < count; ++index) expected[index] = sum_over(ranks, first + index);
    return expected;
  }

  void elementwise() {
    Numbers out(count_);
    Numbers other(count_);
    const Span in = place_ == Place::apart ? other : out;
    const auto check_sum = [&](const char* name, int ranks, const auto& call) {
      check(name, call, in, out, out, out, sums(ranks, 0, ranks > 0 ? count_ : 0));
    };
    const std::plus<> plus;
    check_sum("allreduce", size_, [&](const auto& calls, auto a, auto b) { return calls.allreduce(a, b, plus); });
    check_sum("scan", rank_ + 1, [&](const auto& calls, auto a, auto b) { return calls.scan(a, b, plus); });
    check_sum("exscan", rank_, [&](const auto& calls, auto a, auto b) { return calls.exscan(a, b, plus); });
    check_sum("reduce", rank_ == root_ ? size_ : 0,
              [&](const auto& calls, auto a, auto b) { return calls.reduce(a, b, plus, root_); });
  }

  void gathering(bool varying) {
    const Layout layout = draw_layout(varying, true);
    Numbers all(layout.size);
    Numbers other(layout.counts[rank_]);
    const Span in = place_ == Place::apart ? other : layout.block(all, rank_);
    Numbers expected(layout.size, untouched);
    for (int rank = 0; rank < size_; ++rank)
      for (std::size_t index = 0; index < layout.counts[rank]; ++index)
        layout.block(expected, rank)[index] = given(rank, index);
    const topocoll::Partition blocks{layout.counts, layout.starts};
    const auto to_all = [&](const auto& calls, auto a, auto b) {
      return varying ? calls.allgatherv(a, b, blocks) : calls.allgather(a, b);
    };
    const auto to_root = [&](const auto& calls, auto a, auto b) {
      return varying ? calls.gatherv(a, b, blocks, root_) : calls.gather(a, b, root_);
    };
    check("allgather", to_all, in, all, all, all, expected);
    check("gather", to_root, in, rank_ == root_ ? Span(all) : Span(), all, all, rank_ == root_ ? expected : Numbers{});
  }

  void scattering(bool varying) {
    const Layout layout = draw_layout(varying, true);
    Numbers all(layout.size);
    Numbers other(layout.counts[rank_]);
    const Span out = place_ == Place::apart ? other : layout.block(all, rank_);
    Numbers expected(out.size());
    for (std::size_t index = 0; index < out.size(); ++index)
      expected[index] = given(root_, layout.starts[rank_] + index);
    const auto call = [&](const auto& calls, auto a, auto b) {
      return varying ? calls.scatterv(a, {layout.counts, layout.starts}, b, root_) : calls.scatter(a, b, root_);
    };
    check("scatter", call, rank_ == root_ ? Span(all) : Span(), out, all, out, expected);
  }

  void scattered_sum(bool varying) {
    const Layout layout = draw_layout(varying, false);
    Numbers all(layout.size);
    Numbers other(layout.counts[rank_]);
    const Span out = place_ == Place::apart ? other : Span(all).first(other.size());
    const auto call = [&](const auto& calls, auto a, auto b) {
      return varying ? calls.reduce_scatter(a, layout.counts, b, std::plus<>{})
                     : calls.reduce_scatter_block(a, b, std::plus<>{});
    };
    check("reduce_scatter", call, all, out, all, out, sums(size_, layout.starts[rank_], out.size()));
  }

  void exchange(bool varying) {
    const auto layout_of = [&](int rank) {
      std::vector<std::size_t> counts(size_, count_);
      for (int peer = 0; varying && peer < size_; ++peer) counts[peer] *= (rank * peer + rank + peer + root_) % 3;
      return lay_out(counts, varying);
    };
    const Layout layout = layout_of(rank_);
    Numbers out(layout.size);
    Numbers other(layout.size);
    Numbers expected(layout.size, untouched);
    for (std::size_t index = 0; place_ != Place::apart && index < layout.size; ++index)
      expected[index] = given(rank_, index);
    for (int rank = 0; rank < size_; ++rank) {
      const int start = layout_of(rank).starts[rank_];
      for (std::size_t index = 0; index < layout.counts[rank]; ++index)
        layout.block(expected, rank)[index] = given(rank, start + index);
    }
    const topocoll::Partition blocks{layout.counts, layout.starts};
    const auto call = [&](const auto& calls, auto a, auto b) {
      return varying ? calls.alltoallv(a, blocks, b, blocks) : calls.alltoall(a, b);
    };
    check("alltoall", call, place_ == Place::apart ? other : out, out, out, out, expected);
  }

  const Communicator& comm_;
  int rank_;
  int size_;
  std::mt19937 random_;
  Form form_;
  Place place_;
  std::size_t count_;
  int root_;
};

/// Fifteen seeds pair each form with each way of placing the data.
void collectives(const Communicator& comm) {
  const unsigned first = comm.handle() == MPI_COMM_WORLD ? 0 : 15;
  for (unsigned seed = first; seed < first + 15; ++seed) Draw(comm, seed).check_all();
}

void single_values(const Communicator& comm) {
  const int rank = comm.rank();
  expect(comm.allreduce(0.5, std::plus<>{}) == 0.5 * comm.size(), "allreduce");
  expect(comm.scan(rank, std::plus<>{}) == rank * (rank + 1) / 2, "scan");
  expect(comm.allgather(3 * rank) == counting(comm.size(), 0, 3), "allgather");
  const std::vector<bool> flags = comm.allgather(rank == 0);
  expect(flags.front() && std::count(flags.begin(), flags.end(), false) == comm.size() - 1, "allgather of flags");
  int mine = 0;
  comm.scatter(counting(comm.size(), 5), mine, 0);
  expect(mine == 5 + rank, "scatter");
  comm.bcast(mine, comm.size() - 1);
  expect(mine == 4 + comm.size(), "bcast");
}

/// `in` and `out` lie back to back. On rank 0 the first is empty, so they start together, yet no call is in place.
void adjacent_ranges(const Communicator& comm) {
  const int others = comm.size() - 1;
  Numbers counts(comm.size(), 1);
  counts.front() = 0;
  const std::size_t own = counts[comm.rank()];
  Numbers memory(own + others);
  const Span front = Span(memory).first(own);
  const Span back = Span(memory).subspan(own);
  const auto fill = [&] { std::ranges::fill(memory, comm.rank()); };

  const auto add = [](int a, int b) { return a + b; };
  make_in_every_form(
      comm, [&](const auto& calls) { return calls.reduce_scatter(back, counts, front, add); }, fill,
      [&] {
        expect(std::ranges::equal(front, Numbers(own, others * comm.size() / 2)), "reduce_scatter");
        expect(std::ranges::count(back, comm.rank()) == others, "the input of reduce_scatter");
      });

  Numbers sent(comm.size());
  sent.front() = static_cast<int>(own);
  const Numbers received = comm.rank() == 0 ? counts : Numbers(comm.size());
  make_in_every_form(
      comm, [&](const auto& calls) { return calls.alltoallv(front, sent, back, received); }, fill,
      [&] { expect(comm.rank() > 0 || memory == counting(others, 1), "alltoallv"); });
}

/// Calls on the same memory that differ in one thing only, each made several times in a row.
void repeated_calls(const Communicator& comm) {
  const int last = comm.size() - 1;
  Numbers mine(2);
  Numbers all(2 * static_cast<std::size_t>(comm.size()));
  Numbers counts(comm.size(), 1);
  for (int step = 0; step < 12; ++step) {
    const bool varies = step / 3 % 2 == 1;
    mine = {comm.rank() + step, 0};
    counts.back() = varies ? 2 : 1;
    all.assign(all.size(), -1);
    comm.allgatherv(Span(mine).first(counts[comm.rank()]), all, counts);
    expect(all[last] == last + step && (last == 0 || all[last + 1] == (varies ? 0 : -1)), "other counts");
    varies ? comm.allreduce(in_place, mine[0], topocoll::Min{}) : comm.allreduce(in_place, mine[0], topocoll::Max{});
    expect(mine[0] == (varies ? step : last + step), "another operator");
    comm.bcast(mine[1] = comm.rank(), varies ? last : 0);
    expect(mine[1] == (varies ? last : 0), "another root");
  }
}

/// Calls of the API and of MPI, in all forms, wait in one line.
void overlapping_calls(const Communicator& comm) {
  std::vector<Numbers> data(12);
  std::vector<Pending> calls;
  for (int call = 0; call < 12; ++call) data[call].assign(call % 3 == 0 ? 20'000 : 3, call);
  MPI_Request request = MPI_REQUEST_NULL;
  if (comm.rank() == 0) dawdle();
  for (Numbers& one : data)
    if (&one == &data[5])
      MPI_Iallreduce(MPI_IN_PLACE, one.data(), 3, MPI_INT, MPI_SUM, comm.handle(), &request);
    else if (&one == &data[8])
      comm.allreduce(in_place, one, std::plus<>{});
    else
      calls.push_back(comm.nonblocking().allreduce(in_place, one, std::plus<>{}));
  calls.push_back(comm.nonblocking().barrier());
  if (comm.rank() % 2 == 0) std::ranges::reverse(calls);
  for (Pending& call : calls) call.wait();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int call = 0; call < 12; ++call) expect(data[call] == Numbers(data[call].size(), call * comm.size()), "a sum");
}

/// Rank 0 keeps to ordinary memory. A thread that makes no MPI call allocates meanwhile.
void allocator(const Communicator& comm) {
  constexpr int count = 100'000;
  std::vector<int, topocoll::Allocator<int>> shared(count, 1);
  Numbers ordinary(count, 1);
  const Span data = comm.rank() == 0 ? Span(ordinary) : Span(shared);
  const std::jthread other([] {
    std::vector<decltype(shared)> blocks(50);
    for (auto& block : blocks) block.reserve(count);
  });
  comm.allreduce(data, data, [](int a, int b) { return a + b; });
  expect(std::ranges::count(data, comm.size()) == count, "allreduce in allocated memory");
}

const Registration collective_cases{
    {"collectives", collectives},       {"single_values", single_values},         {"adjacent_ranges", adjacent_ranges},
    {"repeated_calls", repeated_calls}, {"overlapping_calls", overlapping_calls}, {"allocator", allocator}};

}  // namespace
}  // namespace api_test
