#include "runtime/process.hpp"

#include <cstdlib>
#include <unordered_map>

#include <fmt/core.h>

#include "runtime/agreed_settings.hpp"
#include "runtime/calls/failure.hpp"
#include "runtime/diagnostics.hpp"
#include "runtime/job.hpp"
#include "topology/input_error.hpp"
#include "transport/simulation.hpp"

namespace topocoll {
namespace {

/// While the host frees a communicator, the program's attribute callbacks may still use it. We would not hear of its
/// end again, so those calls go to the host.
struct Closing {
  MPI_Comm handle;
  Closing* outer;
  std::optional<CommunicatorState> state{};
};
thread_local Closing* innermost_closing = nullptr;

int forget_communicator(MPI_Comm comm, int /*key*/, void* /*value*/, void* /*extra*/);

/// In a catch block. The other ranks count on us, so this one can neither go on without us nor return an error.
[[noreturn]] void give_up() {
  const int error = error_code_of_exception();
  print_diagnostic(fmt::format("cannot set up, with MPI error {}", error));
  PMPI_Abort(MPI_COMM_WORLD, error);
  std::abort();
}

class Process {
 public:
  explicit Process(Settings settings)
      : job_(MPI_COMM_WORLD, std::move(settings)),
        world_(std::make_shared<CommunicatorState>(job_, MPI_COMM_WORLD)),
        mutex_(job_.is_threaded()) {
    world_->agree_without_exchange();
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_communicator, &key_, nullptr);
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { PMPI_Comm_free_keyval(&key_); }

  Job& job() { return job_; }

  CommunicatorState* state_of(MPI_Comm comm) {
    if (comm == MPI_COMM_WORLD) return world_.get();
    {
      const std::scoped_lock lock(mutex_);
      if (comm == latest_handle_) return latest_;
      if (const auto known = states_.find(comm); known != states_.end()) {
        latest_handle_ = comm;
        return latest_ = known->second.get();
      }
    }
    try {
      return meet(comm);
    } catch (...) {
      give_up();
    }
  }

  void forget(MPI_Comm comm) {
    std::shared_ptr<DeviceState> device;  // its end may wait for other ranks, and so comes after the lock's
    const std::scoped_lock lock(mutex_);
    if (const auto state = states_.extract(comm)) device = std::move(state.mapped()->device);
    latest_handle_ = MPI_COMM_NULL;
    latest_ = nullptr;
  }

 private:
  CommunicatorState* meet(MPI_Comm comm) {
    if (comm == MPI_COMM_NULL || comm == MPI_Comm{}) return nullptr;
    for (Closing* closing = innermost_closing; closing; closing = closing->outer)
      if (closing->handle == comm) return &closing->state.emplace(job_, comm, "the communicator is being freed");
    // The attribute tells us of communicators that the host frees by itself.
    if (comm != MPI_COMM_SELF && PMPI_Comm_set_attr(comm, key_, nullptr) != MPI_SUCCESS) return nullptr;
    auto state = std::make_shared<CommunicatorState>(job_, comm);
    const std::scoped_lock lock(mutex_);
    return (states_[comm] = std::move(state)).get();
  }

  Job job_;
  std::shared_ptr<CommunicatorState> world_;
  OptionalMutex<> mutex_;
  MPI_Comm latest_handle_ = MPI_COMM_NULL;
  CommunicatorState* latest_ = nullptr;
  std::unordered_map<MPI_Comm, std::shared_ptr<CommunicatorState>> states_;
  int key_ = MPI_KEYVAL_INVALID;
};

/// Not a smart pointer: a program that exits without MPI_Finalize must not run our collective clean-up.
Process* process = nullptr;
bool started = false;
void (*before_end)() = nullptr;

int forget_communicator(MPI_Comm comm, int /*key*/, void* /*value*/, void* /*extra*/) {
  if (process) process->forget(comm);
  return MPI_SUCCESS;
}

int end_process_with_attribute(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  end_process();
  return MPI_SUCCESS;
}

/// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the oldest last. So we outlast the program's own
/// callbacks, which may call collectives, whichever language it finalizes from.
void end_process_at_finalize() {
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_process_with_attribute, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  PMPI_Comm_free_keyval(&key);
}

}  // namespace

void start_process() {
  if (started) return;
  Settings settings = agreed_settings(MPI_COMM_WORLD);
  if (!settings.disable || settings.is_observed()) process = new Process(std::move(settings));
  if (process && !simulated) end_process_at_finalize();
  started = true;
}

bool has_started_process() { return started; }

void start_process_or_exit() {
  try {
    start_process();
  } catch (const InputError& error) {
    if (rank_in(MPI_COMM_WORLD) == 0) print_diagnostic(error.what());
    host().Barrier(MPI_COMM_WORLD);
    PMPI_Finalize();
    std::exit(EXIT_FAILURE);
  } catch (...) {
    give_up();
  }
}

void call_before_end(void (*function)()) {
  before_end = function;
  if (!process && !simulated) end_process_at_finalize();
}

void end_process() {
  if (before_end) std::exchange(before_end, nullptr)();
  if (!process) return;
  const std::unique_ptr<Process> ending(std::exchange(process, nullptr));
  try {
    ending->job().finish();
  } catch (const std::exception& error) {
    print_diagnostic(error.what());
  }
}

Job* running_job() { return process ? &process->job() : nullptr; }

CommunicatorState* state_of(MPI_Comm comm) { return process ? process->state_of(comm) : nullptr; }

int welcome_communicator(int result, const MPI_Comm* made) {
  CommunicatorState* const state = result == MPI_SUCCESS ? state_of(*made) : nullptr;
  try {
    if (state && state->bypass_reason().empty()) state->agree_now();
  } catch (...) {
    give_up();
  }
  return result;
}

int free_communicator(MPI_Comm* comm, int (*host_free)(MPI_Comm*)) {
  if (!process || !comm || *comm == MPI_COMM_SELF) return host_free(comm);
  process->forget(*comm);
  Closing closing{*comm, innermost_closing};
  innermost_closing = &closing;
  const int result = host_free(comm);
  innermost_closing = closing.outer;
  return result;
}

int free_datatype(MPI_Datatype* type) {
  if (!process || !type || !process->job().background().free_later(*type)) return host().Type_free(type);
  *type = MPI_DATATYPE_NULL;
  return MPI_SUCCESS;
}

int free_operator(MPI_Op* op) {
  if (!process || !op || *op == MPI_OP_NULL || !process->job().background().free_operator_later(*op))
    return host().Op_free(op);
  *op = MPI_OP_NULL;
  return MPI_SUCCESS;
}

void* allocate_shared(std::size_t bytes) {
  const bool is_of_use = process && process->job().shares_memory() && bytes >= SharedHeap::smallest_block;
  return is_of_use ? SharedHeap::of_process().allocate(bytes) : nullptr;
}

int allocate_memory(MPI_Aint bytes, MPI_Info info, void* address_out) {
  // Hints, such as an alignment or a kind of memory, are for the host's allocator.
  if (void* const block = info == MPI_INFO_NULL && address_out && bytes > 0 ? allocate_shared(bytes) : nullptr) {
    *static_cast<void**>(address_out) = block;
    return MPI_SUCCESS;
  }
  return host().Alloc_mem(bytes, info, address_out);
}

int free_memory(void* address) {
  return SharedHeap::of_process().release(address) ? MPI_SUCCESS : host().Free_mem(address);
}

}  // namespace topocoll
