#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace topocoll {

/// Memory that is kept from call to call, so that a repeated call allocates nothing.
class Workspace {
 public:
  static constexpr std::size_t alignment = 64;

  /// The contents are undefined.
  std::byte* room_for(std::size_t bytes) {
    if (bytes > size_) [[unlikely]] {
      *this = {};
      memory_.reset(static_cast<std::byte*>(::operator new (bytes, std::align_val_t{alignment})));
      size_ = bytes;
    }
    return memory_.get();
  }

  void trim(std::size_t most_kept) {
    if (size_ > most_kept) [[unlikely]]
      *this = {};
  }

 private:
  struct Free {
    void operator()(std::byte* memory) const { ::operator delete (memory, std::align_val_t{alignment}); }
  };

  std::unique_ptr<std::byte, Free> memory_;
  std::size_t size_ = 0;
};

}  // namespace topocoll
