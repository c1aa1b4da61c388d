#include "topology/sources/ibnetdiscover.hpp"

#include <optional>

#include <fmt/core.h>

#include "topology/sources/ib_fabric.hpp"

namespace topocoll {
namespace {

using Device = IbFabric::Device;

/// The text between the first and the last `mark`. Descriptions are not escaped, so they can hold the mark itself.
std::string_view between_outer(std::string_view text, char mark) {
  const std::size_t first = text.find(mark);
  const std::size_t last = text.rfind(mark);
  return first == last ? std::string_view() : text.substr(first + 1, last - first - 1);
}

/// In the default layout, headers and ports alike name a device as:  ... "S-2c5e00b8"... # ... "description" ...
std::optional<Device> device_in_listing(std::string_view line) {
  take_until(line, "\"");
  const std::string_view id = take_until(line, "\"");
  const auto guid = id.size() > 2 && id[1] == '-' ? parse_number(id.substr(2), 16) : std::nullopt;
  if (!guid) return std::nullopt;
  take_until(line, "#");
  return Device{id[0] == 'S', *guid, id[0] == 'R' ? std::string_view() : between_outer(line, '"')};
}

bool is_listing_header(std::string_view line) {
  const std::string_view type = take_word(line);
  return (type == "Switch" || type == "Ca" || type == "Rt") && parse_number(take_word(line));
}

/// In the layout of -p, each end reads:  SW lid port 0xguid
std::optional<Device> take_port(std::string_view& line) {
  const std::string_view type = take_word(line);
  if (type != "SW" && type != "CA" && type != "RT") return std::nullopt;
  if (!parse_number(take_word(line)) || !parse_number(take_word(line))) return std::nullopt;
  const std::string_view word = take_word(line);
  const auto guid = word.starts_with("0x") ? parse_number(word.substr(2), 16) : std::nullopt;
  if (!guid) return std::nullopt;
  return Device{type == "SW", *guid, {}};
}

/// A cabled port reads:  end width speed - end ( 'description' - 'description' )
void read_port_line(std::string_view line, const Where& where, IbFabric& fabric) {
  std::optional<Device> near = take_port(line);
  if (!near) where.fail("expected a port such as: SW 12 3 0x0008f10500108c9e");
  std::string_view descriptions = between_outer(line, '\'');
  std::string_view cable = take_until(line, "'");
  if (cable.find('-') == std::string_view::npos) return;  // nothing is plugged in

  take_until(cable, "-");
  std::optional<Device> far = take_port(cable);
  constexpr std::string_view divider = "' - '";
  const std::size_t middle = descriptions.find(divider);
  if (!far || middle == std::string_view::npos) where.fail("the far end of the cable is incomplete");
  near->description = descriptions.substr(0, middle);
  far->description = descriptions.substr(middle + divider.size());
  fabric.add_cable(*near, *far);
}

}  // namespace

bool looks_like_ibnetdiscover(const TextFile& file) {
  Lines lines(file);
  while (auto line = lines.next())
    if ((is_listing_header(*line) && device_in_listing(*line)) || take_port(*line)) return true;
  return false;
}

Network read_ibnetdiscover(const TextFile& file, GroupLevel level) {
  IbFabric fabric;
  std::optional<Device> listed;  // the device whose ports follow
  Lines lines(file);
  // Other lines hold vendor ids, chassis names, progress and warnings.
  while (const auto whole_line = lines.next()) {
    const std::string_view line = trim(*whole_line);
    const Where& where = lines.where();
    if (is_listing_header(line)) {
      listed = device_in_listing(line);
      if (!listed) where.fail("expected a device such as \"S-0008f10500108c9e\"");
    } else if (line.starts_with('[')) {
      const std::optional<Device> far = device_in_listing(line);
      if (!listed) where.fail("has a port that follows no Switch or Ca line");
      if (!far) where.fail("the far end of the cable is incomplete");
      fabric.add_cable(*listed, *far);
    } else if (line.starts_with("SW ") || line.starts_with("CA ") || line.starts_with("RT ")) {
      read_port_line(line, where, fabric);
    } else if (line.find("guid=") != std::string_view::npos) {
      listed.reset();  // the next device begins, so a damaged header cannot give its ports to this one
    }
    if (fabric.cable_count() > max_names_in_file) where.fail(fmt::format("has more than {} ports", max_names_in_file));
  }
  return fabric.to_network(level);
}

}  // namespace topocoll
