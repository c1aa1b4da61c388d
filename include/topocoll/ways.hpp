#pragma once

#include <memory>

#include "topocoll/description.hpp"
#include "topocoll/device.hpp"
#include "topocoll/explanation.hpp"
#include "topocoll/pending.hpp"

// The ways in which a description can be driven.
namespace topocoll {
namespace detail {

class Core;

/// What a way knows of its communicator or group. Moving it makes a copy, so that it is never empty.
struct Target {
  explicit Target(std::shared_ptr<Core> shared) : core(std::move(shared)) {}
  Target(const Target&) = default;
  Target& operator=(const Target&) = default;

  OwnedTask new_task() const;
  OwnedTask new_task(const Description& call) const;

  std::shared_ptr<Core> core;
};

void add_to(Task& task, const Description& call);

template <Use when>
struct InGroup {
  static constexpr Use use = when;
  void operator()(const Description& call) const { add_to(task, call); }

  Task& task;
};

struct Blocking : Target {
  static constexpr Use use = Use::now;
  using Grouping = InGroup<Use::later>;
  void operator()(const Description& call) const;
  static void drive(OwnedTask task);
};

struct Starting : Target {
  static constexpr Use use = Use::later;
  using Grouping = InGroup<use>;
  Pending operator()(const Description& call) const { return drive(new_task(call)); }
  static Pending drive(OwnedTask task);
};

struct Keeping : Target {
  static constexpr Use use = Use::later;
  using Grouping = InGroup<use>;
  Persistent operator()(const Description& call) const { return drive(new_task(call)); }
  static Persistent drive(OwnedTask task);
};

struct Enqueueing : Target {
  static constexpr Use use = Use::on_stream;
  using Grouping = InGroup<use>;
  void operator()(const Description& call) const { drive(new_task(call)); }
  void drive(OwnedTask task) const;

  Stream stream;
};

struct Explaining : Target {
  static constexpr Use use = Use::now;
  Explanation operator()(const Description& call) const;
};

}  // namespace detail

/// Has the calls of `Menu` in their blocking form, and gives them in the others. All ranks must make a collective in
/// the same form, while a send meets a receive of any form on the host.
template <template <class> class Menu>
class Forms : public Menu<detail::Blocking> {
 public:
  /// Each call starts, and gives a Pending.
  Menu<detail::Starting> nonblocking() const { return form<detail::Starting>(); }
  /// Each call gives a Persistent, and does nothing until that is run or started.
  Menu<detail::Keeping> persistent() const { return form<detail::Keeping>(); }
  /// Each call takes device memory. It follows what is on the stream, and what is put there later sees its result.
  Menu<detail::Enqueueing> on(Stream stream) const { return form<detail::Enqueueing>(stream); }
  /// Each collective gives its Explanation, and neither communicates nor touches its data.
  Menu<detail::Explaining> explain() const { return form<detail::Explaining>(); }

 protected:
  explicit Forms(std::shared_ptr<detail::Core> core) : Menu<detail::Blocking>({detail::Target(std::move(core))}) {}

 private:
  template <class Way>
  Menu<Way> form(auto... more) const {
    return Menu<Way>({detail::Target(this->way_.core), more...});
  }
};

}  // namespace topocoll
