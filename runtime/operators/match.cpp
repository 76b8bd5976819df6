#include "runtime/operators/ordered_operator.hpp"
#include "runtime/state/pattern_matcher.hpp"
#include "runtime/state/pattern_measures.hpp"

namespace hw::engine {
namespace {

// MATCH_RECOGNIZE. A match has the time at which it became certain: that of the row that decided
// it, or the end of its WITHIN.
class Match final : public OrderedOperator {
 public:
  Match(const OperatorArgs& args, plan::Match& plan)
      : OrderedOperator(args, plan.order),
        plan_(plan),
        keys_(new_keys()),
        cells_(input_types()),
        matcher_(plan.pattern,
                 [this](Row& row, std::string message) { reject(row, std::move(message)); }),
        measures_(plan, input_types()),
        lineage_(context_.ancestry, add_store(), [this](std::uint32_t match, Buffer<Ref>& parents) {
          parents.append(measures_.parents_of(match));
        }) {
    cells_.append_nulls(1);
  }

  std::size_t bytes_held() const override {
    return OrderedOperator::bytes_held() + keys_.bytes_held() + cells_.bytes_held() +
           partitions_.capacity() * sizeof(PatternPartition) + 2 * live_rows_ * sizeof(Row);
  }
  std::string_view what_it_holds() const override { return "the rows of its partial matches"; }
  void list_holds(Buffer<Ref>& into) const override {
    OrderedOperator::list_holds(into);
    if (!context_.ancestry.is_kept()) return;
    for (const PatternPartition& partition : partitions_) {
      for (const Row& row : partition.rows.items()) into.push_back(row.ref);
    }
  }

 private:
  using Row = PatternPartition::Row;
  using Outcome = PatternMatcher::Outcome;

  void save_state(Saver& saver) override {
    OrderedOperator::save_state(saver);
    compact(true);
    keys_.save(saver);
    saver(latest_);
    for (const PatternPartition& each : partitions_) each.save(saver, context_.ancestry.is_kept());
    saver.columns(cells_.views(), stored_rows_);
  }

  void load_state(Loader& loader) override {
    OrderedOperator::load_state(loader);
    keys_.load(loader);
    latest_ = loader.time();
    Loader::expect(keys_.size() == 0 || is_plausible(latest_));
    for (std::uint32_t id = 0; id < keys_.size(); ++id) {
      partitions_.emplace_back().load(loader, stored_rows_);
      matcher_.check(partitions_.back());
      set_timer(id);
    }
    live_rows_ = stored_rows_ - 1;
    const std::vector<ColumnView> cells = loader.columns(input_types(), stored_rows_);
    cells_.append(cells, Selection(all_rows(stored_rows_)).subspan(1));
  }

  void process(Selection rows) override {
    keys_.intern(waiting().columns(), rows, ids_);
    partitions_.resize(keys_.size());
    cells_.append(waiting().columns(), rows);
    views_ = cells_.views();
    live_rows_ += rows.size();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      latest_ = waiting().due(rows[i]);
      fire_timers(latest_);
      partitions_[ids_[i]].rows.push_back({latest_, retain(rows[i]), stored_rows_++});
      search(ids_[i], latest_, false, tick_of(rows[i]));
    }
    finish_round(false);
  }

  void expire(Time frontier) override {
    views_ = cells_.views();
    fire_timers(frontier);
    if (frontier == kEndOfTime) {
      for (const std::uint32_t id : keys_.open_ids()) {
        search(id, std::max(latest_, watermark_), true, context_.ticks.first());
      }
    }
    finish_round(frontier == kEndOfTime);
  }

  void fire_timers(Time until) {
    while (const auto timer = keys_.pop_timer(until)) {
      const bool is_over =
          plan_.ttl && partitions_[timer->id].rows.back().time + *plan_.ttl <= timer->time;
      const Tick tick = context_.merges_by_tick() ? tick_reaching(timer->time, order_.time) : 0;
      search(timer->id, timer->time, is_over, tick);
    }
  }

