#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "catch.hpp"
#include "runtime/datatypes/stripes.hpp"
#include "runtime/diagnostics.hpp"
#include "runtime/reduction/kernels.hpp"
#include "topocoll/half.hpp"

using namespace topocoll;

namespace {

/// A layout both as stripes and as the plain list of its bytes' offsets.
struct TwoForms {
  Stripes stripes;
  std::vector<std::ptrdiff_t> offsets;
};

TwoForms random_layout(std::mt19937& random, int depth) {
  TwoForms layout;
  if (depth == 0) {
    layout.offsets.resize(std::size_t{1} << random() % 5);
    std::iota(layout.offsets.begin(), layout.offsets.end(), 0);
    layout.stripes = Stripes({0, layout.offsets.size()});
    return layout;
  }
  for (auto blocks = 1 + random() % 3; blocks > 0; --blocks) {
    const TwoForms part = random_layout(random, depth - 1);
    const auto offset = static_cast<std::ptrdiff_t>(random() % 9) * 8 - 32;
    const auto stride = static_cast<std::ptrdiff_t>(random() % 7) * 4 - 8;
    const auto count = static_cast<std::ptrdiff_t>(random() % 4);
    REQUIRE(layout.stripes.repeat(part.stripes, offset, count, stride));
    for (std::ptrdiff_t copy = 0; copy < count; ++copy)
      for (const std::ptrdiff_t byte : part.offsets) layout.offsets.push_back(offset + copy * stride + byte);
  }
  return layout;
}

/// Runs a kernel on unaligned operands, into a third buffer and into each of them.
template <class T, class Combine>
void check_kernel(Operator op, ElementKind kind, Combine combine) {
  std::mt19937_64 random(sizeof(T));
  for (const std::size_t count : {1, 67, 5003})
    for (const std::size_t target : {0, 1, 2}) {
      std::array<std::vector<std::byte>, 3> buffers;
      buffers.fill(std::vector<std::byte>(1 + count * sizeof(T)));
      std::vector<T> expected(count);
      for (std::size_t at = 0; at < count; ++at) {
        const std::array<T, 2> operands{static_cast<T>(random() % 5 == 0 ? 0 : random()), static_cast<T>(random())};
        for (const std::size_t side : {0, 1})
          std::memcpy(&buffers[side][1 + at * sizeof(T)], &operands[side], sizeof(T));
        expected[at] = static_cast<T>(combine(operands[0], operands[1]));
      }
      find_kernel(op, kind, sizeof(T))(&buffers[target][1], &buffers[0][1], &buffers[1][1], count * sizeof(T));
      REQUIRE(std::memcmp(&buffers[target][1], expected.data(), count * sizeof(T)) == 0);
    }
}

template <class Half>
Half half_of(unsigned bits) {
  return std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
}

/// Every finite value by the format's definition, and the rounding on either side of each midpoint.
template <class Half, int fraction_bits>
void check_conversions() {
  constexpr unsigned unit = 1U << fraction_bits;
  constexpr unsigned infinity = 0x8000 - unit;
  const auto value_of = [](unsigned bits) {
    const int exponent = static_cast<int>(std::max(bits / unit, 1U)) - static_cast<int>(0x4000 / unit - 1);
    return std::ldexp(bits % unit + (bits < unit ? 0 : unit), exponent - fraction_bits);
  };
  int faults = 0;
  for (unsigned bits = 0; bits < infinity; ++bits) {
    const auto value = static_cast<float>(value_of(bits));
    const auto midpoint = static_cast<float>((value_of(bits) + value_of(bits + 1)) / 2);
    faults += half_of<Half>(bits) != value || half_of<Half>(bits | 0x8000) != -value || Half(value).bits != bits;
    faults += Half(std::nextafter(midpoint, 0.0F)).bits != bits || Half(midpoint).bits != bits + bits % 2;
    faults += Half(-std::nextafter(midpoint, INFINITY)).bits != ((bits + 1) | 0x8000);
  }
  CHECK(faults == 0);
  CHECK(Half(INFINITY).bits == infinity);
  CHECK(half_of<Half>(infinity) == INFINITY);
  CHECK(std::isnan(Half(std::bit_cast<float>(0x7f80'0001))));
}

template <class Half>
void check_half_kernel(Operator op, ElementKind kind, float (*combine)(float, float)) {
  std::mt19937 random(1);
  std::vector<Half> left(0x1'0003);
  std::vector<Half> right(left.size());
  for (unsigned at = 0; at < left.size(); ++at) {
    left[at] = half_of<Half>(at);
    right[at] = half_of<Half>(at % 2 == 0 ? random() : at + random() % 2000);
  }
  std::vector<Half> result = right;
  auto* const target = reinterpret_cast<std::byte*>(result.data());
  find_kernel(op, kind, 2)(target, reinterpret_cast<const std::byte*>(left.data()), target, 2 * left.size());
  int faults = 0;
  for (std::size_t at = 0; at < left.size(); ++at) {
    const Half expected = combine(left[at], right[at]);
    faults += std::isnan(expected) ? !std::isnan(result[at]) : result[at].bits != expected.bits;
  }
  CHECK(faults == 0);
}

template <class Half>
void check_half_kernels(ElementKind kind) {
  check_half_kernel<Half>(Operator::sum, kind, [](float a, float b) { return a + b; });
  check_half_kernel<Half>(Operator::prod, kind, [](float a, float b) { return a * b; });
  check_half_kernel<Half>(Operator::min, kind, [](float a, float b) { return a < b ? a : b; });
  check_half_kernel<Half>(Operator::max, kind, [](float a, float b) { return a > b ? a : b; });
}

}  // namespace

TEST_CASE("stripes pack the bytes of a nested layout in its order") {
  std::mt19937 random(1);
  std::vector<std::byte> memory(2048);
  for (std::byte& byte : memory) byte = static_cast<std::byte>(random());
  const std::byte* const base = &memory[memory.size() / 2];
  for (int trial = 0; trial < 2000; ++trial) {
    const TwoForms layout = random_layout(random, trial % 4);
    const auto extent = static_cast<std::ptrdiff_t>(random() % 9) * 4 - 8;
    std::vector<std::byte> expected;
    for (const std::ptrdiff_t element : {0, 1, 2})
      for (const std::ptrdiff_t offset : layout.offsets) expected.push_back(base[element * extent + offset]);
    std::vector<std::byte> packed(expected.size());
    layout.stripes.pack(base, 3, extent, packed.data());
    REQUIRE(packed == expected);
  }
}

TEST_CASE("regular layouts stay one stripe however long, and irregular ones are given up") {
  Stripes column;
  REQUIRE(column.repeat(Stripes({0, 8}), 16, 1'000'000'000, 80));
  CHECK(column.list() == std::vector<Stripe>{{16, 8, 1'000'000'000, 80}});
  CHECK_FALSE(Stripes().repeat(column, 0, 1'000'000, 8));

  Stripes reversed;
  REQUIRE(reversed.repeat(Stripes({0, 8}), 8, 2, -8));
  CHECK_FALSE(reversed.is_one_run());
}

TEMPLATE_TEST_CASE("integer kernels wrap, and compare by sign", "", std::int8_t, std::uint8_t, std::uint16_t,
                   std::int32_t, std::uint64_t) {
  using T = TestType;
  const ElementKind kind = std::is_signed_v<T> ? ElementKind::signed_integer : ElementKind::unsigned_integer;
  check_kernel<T>(Operator::sum, kind, [](std::uint64_t a, std::uint64_t b) { return a + b; });
  check_kernel<T>(Operator::prod, kind, [](std::uint64_t a, std::uint64_t b) { return a * b; });
  check_kernel<T>(Operator::min, kind, [](T a, T b) { return std::min(a, b); });
  check_kernel<T>(Operator::lxor, kind, [](T a, T b) { return !a != !b; });
}

TEST_CASE("real kernels give the bits of plain arithmetic") {
  check_kernel<double>(Operator::sum, ElementKind::real, std::plus{});
  check_kernel<float>(Operator::max, ElementKind::real, [](float a, float b) { return std::max(a, b); });
  CHECK(find_kernel(Operator::band, ElementKind::real, sizeof(double)) == nullptr);
}

TEST_CASE("lists of ranks read as ranges") {
  CHECK(describe_ranks(std::vector{3}) == "rank 3");
  CHECK(describe_ranks(std::vector{0, 1, 2, 7, 9, 10}) == "ranks 0-2, 7, 9-10");
}

TEST_CASE("reals of 16 bits round to the nearest, and their kernels do too") {
  check_conversions<Float16, 10>();
  check_conversions<BFloat16, 7>();
  check_half_kernels<Float16>(ElementKind::float16);
  check_half_kernels<BFloat16>(ElementKind::bfloat16);
}
