#pragma once

#include <string>

namespace topocoll {

/// In a catch block: the MPI error code that stands for the exception, which must not cross into C.
int error_code_of_exception() noexcept;

/// In the host MPI's words.
std::string describe_error(int code);

}  // namespace topocoll
