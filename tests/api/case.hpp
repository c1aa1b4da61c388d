#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <topocoll/topocoll.hpp>

namespace api_test {

using topocoll::Communicator;
using topocoll::in_place;
using topocoll::Pending;
using topocoll::Persistent;
using Numbers = std::vector<int>;

enum class When { always, named };

struct Case {
  std::string_view name;
  void (*run)(const Communicator& comm);
  When when = When::always;
};

/// Makes cases known to the program.
struct Registration {
  Registration(std::initializer_list<Case> cases);
};

/// Ends the job unless it holds.
void expect(bool holds, std::string_view what);

/// The action must throw an Error whose message has this text in it.
template <class Error>
void expect_error(std::string_view text, const std::function<void()>& action) {
  std::string message = "no error";
  try {
    action();
  } catch (const Error& error) {
    message = error.what();
  }
  expect(message.find(text) != std::string::npos, "'" + message + "' in place of '" + std::string(text) + "'");
}

Numbers counting(std::size_t count, int first, int step = 1);
inline void dawdle() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

enum class Form { blocking, nonblocking, tested, run, started, count };

/// Makes `call(calls)` in one form. `prepare` sets its input and `check` looks at its output, each time that it is
/// made.
void make_in_form(Form form, const auto& calls, const auto& call, const std::function<void()>& prepare,
                  const std::function<void()>& check) {
  if (form == Form::run || form == Form::started) {
    Persistent kept = call(calls.persistent());
    for (int time = 0; time < 2; ++time) {
      prepare();
      form == Form::run ? kept.run() : kept.start();
      kept.wait();
      check();
    }
    return;
  }
  prepare();
  if (form == Form::blocking) {
    call(calls);
  } else {
    Pending pending = call(calls.nonblocking());
    while (form == Form::tested && !pending.test()) std::this_thread::yield();
    pending.wait();
  }
  check();
}

void make_in_every_form(const auto& calls, const auto& call, const std::function<void()>& prepare,
                        const std::function<void()>& check) {
  for (int form = 0; form < static_cast<int>(Form::count); ++form)
    make_in_form(static_cast<Form>(form), calls, call, prepare, check);
}

/// Things that must outlive MPI_Finalize, and a look at them after it.
void after_finalize(std::function<void()> check);

}  // namespace api_test
