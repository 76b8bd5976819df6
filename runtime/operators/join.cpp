#include <limits>

#include "runtime/operators/join_output.hpp"

namespace hw::engine {
namespace {

constexpr Tick kLastTick = std::numeric_limits<Tick>::max();

// Each new row meets those that the other side got before it, and is held until that side's
// watermark has passed its range. Without a bound, as against a lookup table, that is when the
// other side ends. A few rows can make any number of pairs, so it stops for as long as results wait
// to be pulled.
class Join final : public JoinOutput {
 public:
  explicit Join(const OperatorArgs& args) : JoinOutput(args) { context_.has_merges = true; }

  void push(std::size_t side, const Batch& batch) override {
    sides_[side].add(batch);
    Buffer<Tick>& ticks = arrivals_[side].ticks;
    if (context_.merges_by_tick()) return append_ticks(ticks, batch);
    ticks.resize(ticks.size() + batch.rows.size(), ++batches_);
    work_off();
  }

  bool is_stalled() const override {
    return !arrivals_[kLeft].are_done() || !arrivals_[kRight].are_done() || !expiring_.empty();
  }
  bool can_save() const override { return !is_stalled(); }

  void advance() override {
    const Time left_limit = shifted(progress(kRight), -high_ - 1);
    const Time right_limit = shifted(progress(kLeft), low_ - 1);
    // First what it had begun. Without ticks, rows are called unmatched only after all have met.
    if ((!expiring_.empty() || !context_.merges_by_tick()) && !work_off()) return;
    if (plan_.keeps_unmatched) take_expiring(left_limit);
    if (!work_off()) return;

    for (const auto& [side, limit] : {std::pair(kLeft, left_limit), {kRight, right_limit}}) {
      arrivals_[side].clear();
      sides_[side].rows().drop(limit, context_.ancestry);
      sides_[side].pass(limit);
      sides_[side].compact();
    }
    Operator::advance();
    if (plan_.keeps_unmatched) watermark_ = std::min(watermark_, progress(kRight));
    if (watermark_ != kEndOfTime) return;
    for (JoinSide& side : sides_) side.clear();
  }

 private:
  // The last rows of a side: those that came since the join was last done with all.
  struct Arrivals {
    bool are_done() const { return done == ticks.size(); }
    void clear() {
      ticks.clear();
      done = 0;
    }

    Buffer<Tick> ticks;
    std::size_t done = 0;                   // how many have met all their partners
    std::optional<TimeList::Entry> next{};  // the partner at which the next one had to stop
    Buffer<std::uint32_t> keys;             // on the other side, of the last so many
  };

  // A left row whose range the right side has passed.
  struct Expiring {
    Tick tick;
    std::uint32_t row;
  };

  Duration delay(std::size_t side) const override {
    return side == kRight && plan_.keeps_unmatched && plan_.bound ? plan_.bound->right.lag : 0;
  }

  // The watermark of what a side's rows are due at.
  Time progress(std::size_t side) const {
    if (plan_.bound) return input_watermark(time_column(side), side);
    return inputs()[side]->watermark() == kEndOfTime ? kEndOfTime : kNoTime;
  }

  std::size_t first_arrival(std::size_t side) const {
    return rows_of(side).size() - arrivals_[side].ticks.size();
  }
  // The first row of a side that has yet to meet its partners.
  std::size_t next_row(std::size_t side) const {
    return first_arrival(side) + arrivals_[side].done;
  }
  Tick next_tick(std::size_t side) const {
    const Arrivals& arrivals = arrivals_[side];
    return arrivals.are_done() ? kLastTick : arrivals.ticks[arrivals.done];
  }

