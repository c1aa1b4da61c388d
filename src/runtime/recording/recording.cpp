#include "runtime/recording/recording.hpp"

#include <fmt/core.h>

#include "runtime/calls/sizes.hpp"

namespace topocoll {
namespace {

/// Equal neighbours become COUNTxBYTES.
std::string sends_text(std::span<const std::uint64_t> sends) {
  std::string text;
  for (std::size_t first = 0, end = 0; first < sends.size(); first = end) {
    while (end < sends.size() && sends[end] == sends[first]) ++end;
    text += first > 0 ? "," : "";
    text += end - first > 1 ? fmt::format("{}x{}", end - first, sends[first]) : std::to_string(sends[first]);
  }
  return text;
}

std::string call_text(const RecordedCall& call) {
  std::string text = fmt::format("{}{} on={}", call.blocking ? "" : "i", name_of(call.collective), call.communicator);
  if (has_root(call.collective)) text += fmt::format(" root={}", call.root);
  if (call.block > 0) text += fmt::format(" block={}", call.block);
  if (reduces(call.collective)) text += fmt::format(" element={}", call.element);
  if (call.op != OperatorKind::predefined)
    text += fmt::format(" operator={}", operator_kind_names[static_cast<std::size_t>(call.op)]);
  if (has_block_for_each_pair(call.collective)) text += " sends=" + sends_text(call.sends);
  return text;
}

std::string track_text(const Recording::Track& track) {
  std::string text = "uses";
  for (const Recording::Use& use : track.uses) text += fmt::format(" {}:{}", use.call, use.gap_nanoseconds);
  text += "\nsequence";
  for (const SequencePiece& piece : track.sequence)
    text += piece.repeats > 0 ? fmt::format(" {}@{}", piece.repeats, piece.value) : fmt::format(" {}", piece.value);
  return text + (track.omitted > 0 ? fmt::format("\nomitted {}\n", track.omitted) : "\n");
}

}  // namespace

std::uint64_t Recording::Track::length() const {
  std::uint64_t sum = 0;
  for (const SequencePiece& piece : sequence) sum += piece.length();
  return sum;
}

void RecordingJoiner::add(Recording part) {
  const auto number_in = [](auto& list, auto& numbers, const std::string& text, const auto& value) {
    const auto [entry, is_new] = numbers.try_emplace(text, list.size());
    if (is_new) list.push_back(value);
    return entry->second;
  };
  std::vector<std::uint32_t> communicators;
  for (const std::string& members : part.communicators)
    communicators.push_back(number_in(whole_.communicators, communicator_numbers_, members, members));
  Recording::Track& track = whole_.tracks.emplace_back(std::move(part.tracks.front()));
  for (Recording::Use& use : track.uses) {
    RecordedCall& call = part.calls[use.call];
    call.communicator = communicators[call.communicator];
    use.call = number_in(whole_.calls, call_numbers_, call_text(call), call);
  }
}

std::string recording_text(const Recording& recording) {
  std::string text = fmt::format("topocoll recording {}\nranks {}\n", recording_format, recording.tracks.size());
  for (std::size_t index = 0; index < recording.communicators.size(); ++index)
    text += fmt::format("communicator {} {}\n", index, recording.communicators[index]);
  for (std::size_t index = 0; index < recording.calls.size(); ++index)
    text += fmt::format("call {} {}\n", index, call_text(recording.calls[index]));
  for (std::size_t rank = 0; rank < recording.tracks.size(); ++rank)
    text += fmt::format("rank {}\n{}", rank, track_text(recording.tracks[rank]));
  return text + "end\n";
}

std::string describe_omissions(const Recording& recording) {
  double kept = 0;
  double omitted = 0;
  for (const Recording::Track& track : recording.tracks) {
    kept += static_cast<double>(track.length());
    omitted += static_cast<double>(track.omitted);
  }
  if (omitted == 0) return {};
  return fmt::format("the recording had no room for {:.3g}% of the calls", 100 * omitted / (kept + omitted));
}

}  // namespace topocoll
