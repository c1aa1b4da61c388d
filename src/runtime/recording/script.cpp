#include "runtime/recording/script.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/calls/sizes.hpp"
#include "runtime/rank_list.hpp"

namespace topocoll {
namespace {

constexpr std::size_t most_steps_of_all_ranks = std::size_t{1} << 25;
/// Of the blocks that the events list, on all ranks together.
constexpr std::size_t most_listed_blocks = std::size_t{1} << 26;

std::uint64_t sum_of(const std::vector<std::uint64_t>& blocks) {
  return std::accumulate(blocks.begin(), blocks.end(), std::uint64_t{0});
}

/// Lets each rank run on until it must wait for the other members of a call, as in a job with blocking calls only.
class ScriptWriter {
 public:
  ScriptWriter(const Recording& recording, std::size_t most_calls) : recording_(recording) {
    const int ranks = script_.plot.ranks = static_cast<int>(recording.tracks.size());
    script_.parts.resize(ranks);
    for (const std::string& members : recording.communicators) {
      script_.plot.communicators.push_back(parse_rank_list(members, ranks));
      stages_.emplace_back();
    }
    for (int rank = 0; rank < ranks; ++rank) enrol(rank, std::min(most_calls, most_steps_of_all_ranks / ranks));
    for (std::size_t index = 0; index < stages_.size(); ++index) {
      Stage& stage = stages_[index];
      for (const int member : members_of(index)) stage.queues.push_back(&actors_[member].queues[index]);
      for (const Queue* queue : stage.queues) stage.length = std::min(stage.length, queue->uses.size());
    }
  }

  Script write() {
    for (int rank = 0; rank < script_.plot.ranks; ++rank) free_to_run_.push_back(rank);
    run();
    // Threads and non-blocking calls let ranks use two communicators in different orders. Then one order wins.
    for (Actor& actor : actors_)
      while (actor.next < actor.communicators.size() && listed_blocks_ <= most_listed_blocks) {
        perform(actor.communicators[actor.next]);
        run();
      }

    double made = 0;
    double kept = 0;
    for (const Recording::Track& track : recording_.tracks) made += static_cast<double>(track.length() + track.omitted);
    for (const Script::Part& part : script_.parts) kept += static_cast<double>(part.steps.size());
    script_.plot.share_of_recording = made > 0 ? kept / made : 1;
    return std::move(script_);
  }

 private:
  /// One rank's calls on one communicator.
  struct Queue {
    std::vector<std::uint32_t> uses;
    std::size_t passed = 0;
  };

  struct Actor {
    std::vector<std::uint32_t> communicators;  ///< of its calls, in order
    std::map<std::size_t, Queue> queues;
    std::size_t next = 0;
    bool waits = false;
  };

  struct Stage {
    std::vector<Queue*> queues;  ///< by member
    std::size_t length = ~std::size_t{0};
    std::size_t performed = 0;
    std::size_t waiting = 0;
  };

  const std::vector<int>& members_of(std::size_t communicator) const {
    return script_.plot.communicators[communicator];
  }

  void enrol(int rank, std::size_t most_calls) {
    const Recording::Track& track = recording_.tracks[rank];
    Actor& actor = actors_[rank];
    for (const std::uint32_t use : unfolded(track.sequence, most_calls)) {
      actor.communicators.push_back(recording_.calls[track.uses[use].call].communicator);
      actor.queues[actor.communicators.back()].uses.push_back(use);
    }
  }

  void run() {
    while (!free_to_run_.empty() && listed_blocks_ <= most_listed_blocks) {
      Actor& actor = actors_[free_to_run_.back()];
      free_to_run_.pop_back();
      for (actor.waits = false; actor.next < actor.communicators.size(); ++actor.next) {
        const std::uint32_t communicator = actor.communicators[actor.next];
        Stage& stage = stages_[communicator];
        std::size_t& passed = actor.queues[communicator].passed;
        if (passed == stage.performed && passed < stage.length) {
          actor.waits = true;
          if (++stage.waiting == stage.queues.size()) perform(communicator);
          break;
        }
        ++passed;
      }
    }
  }

