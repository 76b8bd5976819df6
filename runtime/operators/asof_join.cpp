#include "runtime/expr/compound.hpp"
#include "runtime/operators/operator.hpp"
#include "runtime/operators/ordered_input.hpp"
#include "runtime/state/recent_rows.hpp"

namespace hw::engine {
namespace {

// Both sides wait for both watermarks, and are then merged in order of time. A right row becomes
// its key's version, and a left row meets the version of the moment.
class AsofJoin final : public Operator {
 public:
  AsofJoin(const OperatorArgs& args, plan::AsofJoin& plan)
      : Operator(args),
        plan_(plan),
        left_(inputs()[kLeft]->types(), plan.left.time.index),
        right_(inputs()[kRight]->types(), plan.right_time.index),
        versions_(KeyedTimers(inputs()[kRight]->types(), plan.right_keys),
                  inputs()[kRight]->types(), 1,
                  plan.ttl ? std::optional(*plan.ttl + 1) : std::nullopt, retired_),
        gathered_{Columns(inputs()[kLeft]->types()), Columns(inputs()[kRight]->types())},
        lineage_(context_.ancestry, add_store(), [this](std::uint32_t row, Buffer<Ref>& parents) {
          parents.push_back(left_.ref_of(rows_[row]));
          if (met_places_[row] != 0) parents.push_back(met_refs_[row]);
        }) {}

  void push(std::size_t side, const Batch& batch) override {
    (side == kLeft ? left_ : right_).add(batch, context_);
  }

  bool is_stalled() const override { return is_paused_; }

  void advance() override {
    if (is_paused_ && context_.is_congested()) return;
    const Time left = input_watermark(plan_.left.time, kLeft);
    const Time right = shifted(input_watermark(plan_.right_time, kRight), plan_.takes_effect_after);
    const Time limit = std::min(left, shifted(right, -1));
    for (bool has_more = true; has_more;) {
      left_.rows.take(limit, rows_);
      has_more = rows_.size() == kBatchRows;
      merge_until(has_more ? left_.rows.due(rows_.back()) : limit);
      if (!rows_.empty()) emit_rows();
      release_retired();
      versions_.tidy();
      is_paused_ = has_more && context_.must_pause();
      if (is_paused_) return;
    }
    const Time frontier = std::min(left, right);
    versions_.expire(frontier);
    release_retired();
    left_.end_call(frontier);
    right_.end_call(frontier);
    watermark_ = shifted(frontier, -plan_.left.lead);
  }

  std::size_t bytes_held() const override {
    return left_.rows.bytes_held() + right_.rows.bytes_held() + versions_.bytes_held();
  }
  std::string_view what_it_holds() const override {
    return "rows that wait for the other side of its ASOF join, and each key's latest version";
  }
  void list_holds(Buffer<Ref>& into) const override {
    left_.rows.list_holds(into);
    right_.rows.list_holds(into);
    versions_.list_holds(into);
  }

 private:
  static constexpr std::size_t kLeft = 0;
  static constexpr std::size_t kRight = 1;

  Duration delay(std::size_t side) const override {
    return plan_.left.lead +
           (side == kLeft ? plan_.left.time.lag : plan_.right_time.lag - plan_.takes_effect_after);
  }

  void save_state(Saver& saver) override {
    left_.rows.save(saver);
    right_.rows.save(saver);
    versions_.save(saver);
  }

  void load_state(Loader& loader) override {
    left_.rows.load(loader);
    right_.rows.load(loader);
    versions_.load(loader);
  }

