#include "cli/picture.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include <fmt/core.h>
#include <sys/wait.h>

#include "topology/input_error.hpp"
#include "topology/sources/text.hpp"

namespace topocoll::cli {

void write_picture(const std::string& dot, const std::string& path) {
  const std::string format = lower_case(std::filesystem::path(path).extension().string());
  if (format != ".svg" && format != ".png" && format != ".pdf")
    throw InputError(fmt::format("the picture {} must end in .svg, .png or .pdf", quote(path)));
  // The path travels in a variable, so that the shell never reads it as a command.
  setenv("PICTURE_FILE", path.c_str(), 1);
  std::signal(SIGPIPE, SIG_IGN);
  FILE* const graphviz = popen(fmt::format(R"(exec dot -T{} -o"$PICTURE_FILE")", format.substr(1)).c_str(), "w");
  if (!graphviz) throw InputError(fmt::format("cannot start Graphviz: {}", std::strerror(errno)));
  std::fputs(dot.c_str(), graphviz);
  const int status = pclose(graphviz);
  constexpr int not_found = 127;
  if (WEXITSTATUS(status) == not_found)
    throw InputError("a picture needs Graphviz's dot; install it, or use --dot and draw the result elsewhere");
  if (status != 0) throw InputError(fmt::format("Graphviz could not write {}", path));
}

}  // namespace topocoll::cli
