#pragma once

#include <string>
#include <vector>

#include "runtime/recording/script.hpp"
#include "selection/rules.hpp"
#include "topocoll/communicator.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll::cli {

constexpr int usual_calls_to_replay = 100'000;

struct Casting {
  std::string file;
  int most_calls = usual_calls_to_replay;
  std::vector<std::string> collectives{};  ///< all, if empty
  bool as_multicasts = false;              ///< the broadcasts to fewer than all ranks
};

/// Makes a recording's calls on this rank. Making and destroying it are collective over the world.
class Player {
 public:
  /// All ranks throw the same InputError.
  explicit Player(const Casting& casting);
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player();

  const Script::Plot& plot() const { return plot_; }
  const std::vector<Script::Step>& steps() const { return part_.steps; }
  const std::vector<int>& members_of(std::size_t event) const {
    return plot_.communicators[plot_.events[event].communicator];
  }
  /// MPI_COMM_NULL if this rank takes no part.
  MPI_Comm comm_of(std::size_t event) const { return comms_[plot_.events[event].communicator]; }
  /// The share of the recorded ranks that take part, by which an event's time counts for the mean rank.
  double weight_of(std::size_t event) const { return static_cast<double>(members_of(event).size()) / plot_.ranks; }

  /// Does nothing if this rank takes no part. The host MPI makes a multicast as a broadcast.
  void play(std::size_t event, const HostMpi& mpi);
  /// All calls on the event's communicator take this choice from now on.
  void impose(std::size_t event, const Request& request) const;

 private:
  struct Blocks {
    std::vector<int> counts, offsets;
  };
  struct Prepared {
    MPI_Datatype type = MPI_BYTE;
    MPI_Op op = MPI_SUM;
    int count = 0;  ///< of this rank's own block
    Blocks sent, received;
  };

  void fetch_script(const Casting& casting);
  void make_communicators();
  void make_multicast_groups();
  void make_buffers(const std::string& file);
  Prepared prepare(std::uint32_t number);
  MPI_Datatype type_of_size(std::size_t bytes);

  Script::Plot plot_;
  Script::Part part_;
  std::vector<MPI_Comm> comms_;
  std::map<std::uint32_t, MulticastGroup> groups_;  ///< by communicator
  std::map<std::size_t, MPI_Datatype> made_types_;
  MPI_Op commutative_op_ = MPI_OP_NULL;
  MPI_Op ordered_op_ = MPI_OP_NULL;
  std::vector<Prepared> prepared_;
  std::vector<std::byte> in_, out_;
};

}  // namespace topocoll::cli
