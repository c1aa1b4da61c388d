#include "runtime/recording/folded_sequence.hpp"

#include <algorithm>

namespace topocoll {
namespace {

constexpr std::uint64_t nowhere = ~std::uint64_t{0};

}  // namespace

// A surprise that has come before in the same way marks a turn of an outer loop. Otherwise the best guess for the
// period is the distance to the number's last place.
void FoldedSequence::begin_piece(std::uint32_t number) {
  if (is_expected(number)) return pieces_.push_back({period_, 1});
  if (number >= last_place_.size()) last_place_.resize(number + 1, nowhere);

  constexpr std::size_t pieces_of_context = 3;
  std::uint64_t surprise = number;
  for (const SequencePiece& piece : std::span(pieces_).last(std::min(pieces_of_context, pieces_.size())))
    surprise = (surprise * 0x9e3779b97f4a7c15 + piece.value) * 0x9e3779b97f4a7c15 + piece.repeats;
  std::uint64_t& same_surprise = place_of_surprise_.try_emplace(surprise, nowhere).first->second;

  period_ = 0;
  for (const std::uint64_t place : {last_place_[number], same_surprise})
    if (place != nowhere && length_ - place <= longest_period) period_ = length_ - place;
  same_surprise = length_;
  pieces_.push_back({number});
}

std::vector<std::uint32_t> unfolded(std::span<const SequencePiece> pieces, std::size_t most) {
  std::vector<std::uint32_t> numbers;
  for (const SequencePiece& piece : pieces)
    for (std::uint64_t done = 0; done < piece.length() && numbers.size() < most; ++done)
      numbers.push_back(piece.repeats == 0 ? piece.value : numbers[numbers.size() - piece.value]);
  return numbers;
}

}  // namespace topocoll
