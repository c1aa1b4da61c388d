#include "runtime/operation.hpp"

#include "runtime/planner.hpp"

namespace topocoll {

void Operation::start(const Plan& plan, CommunicatorState& communicator, bool within_progress) {
  plan_ = &plan;
  planner_ = &communicator.planner();
  setting_ = {&communicator.contexts(), communicator.own_context(), within_progress};
  slabs_started_ = 0;
  if (binding_.input.is_staged()) binding_.input.pack();
  if (binding_.output.is_staged() && binding_.output_is_given) binding_.output.pack();
  if (plan.counts) [[unlikely]]
    return start_exchange_of_counts();
  start_next_program();
}

void Operation::start(const Plan& plan, Planner& planner, const Executor::Setting& setting, Engine& engine) {
  plan_ = &plan;
  planner_ = &planner;
  setting_ = setting;
  slabs_started_ = 0;
  engine_ = &engine;
  executor_.work_on(plan.counts ? nullptr : engine_);
  plan.counts ? start_exchange_of_counts() : start_next_program();
}

void Operation::start_exchange_of_counts() {
  own_counts_.clear();
  for (const std::span<const Extent> extents : {plan_->key.layout.input, plan_->key.layout.output})
    for (const Extent& extent : extents) own_counts_.push_back(extent.size);
  gathered_counts_.resize(*plan_->counts);
  is_last_program_ = false;
  executor_.start(plan_->program, reinterpret_cast<const std::byte*>(own_counts_.data()),
                  reinterpret_cast<std::byte*>(gathered_counts_.data()), setting_);
}

void Operation::start_next_program() {
  const Program* program = &plan_->program;
  if (plan_->counts) [[unlikely]] {
    program = &(second_stage_ = planner_->second_stage(*plan_, gathered_counts_));
    executor_.work_on(engine_);
  }
  is_last_program_ = slabs_started_ == plan_->slabs;
  const auto offset = static_cast<std::ptrdiff_t>(slabs_started_++ * plan_->slab_size);
  const auto before_output = static_cast<std::ptrdiff_t>(plan_->key.overlay ? plan_->key.overlay->output : 0);
  executor_.start(is_last_program_ ? *program : plan_->slab, displaced(binding_.input.data(), offset),
                  displaced(binding_.output.data(), offset - before_output), setting_);
}

}  // namespace topocoll
