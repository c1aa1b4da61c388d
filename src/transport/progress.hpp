#pragma once

#include <cstdint>

namespace topocoll {

/// What one attempt at a piece of work achieved. No attempt blocks.
enum class Progress : std::uint8_t { none, some, done };

}  // namespace topocoll
