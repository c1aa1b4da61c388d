// A plain MPI program that checks its own results. Usage: mpi_cases [--threads=1] [--NAME=NUMBER]... CASE...
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <thread>
#include <vector>

#include "case.hpp"

namespace cases {
namespace {

std::map<std::string, void (*)()>& registry() {
  static std::map<std::string, void (*)()> by_name;
  return by_name;
}

std::map<std::string, long> options;
std::string current_case;

void start_mpi() {
  if (!option("threads", 0)) {
    MPI_Init(nullptr, nullptr);
    return;
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  require(provided == MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE is provided");
}

void run_case(const std::string& name) {
  current_case = name;
  require(registry().contains(name), "there is a case of this name");
  const double start = now();
  registry().at(name)();
  if (rank_in() == 0) std::fprintf(stderr, "%s: passed in %.2f s\n", name.c_str(), now() - start);
}

}  // namespace

Registration::Registration(std::initializer_list<std::pair<const char*, void (*)()>> cases) noexcept {
  registry().insert(cases.begin(), cases.end());
}

void require(bool holds, const std::string& what) {
  if (holds) return;
  std::fprintf(stderr, "%s FAILED on world rank %d. Expected: %s\n", current_case.c_str(), rank_in(), what.c_str());
  std::_Exit(1);
}

long option(const std::string& name, long otherwise) { return options.contains(name) ? options.at(name) : otherwise; }

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void sleep_for(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

void check_sum(MPI_Comm comm) {
  const int mine = rank_in(comm) + 1;
  int sum = 0;
  MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, comm);
  require(sum == size_of(comm) * (size_of(comm) + 1) / 2, "the sum of 1 to p");
}

}  // namespace cases

int main(int argc, char** argv) {
  std::vector<std::string> names;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    const auto equals = word.find('=');
    if (word.starts_with("--"))
      cases::options[word.substr(2, equals - 2)] = std::stol(word.substr(equals + 1));
    else
      names.push_back(word);
  }
  cases::start_mpi();
  for (const auto& name : names) cases::run_case(name);
  return MPI_Finalize();
}
