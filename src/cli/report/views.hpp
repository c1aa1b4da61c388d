#pragma once

#include <span>

#include "cli/report/job_report.hpp"

namespace topocoll::cli {

Document summary_of(const JobReport& report);
/// Of two reports, called A and B.
Document comparison_of(std::span<const JobReport> reports);

std::vector<Advice> advice_on(const JobReport& report);
/// Rules that would give B the choices with which A was faster.
std::vector<Advice> advice_from_comparing(std::span<const JobReport> reports);

}  // namespace topocoll::cli
