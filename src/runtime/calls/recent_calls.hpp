#pragma once

#include <array>
#include <memory>
#include <string>

#include "runtime/plan.hpp"

namespace topocoll {

/// Most calls repeat an earlier one but for the addresses. For those on predefined types and operators, whose handles
/// never change their meaning, this skips checking the arguments and finding the plan.
class RecentCalls {
 public:
  explicit RecentCalls(int ranks) : ranks_(ranks) {}

  /// Binds the call and gives its plan, or null. The pointer holds until the next `remember`.
  const std::shared_ptr<const Plan>* recall(const Arguments& arguments, Binding& binding) const {
    const Signature signature(arguments);
    const Entry* const entry = entries_[signature.hash()].get();
    if (!entry || !(entry->signature == signature)) return nullptr;
    if (entry->has_arrays && !has_same_arrays(*entry, arguments)) return nullptr;
    const void* const input = signature.input_of(arguments);
    const void* const output = signature.output_of(arguments);
    if ((!input && entry->input.size > 0) || (!output && entry->output.size > 0)) return nullptr;

    binding.call = entry->plan->key.call;
    binding.input.assign(displaced(input, entry->input.offset), entry->input.size);
    binding.output.assign(displaced(output, entry->output.offset), entry->output.size);
    binding.reducer.assign(arguments.op, entry->type, entry->kernel);
    binding.truncates = false;
    return signature.in_place == 0 && binding.overlay() ? nullptr : &entry->plan;
  }

  /// Does nothing for a call that cannot be recalled.
  void remember(const Arguments& arguments, const Binding& binding, const std::shared_ptr<const Plan>& plan);

 private:
  static constexpr int size_bits = 6;

  struct Signature {
    static constexpr int send_in_place = 1;
    static constexpr int receive_in_place = 2;

    explicit Signature(const Arguments& call)
        : send_count(call.send.count),
          receive_count(call.receive.count),
          send_type(call.send.type),
          receive_type(call.receive.type),
          op(call.op),
          root(call.root),
          collective(call.collective),
          in_place((call.send.address == MPI_IN_PLACE ? send_in_place : 0) |
                   (call.receive.address == MPI_IN_PLACE ? receive_in_place : 0)) {}

    const void* input_of(const Arguments& call) const {
      return (in_place & send_in_place ? call.receive : call.send).address;
    }
    const void* output_of(const Arguments& call) const {
      return (in_place & receive_in_place ? call.send : call.receive).address;
    }
    std::size_t hash() const {
      const std::uint64_t counts = static_cast<std::uint64_t>(send_count) * 1021 + receive_count;
      const std::uint64_t handles = std::hash<MPI_Datatype>{}(receive_type) + 3 * std::hash<MPI_Op>{}(op);
      return top_bits(
          ((counts << 20) + root * std::uint64_t{32} + static_cast<std::uint64_t>(collective)) ^ handles << 8,
          size_bits);
    }
    bool operator==(const Signature&) const = default;

    MPI_Count send_count;
    MPI_Count receive_count;
    MPI_Datatype send_type;
    MPI_Datatype receive_type;
    MPI_Op op;
    int root;
    Collective collective;
    std::uint8_t in_place;
  };

  /// Within the program's buffer.
  struct Range {
    std::ptrdiff_t offset;
    std::size_t size;
  };

  /// A copy of one buffer's arrays, if they count on this rank.
  struct Arrays {
    bool are_read = false;
    std::string counts;
    std::string displacements;
  };

  struct Entry {
    Signature signature;
    Range input{};
    Range output{};
    const Datatype* type = nullptr;
    Kernel kernel = nullptr;
    std::shared_ptr<const Plan> plan{};
    bool has_arrays = false;
    Arrays send_arrays{};
    Arrays receive_arrays{};
  };

  bool has_same_arrays(const Entry& entry, const Arguments& arguments) const;

  int ranks_;
  std::array<std::unique_ptr<Entry>, 1 << size_bits> entries_;
};

}  // namespace topocoll
