#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>

#include "catch.hpp"
#include "topology/input_error.hpp"
#include "topology/sources/topology_file.hpp"

namespace topocoll::testing {

inline std::string fixture_path(const std::string& name) { return TEST_FOLDER "/files/" + name; }
inline std::string fixture(const std::string& name) { return TextFile::read(fixture_path(name)).text; }

inline Network parse(const std::string& bytes, std::string_view level = {}) {
  return read_topology(TextFile::from_bytes("f", bytes), GroupLevel(level));
}

/// "host=group/switch" for each host, sorted.
inline std::string placements(const Network& network) {
  const Graph& graph = network.graph();
  std::set<std::string> entries;
  for (const Graph::Id host : network.hosts())
    entries.insert(graph[host].name + '=' + graph[network.group_of(host)].name + '/' +
                   graph[network.switch_of(host)].name);
  std::string text;
  for (const std::string& entry : entries) text += text.empty() ? entry : ' ' + entry;
  return text;
}

inline std::string error_from(const auto& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

inline void check_mentions(const std::string& text, const std::string& part) {
  INFO(text << "\nshould hold\n" << part);
  CHECK(text.find(part) != std::string::npos);
}

inline void check_refused(const std::string& bytes, const std::string& message) {
  check_mentions(error_from([&] { parse(bytes); }), message);
}

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "topocoll-XXXXXX") {
    REQUIRE(mkdtemp(path_.data()) != nullptr);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }

  std::string write(const std::string& name, const std::string& text) const {
    const std::filesystem::path file = path_ + '/' + name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text;
    return file;
  }

 private:
  std::string path_;
};

}  // namespace topocoll::testing
