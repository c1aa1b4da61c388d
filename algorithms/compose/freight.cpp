#include "algorithms/compose/freight.hpp"

#include "algorithms/compose/courier.hpp"
#include "algorithms/compose/personal.hpp"

namespace topocoll {
namespace {

/// Visits the numbers of a run round the ring from `start` on, so that ranks with different starts spread their load.
template <class Visitor>
void around(Run run, int start, Visitor visitor) {
  for (int step = 0; step < size_of(run); ++step) visitor(run.first + (start + step) % size_of(run));
}

/// A value for each pair of a member of one run of positions and a member of another, row by row.
struct Grid {
  Run rows;
  Run columns;

  std::size_t cells() const { return std::size_t{1} * size_of(rows) * size_of(columns); }
  std::size_t at(int row, int column) const {
    return std::size_t{1} * (row - rows.first) * size_of(columns) + (column - columns.first);
  }
};

class Shipper {
 public:
  Shipper(Builder& builder, const Task& task, const FreightPlan& plan)
      : builder_(builder),
        task_(task),
        plan_(plan),
        nesting_(task),
        courier_(builder, task.rank),
        me_(nesting_.position_of(task.rank)),
        outbound_{plan.team(plan.team_at(me_)), plan.carried_by(me_)},
        inbound_{plan.drop(plan.drop_at(me_)), plan.received_by(me_)} {}

  /// The output has a count for each cell of `outbound_`, and then for each of `inbound_`.
  std::size_t exchange_counts() {
    const Slice own{Buffer::input, 0, task_.size() * count_bytes};
    const Slice outbound{Buffer::output, 0, outbound_.cells() * count_bytes};
    exchange_rows(outbound_, &FreightPlan::carried_by, own, outbound);
    exchange_rows(inbound_, &FreightPlan::received_by, own.part(own.size, own.size),
                  outbound.part(outbound.size, inbound_.cells() * count_bytes));
    return outbound_.cells() + inbound_.cells();
  }

  void ship() {
    const Parcels carried = hand_to_carriers();
    builder_.next_round();
    send_to_receivers(carried);
    const Parcels received = receive_from_carriers();
    builder_.next_round();
    if (size_of(inbound_.rows) > 1) hand_to_members(received);
    builder_.next_round();
    if (!has_common_size(task_.call.collective)) send_long_blocks();
  }

 private:
  int rank_at(int position) const { return nesting_.rank_at(position); }

  std::size_t relayed_size(std::size_t cell) const {
    if (has_common_size(task_.call.collective)) return task_.call.bytes / task_.size();
    return is_relayed(task_, task_.layout.counts[cell]) ? task_.layout.counts[cell] : 0;
  }

  /// The relayed blocks for, or from, a run of positions.
  Parcels parcels_of(const Blocks& by_rank, Run positions) const {
    Parcels parcels;
    for (int position = positions.first; position < positions.end; ++position) {
      const Slice block = by_rank[rank_at(position)];
      parcels.push_back(is_relayed(task_, block.size) ? block : Slice{});
    }
    return parcels;
  }

  /// Visits the other rows and then this rank's own: backwards for receiving, to match the order of the sends.
  template <class Visitor>
  void for_each_row(const Grid& grid, bool backwards, Visitor visitor) const {
    const int rows = size_of(grid.rows);
    for (int step = 1; step <= rows; ++step)
      visitor(grid.rows.first + (me_ - grid.rows.first + (backwards ? rows - step : step)) % rows);
  }

  void exchange_rows(const Grid& grid, Run (FreightPlan::*columns_of)(int) const, Slice counts, Slice table) {
    const Blocks by_rank(counts, task_.size());
    const Blocks rows(table, size_of(grid.rows));
    for_each_row(grid, false,
                 [&](int mate) { courier_.send(rank_at(mate), parcels_of(by_rank, (plan_.*columns_of)(mate))); });
    for_each_row(grid, true, [&](int mate) {
      const Blocks row(rows[mate - grid.rows.first], size_of(grid.columns));
      Parcels cells(row.count());
      for (int column = 0; column < row.count(); ++column) cells[column] = row[column];
      courier_.receive_into(rank_at(mate), cells);
    });
  }

