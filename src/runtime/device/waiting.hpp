#pragma once

#include <functional>
#include <string>

#include "transport/device/driver.hpp"
#include "transport/progress.hpp"

// Waits for a GPU. They keep MPI's messages moving, since what the GPU waits for may be a rank that waits for those.
namespace topocoll {

/// `awaited` tells the watchdog what holds it up.
void await_device(const std::function<Progress()>& poll, const std::function<std::string()>& awaited);
void await_stream(gpu::StreamHandle stream);

/// Orders the uses of working memory, where calls may come on different streams.
class Succession {
 public:
  Succession();
  Succession(const Succession&) = delete;
  Succession& operator=(const Succession&) = delete;
  ~Succession();

  void begin_use(gpu::StreamHandle stream);
  void end_use(gpu::StreamHandle stream);
  void await_last_use();

 private:
  gpu::Event last_use_;
};

}  // namespace topocoll
