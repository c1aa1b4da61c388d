#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace topocoll::cli {

/// A name such as "--output" or "-o,--output" makes an option, and one without dashes a positional argument.
/// A bool is a flag. A list takes several values, separated by blanks or commas.
struct Option {
  std::string name;
  std::variant<bool*, int*, double*, std::string*, std::vector<int>*, std::vector<std::string>*> value;
  std::string help;
  bool required = false;
};

/// A subcommand. It is plain data so that only main.cpp has to compile the parser's templates.
struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  /// Gives the exit status, or throws InputError. It also keeps alive what the options point to.
  std::function<int()> run;
  /// If set, this takes the first word that is no option and, untouched, all that follows it.
  std::vector<std::string>* rest = nullptr;
};

}  // namespace topocoll::cli
