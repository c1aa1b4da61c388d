#include "transport/shared_memory.hpp"

#include <algorithm>
#include <system_error>

#include <sys/stat.h>

#include "transport/exchange.hpp"

namespace topocoll {
namespace {

/// What a rank tells its neighbours. The first one's file and cache size hold for all.
struct Introduction {
  int job_rank;
  std::uint64_t process_namespace;
  std::size_t l2_bytes;
  SharedFile::Handle file;
};

std::uint64_t process_namespace() {
  struct stat status {};
  stat("/proc/self/ns/pid", &status);
  return status.st_ino;
}

/// The text of the error, if there is one.
template <class Attempt>
std::string failure_of(Attempt attempt) {
  try {
    attempt();
    return {};
  } catch (const std::system_error& error) {
    return error.what();
  }
}

}  // namespace

std::unique_ptr<SharedMemory> SharedMemory::connect(MPI_Comm neighbours, int job_rank, Options options,
                                                    std::string& why_not) {
  const int rank = rank_in(neighbours);
  const int ranks = size_of(neighbours);
  Introduction mine{job_rank, process_namespace(), options.l2_bytes, {}};
  std::optional<SharedFile> file;
  if (rank == 0)
    why_not = failure_of([&] {
      file.emplace().resize(shm::Segment(ranks, options.l2_bytes).bytes());
      mine.file = file->handle();
    });

  const std::vector<Introduction> all = allgather_values(mine, neighbours);
  shm::Segment segment(ranks, all.front().l2_bytes);
  Mapping mapping;
  if (mine.process_namespace != all.front().process_namespace) why_not = "the ranks are in different containers";
  if (why_not.empty())
    why_not = failure_of([&] {
      if (!file) file.emplace(all.front().file);
      file->reserve(rank * segment.part_bytes(), segment.part_bytes());
      mapping = file->map(0, segment.bytes());
      std::memset(mapping.get() + rank * segment.part_bytes(), 0,
                  segment.part_bytes());  // no faults in the first calls
    });

  if (!on_all_ranks(why_not.empty(), neighbours)) {
    const std::vector<std::string> failures = gather_texts(why_not, neighbours);
    why_not = broadcast_text(rank == 0 ? *std::ranges::find_if_not(failures, &std::string::empty) : "", neighbours);
    return nullptr;
  }
  segment.attach(mapping.get());
  std::vector<int> job_ranks(ranks);
  std::ranges::transform(all, job_ranks.begin(), &Introduction::job_rank);
  return std::make_unique<SharedMemory>(std::move(mapping), segment, rank, std::move(job_ranks), options.threaded);
}

SharedMemory::SharedMemory(Mapping mapping, const shm::Segment& segment, int rank, std::vector<int> job_ranks,
                           bool threaded)
    : mutex_(threaded),
      mapping_(std::move(mapping)),
      segment_(segment),
      job_ranks_(std::move(job_ranks)),
      memory_(segment_, rank),
      outbox_(segment_, rank, memory_),
      inbox_(segment_, rank, memory_) {}

std::optional<int> SharedMemory::address_of(int job_rank) const {
  const auto found = std::ranges::lower_bound(job_ranks_, job_rank);
  if (found == job_ranks_.end() || *found != job_rank) return std::nullopt;
  return static_cast<int>(found - job_ranks_.begin());
}

}  // namespace topocoll
