#pragma once

#include <string>
#include <string_view>

#include "topology/views/view.hpp"

// The statements of the two Graphviz pictures. All labels are of the HTML kind.
namespace topocoll {

/// One table for each group, with less detail as the network grows.
std::string network_as_dot(const TopologyView& view);
/// The inside of one host, with the links among its GPUs.
std::string node_as_dot(const Graph& graph, Graph::Id host);

/// Cuts the text short if long, and escapes it for a label.
std::string dot_text(std::string_view text, std::size_t longest = 40);

}  // namespace topocoll
