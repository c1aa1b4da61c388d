#include "runtime/device/device_call.hpp"

namespace topocoll {
namespace {

std::optional<gpu::Scalar> scalar_of(ElementKind kind, std::size_t size) {
  using gpu::Scalar;
  const auto by_size = [&](std::size_t shorter_size, Scalar shorter, Scalar longer) {
    return size == shorter_size ? shorter : size == 2 * shorter_size ? std::optional(longer) : std::nullopt;
  };
  switch (kind) {
    case ElementKind::signed_integer:
      return size <= 2 ? by_size(1, Scalar::int8, Scalar::int16) : by_size(4, Scalar::int32, Scalar::int64);
    case ElementKind::unsigned_integer:
    case ElementKind::fortran_logical:
      return size <= 2 ? by_size(1, Scalar::uint8, Scalar::uint16) : by_size(4, Scalar::uint32, Scalar::uint64);
    case ElementKind::float16: return Scalar::float16;
    case ElementKind::bfloat16: return Scalar::bfloat16;
    case ElementKind::real: return by_size(4, Scalar::float32, Scalar::float64);
    case ElementKind::complex: return by_size(8, Scalar::complex64, Scalar::complex128);
    case ElementKind::real_and_real: return by_size(8, Scalar::float32_pair, Scalar::float64_pair);
    case ElementKind::integer_and_int: return size == 8 ? std::optional(Scalar::int32_pair) : std::nullopt;
    case ElementKind::real_and_int: return size == 8 ? std::optional(Scalar::float32_and_int32) : std::nullopt;
    default: return std::nullopt;
  }
}

/// As on the host, Fortran's true keeps its bits.
Operator on_bits(Operator op) {
  if (op == Operator::land) return Operator::band;
  if (op == Operator::lor) return Operator::bor;
  return op == Operator::lxor ? Operator::bxor : op;
}

bool data_flow(const Call& call, int from, int to) {
  using enum Collective;
  if (is_one_of(call.collective, {bcast, scatter, scatterv})) return from == call.root;
  if (has_root(call.collective)) return to == call.root;
  if (call.collective == scan) return from <= to;
  return call.collective != exscan || from < to;
}

DeviceMove move_with(int peer, const CallBuffer& buffer, bool has_block_for_each, int ranks) {
  if (!has_block_for_each) return {peer, buffer.data(), buffer.size()};
  const std::size_t share = buffer.size() / ranks;
  const Extent extent = buffer.extents().empty() ? Extent{peer * share, share} : buffer.extents()[peer];
  return {peer, buffer.data() + extent.offset, extent.size};
}

}  // namespace

std::optional<gpu::Reduction> device_reduction(const Reducer& reducer) {
  const Datatype* const type = reducer.type();
  const std::optional<Operator> op = type && reducer.kernel() ? reducer.built_in() : std::nullopt;
  const std::optional<gpu::Scalar> scalar = op ? scalar_of(type->kind, type->size) : std::nullopt;
  if (!scalar) return std::nullopt;
  const gpu::Reduction reduction{type->kind == ElementKind::fortran_logical ? on_bits(*op) : *op, *scalar};
  return gpu::has_kernel(reduction) ? std::optional(reduction) : std::nullopt;
}

Fitness fitness_of(const Binding& binding) {
  const bool is_reduction = reduces(binding.call.collective);
  if (binding.input.is_staged() || binding.output.is_staged() || binding.truncates) return Fitness::irregular;
  if (!is_reduction) return Fitness::fit;
  const std::optional<gpu::Reduction> reduction = device_reduction(binding.reducer);
  if (!reduction) return Fitness::no_kernel;
  return gpu::nccl_has(*reduction) ? Fitness::fit : Fitness::not_for_nccl;
}

DirectMoves::DirectMoves(const DeviceCall& call) {
  using enum Collective;
  const Binding& binding = call.binding;
  const Collective collective = binding.call.collective;
  const bool exchanges = is_one_of(collective, {alltoall, alltoallv, alltoallw});
  const bool deals = exchanges || is_one_of(collective, {scatter, scatterv, reduce_scatter, reduce_scatter_block});
  const bool collects = exchanges || is_one_of(collective, {gather, gatherv, allgather, allgatherv});
  for (int peer = 0; peer < call.ranks; ++peer) {
    if (peer == call.rank && binding.output_is_given) continue;
    if (data_flow(binding.call, call.rank, peer))
      sends.push_back(move_with(peer, collective == bcast ? binding.output : binding.input, deals, call.ranks));
    if (data_flow(binding.call, peer, call.rank))
      receives.push_back(move_with(peer, binding.output, collects, call.ranks));
  }
}

}  // namespace topocoll
