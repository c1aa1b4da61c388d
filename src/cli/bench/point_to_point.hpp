#pragma once

#include <span>

namespace topocoll::cli::bench {

/// Times messages between rank 0 and one peer at each distance, on every back end, and prints the results. Collective
/// over the world. Throws InputError.
void bench_point_to_point(std::span<const std::size_t> sizes, double seconds, bool json);

}  // namespace topocoll::cli::bench