  /// Gives the blocks that this rank carries, by `outbound_`.
  Parcels hand_to_carriers() {
    const Blocks in = blocks_in(Buffer::input, task_);
    for_each_row(outbound_, false,
                 [&](int mate) { courier_.send(rank_at(mate), parcels_of(in, plan_.carried_by(mate))); });
    Parcels carried(outbound_.cells());
    for_each_row(outbound_, true, [&](int mate) {
      const std::size_t row = outbound_.at(mate, outbound_.columns.first);
      std::vector<std::size_t> sizes(size_of(outbound_.columns));
      for (std::size_t column = 0; column < sizes.size(); ++column) sizes[column] = relayed_size(row + column);
      std::ranges::copy(courier_.receive(rank_at(mate), sizes), carried.data() + row);
    });
    return carried;
  }

  void send_to_receivers(const Parcels& carried) {
    const int team = plan_.team_at(me_);
    around(plan_.drops_carried_by(me_), team + 1, [&](int drop) {
      Parcels parcels;
      around(plan_.drop(drop), 0, [&](int member) {
        around(outbound_.rows, 0, [&](int mate) { parcels.push_back(carried[outbound_.at(mate, member)]); });
      });
      courier_.send(rank_at(plan_.receiver(team, drop)), parcels);
    });
  }

  /// Gives the blocks that this rank has received for its drop, by `inbound_`. Alone in its drop, it is done.
  Parcels receive_from_carriers() {
    const Blocks out = blocks_in(Buffer::output, task_);
    const int drop = plan_.drop_at(me_);
    Parcels received(inbound_.cells());
    around(plan_.teams_received_by(me_), 0, [&](int team) {
      const int carrier = rank_at(plan_.carrier(team, drop));
      if (size_of(inbound_.rows) == 1) return courier_.receive_into(carrier, parcels_of(out, plan_.team(team)));
      std::vector<std::size_t> cells;
      std::vector<std::size_t> sizes;
      around(inbound_.rows, 0, [&](int member) {
        around(plan_.team(team), 0, [&](int sender) { cells.push_back(inbound_.at(member, sender)); });
      });
      sizes.reserve(cells.size());
      for (const std::size_t cell : cells) sizes.push_back(relayed_size(outbound_.cells() + cell));
      const Parcels parcels = courier_.receive(carrier, sizes);
      for (std::size_t n = 0; n < cells.size(); ++n) received[cells[n]] = parcels[n];
    });
    return received;
  }

  void hand_to_members(const Parcels& received) {
    const Blocks out = blocks_in(Buffer::output, task_);
    for_each_row(inbound_, false, [&](int member) {
      const Slice* row = received.data() + inbound_.at(member, inbound_.columns.first);
      courier_.send(rank_at(member), {row, row + size_of(inbound_.columns)});
    });
    for_each_row(inbound_, true,
                 [&](int mate) { courier_.receive_into(rank_at(mate), parcels_of(out, plan_.received_by(mate))); });
  }

  void send_long_blocks() {
    const Team all = nesting_.team(task_.rank);
    const Blocks in = blocks_in(Buffer::input, task_);
    const Blocks out = blocks_in(Buffer::output, task_);
    for (int distance = 1; distance <= all.size(); ++distance) {
      const int receiver = all.rank(all.ahead(distance));
      const int sender = all.rank(all.behind(distance));
      if (!is_relayed(task_, in[receiver].size)) courier_.send(receiver, {in[receiver]});
      if (!is_relayed(task_, out[sender].size)) courier_.receive_into(sender, {out[sender]});
    }
  }

  Builder& builder_;
  const Task& task_;
  const FreightPlan& plan_;
  Nesting nesting_;
  Courier courier_;
  int me_;
  Grid outbound_;  // this rank's team, by the positions to which it carries
  Grid inbound_;   // this rank's drop, by the positions from which it receives
};

}  // namespace

void ship_freight(Builder& builder, const Task& task, const FreightPlan& plan) { Shipper(builder, task, plan).ship(); }

std::size_t exchange_freight_counts(Builder& builder, const Task& task, const FreightPlan& plan) {
  return Shipper(builder, task, plan).exchange_counts();
}

}  // namespace topocoll
