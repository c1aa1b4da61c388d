#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

// What a call accepts as its data.
namespace topocoll {

template <class T>
class DeviceArray;

/// As a call's `in`, this says that the input is in `out` too.
struct InPlace {};
inline constexpr InPlace in_place;

/// When and where a call touches its data.
enum class Use : std::uint8_t { now, later, on_stream };

/// Contiguous elements that can travel as bytes: a vector, an array, a span.
template <class Range>
concept Readable = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
    std::is_trivially_copyable_v<std::ranges::range_value_t<Range>>;

/// One element. A pointer is none, since it says nothing of how many it points to.
template <class Data, class T = std::remove_cvref_t<Data>>
concept SingleValue = std::is_trivially_copyable_v<T> && !std::ranges::range<T> && !std::is_pointer_v<T> &&
                      !std::is_null_pointer_v<T> && !std::same_as<T, InPlace>;

namespace detail {

template <class>
inline constexpr bool is_device_array = false;
template <class T>
inline constexpr bool is_device_array<DeviceArray<T>> = true;

template <Readable Range>
auto elements_of(Range& range) {
  return std::span(std::ranges::data(range), std::ranges::size(range));
}
template <SingleValue T>
auto elements_of(T& value) {
  return std::span(&value, 1);
}

/// With const, if the data has it.
template <class Data>
using Stored = typename decltype(elements_of(std::declval<Data&>()))::element_type;

}  // namespace detail

template <class Data>
using ElementOf = std::remove_cv_t<detail::Stored<Data>>;

/// Its elements do not die with the expression, as those of a temporary vector or value do.
template <class Data>
concept Lasting = std::is_lvalue_reference_v<Data> || std::ranges::borrowed_range<Data>;

template <class Data>
concept OnHost = (Readable<Data> || SingleValue<Data>)&&!detail::is_device_array<std::remove_cvref_t<Data>>;

/// A DeviceArray, or a view such as a span. Other containers and single values are the host's.
template <class Data, class Range = std::remove_cvref_t<Data>>
concept OnDevice = Readable<Data> &&(detail::is_device_array<Range> || std::ranges::enable_borrowed_range<Range>);

template <class Data, Use use>
concept Input = (use == Use::on_stream ? OnDevice<Data> : OnHost<Data>)&&(use == Use::now || Lasting<Data>);

template <class Data, Use use>
concept Output = Input<Data, use> && !std::is_const_v<detail::Stored<Data>> && (Lasting<Data> || Readable<Data>);

/// `in_place`, or input with the elements of `Out`.
template <class Data, class Out, Use use>
concept InputFor = std::same_as<std::remove_cvref_t<Data>, InPlace> ||
    (Input<Data, use>&& std::same_as<ElementOf<Data>, ElementOf<Out>>);

/// A view of counts or displacements, of any integer type.
class Integers {
 public:
  Integers() = default;
  template <Readable Range>
  requires std::integral<ElementOf<Range>> && OnHost<Range> Integers(const Range& range)
      : values_(std::ranges::data(range)),
        size_(std::ranges::size(range)),
        at_([](const void* values, std::size_t index) {
          return static_cast<std::int64_t>(static_cast<const ElementOf<Range>*>(values)[index]);
        }) {}

  std::size_t size() const { return size_; }
  std::int64_t operator[](std::size_t index) const { return at_(values_, index); }

 private:
  const void* values_ = nullptr;
  std::size_t size_ = 0;
  std::int64_t (*at_)(const void*, std::size_t) = nullptr;
};

/// Each rank's block within a range, in elements: `counts` alone for blocks that lie back to back, or
/// `{counts, displacements}`. It is a view of those ranges, and calls copy the numbers.
struct Partition {
  Partition() = default;
  template <std::convertible_to<Integers> Range>
  Partition(const Range& of_blocks, Integers starts = {}) : counts(of_blocks), displacements(starts) {}

  Integers counts;
  Integers displacements;
};

}  // namespace topocoll
