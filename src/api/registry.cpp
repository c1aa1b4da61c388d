#include "api/registry.hpp"

#include <stdexcept>

#include "api/core.hpp"
#include "runtime/process.hpp"

namespace topocoll::detail {
namespace {

bool allows_threads() {
  int level = MPI_THREAD_SINGLE;
  PMPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

}  // namespace

EndsWithMpi::EndsWithMpi() {
  Registry& registry = Registry::get();
  const std::scoped_lock lock(registry.mutex_);
  entry_ = registry.living_.insert(registry.living_.begin(), this);
}

EndsWithMpi::~EndsWithMpi() {
  if (has_ended_) return;
  Registry& registry = Registry::get();
  const std::scoped_lock lock(registry.mutex_);
  registry.living_.erase(entry_);
}

/// Not a smart pointer: a program that exits without MPI_Finalize must not wait for its calls.
Registry* Registry::current = nullptr;

Registry::Registry() : threaded_(allows_threads()), mutex_(threaded_), operators_(threaded_) {
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key_, nullptr);
  call_before_end(end);
}

Registry& Registry::start() {
  static Registry* const made = current = new Registry;
  if (current != made) throw std::logic_error("a Communicator cannot be made once MPI_Finalize has begun");
  return *made;
}

void Registry::end() {
  // Letting go of an operator may destroy objects that it has captured, which then leave the list.
  while (!current->living_.empty()) {
    EndsWithMpi* const newest = current->living_.front();
    current->living_.pop_front();
    newest->has_ended_ = true;
    newest->let_go();
  }
  const std::unique_ptr<Registry> ending(std::exchange(current, nullptr));
  PMPI_Comm_free_keyval(&ending->key_);
}

std::shared_ptr<Core> Registry::core_of(MPI_Comm comm, bool is_ours) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = known_.find(comm); known != known_.end())
      if (std::shared_ptr<Core> core = known->second.core.lock()) return core;
  }
  auto core = std::make_shared<Core>(comm, is_ours);
  if (comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF) PMPI_Comm_set_attr(comm, key_, nullptr);
  const std::scoped_lock lock(mutex_);
  known_[comm] = {core, is_ours ? nullptr : core};
  return core;
}

int Registry::forget(MPI_Comm comm, int /*key*/, void* /*value*/, void* /*extra*/) {
  if (!current) return MPI_SUCCESS;
  std::unique_lock lock(current->mutex_);
  const auto entry = current->known_.extract(comm);
  lock.unlock();
  if (const std::shared_ptr<Core> core = entry ? entry.mapped().core.lock() : nullptr) core->note_freed();
  return MPI_SUCCESS;
}

}  // namespace topocoll::detail