  // Finds the version that each of `rows_` meets, and takes in all that hold from `time` or sooner.
  void merge_until(Time time) {
    right_.rows.take(shifted(time, -plan_.takes_effect_after), new_versions_, SIZE_MAX);
    const Views columns = right_.rows.columns();
    const std::uint32_t first_place =
        versions_.store(columns, columns, new_versions_, version_ids_);
    std::size_t next = 0;
    const auto apply_until = [&](Time until) {
      for (; next < new_versions_.size(); ++next) {
        const std::uint32_t row = new_versions_[next];
        const Time from = right_.rows.due(row);
        if (from + plan_.takes_effect_after > until) return;
        const auto is_null = [&](std::size_t key) { return columns[key].is_null(row); };
        const RecentRows::Row version{static_cast<std::uint32_t>(first_place + next),
                                      right_.ref_of(row)};
        if (std::ranges::none_of(plan_.right_keys, is_null)) {
          versions_.push(version_ids_[next], version, from);
        } else if (version.ref != kNoRef) {
          retired_.push_back(version.ref);
        }
      }
    };

    pick(left_.rows.columns(), plan_.left.keys, views_);
    versions_.keys().find(views_, rows_, ids_);
    met_places_.resize(rows_.size());
    met_refs_.resize(rows_.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Time now = left_.rows.due(rows_[i]);
      apply_until(now);
      const RecentRows::Row met =
          ids_[i] == KeyTable::kAbsent ? RecentRows::Row() : versions_.oldest(ids_[i], now);
      met_places_[i] = met.place;
      met_refs_[i] = met.ref;
    }
    apply_until(kEndOfTime);
  }

  void emit_rows() {
    gathered_[kLeft].clear();
    gathered_[kLeft].append(left_.rows.columns(), rows_);
    times_.clear();
    append(times_, left_.rows.times(), rows_);
    find_ticks();
    Batch batch{gather_versions(),        times_.data(), rows_.size(),
                first_rows(rows_.size()), &lineage_,     {ticks_.data()}};
    if (plan_.condition) test_versions(batch);
    if (!plan_.keeps_unmatched) {
      keep_if(batch.rows, matched_, [&](std::uint32_t row) { return met_places_[row] != 0; });
      batch.rows = matched_;
    }
    emit_new(transform(plan_.transform, batch));
    context_.count_made(rows_.size());
    if (context_.ancestry.is_kept()) append(retired_, left_.rows.refs().data(), rows_);
  }

  Views gather_versions() {
    gathered_[kRight].clear();
    gathered_[kRight].append(versions_.cells(), met_places_);
    views_.clear();
    for (const Columns& columns : gathered_) {
      const Views views = columns.views();
      views_.insert(views_.end(), views.begin(), views.end());
    }
    return views_;
  }

  // A row whose version fails the condition has met none.
  void test_versions(Batch& batch) {
    keep_if(batch.rows, matched_, [&](std::uint32_t row) { return met_places_[row] != 0; });
    if (matched_.empty()) return;
    Buffer<std::uint32_t> passed;
    Failures failures;
    plan_.condition->select({batch.columns, batch.size}, matched_, passed, failures);
    reject_failed(batch, failures, unfailed_);
    for (const std::uint32_t row : matched_) {
      if (!std::ranges::binary_search(passed, row)) met_places_[row] = 0;
    }
    batch.columns = gather_versions();
  }

  void find_ticks() {
    ticks_.resize(rows_.size());
    if (!context_.merges_by_tick()) return;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Time due = left_.rows.due(rows_[i]);
      ticks_[i] =
          std::max({tick_reaching(due, plan_.left.time, kLeft), left_.arrival_of(rows_[i]),
                    tick_reaching(due + 1 - plan_.takes_effect_after, plan_.right_time, kRight)});
    }
  }

  void release_retired() {
    context_.ancestry.release(retired_);
    retired_.clear();
  }

  plan::AsofJoin& plan_;
  OrderedInput left_;
  OrderedInput right_;
  Buffer<Ref> retired_;
  RecentRows versions_;
  bool is_paused_ = false;

  // Of the rows that are being merged.
  Buffer<std::uint32_t> rows_;
  Buffer<std::uint32_t> ids_;
  Buffer<std::uint32_t> new_versions_;
  Buffer<std::uint32_t> version_ids_;
  Buffer<std::uint32_t> met_places_;  // 0 for none
  Buffer<Ref> met_refs_;
  Buffer<std::uint32_t> matched_;
  Buffer<std::uint32_t> unfailed_;
  std::array<Columns, 2> gathered_;
  std::vector<ColumnView> views_;
  Buffer<Time> times_;
  Buffer<Tick> ticks_;
  Lineage lineage_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::AsofJoin>(const OperatorArgs& args) {
  return std::make_unique<AsofJoin>(args, std::get<plan::AsofJoin>(args.node.operation));
}

}  // namespace hw::engine
