#pragma once

namespace topocoll {

/// In a catch block: the MPI error code that stands for the exception, which must not cross into C.
int error_code_of_exception() noexcept;

}  // namespace topocoll
