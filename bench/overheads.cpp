// What topocoll costs a program besides its collectives: mpirun -n 2 bench_overheads [CALLS]
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <vector>

#include <fmt/core.h>
#include <unistd.h>

#include "runtime/process.hpp"
#include "transport/host_mpi.hpp"

namespace {

using topocoll::host;

template <class... Values>
void say(fmt::format_string<Values...> format, Values&&... values) {
  if (topocoll::rank_in(MPI_COMM_WORLD) == 0) fmt::print(format, std::forward<Values>(values)...);
}

double seconds_for(const auto& work) {
  host().Barrier(MPI_COMM_WORLD);
  const double start = PMPI_Wtime();
  work();
  host().Barrier(MPI_COMM_WORLD);
  return PMPI_Wtime() - start;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Times batches of `step` on the host MPI and on topocoll in turn. It gets the functions to call.
void compare(std::string_view what, int steps, const auto& step) {
  std::vector<double> theirs;
  std::vector<double> ours;
  const auto batch = [&](auto allreduce, auto comm_free) {
    return seconds_for([&] {
             for (int done = 0; done < steps; ++done) step(allreduce, comm_free);
           }) /
           steps;
  };
  for (int round = 0; round < 21; ++round) {
    theirs.push_back(batch(host().Allreduce, host().Comm_free));
    ours.push_back(batch(MPI_Allreduce, MPI_Comm_free));
  }
  say("{}: host {:.2f} us, topocoll {:.2f} us, ratio {:.2f}\n", what, median(theirs) * 1e6, median(ours) * 1e6,
      median(ours) / median(theirs));
}

double resident_mib() {
  double total_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

/// Mostly repeated calls, among them ever new sizes, datatypes and communicators.
void watch_memory(long calls) {
  std::vector<char> data(1 << 16);
  for (long call = 1; call <= calls; ++call) {
    MPI_Allreduce(MPI_IN_PLACE, data.data(), static_cast<int>(call % 100 == 0 ? call / 100 % 65536 : call % 16),
                  MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    if (call % 1000 == 0) {
      MPI_Comm comm = MPI_COMM_NULL;
      MPI_Datatype type = MPI_DATATYPE_NULL;
      MPI_Comm_dup(MPI_COMM_WORLD, &comm);
      MPI_Type_vector(4, 1, 2, MPI_CHAR, &type);
      MPI_Type_commit(&type);
      MPI_Bcast(data.data(), 1, type, 0, comm);
      MPI_Type_free(&type);
      MPI_Comm_free(&comm);
    }
    if (call % std::max(calls / 5, 1L) == 0) say("resident after {} calls: {:.1f} MiB\n", call, resident_mib());
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  host().Init(&argc, &argv);
  say("start-up: {:.1f} ms\n", seconds_for(topocoll::start_process_or_exit) * 1e3);

  compare("dup, allreduce of 8 bytes, free", 100, [](auto allreduce, auto comm_free) {
    MPI_Comm comm = MPI_COMM_NULL;
    double value = 0;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, comm);
    comm_free(&comm);
  });
  for (const int count : {1, 1 << 10, 1 << 17}) {
    std::vector<double> values(count);
    compare(fmt::format("allreduce of {} bytes, back to back", count * sizeof(double)), count > 1 << 10 ? 3 : 100,
            [&](auto allreduce, auto /*comm_free*/) {
              allreduce(MPI_IN_PLACE, values.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
            });
  }
  watch_memory(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 10'000'000);
  return MPI_Finalize();
}
