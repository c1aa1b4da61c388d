#pragma once

namespace topocoll::cli {

/// Before MPI starts: has it use the NIC nearest to this rank's GPU, unless the user has named one. The GPU is taken to
/// be the rank's number on its node, modulo the GPUs that it sees. Throws InputError if there is no such pair.
void bind_to_nearest_nic();

}  // namespace topocoll::cli