  void take_expiring(Time limit) {
    Buffer<std::uint32_t> rows;
    sides_[kLeft].rows().take(limit, rows, SIZE_MAX);
    const std::size_t first_new = first_arrival(kLeft);
    for (const std::uint32_t row : rows) {
      Tick tick = context_.ticks.first();
      if (context_.merges_by_tick() && plan_.bound) {
        tick = tick_reaching(rows_of(kLeft).due(row) + high_ + 1, plan_.bound->right, kRight);
      }
      if (context_.merges_by_tick() && row >= first_new) {
        tick = std::max(tick, arrivals_[kLeft].ticks[row - first_new]);
      }
      expiring_.push_back({tick, row});
    }
    const auto is_earlier = [](const Expiring& a, const Expiring& b) { return a.tick < b.tick; };
    if (std::is_sorted(expiring_.begin(), expiring_.end(), is_earlier)) return;
    std::stable_sort(expiring_.begin(), expiring_.end(), is_earlier);
  }

  // Takes arrivals and expiring rows in order of tick. False if it had to stop.
  bool work_off() {
    const bool has_arrivals = !arrivals_[kLeft].are_done() || !arrivals_[kRight].are_done();
    if (!has_arrivals && expiring_.empty()) return true;
    if (context_.is_congested() && (has_arrivals || expired_ > 0)) return false;
    for (const std::size_t side : {kLeft, kRight}) find_keys(side);
    if (!expiring_.empty()) find_least_dues();
    for (Tick last = 0;;) {
      const bool is_left_next =
          arrivals_[kLeft].next || (!arrivals_[kRight].next && !arrivals_[kLeft].are_done() &&
                                    next_tick(kLeft) <= next_tick(kRight));
      const std::size_t side = is_left_next ? kLeft : kRight;
      if (!expire_before(next_tick(side))) return false;
      if (arrivals_[side].are_done()) break;
      // Without ticks, the pairs of each batch go out together.
      if (!context_.merges_by_tick() && std::exchange(last, next_tick(side)) != next_tick(side)) {
        if (!emit_and_go_on()) return false;
      }
      if (!meet(side)) return false;
    }
    emit_pairs();
    release_expired();
    return true;
  }

  void find_keys(std::size_t side) {
    Arrivals& arrivals = arrivals_[side];
    if (arrivals.are_done()) return;
    if (rows_of(1 - side).waiting_count() == 0 && (side == kLeft || expiring_.empty())) {
      arrivals.done = arrivals.ticks.size();
    } else {
      sides_[1 - side].find_keys(sides_[side], next_row(side), arrivals.keys);
    }
  }

  bool emit_and_go_on() {
    emit_pairs();
    return !context_.is_congested();
  }

  // Pairs a side's next row with the rows that the other side has had. False if it had to stop.
  bool meet(std::size_t side) {
    Arrivals& arrivals = arrivals_[side];
    const std::uint32_t key =
        arrivals.keys[arrivals.keys.size() - (arrivals.ticks.size() - arrivals.done)];
    if (key != KeyTable::kAbsent) {
      const auto row = static_cast<std::uint32_t>(next_row(side));
      const Time time = rows_of(side).due(row);
      const TimeList::Entry first{time + (side == kLeft ? low_ : -high_), 0};
      const Time latest = time + (side == kLeft ? high_ : -low_);
      if (plan_.is_anti || plan_.stops_at_first) {
        side == kLeft ? match_once(row, key, first, latest) : match_all(row, key, first, latest);
      } else if (!pair_with(side, row, key, arrivals.next.value_or(first), latest)) {
        return false;
      }
    }
    arrivals.next.reset();
    ++arrivals.done;
    return true;
  }

  bool pair_with(std::size_t side, std::uint32_t row, std::uint32_t key, TimeList::Entry first,
                 Time latest) {
    const std::size_t end = next_row(1 - side);
    const Tick tick = next_tick(side);
    bool goes_on = true;
    sides_[1 - side].rows_with(key).for_each(first, latest, [&](TimeList::Entry partner) {
      if (partner.row >= end) return true;  // it will meet this row in its own turn
      side == kLeft ? add_pair(row, partner.row, tick) : add_pair(partner.row, row, tick);
      if (pair_count() < kBatchRows || emit_and_go_on()) return true;
      arrivals_[side].next = {partner.time, partner.row + 1};
      return goes_on = false;
    });
    return goes_on;
  }

