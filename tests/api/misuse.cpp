#include <cstdlib>
#include <list>
#include <memory>
#include <stdexcept>

#include "case.hpp"

namespace api_test {
namespace {

// What must not compile, each beside its nearest relative that must.
using Blocking = Communicator;
using Later = decltype(std::declval<Communicator>().nonblocking());
using OnStream = decltype(std::declval<Communicator>().on({}));
using OnGpu = topocoll::DeviceArray<int>;
using Lambda = decltype([](int a, int b) { return a + b; });
struct Record {
  int value;
};

template <class Calls, class In, class Out, class Op = std::plus<>>
concept Reduces = requires(Calls calls) {
  calls.allreduce(std::declval<In>(), std::declval<Out>(), std::declval<Op>());
};
template <class Calls, class Data>
concept Sends = requires(Calls calls) {
  calls.send(std::declval<Data>(), 0);
};
template <class Calls, class Data>
concept Receives = requires(Calls calls) {
  calls.receive(std::declval<Data>(), 0);
};

static_assert(Reduces<Blocking, Numbers, std::span<int>> && !Reduces<Blocking, Numbers, std::vector<double>&>);
static_assert(!Reduces<Blocking, Numbers&, std::span<const int>> && !Reduces<Blocking, Numbers&, const Numbers&>);
static_assert(Reduces<Blocking, int, int&> && !Reduces<Blocking, int, int> && !Reduces<Blocking, int, long&>);
static_assert(Reduces<Blocking, topocoll::InPlace, int&> && !Reduces<Blocking, int&, topocoll::InPlace&>);
static_assert(!Reduces<Blocking, Record, Record&> && !Reduces<Blocking, Record, Record&, topocoll::Min>);
static_assert(Reduces<Blocking, int, int&, std::bit_or<>> && !Reduces<Blocking, float, float&, std::bit_or<>>);
static_assert(!Reduces<Blocking, int, int&, std::less<>> && !Reduces<Blocking, int, int&, MPI_Op>);
// Only contiguous elements that are plain bytes.
static_assert(Sends<Blocking, std::string> && !Sends<Blocking, std::vector<std::string>>);
static_assert(!Sends<Blocking, std::list<int>> && !Sends<Blocking, std::vector<bool>> && !Sends<Blocking, int*>);
// A temporary would be gone before a later call touches it.
static_assert(Sends<Later, Numbers&> && Sends<Later, std::span<int>> && !Sends<Later, Numbers> && !Sends<Later, int>);
static_assert(Receives<Later, int&> && !Receives<Later, Numbers> && !Receives<Later, const int&>);
// Memory of the host and of a device do not stand in for each other, and a device cannot run a lambda of the host's.
static_assert(Sends<OnStream, OnGpu&> && Sends<OnStream, std::span<int>> && !Sends<OnStream, OnGpu>);
static_assert(!Sends<OnStream, Numbers&> && !Sends<OnStream, int&> && !Sends<Blocking, OnGpu&>);
static_assert(Reduces<OnStream, OnGpu&, OnGpu&> && !Reduces<OnStream, OnGpu&, OnGpu&, Lambda>);
static_assert(!std::is_copy_constructible_v<Pending> && !std::is_convertible_v<Persistent, Pending>);
// Operators without state become kernels that the runtime can apply on arrival.
static_assert(topocoll::detail::combiner<topocoll::Commutative<Lambda>, int>.apply == nullptr);

void bad_arguments(const Communicator& comm) {
  const auto refuses = expect_error<std::invalid_argument>;
  const int size = comm.size();
  Numbers all(2 * static_cast<std::size_t>(size));
  Numbers two(2);
  Numbers three(3);
  const Numbers twos(size, 2);
  const std::plus<> plus;
  refuses("allreduce: 'out' has 3 elements, but needs 2", [&] { comm.allreduce(two, three, plus); });
  refuses("allgather: 'out' has", [&] { comm.allgather(three, all); });
  refuses("reduce_scatter_block: 'in' has", [&] { (void)comm.nonblocking().reduce_scatter_block(all, three, plus); });
  refuses("overlap", [&] { comm.scan(std::span(three).first(2), std::span(three).last(2), plus); });
  refuses("bcast: there is no rank", [&] { comm.bcast(two, size); });
  refuses("send: there is no rank -9", [&] { comm.send(two, -9); });
  refuses("receive: there is no rank", [&] { comm.grouped([&](const auto& group) { group.receive(two, size); }); });
  refuses("0 counts", [&] { comm.allgatherv(two, all, {}); });
  refuses("'in' has 3 elements, but needs 2", [&] { comm.allgatherv(three, all, twos); });
  refuses("is not within", [&] { comm.allgatherv(two, all, {twos, counting(size, 1, 2)}); });
  refuses("block of -1 elements", [&] { comm.reduce_scatter(all, Numbers(size, -1), two, plus); });
  refuses("must not be negative", [&] { comm.split(-1); });
  refuses("intracommunicator", [] { Communicator{MPI_COMM_NULL}; });
  refuses("listed twice", [&] { topocoll::MulticastGroup(comm, {0, 0}); });
  refuses("only members", [&] { topocoll::MulticastGroup(comm, Numbers{}); });
  refuses("is no member", [&] { topocoll::MulticastGroup(comm, {comm.rank()}).multicast(two, size); });
  if (size > 1) {
    refuses("do not divide", [&] { comm.alltoall(in_place, std::span(all).first(size + 1)); });
    refuses("ranks 0 and 1 overlap", [&] { comm.allgatherv(two, all, {twos, Numbers(size, 0)}); });
  }
  if (size > 2 && comm.rank() < 2)  // rank 1 alone lists rank 2
    refuses("lists of members differ", [&] { topocoll::MulticastGroup(comm, counting(2 + comm.rank(), 0)); });
  expect(comm.allreduce(1, plus) == size, "a call after all those");
}

void mismatched_messages(const Communicator& comm) {
  // MPICH raises the errors of requests on the world.
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  for (const std::size_t count : {4, 100'000}) {
    Numbers data(count);
    if (comm.rank() == 1) {
      comm.send(data, 0);
      comm.send(std::span(data).first(count / 2), 0);
    } else if (comm.rank() == 0 && comm.size() > 1) {
      expect_error<std::runtime_error>("from rank 1 is longer",
                                       [&] { comm.receive(std::span(data).first(count - 1), 1); });
      expect_error<std::runtime_error>("from rank 1 is shorter", [&] { comm.nonblocking().receive(data, 1).wait(); });
    }
  }
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

void lifetimes(const Communicator& comm) {
  const auto refuses = expect_error<std::logic_error>;
  Numbers data(50'000, 1);
  Persistent sum = comm.duplicate().persistent().allreduce(in_place, data, std::plus<>{});
  sum.start();
  refuses("has not been waited for", [&] { sum.start(); });
  sum = {};
  expect(data.back() == comm.size(), "a call that outlived its communicator, and that nobody waited for");
  refuses("holds no call", [&] { sum.run(); });

  MPI_Comm plain = MPI_COMM_NULL;
  MPI_Comm_dup(comm.handle(), &plain);
  const Communicator adopted(plain);
  data.back() = comm.rank();
  Pending late = adopted.nonblocking().allreduce(in_place, data, topocoll::Min{});
  if (std::getenv("TOPOCOLL_DISABLE")) late.wait();  // Open MPI 4.1 crashes if its own call is under way
  MPI_Comm_free(&plain);
  late.wait();
  refuses("MPI_Comm_free", [&] { adopted.barrier(); });
  expect(data.back() == 0, "a call on a communicator that was freed meanwhile");
}

void outliving_mpi(const Communicator& comm) {
  struct Leftovers {
    Communicator part;
    topocoll::MulticastGroup group;
    Numbers data = Numbers(100'000, 1);
    Numbers arrived = Numbers(100'000);
    Numbers sums = Numbers(100'000);
    std::vector<Persistent> calls{};
  };
  const auto left = std::make_shared<Leftovers>(
      Leftovers{comm.duplicate(), topocoll::MulticastGroup(comm, counting(comm.size(), 0))});
  const auto calls = left->part.persistent();
  left->calls.push_back(calls.send(left->data, (comm.rank() + 1) % comm.size()));
  left->calls.push_back(calls.receive(left->arrived, (comm.rank() + comm.size() - 1) % comm.size()));
  left->calls.push_back(
      calls.allreduce(left->data, left->sums, [zero = Numbers{0}](int a, int b) { return a + b + zero[0]; }));
  for (Persistent& call : left->calls) call.start();
  after_finalize([left] {
    expect(left->arrived == left->data && left->sums.back() == left->part.size(), "calls that MPI_Finalize finished");
    expect(left->calls.front().test(), "a test");
    const auto refuses = expect_error<std::logic_error>;
    refuses("after MPI_Finalize", [&] { left->calls.back().run(); });
    refuses("after MPI_Finalize", [&] { left->part.barrier(); });
    refuses("after MPI_Finalize", [&] { left->group.multicast(left->data, 0); });
    refuses("MPI_Finalize", [] { Communicator{MPI_COMM_WORLD}; });
  });
}

void unmatched_receives(const Communicator& comm) {
  if (comm.handle() != MPI_COMM_WORLD) return;
  Numbers data(comm.size());
  const Communicator own = comm.duplicate();
  expect_error<std::domain_error>("unwinding", [&] {
    std::vector<Pending> never(comm.size());
    for (int rank = 0; rank < comm.size(); ++rank) never[rank] = own.nonblocking().receive(data[rank], rank);
    throw std::domain_error("unwinding");
  });
  expect(own.allreduce(1, std::plus<>{}) == comm.size(), "a collective after the exception");
  expect_error<std::logic_error>("was given up", [&] { own.send(data, 0); });
}

const Registration misuse_cases{{"bad_arguments", bad_arguments},
                                {"mismatched_messages", mismatched_messages},
                                {"lifetimes", lifetimes},
                                {"outliving_mpi", outliving_mpi},
                                {"unmatched_receives", unmatched_receives, When::named}};

}  // namespace
}  // namespace api_test
