#pragma once

#include <mpi.h>

#include "runtime/calls/serve.hpp"

// The runtime of a process: one job, which ends in MPI_Finalize, and its communicators.
namespace topocoll {

class Job;

/// Collective over the world the first time, and nothing later. A user's mistake makes all ranks throw InputError.
void start_process();
bool has_started_process();
/// The same right after the host's MPI_Init, where a mistake ends all ranks with one message.
void start_process_or_exit();

/// Collective over the world. MPI_Finalize does this by itself, except in a simulation.
void end_process();

/// Has `end_process` call this first, also where there is no job. There is room for one function, the API's.
void call_before_end(void (*function)());

/// Null before that, after MPI_Finalize, and if there is nothing for us to do.
Job* running_job();

/// Null if the call is simply the host's.
CommunicatorState* state_of(MPI_Comm comm);

/// The way in for every collective call. `request` is absent from a blocking one.
template <class OnHost, class... Request>
int intercept(const Arguments& arguments, MPI_Comm comm, OnHost on_host, Request... request) {
  CommunicatorState* const state = state_of(comm);
  return state ? serve(*state, arguments, HostCall(on_host), request...) : on_host();
}

/// Sets up a communicator that the host has just made, and passes on its result. Left to the first collective, that
/// would make ranks wait for each other where, in a short broadcast, the host MPIs let the root run on.
int welcome_communicator(int result, const MPI_Comm* made);

/// From the shared heap; null if that is of no use here, or full.
void* allocate_shared(std::size_t bytes);

/// These stand in for the MPI functions of like name.
int free_communicator(MPI_Comm* comm, int (*host_free)(MPI_Comm*));
int free_datatype(MPI_Datatype* type);
int free_operator(MPI_Op* op);
int allocate_memory(MPI_Aint bytes, MPI_Info info, void* address_out);
int free_memory(void* address);

}  // namespace topocoll