  // An anti join only has to learn whether a left row has any partner, in whatever order. One that
  // stops at the first must take them in turn.
  std::size_t end_of_partners(std::size_t side) const {
    return plan_.stops_at_first ? next_row(side) : SIZE_MAX;
  }

  void match_once(std::uint32_t row, std::uint32_t key, TimeList::Entry first, Time latest) {
    const std::uint8_t& is_matched = sides_[kLeft].matched[row];
    const std::size_t end = end_of_partners(kRight);
    std::size_t tried = 0;
    sides_[kRight].rows_with(key).for_each(first, latest, [&](TimeList::Entry partner) {
      if (partner.row >= end) return false;  // they came in order, so the rest are later too
      try_pair(row, partner.row, ++tried, next_tick(kLeft));
      return is_matched == 0 && plan_.condition;
    });
  }

  void match_all(std::uint32_t row, std::uint32_t key, TimeList::Entry first, Time latest) {
    const std::size_t end = end_of_partners(kLeft);
    std::size_t tried = 0;
    sides_[kLeft].forget_matched(key, first, latest);
    sides_[kLeft].rows_with(key).for_each(first, latest, [&](TimeList::Entry partner) {
      if (partner.row < end) try_pair(partner.row, row, ++tried, next_tick(kRight));
      return true;
    });
  }

  // Conditions are tested in batches, but ever so often for a row with many partners: a match
  // spares it the rest.
  void try_pair(std::uint32_t left, std::uint32_t right, std::size_t tried, Tick tick) {
    constexpr std::size_t kFewestBetweenTests = 16;
    if (!plan_.condition && plan_.is_anti) {
      sides_[kLeft].matched[left] = 1;
      return;
    }
    add_pair(left, right, tick);
    if (pair_count() == kBatchRows ||
        (tried >= kFewestBetweenTests && std::has_single_bit(tried))) {
      emit_pairs();
    }
  }

  // By right arrival, from the last backwards: the earliest due time from there on.
  void find_least_dues() {
    least_dues_.assign(1, kEndOfTime);
    for (std::size_t row = rows_of(kRight).size(); row > next_row(kRight); --row) {
      least_dues_.push_back(std::min(least_dues_.back(), rows_of(kRight).due(row - 1)));
    }
  }

  // Ticks only decide the order. A row waits for every partner that it may have, whatever they say.
  bool expire_before(Tick tick) {
    for (; expired_ < expiring_.size() && expiring_[expired_].tick < tick; ++expired_) {
      const auto [own_tick, row] = expiring_[expired_];
      const Time least_due = least_dues_[rows_of(kRight).size() - next_row(kRight)];
      if (row >= next_row(kLeft) || least_due <= rows_of(kLeft).due(row) + high_) break;
      if (sides_[kLeft].matched[row] != 0) continue;
      add_pair(row, kNoPartner, own_tick);
      if (pair_count() < kBatchRows) continue;
      emit_pairs();
      if (!context_.must_pause()) continue;
      ++expired_;
      return false;
    }
    return true;
  }

  void release_expired() {
    if (context_.ancestry.is_kept()) {
      Buffer<Ref> held;
      for (const Expiring& each : expiring_) held.push_back(rows_of(kLeft).refs()[each.row]);
      context_.ancestry.release(held);
    }
    expiring_.clear();
    if (expiring_.bytes_held() > 2 * kBatchRows * sizeof(Expiring)) expiring_ = {};
    expired_ = 0;
  }

  std::array<Arrivals, 2> arrivals_;
  Tick batches_ = 0;  // stands in for ticks where there are none
  Buffer<Expiring> expiring_;
  std::size_t expired_ = 0;  // how many of those have been dealt with
  Buffer<Time> least_dues_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Join>(const OperatorArgs& args) {
  return std::make_unique<Join>(args);
}

}  // namespace hw::engine
