#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <new>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

struct CUstream_st;  // NOLINT(readability-identifier-naming): cudaStream_t points to it

// GPU streams and memory, without CUDA's headers. Failures of the GPU throw std::runtime_error.
namespace topocoll {

/// Refers to a cudaStream_t of the current device, which stays the caller's.
class Stream {
 public:
  /// CUDA's legacy default stream.
  Stream() = default;
  Stream(CUstream_st* handle) : handle_(handle) {}

  CUstream_st* handle() const { return handle_; }
  /// Waits for all that is on the stream. Unlike cudaStreamSynchronize, it keeps MPI's messages moving meanwhile.
  void synchronize() const;

 private:
  CUstream_st* handle_ = nullptr;
};

/// The GPUs that this process can use: 0 without a GPU, a driver or topocoll's CUDA module.
int device_count();

namespace detail {
void* allocate_on_device(std::size_t bytes);
void free_on_device(void* block) noexcept;
void copy_with_device(void* target, const void* source, std::size_t bytes, Stream stream);
}  // namespace detail

/// Owns elements in the current device's memory. It is a contiguous range whose elements the host must not touch.
template <class T>
class DeviceArray {
 public:
  static_assert(std::is_trivially_copyable_v<T>);

  DeviceArray() = default;
  /// The elements are undefined.
  explicit DeviceArray(std::size_t size) : data_(allocate(size)), size_(size) {}
  explicit DeviceArray(std::span<const T> values, Stream stream = {}) : DeviceArray(values.size()) {
    upload(values, stream);
  }
  DeviceArray(DeviceArray&& other) noexcept : data_(std::move(other.data_)), size_(std::exchange(other.size_, 0)) {}
  DeviceArray& operator=(DeviceArray&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  std::size_t size() const { return size_; }
  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size_; }
  const T* end() const { return data() + size_; }

  /// This and `download` follow what is on the stream, and return once the copy is made.
  void upload(std::span<const T> values, Stream stream = {}) {
    if (values.size() != size_) throw std::invalid_argument("upload: the sizes differ");
    detail::copy_with_device(data(), values.data(), values.size_bytes(), stream);
  }
  std::vector<T> download(Stream stream = {}) const {
    std::vector<T> values(size_);
    detail::copy_with_device(values.data(), data(), size_ * sizeof(T), stream);
    return values;
  }

 private:
  struct Free {
    void operator()(T* block) const noexcept { detail::free_on_device(block); }
  };

  static T* allocate(std::size_t size) {
    if (size > std::numeric_limits<std::size_t>::max() / sizeof(T)) throw std::bad_array_new_length();
    return static_cast<T*>(detail::allocate_on_device(size * sizeof(T)));
  }

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace topocoll
