#include "runtime/device/waiting.hpp"

#include <fmt/core.h>

#include "runtime/diagnostics.hpp"
#include "runtime/job.hpp"
#include "runtime/process.hpp"
#include "transport/device/modules.hpp"

namespace topocoll {

void await_device(const std::function<Progress()>& poll, const std::function<std::string()>& awaited) {
  const Job* const job = running_job();
  const WaitPolicy without_job{MPI_COMM_WORLD, false, 0};
  wait_until_done(job ? job->wait_policy() : without_job, poll, [&](double seconds) {
    print_diagnostic(fmt::format("world rank {} has waited {:.1f} s in a call on device memory for {}",
                                 rank_in(MPI_COMM_WORLD), seconds, awaited()));
  });
}

void await_stream(gpu::StreamHandle stream) {
  await_device([&] { return gpu::driver().is_idle(stream) ? Progress::done : Progress::none; },
               [] { return "its stream"; });
}

Succession::Succession() : last_use_(gpu::driver().make_event()) {}
Succession::~Succession() { gpu::driver().destroy(last_use_); }

void Succession::begin_use(gpu::StreamHandle stream) { gpu::driver().hold(stream, last_use_); }
void Succession::end_use(gpu::StreamHandle stream) { gpu::driver().record(last_use_, stream); }

void Succession::await_last_use() {
  await_device([&] { return gpu::driver().has_happened(last_use_) ? Progress::done : Progress::none; },
               [] { return "an earlier call"; });
}

}  // namespace topocoll
