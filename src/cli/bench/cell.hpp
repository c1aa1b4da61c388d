#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <mpi.h>

#include "algorithms/collective.hpp"

namespace topocoll::cli::bench {

/// An element type. The benchmark's values are small whole numbers, which every type holds exactly.
struct Type {
  enum Kind { integer = 1, real = 2, located = 4 };

  std::string_view name;
  MPI_Datatype handle;
  Kind kind;
  int extent;
  void (*store)(std::byte* element, std::int64_t value);
  MPI_User_function* add;
};

struct Operator {
  std::string_view name;
  MPI_Op handle;
  int kinds;  ///< of the types that MPI defines it for
  std::int64_t (*apply)(std::int64_t, std::int64_t);
};

/// Ways in which real programs depart from one plain call after another. They combine.
struct Variation {
  std::string name = "plain";
  bool in_place = false;
  bool strided = false;          ///< every second element of the buffers
  bool user_operator = false;    ///< a sum from MPI_Op_create
  bool subcommunicator = false;  ///< even and odd ranks apart, or below four ranks all of them; in reverse order
  bool nonblocking = false;      ///< started and at once waited for
  bool changing_sizes = false;   ///< another size for each call, down to half
  bool back_to_back = false;     ///< a run of calls with nothing between them
  bool late_rank = false;        ///< timed from the arrival of the last rank
};

/// One row of the results.
struct Cell {
  Collective collective;
  std::size_t bytes;  ///< of the largest buffer on one rank, roughly: blocks are whole elements
  const Type* type;
  const Operator* op;  ///< null if the collective does not reduce
  Variation variation;
};

/// What the user asked for, as typed.
struct Selection {
  std::vector<std::string> collectives{"all"};
  std::vector<std::string> sizes{"8", "1KiB", "32KiB", "1MiB", "8MiB"};
  std::vector<std::string> types{"double"};
  std::vector<std::string> operators{"sum"};
  std::vector<std::string> variations{"plain"};
};

/// Throws InputError.
std::vector<std::size_t> parse_sizes(const std::vector<std::string>& texts);

/// Every combination that MPI allows and that differs from the others. Throws InputError.
std::vector<Cell> cells_of(const Selection& selection);

}  // namespace topocoll::cli::bench
