#include <array>
#include <deque>

#include "runtime/operators/operator.hpp"
#include "runtime/state/join_side.hpp"

namespace hw::engine {
namespace {

constexpr std::size_t kLeft = 0;
constexpr std::size_t kRight = 1;

// Each new row meets those that the other side holds, and is held until that side's watermark has
// passed its range. Without a bound, as against a lookup table, that is when the other side ends.
class Join final : public Operator {
 public:
  explicit Join(const OperatorArgs& args)
      : Operator(args),
        plan_(std::get<plan::Join>(args.node.operation)),
        low_(plan_.bound ? plan_.bound->low : 0),
        high_(plan_.bound ? plan_.bound->high : 0),
        sides_{new_side(kLeft, plan_.left_keys), new_side(kRight, plan_.right_keys)},
        gathered_{Columns(inputs()[kLeft]->types()), Columns(inputs()[kRight]->types())},
        lineage_(context_.ancestry, add_store(), [this](std::uint32_t row, Buffer<Ref>& parents) {
          for (const std::size_t side : {kLeft, kRight}) {
            if (!pairs_[side].empty()) parents.push_back(rows_of(side).refs()[pairs_[side][row]]);
          }
        }) {}

  void push(std::size_t side, const Batch& batch) override {
    Arrival& arrival = arrivals_.emplace_back(Arrival{side});
    sides_[side].add(batch, arrival.rows);
    find_partners();
  }

  bool is_stalled() const override { return !arrivals_.empty(); }
  bool can_save() const override { return arrivals_.empty(); }

  void advance() override {
    find_partners();
    if (is_stalled()) return;
    const Time right = progress(kRight);
    drop_due(kLeft, shifted(right, -high_ - 1));
    drop_due(kRight, shifted(progress(kLeft), low_ - 1));
    Operator::advance();
    if (plan_.keeps_unmatched) watermark_ = std::min(watermark_, right);
    if (watermark_ != kEndOfTime) return;
    for (JoinSide& side : sides_) side.clear();
  }

  std::size_t bytes_held() const override {
    return sides_[kLeft].bytes_held() + sides_[kRight].bytes_held();
  }

  std::string_view what_it_holds() const override {
    return "rows that may still find a partner in its join";
  }

  void list_holds(Buffer<Ref>& into) const override {
    for (const JoinSide& side : sides_) side.rows().list_holds(into);
  }

 private:
  // Rows that have yet to meet all their partners. A few can make any number of pairs, so they
  // stop for as long as results wait to be pulled.
  struct Arrival {
    std::size_t side;
    Buffer<std::uint32_t> rows{};
    std::size_t row = 0;  // how far they have come
    std::size_t partner = 0;
  };

  void find_partners() {
    while (!arrivals_.empty() && !context_.is_congested() && meet(arrivals_.front())) {
      const Arrival& met = arrivals_.front();
      const bool may_be_sought =
          arrivals_.size() > 1 || inputs()[1 - met.side]->watermark() != kEndOfTime;
      if (may_be_sought) sides_[met.side].index(met.rows);
      arrivals_.pop_front();
    }
  }

  // False if it had to stop.
  bool meet(Arrival& arrival) {
    const std::size_t side = arrival.side;
    const std::size_t other = 1 - side;
    sides_[other].find_keys(sides_[side], arrival.rows, ids_);
    const Duration from = side == kLeft ? low_ : -high_;
    const Duration to = side == kLeft ? high_ : -low_;
    for (; arrival.row < arrival.rows.size(); ++arrival.row, arrival.partner = 0) {
      const std::uint32_t row = arrival.rows[arrival.row];
      const Time time = rows_of(side).due(row);
      const auto partners = sides_[other].between(ids_[arrival.row], time + from, time + to);
      while (arrival.partner < partners.size()) {
        pairs_[side].push_back(row);
        pairs_[other].push_back(partners[arrival.partner++].row);
        if (pairs_[side].size() < kBatchRows) continue;
        emit_pairs();
        if (context_.is_congested()) return false;
      }
    }
    if (!pairs_[side].empty()) emit_pairs();
    return true;
  }

