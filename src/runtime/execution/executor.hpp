#pragma once

#include <array>
#include <utility>
#include <vector>

#include "runtime/execution/engine.hpp"
#include "runtime/execution/program.hpp"
#include "runtime/reduction/reducer.hpp"
#include "transport/messages.hpp"
#include "transport/shared_memory.hpp"

namespace topocoll {

/// Runs one program at a time, a little at each poll. Whoever polls decides how the call waits.
class Executor {
 public:
  struct Setting {
    const Contexts* contexts;
    int own_context;
    bool within_progress;  ///< the host MPI's progress engine does the polling
  };

  Executor(SharedMemory* shared_memory, MPI_Comm private_comm, Reducer& reducer)
      : shared_memory_(shared_memory), messages_(private_comm), reducer_(reducer) {}

  void start(const Program& program, const std::byte* input, std::byte* output, Setting setting) {
    program_ = &program;
    setting_ = setting;
    buffers_ = {const_cast<std::byte*>(input), output,
                engine_ ? engine_->scratch_for(program.scratch_bytes) : scratch_.room_for(program.scratch_bytes)};
    in_order_ = {};
    stalls_ = 0;
    counting_ = false;
    if (!program.is_short || engine_) start_counting();
  }

  /// Hands all tasks to an engine, for a program in which every peer is reached by message. Null takes them back.
  void work_on(Engine* engine) { engine_ = engine; }

  /// Throws MpiError if the program cannot go on.
  Progress poll() { return counting_ ? poll_ready_tasks() : poll_in_order(); }

  /// After a call's last program. Gives the first error that did not stop it, such as a truncated message.
  int finish() {
    if (shared_memory_) shared_memory_->prepare_next_call();
    return std::exchange(error_, MPI_SUCCESS);
  }

  void trim(std::size_t most_kept) { scratch_.trim(most_kept); }

  /// The ranks with which a transfer is under way.
  std::vector<int> awaited_ranks() const;

 private:
  using Task = Program::Task;

  struct Running {
    int task = 0;
    shm::Cursor cursor;
  };

  std::byte* address_of(const Slice& slice) const {
    return buffers_[static_cast<std::size_t>(slice.buffer)] + slice.offset;
  }

  Progress poll_in_order();
  void start_counting();
  Progress poll_ready_tasks();
  Progress poll_engine();
  bool sweep(shm::Load load);
  bool collect_messages();
  void release(int task);
  void complete(const Task& task);

  Progress attempt(const Task& task, shm::Cursor& cursor, shm::Load load);
  Progress work_locally(const Task& task, shm::Cursor& cursor);
  void post_message(int index);

  SharedMemory* shared_memory_;
  Messages messages_;
  Reducer& reducer_;
  Workspace scratch_;
  Engine* engine_ = nullptr;

  const Program* program_ = nullptr;
  Setting setting_{};
  std::array<std::byte*, buffer_count> buffers_{};
  int error_ = MPI_SUCCESS;

  Running in_order_;
  int stalls_ = 0;

  bool counting_ = false;
  std::vector<int> prerequisites_left_;
  std::vector<Running> running_;
  std::size_t unfinished_ = 0;
  std::vector<int> finished_by_engine_;
};

}  // namespace topocoll
