// The C++ API, with or without the interposer: api_cases [CASE]...
// Each case runs on the world and on its reverse. With no name, all run that need neither threads, a GPU nor much time.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "case.hpp"

namespace api_test {
namespace {

std::vector<Case>& all_cases() {
  static std::vector<Case> cases;
  return cases;
}

std::string_view running;
std::vector<std::function<void()>> last_checks;

}  // namespace

Registration::Registration(std::initializer_list<Case> cases) { all_cases().insert(all_cases().end(), cases); }

void expect(bool holds, std::string_view what) {
  if (holds) return;
  std::fprintf(stderr, "wrong in %s: %s\n", std::string(running).c_str(), std::string(what).c_str());
  std::_Exit(EXIT_FAILURE);
}

Numbers counting(std::size_t count, int first, int step) {
  Numbers numbers(count);
  for (int& number : numbers) number = std::exchange(first, first + step);
  return numbers;
}

void after_finalize(std::function<void()> check) { last_checks.push_back(std::move(check)); }

}  // namespace api_test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the test
  using namespace api_test;
  const std::vector<std::string_view> names(argv + 1, argv + argc);
  int provided = 0;
  const bool threaded = std::ranges::count(names, "threads") > 0;
  MPI_Init_thread(&argc, &argv, threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &provided);
  const Communicator world(MPI_COMM_WORLD);
  const Communicator reversed = world.split(0, -world.rank());

  std::size_t ran = 0;
  for (const Case& one : all_cases()) {
    if (names.empty() ? one.when == When::named : std::ranges::count(names, one.name) == 0) continue;
    running = one.name;
    one.run(world);
    one.run(reversed);
    ++ran;
  }
  expect(ran >= names.size(), "a case of that name");
  running = "the end";
  MPI_Finalize();
  for (const auto& check : last_checks) check();
  last_checks.clear();
  if (world.rank() == 0) std::puts("all cases are right");
}
