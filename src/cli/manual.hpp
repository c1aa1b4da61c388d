#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"

namespace topocoll::cli {

/// The man page topocoll(1), in roff.
std::string manual_page(std::span<const Command> commands);

}  // namespace topocoll::cli
