#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

namespace topocoll {

/// Turns strings and vectors of plain values into one message, for another process of the same job.
template <class... Sequences>
std::string pack(const Sequences&... sequences) {
  static_assert((std::is_trivially_copyable_v<typename Sequences::value_type> && ...));
  std::string message;
  const auto append = [&](const auto& sequence) {
    const std::size_t count = sequence.size();
    message.append(reinterpret_cast<const char*>(&count), sizeof count);
    if (count > 0) message.append(reinterpret_cast<const char*>(sequence.data()), count * sizeof sequence[0]);
  };
  (append(sequences), ...);
  return message;
}

/// Undoes `pack`, given sequences of the same types in the same order.
template <class... Sequences>
void unpack(std::string_view message, Sequences&... sequences) {
  const auto take = [&](void* target, std::size_t bytes) {
    message.remove_prefix(message.copy(static_cast<char*>(target), bytes));
  };
  const auto fill = [&](auto& sequence) {
    std::size_t count = 0;
    take(&count, sizeof count);
    sequence.resize(count);
    take(sequence.data(), count * sizeof sequence[0]);
  };
  (fill(sequences), ...);
}

}  // namespace topocoll
