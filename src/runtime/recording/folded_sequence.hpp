#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace topocoll {

/// One number, or so many numbers that each equal the one `value` places before it.
struct SequencePiece {
  std::uint64_t value;
  std::uint64_t repeats = 0;

  std::uint64_t length() const { return repeats == 0 ? 1 : repeats; }
  bool operator==(const SequencePiece&) const = default;
};

/// A sequence of small numbers, in which a loop takes the same room however often it runs.
class FoldedSequence {
 public:
  /// Longer loops are not recognised.
  static constexpr std::uint64_t longest_period = 1 << 16;

  /// Whether the number would take no further piece.
  bool continues_with(std::uint32_t number) const { return is_expected(number) && pieces_.back().repeats > 0; }

  void append(std::uint32_t number) {
    if (continues_with(number))
      ++pieces_.back().repeats;
    else
      begin_piece(number);
    last_place_[number] = length_;
    recent_[length_++ % longest_period] = number;
  }

  const std::vector<SequencePiece>& pieces() const { return pieces_; }

 private:
  bool is_expected(std::uint32_t number) const {
    return period_ > 0 && recent_[(length_ - period_) % longest_period] == number;
  }
  void begin_piece(std::uint32_t number);

  std::vector<SequencePiece> pieces_;
  std::uint64_t length_ = 0;
  std::uint64_t period_ = 0;
  std::vector<std::uint32_t> recent_ = std::vector<std::uint32_t>(longest_period);
  std::vector<std::uint64_t> last_place_;                               ///< by number
  std::unordered_map<std::uint64_t, std::uint64_t> place_of_surprise_;  ///< by the number and the pieces before it
};

/// The first `most` numbers. No piece may reach back past the beginning.
std::vector<std::uint32_t> unfolded(std::span<const SequencePiece> pieces, std::size_t most);

}  // namespace topocoll
