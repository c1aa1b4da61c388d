#pragma once

#include "topocoll/operators.hpp"

// A call with its types erased. This is all that the library sees of it, however it is driven.
namespace topocoll::detail {

enum class Kind : std::uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  reduce_scatter_block,
  reduce_scatter,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  gather,
  gatherv,
  scatter,
  scatterv,
  scan,
  exscan,
  multicast,
  send,
  receive,
};

struct Side {
  const void* data = nullptr;
  std::size_t count = 0;
  std::size_t element_bytes = 0;  ///< 0 for `in_place`, and for a side that the call lacks
  const Partition* blocks = nullptr;
};

struct Reduction {
  const Combiner* combiner = nullptr;
  const void* op = nullptr;
};

struct Description {
  Kind kind;
  Side in{};
  Side out{};
  int rank = 0;  ///< the root or the peer
  Reduction reduction{};
};

template <class Data>
Side side(Data& data, const Partition* blocks = nullptr) {
  if constexpr (std::same_as<std::remove_const_t<Data>, InPlace>) {
    return {.blocks = blocks};
  } else {
    const auto elements = detail::elements_of(data);
    return {elements.data(), elements.size(), sizeof(ElementOf<Data>), blocks};
  }
}

template <class Data, class Op>
Reduction reduction(const Op& op) {
  return {&combiner<Op, ElementOf<Data>>, &op};
}

}  // namespace topocoll::detail
