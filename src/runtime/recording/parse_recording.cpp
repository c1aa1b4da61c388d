#include <algorithm>

#include <fmt/core.h>

#include "runtime/calls/sizes.hpp"
#include "runtime/rank_list.hpp"
#include "runtime/recording/recording.hpp"
#include "selection/selector.hpp"
#include "topology/input_error.hpp"
#include "topology/spelling.hpp"

namespace topocoll {
namespace {

constexpr std::uint64_t most_recorded_ranks = 1'000'000;
constexpr std::uint64_t largest_recorded_block = std::uint64_t{1} << 40;
constexpr std::uint64_t largest_recorded_element = (std::uint64_t{1} << 31) - 1;
constexpr std::uint64_t most_recorded_calls = std::uint64_t{1} << 48;
/// Of the members of communicators and the sizes of blocks, all of which a few bytes of text can list.
constexpr std::size_t most_listed_numbers = std::size_t{1} << 26;

std::uint64_t number_up_to(std::uint64_t most, std::string_view text, std::string_view what) {
  const std::optional<std::uint64_t> number = parse_number(text);
  if (!number || *number > most)
    throw InputError(fmt::format("{} is {}, but must be a number from 0 to {}", what, quote(text), most));
  return *number;
}

std::uint64_t index_below(std::size_t count, std::string_view text, std::string_view what) {
  const std::optional<std::uint64_t> number = parse_number(text);
  if (!number || *number >= count) throw InputError(fmt::format("there is no {} {}", what, quote(text)));
  return *number;
}

void take_own_number(std::string_view& line, std::size_t expected, std::string_view what) {
  if (const std::string_view word = take_word(line); parse_number(word) != expected)
    throw InputError(fmt::format("{0} {1} should come next, and not {0} {2}", what, expected, quote(word)));
}

template <std::size_t Count>
std::size_t index_of_name(const std::array<std::string_view, Count>& names, std::string_view name,
                          std::string_view what) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(unknown_name(what, name.substr(0, max_name_length), names));
  return found - names.begin();
}

/// Reads the lines after the first. Its errors do not say where they stand.
class RecordingParser {
 public:
  void read(std::string_view line) {
    using Reader = void (RecordingParser::*)(std::string_view);
    constexpr std::array<std::string_view, 8> keywords{"ranks", "communicator", "call",    "rank",
                                                       "uses",  "sequence",     "omitted", "end"};
    constexpr std::array<Reader, 8> readers{
        &RecordingParser::ranks, &RecordingParser::communicator, &RecordingParser::call,    &RecordingParser::rank,
        &RecordingParser::uses,  &RecordingParser::sequence,     &RecordingParser::omitted, &RecordingParser::end};
    const std::size_t keyword = index_of_name(keywords, take_word(line), "keyword");
    if ((keyword == 0) != (ranks_ == 0)) throw InputError("the second line, and no other, gives the number of ranks");
    (this->*readers[keyword])(trim(line));
  }

  Recording take() { return std::move(recording_); }

 private:
  void ranks(std::string_view line) {
    ranks_ = static_cast<int>(number_up_to(most_recorded_ranks, line, "the number of ranks"));
    if (ranks_ == 0) throw InputError("a job needs at least one rank");
  }

  void communicator(std::string_view line) {
    take_own_number(line, members_.size(), "communicator");
    std::vector<int>& members = members_.emplace_back(parse_rank_list(trim(line), ranks_));
    count_listed(members.size());
    recording_.communicators.push_back(format_rank_list(members));
    std::ranges::sort(members);
  }

  void call(std::string_view line) {
    take_own_number(line, recording_.calls.size(), "call");
    RecordedCall& call = recording_.calls.emplace_back();
    const std::string_view name = take_word(line);
    call.blocking = !name.starts_with('i');
    call.collective = parse_collective(name.substr(call.blocking ? 0 : 1, max_name_length));
    std::string_view word = take_word(line);
    if (take_until(word, "=") != "on") throw InputError("the communicator must follow the collective, as in on=0");
    call.communicator = index_below(members_.size(), word, "communicator");
    while (!(word = take_word(line)).empty()) property(call, word);

    const std::size_t members = members_[call.communicator].size();
    if (call.sends.size() != (has_block_for_each_pair(call.collective) ? members : 0))
      throw InputError("alltoallv and alltoallw, and no other calls, need 'sends' with a size for each member");
    if (reduces(call.collective) && call.block > 0 && (call.element == 0 || call.block % call.element != 0))
      throw InputError("a reduction needs an 'element' that divides its 'block'");
  }

