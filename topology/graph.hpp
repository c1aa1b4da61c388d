#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace topocoll {

/// The machine as one graph. Its parts nest in a tree, from the machine down to cores, GPUs and NICs, and links
/// join parts across that tree.
class Graph {
 public:
  enum class Kind : std::uint8_t {
    machine,
    group,
    network_switch,
    node,
    package,
    numa,
    cache,
    core,
    pcie_bridge,
    gpu,
    gpu_switch,
    nic,
  };
  enum class Medium : std::uint8_t { nesting, pcie, nvlink, xgmi, global };

  /// Parts are numbered in the order in which they were added.
  using Id = int;
  static constexpr Id root = 0;
  static constexpr Id none = -1;

  struct Part {
    Kind kind = Kind::machine;
    Id parent = none;
    std::string name;
    std::string detail;  ///< for people: a size, a model, a PCI address
  };

  struct Link {
    Id a = none;
    Id b = none;
    Medium medium = Medium::nesting;
    float gb_per_s = 0;  ///< 0 where unknown
  };

  Graph();
  Graph(Graph&& other) noexcept;
  Graph& operator=(Graph&& other) noexcept;
  ~Graph();

  /// Hangs a part below its parent, by nesting or by a PCIe link.
  Id add(Part part, Medium medium = Medium::nesting, float gb_per_s = 0);
  /// Joins two parts across the tree. A pair is joined once, however many cables it has.
  void join(const Link& link);

  const Part& operator[](Id id) const;
  std::vector<Id> children(Id id) const;
  /// The edge from a part's parent to the part.
  Link uplink(Id id) const;
  /// The links across the tree.
  std::vector<Link> links() const;

  /// The part of this kind that holds `id`, or `none`.
  Id enclosing(Id id, Kind kind) const;
  /// The parts of this kind below `id`, in the order of the tree.
  std::vector<Id> below(Id id, Kind kind) const;
  /// The parts of this kind, in the same node, that `id` reaches with the shortest climb.
  std::vector<Id> nearest(Id id, Kind kind) const;
  /// The sets of two or more GPUs that reach each other over NVLink or XGMI, directly or through GPU switches.
  std::vector<std::vector<Id>> gpu_islands() const;

 private:
  struct Storage;  // keeps Boost.Graph, which is slow to compile, out of this header
  std::unique_ptr<Storage> storage_;
};

std::string_view name_of(Graph::Kind kind);
std::string_view name_of(Graph::Medium medium);

}  // namespace topocoll
