#include <algorithm>
#include <array>
#include <complex>
#include <limits>

#include "case.hpp"

namespace api_test {
namespace {

/// x becomes scale * x + shift. Composing these does not commute.
template <std::size_t words>
struct Affine {
  Affine(unsigned by, unsigned plus) : scale(by), shift{plus} { shift.back() = plus; }
  bool operator==(const Affine&) const = default;

  unsigned scale;
  std::array<unsigned, words - 1> shift;
};

template <std::size_t words>
Affine<words> then(const Affine<words>& a, const Affine<words>& b) {
  return {a.scale * b.scale, a.shift.back() * b.scale + b.shift.front()};
}

/// An allreduce, blocking and not, against a fold in the order of the ranks.
template <class T>
void check_fold(const char* what, const Communicator& comm, auto op, T (*value_of)(int rank, int index)) {
  for (const int count : {1, 5003}) {
    std::vector<T> mine;
    std::vector<T> expected;
    for (int index = 0; index < count; ++index) {
      mine.push_back(value_of(comm.rank(), index));
      expected.push_back(value_of(0, index));
      for (int rank = 1; rank < comm.size(); ++rank) expected.back() = op(expected.back(), value_of(rank, index));
    }
    std::vector<T> result = mine;
    comm.allreduce(mine, result, op);
    comm.nonblocking().allreduce(in_place, mine, op).wait();
    expect(result == expected && mine == expected, what);
  }
}

template <class T>
T mixed_bits(int rank, int index) {
  return static_cast<T>((rank + index) % 5 == 0 ? 0 : 0x9e37'79b9'7f4a'7c15 * (31 * rank + index));
}

template <class T>
T small_number(int rank, int index) {
  return static_cast<float>((rank + index) % 3 - 1);
}

void built_in_operators(const Communicator& comm) {
  check_fold("a sum of bytes", comm, std::plus<>{}, mixed_bits<unsigned char>);
  check_fold("an unsigned minimum", comm, topocoll::Min{}, mixed_bits<unsigned long>);
  check_fold("a signed maximum", comm, topocoll::Max{}, mixed_bits<short>);
  check_fold("a product", comm, std::multiplies<>{}, mixed_bits<unsigned>);
  check_fold("and", comm, std::bit_and<>{}, mixed_bits<unsigned>);
  check_fold("or", comm, std::bit_or<>{}, mixed_bits<unsigned>);
  check_fold("xor", comm, std::bit_xor<>{}, mixed_bits<unsigned>);
  check_fold("a sum of float16", comm, std::plus<>{}, small_number<topocoll::Float16>);
  check_fold("a maximum of bfloat16", comm, topocoll::Max{}, small_number<topocoll::BFloat16>);
  check_fold("a complex sum", comm, std::plus<>{}, small_number<std::complex<double>>);
  check_fold("a complex product", comm, std::multiplies<>{}, small_number<std::complex<double>>);
  const bool is_last = comm.rank() == comm.size() - 1;
  expect(comm.allreduce(is_last, std::logical_or<>{}) && !comm.allreduce(!is_last, std::logical_and<>{}), "logic");
}

template <std::size_t words>
Affine<words> some_map(int rank, int index) {
  return {2U * (rank + index) + 3, 7U * rank + index};
}

/// Elements of 8 bytes are reduced on arrival, and those of 12 or 64 cannot be.
void own_operators(const Communicator& comm) {
  const auto compose = [](const auto& a, const auto& b) { return then(a, b); };
  check_fold("a lambda", comm, compose, some_map<2>);
  check_fold("a lambda on 12 bytes", comm, compose, some_map<3>);
  check_fold("a lambda on 64 bytes", comm, compose, some_map<16>);
  check_fold("a function", comm, then<2>, some_map<2>);
  const std::vector<unsigned> modulus{1009};
  const auto add = [modulus](unsigned a, unsigned b) { return (a + b) % modulus.front(); };
  const auto residue = [](int rank, int index) { return mixed_bits<unsigned>(rank, index) % 1009; };
  check_fold<unsigned>("a commutative lambda with state", comm, topocoll::Commutative{add}, residue);
}

/// Each call keeps its own copy of an operator of one type.
void operators_with_state(const Communicator& comm) {
  const Numbers moduli{5, 7, 11};
  Numbers sums(moduli.size(), 4);
  std::vector<Persistent> calls;
  for (std::size_t call = 0; call < moduli.size(); ++call) {
    const auto add = [modulus = Numbers{moduli[call]}](int a, int b) { return (a + b) % modulus.front(); };
    calls.push_back(comm.persistent().allreduce(in_place, sums[call], add));
  }
  for (Persistent& call : calls) call.start();
  for (Persistent& call : calls) call.wait();
  for (std::size_t call = 0; call < moduli.size(); ++call)
    expect(sums[call] == 4 * comm.size() % moduli[call], "a sum");
}

const Registration operator_cases{{"built_in_operators", built_in_operators},
                                  {"own_operators", own_operators},
                                  {"operators_with_state", operators_with_state}};

}  // namespace
}  // namespace api_test
