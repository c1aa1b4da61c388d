#pragma once

#include "algorithms/compose/freight_plan.hpp"

namespace topocoll {

/// An alltoall in three rounds: to the carriers, from them to the receivers, and on to the members of each drop.
/// Where counts vary, it reads those that `exchange_freight_counts` has gathered, and long blocks go directly.
void ship_freight(Builder& builder, const Task& task, const FreightPlan& plan);

/// Tells each carrier and receiver the sizes of the blocks that it relays. Gives the number of counts in the output.
std::size_t exchange_freight_counts(Builder& builder, const Task& task, const FreightPlan& plan);

}  // namespace topocoll
