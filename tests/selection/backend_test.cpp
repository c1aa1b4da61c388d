#include "catch.hpp"
#include "fixtures.hpp"
#include "selection/backend_selector.hpp"
#include "selection/config/config_file.hpp"
#include "topology/input_error.hpp"

using namespace topocoll;

namespace {

DeviceSite gpu_site(int nodes, int ranks_per_node, int gpus_per_node) {
  DeviceSite site;
  for (int rank = 0; rank < nodes * ranks_per_node; ++rank) {
    site.places.push_back({.node = rank / ranks_per_node});
    site.gpus.push_back(rank % ranks_per_node % gpus_per_node);
  }
  return site;
}

Policy gpu_policy(const std::string& config) {
  Settings settings;
  apply_config(settings, {"f", config});
  return settings.policy;
}

constexpr Call long_sum{.collective = Collective::allreduce, .bytes = 64 << 20, .element = 4};

}  // namespace

TEST_CASE("the model takes NCCL for long sums, and something else where that cannot be had") {
  const Policy policy;
  BackendSelector selector(policy, gpu_site(1, 4, 4));
  CHECK(selector.choose(long_sum, Fitness::fit).backend == Backend::nccl);
  CHECK(selector.choose(long_sum, Fitness::not_for_nccl).backend == Backend::schedules);
  for (const Fitness fitness : {Fitness::no_kernel, Fitness::irregular, Fitness::partly_on_hosts})
    CHECK(selector.choose(long_sum, fitness).backend == Backend::staged);
  selector.rule_out(Backend::nccl, "is away");
  CHECK(selector.choose(long_sum, Fitness::fit).backend == Backend::schedules);
}

TEST_CASE("NCCL keeps to the nodes where it is slow between them") {
  const Policy policy = gpu_policy("[model.gpu]\nnccl_network_bandwidth = '1 GB/s'\npeer_bandwidth = '50 GB/s'");
  BackendSelector selector(policy, gpu_site(4, 4, 4));
  CHECK(selector.choose(long_sum, Fitness::fit).backend != Backend::nccl);
  CHECK(selector.pricing().seconds(Backend::layered, long_sum) < selector.pricing().seconds(Backend::nccl, long_sum));
}

TEST_CASE("every back end has a finite price for all that it can serve") {
  const Policy policy;
  for (const DeviceSite& site : {gpu_site(1, 1, 1), gpu_site(1, 3, 1), gpu_site(3, 2, 2)}) {
    const BackendSelector selector(policy, site);
    for (std::size_t index = 1; index + 1 < collective_names.size(); ++index)
      for (const Backend backend :
           {Backend::staged, Backend::schedules, Backend::layered, Backend::nccl, Backend::nvshmem}) {
        const Call call{.collective = static_cast<Collective>(index), .bytes = 6000};
        if (!selector.objection(backend, call, Fitness::fit).empty()) continue;
        const double seconds = selector.pricing().seconds(backend, call);
        CHECK((seconds > 0 && seconds < 1));
      }
  }
}

TEST_CASE("rules name a kind of memory and back ends") {
  const Policy policy = gpu_policy(
      "[[rule]]\ncollective = 'allreduce'\nalgorithm = 'native'\n"
      "[[rule]]\ncollective = ['allreduce', 'scan']\nsize = '1 MiB..'\nBackend = ['NCCL', 'layered']\n"
      "[[rule]]\ncollective = 'bcast'\nmemory = 'any'\nalgorithm = 'native'\n");
  BackendSelector selector(policy, gpu_site(1, 2, 2));
  const Placement placement(gpu_site(1, 2, 2).places);
  CHECK(deciding_rule(policy, placement, long_sum) == policy.rules.data());
  CHECK(selector.choose(long_sum, Fitness::fit).rule == &policy.rules[1]);

  Call call = long_sum;
  call.collective = Collective::scan;
  CHECK(deciding_rule(policy, placement, call) == nullptr);
  CHECK(selector.choose(call, Fitness::fit).note.find("nccl was asked for, but it lacks this collective") !=
        std::string::npos);
  call.collective = Collective::bcast;
  CHECK(selector.choose(call, Fitness::fit).backend == Backend::mpi);
}

TEST_CASE("reproducible sums stay on our schedules") {
  const Policy policy = gpu_policy("reproducible = true\ngpu_backend = 'nccl,nvshmem,mpi'");
  CHECK(BackendSelector(policy, gpu_site(1, 4, 4)).choose(long_sum, Fitness::fit).backend == Backend::schedules);
}

TEST_CASE("mistakes about back ends are refused") {
  const std::string rule = "[[rule]]\ncollective = 'bcast'\n";
  for (const std::string& config :
       {rule + "backend = 'ncl'", rule + "backend = []", rule + "backend = 'nccl'\nmemory = 'host'",
        rule + "memory = 'gpu'\nalgorithm = 'ring'", rule + "backend = 'nccl'\nalgorithm = 'native'",
        std::string("gpu_backend = ','")})
    CHECK_THROWS_AS(gpu_policy(config), InputError);
}