  void property(RecordedCall& call, std::string_view value) {
    constexpr std::array<std::string_view, 5> keys{"root", "block", "element", "operator", "sends"};
    const std::string_view key = keys[index_of_name(keys, take_until(value, "="), "property")];
    const std::size_t members = members_[call.communicator].size();
    if (key == "root") call.root = static_cast<int>(number_up_to(members - 1, value, "the root"));
    if (key == "block") call.block = number_up_to(largest_recorded_block, value, "the block");
    if (key == "element") call.element = number_up_to(largest_recorded_element, value, "the element");
    if (key == "operator") call.op = static_cast<OperatorKind>(index_of_name(operator_kind_names, value, "operator"));
    while (key == "sends" && !value.empty()) {
      std::string_view run = take_until(value, ",");
      const bool repeats = run.find('x') != std::string_view::npos;
      const std::size_t count = repeats ? number_up_to(members, take_until(run, "x"), "a number of members") : 1;
      count_listed(count);
      call.sends.insert(call.sends.end(), count, number_up_to(largest_recorded_block, run, "a size"));
    }
  }

  void rank(std::string_view line) {
    take_own_number(line, recording_.tracks.size(), "rank");
    if (std::ssize(recording_.tracks) == ranks_) throw InputError(fmt::format("the job has only {} ranks", ranks_));
    recording_.tracks.emplace_back();
  }

  void uses(std::string_view line) {
    Recording::Track& track = current_track();
    for (std::string_view word; !(word = take_word(line)).empty();) {
      const std::uint64_t call = index_below(recording_.calls.size(), take_until(word, ":"), "call");
      if (!std::ranges::binary_search(members_[recording_.calls[call].communicator], std::ssize(recording_.tracks) - 1))
        throw InputError(fmt::format("this rank is no member of the communicator of call {}", call));
      track.uses.push_back({call, word.empty() ? 0 : number_up_to(std::uint64_t{1} << 60, word, "the gap")});
    }
  }

  void sequence(std::string_view line) {
    Recording::Track& track = current_track();
    if (!track.sequence.empty()) throw InputError("this rank has a sequence already");
    std::uint64_t length = 0;
    for (std::string_view word; !(word = take_word(line)).empty(); length += track.sequence.back().length()) {
      if (word.find('@') == std::string_view::npos) {
        track.sequence.push_back({index_below(track.uses.size(), word, "use")});
        continue;
      }
      const std::uint64_t room = most_recorded_calls - std::min(length, most_recorded_calls);
      const std::uint64_t repeats = number_up_to(room, take_until(word, "@"), "a repeat's length");
      const std::uint64_t distance = number_up_to(length, word, "a repeat's distance");
      if (repeats == 0 || distance == 0) throw InputError("a repeat needs a length and a distance above 0");
      track.sequence.push_back({distance, repeats});
    }
  }

  void omitted(std::string_view line) {
    current_track().omitted = number_up_to(most_recorded_calls, line, "the number of omitted calls");
  }

  void end(std::string_view /*line*/) {
    if (std::ssize(recording_.tracks) < ranks_)
      throw InputError(fmt::format("rank {} of {} is missing", recording_.tracks.size(), ranks_));
  }

  Recording::Track& current_track() {
    if (recording_.tracks.empty()) throw InputError("this belongs after a line such as 'rank 0'");
    return recording_.tracks.back();
  }

  void count_listed(std::size_t numbers) {
    if ((listed_ += numbers) > most_listed_numbers)
      throw InputError(fmt::format("the recording lists more than {} members and sizes", most_listed_numbers));
  }

  Recording recording_;
  int ranks_ = 0;
  std::vector<std::vector<int>> members_;  ///< of each communicator, sorted
  std::size_t listed_ = 0;
};

void require_recording_header(std::string_view line) {
  if (line.starts_with('{')) throw InputError("is JSON, such as a report, and no recording; make one with --record");
  if (take_word(line) != "topocoll" || take_word(line) != "recording")
    throw InputError("is no recording, which would begin with 'topocoll recording'");
  if (parse_number(trim(line)) != recording_format)
    throw InputError(
        fmt::format("has format {}, and this topocoll reads format {}", quote(trim(line)), recording_format));
}

}  // namespace

Recording parse_recording(const TextFile& file) {
  std::vector<std::pair<std::string_view, Where>> lines;
  for (Lines all(file); const std::optional<std::string_view> line = all.next();)
    if (!trim(*line).empty() && !is_comment(*line)) lines.emplace_back(trim(*line), all.where());
  if (lines.empty()) Where{file.path}.fail("is empty");

  RecordingParser parser;
  for (const auto& [line, where] : lines) {
    try {
      if (&line == &lines.front().first)
        require_recording_header(lower_case(line));
      else
        parser.read(lower_case(line));
    } catch (const InputError& error) {
      where.fail(error.what());
    }
    if (lower_case(lines.back().first.substr(0, 4)) != "end")
      lines.back().second.fail("the recording is cut short: its last line should be 'end'");
  }
  return parser.take();
}

}  // namespace topocoll
