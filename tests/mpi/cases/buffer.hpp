#pragma once

#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include "case.hpp"
#include "layout.hpp"

namespace cases {

/// An array of counts or displacements, in whichever integer type the call takes. Null if empty.
class Numbers {
 public:
  void push_back(long number) {
    std::apply([&]<class... Integers>(
                   std::vector<Integers>&... copies) { (copies.push_back(static_cast<Integers>(number)), ...); },
               copies_);
  }

  template <class Integer>
  operator const Integer*() const {
    return std::get<std::vector<Integer>>(copies_).data();
  }

 private:
  std::tuple<std::vector<int>, std::vector<long>, std::vector<long long>> copies_;
};

/// How the blocks of a buffer are placed: the ways of MPI_Alltoall, MPI_Alltoallv and MPI_Alltoallw.
enum class Spacing { adjacent, by_extents, by_bytes };

/// One buffer argument of a call, with what all of its memory must hold afterwards: data, gaps and guard words.
/// The default buffer is for arguments that MPI must ignore, and is null or negative throughout.
class Buffer {
 public:
  Buffer() = default;
  /// Blocks of the given numbers of words. With `mixed_layouts` each block takes the next of layouts().
  Buffer(const std::vector<long>& block_words, std::size_t layout, Spacing spacing, bool mixed_layouts);

  void* address() {
    return memory_.empty() ? nullptr
                           : (lodging_.address ? static_cast<Word*>(lodging_.address) : memory_.data()) - lowest_;
  }
  /// Before and after the call.
  void go_away() {
    if (!memory_.empty()) lodging_ = lodge(memory_.data(), memory_.size() * sizeof(Word));
  }
  void come_back() { std::exchange(lodging_, {}).come_back(); }
  int count() const { return blocks_.empty() ? -1 : static_cast<int>(blocks_[0].elements); }
  MPI_Datatype type() const { return types_.empty() ? MPI_DATATYPE_NULL : types_[0]; }
  const MPI_Datatype* types() const { return types_.data(); }
  const Numbers& counts() const { return counts_; }
  const Numbers& displacements() const { return displacements_; }

  /// Sets word i of a block to value(i) before the call.
  void fill(int block, auto value) {
    for_each_word(block, [&](long i, long at) { memory_[at] = expected_[at] = value(i); });
  }
  /// Says that word i of a block is value(i) after the call.
  void expect(int block, auto value) {
    for_each_word(block, [&](long i, long at) { expected_[at] = value(i); });
  }
  /// Accepts whatever the call left in a block from word `first` on, where MPI leaves that undefined.
  void accept_from(int block, long first) {
    for_each_word(block, [&](long i, long at) { expected_[at] = i < first ? expected_[at] : memory_[at]; });
  }

  bool is_as_expected() const { return memory_ == expected_; }
  /// The position of the first wrong word, relative to address().
  long first_wrong_word() const;

 private:
  struct Block {
    const Layout* layout;
    long elements;
    long origin;  ///< in words from address()

    long lowest() const;
    long highest() const;
  };

  void for_each_word(int index, auto visit) {
    const Block& block = blocks_[index];
    long i = 0;
    for (long element = 0; element < block.elements; ++element)
      for (const long offset : block.layout->offsets)
        visit(i++, block.origin + element * block.layout->extent + offset - lowest_);
  }
  void place_blocks(Spacing spacing);

  std::vector<Block> blocks_;
  long lowest_ = 0;
  std::vector<Word> memory_, expected_;
  Lodging lodging_;
  Numbers counts_, displacements_;
  std::vector<MPI_Datatype> types_;
};

}  // namespace cases
