#pragma once

#include <filesystem>
#include <string_view>

namespace topocoll {

/// Where this library's files are: the folder above its own. Installations move, so it is found at run time.
std::filesystem::path install_prefix();

/// Of a module that is loaded on demand, such as "cuda".
std::filesystem::path module_file(std::string_view name);

}  // namespace topocoll