  void perform(std::uint32_t communicator) {
    Stage& stage = stages_[communicator];
    const std::vector<int>& members = members_of(communicator);
    const auto use_of = [&](std::size_t member) -> const Recording::Use& {
      return recording_.tracks[members[member]].uses[stage.queues[member]->uses[stage.performed]];
    };
    std::vector<std::uint64_t> calls(members.size());
    for (std::size_t member = 0; member < members.size(); ++member) calls[member] = use_of(member).call;
    const std::uint32_t event = event_for(calls);
    ++script_.plot.events[event].count;

    for (std::size_t member = 0; member < members.size(); ++member) {
      script_.parts[members[member]].steps.push_back(
          {event, static_cast<float>(use_of(member).gap_nanoseconds) * 1e-9F});
      Actor& actor = actors_[members[member]];
      if (actor.waits && actor.communicators[actor.next] == communicator) {
        actor.waits = false;
        free_to_run_.push_back(members[member]);
      }
    }
    ++stage.performed;
    stage.waiting = 0;
  }

  /// `calls` has that of each member.
  std::uint32_t event_for(std::vector<std::uint64_t> calls) {
    const RecordedCall& first = recording_.calls[calls.front()];
    const RecordedCall& of_root = recording_.calls[calls[first.root]];
    if (!has_varying_counts(first.collective)) calls = {calls[of_root.collective == first.collective ? first.root : 0]};
    const auto [entry, is_new] = event_numbers_.try_emplace(calls, script_.plot.events.size());
    if (is_new) script_.plot.events.push_back(make_event(calls, entry->second));
    return entry->second;
  }

  Script::Event make_event(const std::vector<std::uint64_t>& calls, std::uint32_t number) {
    const RecordedCall& first = recording_.calls[calls.front()];
    const Collective collective = first.collective;
    const std::size_t members = members_of(first.communicator).size();
    Script::Event event;
    event.communicator = first.communicator;
    event.op = reduces(collective) ? first.op : OperatorKind::predefined;
    event.call = {.collective = collective,
                  .commutative = event.op != OperatorKind::ordered,
                  .root = has_root(collective) ? first.root : 0,
                  .element = reduces(collective) ? std::max<std::size_t>(first.element, 1) : 1};
    if (has_block_for_each_pair(collective)) {
      event.largest_buffer = deal_exchanges(calls, number);
    } else if (has_varying_counts(collective)) {
      for (const std::uint64_t call : calls)
        event.blocks.push_back(recording_.calls[call].block / event.call.element * event.call.element);
      event.largest_buffer = sum_of(event.blocks);
      if (has_common_size(collective)) event.call.largest_block = std::ranges::max(event.blocks);
      listed_blocks_ += members * std::min(script_.plot.ranks, 16);
    } else if (collective != Collective::barrier) {
      event.block = first.block;
      event.largest_buffer = first.block * (has_equal_blocks(collective) ? members : 1);
    }
    if (has_common_size(collective)) event.call.bytes = event.largest_buffer;
    return event;
  }

  /// What a member receives follows from what the others send. Gives the largest buffer.
  std::uint64_t deal_exchanges(const std::vector<std::uint64_t>& calls, std::uint32_t event) {
    const std::vector<int>& members = members_of(recording_.calls[calls.front()].communicator);
    const auto sent = [&](std::size_t from, std::size_t to) {
      const std::vector<std::uint64_t>& sends = recording_.calls[calls[from]].sends;
      return sends.empty() ? 0 : sends[to];
    };
    std::uint64_t largest = 0;
    for (std::size_t member = 0; member < members.size(); ++member) {
      Script::Exchange& exchange = script_.parts[members[member]].exchanges[event];
      for (std::size_t peer = 0; peer < members.size(); ++peer) {
        exchange.sends.push_back(sent(member, peer));
        exchange.receives.push_back(sent(peer, member));
      }
      largest = std::max({largest, sum_of(exchange.sends), sum_of(exchange.receives)});
    }
    listed_blocks_ += 2 * members.size() * members.size();
    return largest;
  }

  const Recording& recording_;
  Script script_;
  std::vector<Actor> actors_{recording_.tracks.size()};
  std::vector<Stage> stages_;  ///< by communicator
  std::vector<int> free_to_run_;
  std::map<std::vector<std::uint64_t>, std::uint32_t> event_numbers_;
  std::size_t listed_blocks_ = 0;
};

}  // namespace

Script script_for(const Recording& recording, std::size_t most_calls) {
  return ScriptWriter(recording, most_calls).write();
}

}  // namespace topocoll
