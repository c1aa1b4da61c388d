#include "word_operator.hpp"

#include <algorithm>

#include "case.hpp"

namespace cases {
namespace {

template <Operator op>
// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void apply_to_layout(void* in, void* inout, int* count, MPI_Datatype* type) {
  const auto layout = std::ranges::find(layouts(), *type, &Layout::type);
  require(layout != layouts().end(), "a user's operator is given the user's datatype");
  const auto* left = static_cast<const Word*>(in);
  auto* right = static_cast<Word*>(inout);
  for (long element = 0; element < *count; ++element)
    for (const long offset : layout->offsets) {
      const long at = element * layout->extent + offset;
      right[at] = combine(op, left[at], right[at]);
    }
}

template <Operator op>
MPI_Op user_handle() {
  static MPI_Op handle = [] {
    MPI_Op created{};
    MPI_Op_create(apply_to_layout<op>, op != Operator::user_ordered, &created);
    return created;
  }();
  return handle;
}

}  // namespace

MPI_Op handle_of(Operator op) {
  if (op == Operator::sum) return MPI_SUM;
  return op == Operator::user_sum ? user_handle<Operator::user_sum>() : user_handle<Operator::user_ordered>();
}

}  // namespace cases
