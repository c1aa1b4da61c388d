#pragma once

#include <unordered_map>

#include "runtime/profile/seen_call.hpp"
#include "runtime/recording/recording.hpp"

namespace topocoll {

/// Records this rank's calls, until its share of the file is full.
class Recorder {
 public:
  explicit Recorder(int job_size);

  void add(const SeenCall& call);
  /// With one track.
  Recording part(const Timeline& timeline) const;

 private:
  struct Hash {
    std::size_t operator()(const RecordedCall& call) const;
  };
  struct Usage {
    std::uint32_t number;
    std::uint64_t count = 0;
    Ticks gaps = 0;
  };

  void describe(const SeenCall& call);
  bool keep(const SeenCall& call);
  bool take_room(std::size_t bytes);

  std::size_t room_;  ///< in bytes of the file
  std::vector<std::string> communicators_;
  std::vector<int> number_of_communicator_;  ///< by SeenCommunicator::number
  std::unordered_map<RecordedCall, Usage, Hash> usage_;
  FoldedSequence sequence_;
  RecordedCall latest_;
  Ticks latest_end_ = 0;
  std::uint64_t omitted_ = 0;
  bool is_full_ = false;
};

}  // namespace topocoll
