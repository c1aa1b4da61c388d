#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

// Sends nested values to another process of the same job. A struct that is no plain data lists its members in a static
// `fields(self)`.
namespace topocoll::archive {

template <class Value>
constexpr bool is_map = requires {
  typename Value::mapped_type;
};

template <class Value>
void write(std::string& bytes, const Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { value.size(); }) {
    write(bytes, value.size());
    for (const auto& element : value) {
      if constexpr (is_map<Value>) {
        write(bytes, element.first);
        write(bytes, element.second);
      } else {
        write(bytes, element);
      }
    }
  } else {
    std::apply([&](const auto&... field) { (write(bytes, field), ...); }, Value::fields(value));
  }
}

template <class Value>
void read(std::string_view& bytes, Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
  } else if constexpr (requires { value.size(); }) {
    std::size_t count = 0;
    for (read(bytes, count); count > 0; --count) {
      if constexpr (is_map<Value>) {
        typename Value::key_type key{};
        read(bytes, key);
        read(bytes, value[key]);
      } else {
        value.push_back({});
        read(bytes, value.back());
      }
    }
  } else {
    std::apply([&](auto&... field) { (read(bytes, field), ...); }, Value::fields(value));
  }
}

template <class Value>
std::string packed(const Value& value) {
  std::string bytes;
  write(bytes, value);
  return bytes;
}

template <class Value>
Value unpacked(std::string_view bytes) {
  Value value{};
  read(bytes, value);
  return value;
}

}  // namespace topocoll::archive
