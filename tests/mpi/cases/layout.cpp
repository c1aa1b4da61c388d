#include "layout.hpp"

#include <initializer_list>

namespace cases {
namespace {

constexpr MPI_Aint word_bytes = sizeof(Word);

/// Passes a braced list where MPI wants an array.
template <class T>
const T* array_of(const std::initializer_list<T>& values) {
  return values.begin();
}
const int* ints(const std::initializer_list<int>& values) { return array_of(values); }
const MPI_Aint* bytes(const std::initializer_list<MPI_Aint>& values) { return array_of(values); }

template <class Constructor, class... Arguments>
MPI_Datatype make(Constructor constructor, Arguments... arguments) {
  MPI_Datatype type{};
  constructor(arguments..., &type);
  MPI_Type_commit(&type);
  return type;
}

std::vector<Layout> make_layouts() {
  MPI_Datatype word = MPI_UINT32_T;
  MPI_Datatype pair = make(MPI_Type_contiguous, 2, word);
  MPI_Datatype strided = make(MPI_Type_vector, 3, 1, 2, word);
  MPI_Datatype ends = make(MPI_Type_vector, 2, 1, 3, word);
  return {
      {"predefined", word, {0}, 1},
      {"dup", make(MPI_Type_dup, word), {0}, 1},
      {"contiguous", make(MPI_Type_contiguous, 3, word), {0, 1, 2}, 3},
      {"vector", strided, {0, 2, 4}, 5},
      {"backward vector", make(MPI_Type_vector, 2, 1, -1, word), {0, -1}, 2},
      {"hvector", make(MPI_Type_create_hvector, 3, 2, 3 * word_bytes, word), {0, 1, 3, 4, 6, 7}, 8},
      {"indexed", make(MPI_Type_indexed, 3, ints({2, 0, 1}), ints({3, 1, 0}), word), {3, 4, 0}, 5},
      {"dense but permuted", make(MPI_Type_indexed, 2, ints({1, 2}), ints({2, 0}), word), {2, 0, 1}, 3},
      {"hindexed below zero", make(MPI_Type_create_hindexed, 1, ints({2}), bytes({-8}), word), {-2, -1}, 2},
      {"indexed block", make(MPI_Type_create_indexed_block, 2, 1, ints({1, 4}), word), {1, 4}, 4},
      {"hindexed block far off", make(MPI_Type_create_hindexed_block, 1, 1, bytes({4096}), word), {1024}, 1},
      {"struct", make(MPI_Type_create_struct, 2, ints({1, 1}), bytes({0, 8}), array_of({word, pair})), {0, 2, 3}, 4},
      {"subarray",
       make(MPI_Type_create_subarray, 2, ints({3, 4}), ints({2, 3}), ints({1, 1}), MPI_ORDER_C, word),
       {5, 6, 7, 9, 10, 11},
       12},
      {"darray",
       make(MPI_Type_create_darray, 2, 1, 1, ints({6}), ints({MPI_DISTRIBUTE_CYCLIC}), ints({1}), ints({2}),
            MPI_ORDER_C, word),
       {1, 3, 5},
       6},
      {"padded", make(MPI_Type_create_resized, word, -word_bytes, 3 * word_bytes), {0}, 3},
      {"interleaved", make(MPI_Type_create_resized, ends, 0, 2 * word_bytes), {0, 3}, 2},
      {"negative extent", make(MPI_Type_create_resized, word, 0, -word_bytes), {0}, -1},
      {"nested", make(MPI_Type_vector, 2, 1, 2, strided), {0, 2, 4, 10, 12, 14}, 15},
  };
}

}  // namespace

const std::vector<Layout>& layouts() {
  static const std::vector<Layout> all = make_layouts();
  return all;
}

}  // namespace cases
