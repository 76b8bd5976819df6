#include "runtime/operators/join_output.hpp"

namespace hw::engine {

JoinOutput::JoinOutput(const OperatorArgs& args)
    : Operator(args),
      plan_(std::get<plan::Join>(args.node.operation)),
      low_(plan_.bound ? plan_.bound->low : 0),
      high_(plan_.bound ? plan_.bound->high : 0),
      sides_{new_side(kLeft, plan_.left_keys), new_side(kRight, plan_.right_keys)},
      gathered_{Columns(inputs()[kLeft]->types()), Columns(inputs()[kRight]->types())},
      lineage_(context_.ancestry, add_store(), [this](std::uint32_t pair, Buffer<Ref>& parents) {
        for (const std::size_t side : {kLeft, kRight}) {
          const std::uint32_t row = pairs_[side][pair];
          if (row != kNoPartner) parents.push_back(rows_of(side).refs()[row]);
        }
      }) {}

JoinSide JoinOutput::new_side(std::size_t side, std::span<const std::size_t> keys) const {
  return {inputs()[side]->types(), keys,
          plan_.bound ? std::optional(time_column(side).index) : std::nullopt};
}

std::size_t JoinOutput::bytes_held() const {
  return sides_[kLeft].bytes_held() + sides_[kRight].bytes_held();
}

void JoinOutput::list_holds(Buffer<Ref>& into) const {
  for (const JoinSide& side : sides_) side.rows().list_holds(into);
}

void JoinOutput::save_state(Saver& saver) {
  for (const JoinSide& side : sides_) side.save(saver);
}

void JoinOutput::load_state(Loader& loader) {
  for (JoinSide& side : sides_) side.load(loader);
}

void JoinOutput::emit_pairs() {
  const std::size_t count = pair_count();
  if (count == 0) return;
  Batch batch = gather();
  test_pairs(batch);
  if (plan_.is_anti) batch.rows = {};
  if (with_partner_.size() < count) add_unmatched(batch);
  emit_new(transform(plan_.transform, batch));
  for (Buffer<std::uint32_t>& rows : pairs_) rows.clear();
  ticks_.clear();
  context_.count_made(count);
}

// The batch's selection is the pairs that have a partner.
Batch JoinOutput::gather() {
  const std::size_t count = pair_count();
  const HeldRows& left = rows_of(kLeft);
  const HeldRows& right = rows_of(kRight);
  times_.resize(count);
  with_partner_.clear();
  for (std::uint32_t pair = 0; pair < count; ++pair) {
    const std::uint32_t row = pairs_[kLeft][pair];
    const std::uint32_t partner = pairs_[kRight][pair];
    Time other = plan_.bound ? left.due(row) + high_ : kNoTime;  // the end of its range
    if (partner != kNoPartner) {
      other = right.times()[partner];
      with_partner_.push_back(pair);
    }
    times_[pair] = std::max(left.times()[row], other);
  }

  for (Columns& columns : gathered_) columns.clear();
  gathered_[kLeft].append(left.columns(), pairs_[kLeft]);
  for (Selection rest = pairs_[kRight]; !rest.empty();) {
    const bool is_alone = rest[0] == kNoPartner;
    const auto differs = [&](std::uint32_t row) { return (row == kNoPartner) != is_alone; };
    const std::size_t run = std::ranges::find_if(rest, differs) - rest.begin();
    if (is_alone) {
      gathered_[kRight].append_nulls(run);
    } else {
      gathered_[kRight].append(right.columns(), rest.first(run));
    }
    rest = rest.subspan(run);
  }
  views_.clear();
  for (const Columns& columns : gathered_) {
    const Views views = columns.views();
    views_.insert(views_.end(), views.begin(), views.end());
  }
  return {views_, times_.data(), count, with_partner_, &lineage_, {ticks_.data()}};
}

void JoinOutput::test_pairs(Batch& batch) {
  Buffer<std::uint8_t>& matched = sides_[kLeft].matched;
  if (plan_.condition && !batch.rows.empty()) {
    if (context_.probe != nullptr) context_.probe->on_pairs(*this, batch);
    plan_.condition->select({batch.columns, batch.size}, batch.rows, passed_, failures_);
    if (plan_.stops_at_first) return keep_first_pairs(batch, passed_);
    // Nobody knows whether these match, so calling them unmatched could be a false alarm.
    for (const Failure& failure : failures_) matched[pairs_[kLeft][failure.row]] = 1;
    batch.rows = passed_;
    reject_failed(batch, failures_, passed_);
  }
  if (plan_.stops_at_first) return keep_first_pairs(batch, batch.rows);
  if (!plan_.keeps_unmatched) return;
  for (const std::uint32_t pair : batch.rows) matched[pairs_[kLeft][pair]] = 1;
}

// A left row is settled by the first of its pairs that passes or fails. Later ones were tested only
// because they lay in the same batch, and do not count.
void JoinOutput::keep_first_pairs(Batch& batch, Selection passed) {
  std::ranges::stable_sort(failures_, {}, &Failure::row);
  Failures counted;
  Buffer<std::uint32_t> kept;
  auto failure = failures_.begin();
  auto next_passed = passed.begin();
  for (const std::uint32_t pair : batch.rows) {
    while (failure != failures_.end() && failure->row < pair) ++failure;
    const bool has_failed = failure != failures_.end() && failure->row == pair;
    const bool has_passed = next_passed != passed.end() && *next_passed == pair;
    if (has_passed) ++next_passed;
    if (!has_failed && !has_passed) continue;
    if (std::exchange(sides_[kLeft].matched[pairs_[kLeft][pair]], 1) != 0) continue;
    has_failed ? counted.push_back(*failure) : kept.push_back(pair);
  }
  failures_.clear();
  passed_.swap(kept);
  batch.rows = passed_;
  reject_failed(batch, counted, passed_);
}

void JoinOutput::add_unmatched(Batch& batch) {
  selected_.clear();
  auto passed = batch.rows.begin();
  for (std::uint32_t pair = 0; pair < batch.size; ++pair) {
    if (passed != batch.rows.end() && *passed == pair) {
      selected_.push_back(*passed++);
    } else if (pairs_[kRight][pair] == kNoPartner &&
               sides_[kLeft].matched[pairs_[kLeft][pair]] == 0) {
      selected_.push_back(pair);
    }
  }
  batch.rows = selected_;
}

}  // namespace hw::engine
