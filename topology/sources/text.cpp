#include "topology/sources/text.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>

#include <fmt/core.h>

#include "topology/input_error.hpp"

namespace topocoll {
namespace {

bool is_binary(char c) { return static_cast<unsigned char>(c) < ' ' && (c < '\t' || c > '\r'); }

/// Makes every line end "\n", and every no-break space, which comes along when text is pasted from a page, a blank.
void unify_white_space(std::string& text) {
  std::size_t kept = 0;
  char previous = 0;
  for (const char c : text) {
    if (previous == '\xC2' && c == '\xA0')
      text[kept - 1] = ' ';
    else if (previous != '\r' || c != '\n')
      text[kept++] = c == '\r' ? '\n' : c;
    previous = c;
  }
  text.resize(kept);
}

}  // namespace

void Where::fail(std::string_view cause) const {
  throw InputError(line > 0 ? fmt::format("{}:{}: {}", file, line, cause) : fmt::format("{}: {}", file, cause));
}

TextFile TextFile::read(const std::string& path) {
  const Where where{path};
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) where.fail(fmt::format("cannot be opened: {}", std::strerror(errno)));

  std::string bytes;
  std::string piece(std::size_t{1} << 16, '\0');
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get())) {
    if (bytes.size() + count > max_file_bytes) where.fail(fmt::format("is larger than {} MiB", max_file_bytes >> 20));
    bytes.append(piece, 0, count);
    if (std::ranges::any_of(std::string_view(piece.data(), count), is_binary)) break;  // enough to refuse it
  }
  if (std::ferror(file.get())) where.fail(fmt::format("cannot be read: {}", std::strerror(errno)));
  return from_bytes(path, std::move(bytes));
}

TextFile TextFile::from_bytes(std::string path, std::string bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    Where{path, 1}.fail("is UTF-16; save it as UTF-8");
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  unify_white_space(bytes);
  if (const auto binary = std::ranges::find_if(bytes, is_binary); binary != bytes.end())
    Where{path, 1 + static_cast<int>(std::count(bytes.begin(), binary, '\n'))}.fail("holds binary data, not text");
  return {std::move(path), std::move(bytes)};
}

std::optional<std::string_view> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  ++where_.line;
  return take_until(rest_, "\n");
}

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower)
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';  // std::tolower would follow the program's locale
  return lower;
}

std::string_view take_until(std::string_view& rest, std::string_view separators) {
  const std::string_view taken =
      rest.substr(0, separators.size() == 1 ? rest.find(separators[0]) : rest.find_first_of(separators));
  rest.remove_prefix(std::min(rest.size(), taken.size() + 1));
  return taken;
}

std::string_view take_word(std::string_view& rest) {
  rest = trim(rest);
  return take_until(rest, " \t");
}

bool is_host_name(std::string_view text) {
  const auto is_allowed = [](char c) { return c > ' ' && c <= '~' && c != ',' && c != '[' && c != ']'; };
  return !text.empty() && text.size() <= max_name_length && std::ranges::all_of(text, is_allowed);
}

std::optional<std::uint64_t> parse_number(std::string_view digits, int base) {
  std::uint64_t number = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number, base);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return number;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 80;
  return fmt::format("'{}{}'", text.substr(0, longest), text.size() > longest ? "..." : "");
}

}  // namespace topocoll
