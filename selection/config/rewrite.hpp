#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "topology/sources/text.hpp"

// How `calibrate` and `tune` change a config file that people edit too.
namespace topocoll {

/// Starts the comments that we write. All other comments are the user's.
constexpr std::string_view generated_comment = "#| ";

/// Is given one table's text, from its header up to the next.
using IsOutdated = std::function<bool(std::string_view table)>;

/// The file's text without the outdated tables, but with the user's comments from them, and then `tables`.
/// Throws InputError if the file, before or after, is no valid config.
std::string with_tables_replaced(const TextFile& file, const IsOutdated& is_outdated, std::string_view tables);

/// Empty if there is no such file yet. Throws InputError if it is no valid config, or could not be replaced.
TextFile read_config_to_rewrite(const std::string& path);

/// Throws InputError if `replace_file` could not write there.
void require_replaceable(const std::string& path);

/// Leaves either the old file or the new one, even if the disk fills or the job is killed. Throws InputError.
void replace_file(const std::string& path, std::string_view text);

}  // namespace topocoll
