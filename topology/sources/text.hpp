#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What all readers of text files share.
namespace topocoll {

/// Limits on what we read, well above the largest machines.
constexpr std::size_t max_file_bytes = std::size_t{64} << 20;
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr std::size_t max_names_in_file = 200;  // or the fuzzer spends its time expanding legal ranges
#else
constexpr std::size_t max_names_in_file = 500'000;
#endif
constexpr std::size_t max_name_length = 255;

/// A position to blame in a file. Line 0 blames the whole file.
struct Where {
  std::string_view file;
  int line = 0;

  /// Throws an InputError that reads "file:line: cause".
  [[noreturn]] void fail(std::string_view cause) const;
};

/// A file's text, without a byte order mark, and with "\n" at the end of each line but the last.
struct TextFile {
  /// Refuses a file that is missing, too large or binary.
  static TextFile read(const std::string& path);
  static TextFile from_bytes(std::string path, std::string bytes);

  std::string path;
  std::string text;
};

/// Steps through a file's lines. The file must outlive it.
class Lines {
 public:
  explicit Lines(const TextFile& file) : rest_(file.text), where_{file.path} {}

  std::optional<std::string_view> next();
  /// Of the line last returned.
  const Where& where() const { return where_; }

 private:
  std::string_view rest_;
  Where where_;
};

std::string_view trim(std::string_view text);
inline bool is_comment(std::string_view line) { return trim(line).starts_with('#'); }
std::string lower_case(std::string_view text);
/// Removes the text up to the first of the `separators`, and that separator, from `rest`, and returns the former.
std::string_view take_until(std::string_view& rest, std::string_view separators);
/// Removes the first blank-separated word from `rest`, and returns it.
std::string_view take_word(std::string_view& rest);
/// One word of at most `max_name_length` characters, and no hostlist.
bool is_host_name(std::string_view text);
std::optional<std::uint64_t> parse_number(std::string_view digits, int base = 10);
/// In quotes, and cut short if long, for a message.
std::string quote(std::string_view text);

}  // namespace topocoll
