#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "algorithms/collective.hpp"
#include "runtime/recording/folded_sequence.hpp"
#include "topology/sources/text.hpp"

namespace topocoll {

constexpr int recording_format = 1;

enum class OperatorKind : std::uint8_t { predefined, commutative, ordered };
constexpr std::array<std::string_view, 3> operator_kind_names{"predefined", "commutative", "ordered"};

/// One rank's view of a call, without its data.
struct RecordedCall {
  std::uint32_t communicator = 0;
  Collective collective{};
  bool blocking = true;
  OperatorKind op = OperatorKind::predefined;
  int root = 0;
  std::uint64_t block = 0;             ///< see `own_block_bytes`
  std::uint64_t element = 0;           ///< the bytes of a reduction's datatype
  std::vector<std::uint64_t> sends{};  ///< by rank, in an alltoallv or alltoallw

  static auto fields(auto& self) {
    return std::tie(self.communicator, self.collective, self.blocking, self.op, self.root, self.block, self.element,
                    self.sends);
  }
  bool operator==(const RecordedCall&) const = default;
};

/// The collectives of a job.
struct Recording {
  /// One of a rank's different calls, and the mean time from the end of the call before it.
  struct Use {
    std::uint64_t call;
    std::uint64_t gap_nanoseconds;
  };

  struct Track {
    std::vector<Use> uses;
    std::vector<SequencePiece> sequence;  ///< of indices into `uses`
    std::uint64_t omitted = 0;            ///< calls for which there was no room

    std::uint64_t length() const;
    static auto fields(auto& self) { return std::tie(self.uses, self.sequence, self.omitted); }
  };

  std::vector<std::string> communicators;  ///< rank lists
  std::vector<RecordedCall> calls;
  std::vector<Track> tracks;  ///< by rank

  static auto fields(auto& self) { return std::tie(self.communicators, self.calls, self.tracks); }
};

/// Joins the recordings of single ranks, in rank order. What they have in common is kept once.
class RecordingJoiner {
 public:
  void add(Recording part);
  const Recording& whole() const { return whole_; }

 private:
  Recording whole_;
  std::map<std::string, std::uint32_t> communicator_numbers_;
  std::map<std::string, std::uint32_t> call_numbers_;
};

std::string recording_text(const Recording& recording);
/// Throws InputError.
Recording parse_recording(const TextFile& file);

/// Says how many calls there was no room for; empty if none.
std::string describe_omissions(const Recording& recording);

}  // namespace topocoll
