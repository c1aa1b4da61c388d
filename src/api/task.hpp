#pragma once

#include <list>
#include <memory>
#include <vector>

#include "api/core.hpp"
#include "api/translation.hpp"
#include "runtime/calls/queued_call.hpp"
#include "topocoll/device.hpp"

namespace topocoll::detail {

/// The transfers of a send or a receive: none for `no_rank`, and several for data that is too long for one.
void append_transfers(const Description& call, const Core& core, std::vector<Transfer>& transfers);
/// A multicast as messages from its root, for where the host MPI has to serve it.
std::vector<Transfer> flat_multicast(const Arguments& arguments, const Core& core);

/// One call or a group of calls, checked and ready to be made any number of times.
class Task final : public EndsWithMpi {
 public:
  explicit Task(std::shared_ptr<Core> core) : core_(std::move(core)) {}
  ~Task();

  void add(const Description& call);
  void make_lasting() {
    for (Step& step : steps_) step.ours.is_lasting = true;
  }

  void run();
  void start();
  void enqueue(Stream stream);
  void wait();
  bool test();

 private:
  struct Step {
    Step(const Description& call, const Core& core) : translation(call, core, true) {}

    Translation translation;
    QueuedCall ours;
    HostFallback fallback;
    MPI_Request request = MPI_REQUEST_NULL;
    int host_error = MPI_SUCCESS;
  };

  void let_go() noexcept override;
  void require_idle(const char* verb) const;
  void start_transfers();
  void launch(Step& step, bool blocking);
  int launch_on_host(Step& step, bool blocking);
  static bool is_over(Step& step, bool may_wait);
  Progress poll(bool may_wait);
  void await(bool gives_up);
  std::string describe() const;
  void conclude();
  void finish_quietly(bool gives_up) noexcept;

  std::shared_ptr<Core> core_;
  std::vector<Transfer> transfers_;
  TransferBatch batch_;
  std::list<Step> steps_;
  bool is_active_ = false;
  bool has_batch_ = false;
};

}  // namespace topocoll::detail