  void save_state(Saver& saver) override {
    for (const JoinSide& side : sides_) side.save(saver);
  }

  void load_state(Loader& loader) override {
    for (JoinSide& side : sides_) side.load(loader);
  }

  const plan::TimeColumn& time_column(std::size_t side) const {
    return side == kLeft ? plan_.bound->left : plan_.bound->right;
  }

  JoinSide new_side(std::size_t side, std::span<const std::size_t> keys) const {
    return {inputs()[side]->types(), keys,
            plan_.bound ? std::optional(time_column(side).index) : std::nullopt};
  }

  const HeldRows& rows_of(std::size_t side) const { return sides_[side].rows(); }

  // The watermark of what a side's rows are due at.
  Time progress(std::size_t side) const {
    if (plan_.bound) return input_watermark(time_column(side), side);
    return inputs()[side]->watermark() == kEndOfTime ? kEndOfTime : kNoTime;
  }

  void drop_due(std::size_t side, Time limit) {
    while (sides_[side].rows().take(limit, due_)) {
      if (side == kLeft && plan_.keeps_unmatched) emit_unmatched();
      if (!context_.ancestry.is_kept()) continue;
      refs_.clear();
      append(refs_, rows_of(side).refs().data(), due_);
      context_.ancestry.release(refs_);
    }
    sides_[side].compact();
  }

  void emit_pairs() {
    const std::size_t count = pairs_[kLeft].size();
    times_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      times_[i] = std::max(rows_of(kLeft).times()[pairs_[kLeft][i]],
                           rows_of(kRight).times()[pairs_[kRight][i]]);
    }
    Batch batch = gather();
    if (plan_.condition) {
      plan_.condition->select({batch.columns, count}, batch.rows, passed_, failures_);
      // Nobody knows whether these match, so calling them unmatched could be a false alarm.
      for (const Failure& failure : failures_)
        sides_[kLeft].matched[pairs_[kLeft][failure.row]] = 1;
      batch.rows = passed_;
      reject_failed(batch, failures_, passed_);
    }
    for (const std::uint32_t pair : batch.rows) sides_[kLeft].matched[pairs_[kLeft][pair]] = 1;
    finish(batch);
    context_.count_made(count);
  }

  void emit_unmatched() {
    times_.clear();
    for (const std::uint32_t row : due_) {
      if (sides_[kLeft].matched[row] != 0) continue;
      pairs_[kLeft].push_back(row);
      const Time range_end = plan_.bound ? rows_of(kLeft).due(row) + high_ : kNoTime;
      times_.push_back(std::max(rows_of(kLeft).times()[row], range_end));
    }
    if (!times_.empty()) finish(gather());
  }

  Batch gather() {
    views_.clear();
    for (const std::size_t side : {kLeft, kRight}) {
      gathered_[side].clear();
      gathered_[side].append(rows_of(side).columns(), pairs_[side]);
      gathered_[side].append_nulls(times_.size() - pairs_[side].size());
      const Views views = gathered_[side].views();
      views_.insert(views_.end(), views.begin(), views.end());
    }
    return {views_, times_.data(), times_.size(), first_rows(times_.size()), &lineage_};
  }

  void finish(const Batch& batch) {
    emit_new(transform(plan_.transform, batch));
    for (Buffer<std::uint32_t>& rows : pairs_) rows.clear();
  }

  plan::Join& plan_;
  const Duration low_;
  const Duration high_;
  std::array<JoinSide, 2> sides_;
  std::deque<Arrival> arrivals_;

  // The rows that are being emitted. Unmatched ones have no right side.
  std::array<Buffer<std::uint32_t>, 2> pairs_;
  std::array<Columns, 2> gathered_;
  Buffer<Time> times_;
  std::vector<ColumnView> views_;
  Lineage lineage_;

  Buffer<std::uint32_t> ids_;
  Buffer<std::uint32_t> due_;
  Buffer<std::uint32_t> passed_;
  Buffer<Ref> refs_;
  Failures failures_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Join>(const OperatorArgs& args) {
  return std::make_unique<Join>(args);
}

}  // namespace hw::engine
