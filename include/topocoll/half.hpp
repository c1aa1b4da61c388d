#pragma once

#include <bit>
#include <cstdint>

// Reals of 16 bits. Arithmetic on them takes place in float, and each result is rounded to the nearest, ties to even.
namespace topocoll {

/// IEEE 754's binary16, laid out like CUDA's __half.
struct Float16 {
  Float16() = default;
  constexpr Float16(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = wide & 0x7fff'ffff;
    const std::uint32_t normal = (magnitude - exponent_gap + 0xfff + (magnitude >> 13 & 1)) >> 13;
    // Beside 0.5, a float's last bit has the weight of ours, so the addition does the rounding.
    const std::uint32_t subnormal = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ff;
    std::uint32_t narrow = magnitude < 0x3880'0000 ? subnormal : normal;
    if (magnitude >= 0x4780'0000) narrow = infinity;
    if (magnitude > 0x7f80'0000) narrow = quiet_nan | (magnitude >> 13 & 0x3ff);
    bits = static_cast<std::uint16_t>((wide >> 16 & sign) | narrow);
  }

  constexpr operator float() const {
    const std::uint32_t magnitude = bits & ~sign;
    const auto subnormal = std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
    const std::uint32_t normal = (magnitude << 13) + (magnitude < infinity ? exponent_gap : 2 * exponent_gap);
    return std::bit_cast<float>((bits & sign) << 16 | (magnitude < 0x400 ? subnormal : normal));
  }

  std::uint16_t bits;

 private:
  static constexpr std::uint32_t sign = 0x8000;
  static constexpr std::uint32_t infinity = 0x7c00;
  static constexpr std::uint32_t quiet_nan = 0x7e00;
  static constexpr std::uint32_t exponent_gap = (127 - 15) << 23;
};

/// The upper half of a float, laid out like CUDA's __nv_bfloat16.
struct BFloat16 {
  BFloat16() = default;
  constexpr BFloat16(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (wide & 0x7fff'ffff) > 0x7f80'0000;
    bits = static_cast<std::uint16_t>((is_nan ? wide | 0x40'0000 : wide + 0x7fff + (wide >> 16 & 1)) >> 16);
  }

  constexpr operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

  std::uint16_t bits;
};

}  // namespace topocoll
