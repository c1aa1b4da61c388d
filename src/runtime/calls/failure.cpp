#include "runtime/calls/failure.hpp"

#include <array>
#include <cstdio>
#include <exception>
#include <new>

#include "transport/host_mpi.hpp"

namespace topocoll {

int error_code_of_exception() noexcept {
  try {
    throw;
  } catch (const MpiError& error) {
    return error.code;
  } catch (const std::bad_alloc&) {
    return MPI_ERR_NO_MEM;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "topocoll: %s\n", error.what());
    return MPI_ERR_INTERN;
  } catch (...) {
    return MPI_ERR_UNKNOWN;
  }
}

std::string describe_error(int code) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  PMPI_Error_string(code, text.data(), &length);
  return text.data();
}

}  // namespace topocoll
