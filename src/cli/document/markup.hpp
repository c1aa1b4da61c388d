#pragma once

#include <string>
#include <string_view>

namespace topocoll::cli {

/// For the text and the quoted attributes of HTML and SVG.
inline std::string markup_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos)
      escaped += "&#" + std::to_string(int{c}) + ";";
    else
      escaped += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
  }
  return escaped;
}

}  // namespace topocoll::cli
