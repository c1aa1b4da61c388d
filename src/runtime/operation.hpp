#pragma once

#include <memory>
#include <vector>

#include "runtime/communicator_state.hpp"
#include "runtime/execution/executor.hpp"

namespace topocoll {

/// One call from its arguments to its result. Operations are used again, along with the memory that they have grown.
class Operation {
 public:
  Operation(SharedMemory* shared_memory, MPI_Comm private_comm)
      : executor_(shared_memory, private_comm, binding_.reducer) {}

  Binding& binding() { return binding_; }

  /// Once the call is bound and the communicator's earlier calls are over. The plan must outlive the call.
  void start(const Plan& plan, CommunicatorState& communicator, bool within_progress);

  /// The same for buffers that only the engine can touch, and that need no packing. Counts still travel on the host.
  void start(const Plan& plan, Planner& planner, const Executor::Setting& setting, Engine& engine);

  /// This and `start` throw MpiError or std::bad_alloc, after which the operation must not be used again.
  Progress poll() {
    const Progress progress = executor_.poll();
    if (progress != Progress::done) return progress;
    if (!is_last_program_) [[unlikely]] {
      start_next_program();
      return Progress::some;
    }
    if (binding_.output.is_staged() && !binding_.output_is_given) binding_.output.unpack();
    return Progress::done;
  }

  /// Ends the call, and gives its MPI error code.
  int finish() {
    const int error = executor_.finish();
    return binding_.truncates ? MPI_ERR_TRUNCATE : error;
  }

  /// Gives back each piece of working memory that is larger.
  void trim(std::size_t most_kept) {
    binding_.input.trim(most_kept);
    binding_.output.trim(most_kept);
    binding_.reducer.trim(most_kept);
    executor_.trim(most_kept);
  }

  /// After a call with an exchange of counts.
  Program take_second_stage() { return std::move(second_stage_); }

  std::vector<int> awaited_ranks() const { return executor_.awaited_ranks(); }

 private:
  void start_exchange_of_counts();
  void start_next_program();

  Binding binding_;
  Executor executor_;
  const Plan* plan_ = nullptr;
  Planner* planner_ = nullptr;
  Executor::Setting setting_{};
  Engine* engine_ = nullptr;
  std::size_t slabs_started_ = 0;
  bool is_last_program_ = false;
  std::vector<std::uint64_t> own_counts_;
  std::vector<std::uint64_t> gathered_counts_;
  Program second_stage_;
};

/// Keeps the idle operations. A program with one thread and blocking calls only ever has one.
class OperationPool {
 public:
  OperationPool(SharedMemory* shared_memory, MPI_Comm private_comm, bool threaded)
      : shared_memory_(shared_memory), private_comm_(private_comm), mutex_(threaded) {}

  std::unique_ptr<Operation> make() const { return std::make_unique<Operation>(shared_memory_, private_comm_); }

  std::unique_ptr<Operation> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return make();
    std::unique_ptr<Operation> operation = std::move(idle_.back());
    idle_.pop_back();
    return operation;
  }

  void give_back(std::unique_ptr<Operation> operation) {
    const std::scoped_lock lock(mutex_);
    operation->trim(idle_.empty() ? kept_by_first : kept_by_others);
    if (idle_.size() < most_idle) idle_.push_back(std::move(operation));
  }

  /// For an operation that failed midway. The host MPI may still write to its memory.
  void abandon(std::unique_ptr<Operation> operation) {
    const std::scoped_lock lock(mutex_);
    abandoned_.push_back(std::move(operation));
  }

 private:
  static constexpr std::size_t most_idle = 16;
  static constexpr std::size_t kept_by_first = std::size_t{64} << 20;
  static constexpr std::size_t kept_by_others = std::size_t{2} << 20;

  SharedMemory* shared_memory_;
  MPI_Comm private_comm_;
  OptionalMutex<> mutex_;
  std::vector<std::unique_ptr<Operation>> idle_;
  std::vector<std::unique_ptr<Operation>> abandoned_;
};

}  // namespace topocoll
