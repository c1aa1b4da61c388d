#pragma once

#include <stdexcept>

namespace topocoll {

/// A mistake in something that the user wrote. The message is complete: where it is, and what is wrong.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace topocoll
