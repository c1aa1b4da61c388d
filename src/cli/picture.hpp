#pragma once

#include <string>

namespace topocoll::cli {

/// Has Graphviz draw the graph into a file of the format that its name ends in. Throws InputError.
void write_picture(const std::string& dot, const std::string& path);

}  // namespace topocoll::cli
