#include "selection/config/rewrite.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include "selection/config/config_file.hpp"
#include "selection/config/keys.hpp"

namespace topocoll {
namespace {

namespace fs = std::filesystem;

void require_valid_config(const TextFile& file) {
  Settings unused;
  apply_config(unused, file);
}

/// What precedes the first header, and then each table.
std::vector<std::string> cut_at_headers(const TextFile& file) {
  std::vector<std::string> parts(1);
  for (Lines lines(file); const std::optional<std::string_view> line = lines.next();) {
    if (trim(*line).starts_with('[')) parts.emplace_back();
    parts.back().append(*line).append("\n");
  }
  return parts;
}

/// No value in our tables holds a '#'.
std::string comments_by_user(std::string_view table) {
  std::string comments;
  while (!table.empty()) {
    const std::string_view line = take_until(table, "\n");
    const std::string_view comment = line.substr(std::min(line.find('#'), line.size()));
    if (!comment.empty() && !comment.starts_with(generated_comment)) comments.append(comment).append("\n");
  }
  return comments;
}

/// Where a symbolic link leads, so that the link stays one.
fs::path real_target(const std::string& path) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  return error ? fs::absolute(path) : target;
}

[[noreturn]] void fail_to_write(const std::string& path, std::string_view cause) {
  Where{path}.fail(fmt::format("cannot be written: {}", cause));
}

}  // namespace

std::string with_tables_replaced(const TextFile& file, const IsOutdated& is_outdated, std::string_view tables) {
  require_valid_config(file);
  std::string text = trim(file.text).empty() ? fmt::format("format = {}\n", config_format) : "";
  for (const std::string& part : cut_at_headers(file)) text += is_outdated(part) ? comments_by_user(part) : part;
  if (!tables.empty() && !text.ends_with("\n\n")) text += "\n";
  text += tables;
  while (text.ends_with("\n\n")) text.pop_back();
  require_valid_config({file.path + " with the new tables", text});
  return text;
}

TextFile read_config_to_rewrite(const std::string& path) {
  require_replaceable(path);
  TextFile file = fs::exists(path) ? TextFile::read(path) : TextFile{path, ""};
  require_valid_config(file);
  return file;
}

void require_replaceable(const std::string& path) {
  const fs::path target = real_target(path);
  if (access(target.parent_path().c_str(), W_OK | X_OK) != 0) fail_to_write(path, std::strerror(errno));
  if (access(target.c_str(), W_OK) != 0 && errno != ENOENT) fail_to_write(path, std::strerror(errno));
  if (fs::exists(target) && !fs::is_regular_file(target)) fail_to_write(path, "it is no regular file");
}

void replace_file(const std::string& path, std::string_view text) {
  require_replaceable(path);
  const fs::path target = real_target(path);
  const std::string draft = fmt::format("{}.{}.new", target.string(), getpid());
  std::FILE* const file = std::fopen(draft.c_str(), "wx");
  if (!file) fail_to_write(path, std::strerror(errno));
  std::error_code ignored;
  if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions(), ignored);

  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
                       fsync(fileno(file)) == 0;
  if (std::fclose(file) == 0 && written && std::rename(draft.c_str(), target.c_str()) == 0) return;
  const std::string cause = std::strerror(errno);
  fs::remove(draft, ignored);
  fail_to_write(path, cause);
}

}  // namespace topocoll
