#include "transport/installation.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

namespace topocoll {

std::filesystem::path install_prefix() {
  static const char within_library = 0;
  Dl_info library{};
  if (dladdr(&within_library, &library) == 0) return {};
  std::error_code ignored;
  return std::filesystem::weakly_canonical(library.dli_fname, ignored).parent_path().parent_path();
}

std::filesystem::path module_file(std::string_view name) {
  return install_prefix() / fmt::format("lib/libtopocoll_{}.so", name);
}

}  // namespace topocoll
