#pragma once

#include <optional>

#include "algorithms/schedule/draft.hpp"
#include "runtime/calls/arguments.hpp"
#include "runtime/calls/call_buffer.hpp"
#include "runtime/datatypes/datatypes.hpp"
#include "runtime/reduction/reducer.hpp"

namespace topocoll {

/// A call in the terms of a schedule.
struct Binding {
  Call call;
  CallBuffer input;
  CallBuffer output;
  Reducer reducer;
  /// The root of a broadcast reads its output, and the root of a scatter in place leaves its output alone.
  bool output_is_given = false;
  bool is_predefined = false;  ///< its types and its operator all are
  bool truncates = false;      ///< this rank sends itself more than it has room for
  bool reads_send_arrays = false;
  bool reads_receive_arrays = false;

  /// Found from the addresses, so that it also covers programs that pass one buffer twice.
  std::optional<Overlay> overlay() const {
    const std::byte* const in = input.data();
    const std::byte* const out = output.data();
    if (input.size() == 0 || output.size() == 0 || in >= out + output.size() || out >= in + input.size())
      return std::nullopt;
    return in < out ? Overlay{0, static_cast<std::size_t>(out - in)} : Overlay{static_cast<std::size_t>(in - out), 0};
  }
};

/// Who makes a call.
struct Caller {
  int rank;
  int ranks;
  Datatypes& datatypes;
  MPI_Comm private_self;
};

/// False if the host MPI would refuse the arguments. Neither communicates nor touches the data.
bool bind_call(const Arguments& arguments, const Caller& caller, Binding& binding);

}  // namespace topocoll
