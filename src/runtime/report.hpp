#pragma once

#include <string>

namespace topocoll {

class Job;

/// The report's absolute path, since programs change their directory. Throws InputError if it could not be written.
std::string checked_report_path(const std::string& path);

/// Collective over the job. Rank 0 writes.
void write_report(const Job& job, const std::string& path);

}  // namespace topocoll
