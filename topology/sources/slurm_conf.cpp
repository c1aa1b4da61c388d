#include "topology/sources/slurm_conf.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "topology/input_error.hpp"
#include "topology/sources/slurm_records.hpp"

namespace topocoll {
namespace {

constexpr std::array<std::string_view, 4> opening_keys{"switchname", "blockname", "blocksizes", "aggregatedblock"};
constexpr std::array<std::string_view, 6> further_keys{"nodes", "switches",   "linkspeed",
                                                       "level", "blockindex", "blocksize"};

bool is_one_of(std::string_view key, std::span<const std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

/// The path, if the line is an Include.
std::optional<std::string_view> included_path(std::string_view line) {
  if (lower_case(take_word(line)) != "include") return std::nullopt;
  line = trim(line);
  const bool is_quoted = line.size() >= 2 && line.front() == '"' && line.back() == '"';
  return is_quoted ? line.substr(1, line.size() - 2) : line;
}

/// The Key=value pairs of one record, with the keys in lower case.
class ConfFields {
 public:
  ConfFields(std::string_view line, const Where& where) {
    while (!(line = trim(line)).empty()) {
      const std::string_view before = line;
      const std::string_view spelled = trim(take_until(line, "="));
      if (before.find('=') == std::string_view::npos) where.fail(fmt::format("{} is not Key=value", quote(before)));
      const std::string key = lower_case(spelled);
      if (!is_one_of(key, opening_keys) && !is_one_of(key, further_keys))
        where.fail(fmt::format("{} is not a key of topology.conf", quote(spelled)));
      if (!values_.emplace(key, take_value(line, where)).second)
        where.fail(fmt::format("has {} twice", quote(spelled)));
    }
  }

  bool has(const std::string& key) const { return values_.contains(key); }
  std::string_view operator[](const std::string& key) const { return has(key) ? values_.at(key) : ""; }

 private:
  static std::string_view take_value(std::string_view& line, const Where& where) {
    line = trim(line);
    if (line.starts_with('"')) {
      line.remove_prefix(1);
      if (line.find('"') == std::string_view::npos) where.fail("has a quote that is never closed");
      return take_until(line, "\"");
    }
    std::string_view rest = line;
    const std::string_view word = take_word(rest);
    if (word.find('=') != std::string_view::npos) return {};  // the next key already
    line = rest;
    return word == "(null)" ? "" : word;
  }

  std::map<std::string, std::string_view> values_;
};

class ConfReader {
 public:
  void read(const TextFile& file) {
    open_files_.push_back(file.path);
    Lines lines(file);
    std::string record;
    Where start;
    while (auto line = lines.next()) {
      if (record.empty()) start = lines.where();
      const std::string_view text = take_until(*line, "#");
      const std::string_view bare = trim(text);
      const bool continues = bare.ends_with('\\');
      // A list that is broken after a comma goes on at the next line's first word.
      const std::string_view piece = record.ends_with(',') ? bare : text;
      record += continues ? piece.substr(0, piece.rfind('\\')) : piece;
      if (continues) continue;
      read_record(trim(record), start);
      record.clear();
    }
    read_record(trim(record), start);
    open_files_.pop_back();
  }

  Network to_network(GroupLevel level) && { return std::move(records_).to_network(level); }

 private:
  void read_record(std::string_view line, const Where& where) {
    if (line.empty()) return;
    if (const auto path = included_path(line)) return include(*path, where);

    const ConfFields fields(line, where);
    if (fields.has("switchname")) {
      if (!fields.has("nodes") && !fields.has("switches") && !fields.has("level"))
        where.fail(fmt::format("the switch {} has neither Nodes= nor Switches=", quote(fields["switchname"])));
      const bool repeats_its_leaves = fields.has("level") && !fields["switches"].empty();  // as scontrol does
      records_.add_switch(fields["switchname"], repeats_its_leaves ? "" : fields["nodes"], fields["switches"], where);
    } else if (fields.has("blockname")) {
      records_.add_block(fields["blockname"], fields["nodes"], where);
    } else if (!fields.has("blocksizes") && !fields.has("aggregatedblock")) {
      where.fail("has no SwitchName=, BlockName= or BlockSizes=");
    }
    for (std::string_view sizes = fields[fields.has("blocksize") ? "blocksize" : "blocksizes"]; !sizes.empty();)
      records_.add_block_size(take_until(sizes, ","), where);
  }

  void include(std::string_view name, const Where& where) {
    constexpr std::size_t max_includes = 1000;
    const std::string path = std::filesystem::path(where.file).parent_path() / name;
    const auto is_this_file = [&](const std::string& open) {
      std::error_code missing;
      return std::filesystem::equivalent(open, path, missing);
    };
    if (std::ranges::any_of(open_files_, is_this_file))
      where.fail(fmt::format("the Include of {} forms a loop", quote(name)));
    if (included_.size() == max_includes) where.fail(fmt::format("has more than {} Includes", max_includes));
    try {
      included_.push_back(TextFile::read(path));
    } catch (const InputError& error) {
      where.fail(fmt::format("the Include fails: {}", error.what()));
    }
    included_bytes_ += included_.back().text.size();
    if (included_bytes_ > max_file_bytes) where.fail(fmt::format("includes more than {} MiB", max_file_bytes >> 20));
    read(included_.back());
  }

  SlurmRecords records_;
  std::vector<std::string> open_files_;
  std::deque<TextFile> included_;  ///< kept, because the records refer to their paths
  std::size_t included_bytes_ = 0;
};

}  // namespace

bool looks_like_slurm_conf(const TextFile& file) {
  // Any line will do, so that a mistake in the first is reported as a mistake in this format.
  Lines lines(file);
  bool is_first = true;
  while (auto line = lines.next()) {
    if (trim(*line).empty() || is_comment(*line)) continue;
    if (std::exchange(is_first, false) && included_path(*line)) return true;
    const std::string_view key = trim(take_until(*line, "="));
    if (!line->empty() && is_one_of(lower_case(key), opening_keys)) return true;
  }
  return false;
}

Network read_slurm_conf(const TextFile& file, GroupLevel level) {
  ConfReader reader;
  reader.read(file);
  return std::move(reader).to_network(level);
}

}  // namespace topocoll
