// A libFuzzer harness for our parsers; FUZZ_PARSER chooses one. The script `run` builds and starts it.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>

#include "topology/input_error.hpp"
#include "topology/sources/host_map.hpp"
#include "topology/sources/hostlist.hpp"
#include "topology/sources/ibnetdiscover.hpp"
#include "topology/sources/node_clues.hpp"
#include "topology/sources/slurm_conf.hpp"
#include "topology/sources/slurm_yaml.hpp"

namespace topocoll {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void fuzz_hostlist(const TextFile& file, GroupLevel /*level*/) {
  std::vector<std::string> names = HostlistExpander().expand(file.text, {file.path});
  std::vector<std::string> again = HostlistExpander().expand(compress_hostlist(names), {file.path});
  std::ranges::sort(names);
  std::ranges::sort(again);
  require(names == again);
}

/// Whatever reads at all must convert to a host map that reads too, with the same hosts.
template <bool (*Recognises)(const TextFile&), Network (*Read)(const TextFile&, GroupLevel)>
void fuzz_format(const TextFile& file, GroupLevel level) {
  Recognises(file);
  const Network network = Read(file, level);
  try {
    const Network again = read_host_map(TextFile::from_bytes("converted", write_host_map(network)), GroupLevel());
    require(again.hosts().size() == network.hosts().size());
  } catch (const InputError&) {
    require(false);
  }
}

/// Each line is one node's address and its xname.
void fuzz_clues(const TextFile& file, GroupLevel level) {
  std::vector<NodeClues> nodes;
  for (Lines lines(file); const auto line = lines.next();)
    nodes.push_back({std::to_string(nodes.size()), {}, std::string(*line), std::string(*line), std::string(*line)});
  const auto find = file.text.starts_with('x') ? network_from_xnames : network_from_slurm_variables;
  require(find(nodes, level).hosts().size() == nodes.size());
}

void fuzz(std::string bytes) {
  static const auto parser = std::map<std::string, void (*)(const TextFile&, GroupLevel)>{
      {"hostlist", fuzz_hostlist},
      {"csv", fuzz_format<looks_like_host_map, read_host_map>},
      {"conf", fuzz_format<looks_like_slurm_conf, read_slurm_conf>},
      {"yaml", fuzz_format<looks_like_slurm_yaml, read_slurm_yaml>},
      {"ibnetdiscover", fuzz_format<looks_like_ibnetdiscover, read_ibnetdiscover>},
      {"clues", fuzz_clues}}.at(Surroundings().variable("FUZZ_PARSER"));
  std::ranges::replace(bytes, '/', '_');  // keeps an Include inside the current folder
  const GroupLevel level(std::to_string(bytes.size() % 4));
  try {
    parser(TextFile::from_bytes("input", std::move(bytes)), level);
  } catch (const InputError&) {
    // A refusal is a right answer.
  }
}

}  // namespace
}  // namespace topocoll

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  topocoll::fuzz({data, data + size});
  return 0;
}
