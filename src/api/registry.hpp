#pragma once

#include <list>
#include <map>
#include <memory>

#include <mpi.h>

#include "api/operator_table.hpp"
#include "transport/optional_mutex.hpp"

namespace topocoll::detail {

class Core;

/// Holds resources of MPI or of the job, but belongs to the program, which may keep it for longer than those last.
class EndsWithMpi {
 public:
  EndsWithMpi(const EndsWithMpi&) = delete;
  EndsWithMpi& operator=(const EndsWithMpi&) = delete;

  bool has_ended() const { return has_ended_; }

 protected:
  EndsWithMpi();
  ~EndsWithMpi();

 private:
  friend class Registry;
  /// Called as MPI ends, the newest object first.
  virtual void let_go() noexcept = 0;

  std::list<EndsWithMpi*>::iterator entry_;
  bool has_ended_ = false;
};

/// What the API keeps for a process, from its first Communicator until MPI_Finalize.
class Registry {
 public:
  /// Throws std::logic_error outside MPI's lifetime.
  static Registry& start();
  /// Only while an object has not ended.
  static Registry& get() { return *current; }

  /// The one Core of a communicator. The first call for it is collective.
  std::shared_ptr<Core> core_of(MPI_Comm comm, bool is_ours);
  OperatorTable& operators() { return operators_; }
  bool is_threaded() const { return threaded_; }

 private:
  friend class EndsWithMpi;

  struct Known {
    std::weak_ptr<Core> core;
    std::shared_ptr<Core> kept;  ///< for as long as a communicator of the program's lives
  };

  Registry();
  static void end();
  static int forget(MPI_Comm comm, int key, void* value, void* extra);

  static Registry* current;

  bool threaded_;
  OptionalMutex<> mutex_;
  OperatorTable operators_;
  std::list<EndsWithMpi*> living_;
  std::map<MPI_Comm, Known> known_;
  int key_ = MPI_KEYVAL_INVALID;
};

}  // namespace topocoll::detail
