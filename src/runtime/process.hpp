#pragma once

#include <mpi.h>

#include "runtime/calls/serve.hpp"

// The runtime of a process under the interposer: one job, from MPI_Init to MPI_Finalize, and its communicators.
namespace topocoll {

class Job;

/// Collective over the world, right after the host's MPI_Init. A user's mistake ends all ranks, with one message.
void start_process();

/// Collective over the world. MPI_Finalize does this by itself, except in a simulation.
void end_process();

/// Null before that, after MPI_Finalize, and if there is nothing for us to do.
Job* running_job();

/// Null if the call is simply the host's.
CommunicatorState* state_of(MPI_Comm comm);

/// These stand in for the MPI functions of like name.
int free_communicator(MPI_Comm* comm, int (*host_free)(MPI_Comm*));
int free_datatype(MPI_Datatype* type);
int free_operator(MPI_Op* op);
int allocate_memory(MPI_Aint bytes, MPI_Info info, void* address_out);
int free_memory(void* address);

}  // namespace topocoll
