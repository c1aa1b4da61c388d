#pragma once

#include <vector>

#include "case.hpp"
#include "runtime/device/streams.hpp"
#include "runtime/process.hpp"
#include "transport/device/modules.hpp"

// Cases on device memory, the stand-in's or a real GPU's. A job names `on_gpus` first, which moves the buffers of the
// common cases to the device too. It takes these options:
//   --gpus=N     the ranks share N devices, or all that there are
//   --streams=1  every collective goes on a stream
//   --hosts=1    only rank 0 has device memory; with 2, each buffer is on the host or the device by chance
namespace cases {

/// The stream of this rank's calls, or the default one without --streams.
topocoll::Stream test_stream();

/// Elements on the device. Both copies only join `test_stream`, so they show a call that does not follow it.
class DeviceWords {
 public:
  explicit DeviceWords(std::vector<int> words) : words_(std::move(words)), lodging_(lodge(words_.data(), bytes())) {}

  void* data() const { return lodging_.address; }
  std::size_t bytes() const { return words_.size() * sizeof(int); }
  const std::vector<int>& fetch() {
    lodging_.come_back();
    return words_;
  }

 private:
  std::vector<int> words_;
  Lodging lodging_;
};

}  // namespace cases