  // If the partition `is_over`, no later row belongs with those that it has.
  void search(std::uint32_t id, Time now, bool is_over, Tick tick) {
    PatternPartition& partition = partitions_[id];
    const PatternRows rows{partition, views_};
    for (Outcome outcome;
         (outcome = matcher_.search(rows, is_over ? kEndOfTime : now)) != Outcome::waits;) {
      if (outcome == Outcome::too_many) {
        reject(partition.rows[partition.start],
               fmt::format("a match that begins at this row would put a later row in more than {} "
                           "partial matches; add WITHIN or PARTITION BY, or narrow the pattern",
                           plan::Pattern::kMostPartialMatches));
        partition.restart_at(partition.start + 1);
        continue;
      }
      matcher_.classify(rows, variables_);
      measures_.add(rows, variables_, now);
      ticks_.push_back(tick);
      partition.restart_at(partition.start + rows_to_skip());
      if (measures_.size() == kBatchRows) emit_matches();
    }

    partition.rows.drop_before(partition.start - (is_over ? 0 : plan_.lookback),
                               [&](const Row& row) {
                                 if (row.ref != kNoRef) retired_.push_back(row.ref);
                                 --live_rows_;
                               });
    if (partition.rows.empty()) return keys_.close(id);
    keys_.open(id);
    set_timer(id);
  }

  std::int64_t rows_to_skip() const {
    using Skip = plan::Match::Skip;
    if (plan_.skip == Skip::to_next_row) return 1;
    std::int64_t found = std::ssize(variables_);
    for (std::int64_t row = 0; row < std::ssize(variables_) && plan_.skip != Skip::past_last_row;
         ++row) {
      if (variables_[row] != plan_.skip_variable) continue;
      found = row;
      if (plan_.skip == Skip::to_first) break;
    }
    return std::max<std::int64_t>(found, 1);
  }

  void set_timer(std::uint32_t id) {
    const PatternPartition& partition = partitions_[id];
    if (plan_.pattern.within && partition.start < partition.rows.end()) {
      keys_.set_timer(id, partition.rows[partition.start].time + *plan_.pattern.within);
    }
    if (plan_.ttl) keys_.set_timer(id, partition.rows.back().time + *plan_.ttl);
  }

  void reject(Row& row, std::string message) {
    if (std::exchange(row.has_failed, true)) return;
    Rejection made{.reason = Reason::error, .stream = &stream(), .time = row.time};
    if (row.ref != kNoRef) made.inputs = context_.walk.inputs_of(Refs(&row.ref, 1));
    made.message = std::move(message);
    context_.reject(std::move(made));
  }

  void emit_matches() {
    const std::size_t count = measures_.size();
    if (count == 0) return;
    Batch batch{measures_.finish(views_, failures_),
                measures_.times(),
                count,
                first_rows(count),
                &lineage_,
                {ticks_.data()}};
    reject_failed(batch, failures_, unfailed_);
    emit_new(transform(plan_.transform, batch));
    context_.count_made(count);
    measures_.clear();
    ticks_.clear();
  }

  void finish_round(bool has_ended) {
    emit_matches();
    const bool with_keys = has_ended || keys_.is_worth_compacting();
    if (with_keys ||
        worth_compacting(stored_rows_ - live_rows_, std::max(live_rows_, partitions_.size()),
                         cells_.bytes_held())) {
      compact(with_keys);
    }
  }

  void compact(bool with_keys) {
    if (with_keys) keep(partitions_, keys_.compact());
    Buffer<std::uint32_t> places;
    places.push_back(0);
    for (PatternPartition& partition : partitions_) {
      for (Row& row : partition.rows.items()) {
        places.push_back(std::exchange(row.place, places.size()));
      }
    }
    cells_.keep(places);
    stored_rows_ = static_cast<std::uint32_t>(places.size());
  }

  plan::Match& plan_;
  KeyedTimers keys_;
  std::vector<PatternPartition> partitions_;  // by key
  Columns cells_;                             // by place; the first row is all NULL
  std::uint32_t stored_rows_ = 1;
  std::size_t live_rows_ = 0;
  Time latest_ = kNoTime;
  PatternMatcher matcher_;

  Views views_;
  Buffer<std::uint32_t> ids_;
  Buffer<std::uint32_t> variables_;  // of the rows of the match in hand
  PatternMeasures measures_;
  Buffer<Tick> ticks_;
  Failures failures_;
  Buffer<std::uint32_t> unfailed_;
  Lineage lineage_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Match>(const OperatorArgs& args) {
  return std::make_unique<Match>(args, std::get<plan::Match>(args.node.operation));
}

}  // namespace hw::engine
