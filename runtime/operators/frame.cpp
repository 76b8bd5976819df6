#include "runtime/operators/ordered_operator.hpp"
#include "runtime/state/frame_aggregates.hpp"

namespace hw::engine {
namespace {

// Aggregates OVER a frame of ROWS or RANGE. state/frame_rows.hpp explains how a frame is kept.
class Frame final : public OrderedOperator {
 public:
  Frame(const OperatorArgs& args, const plan::Frame& plan)
      : OrderedOperator(args, plan.order),
        plan_(plan),
        keys_(new_keys()),
        aggregates_(plan, input_types()),
        links_{context_.ancestry, context_.ancestry.add_chain_store(stream(), lower_rank()),
               retired_},
        values_(types().subspan(input_types().size())),
        gathered_values_(values_.types()),
        lineage_(context_.ancestry, add_store(), [this](std::uint32_t row, Buffer<Ref>& parents) {
          const std::size_t at = first_emitted_ + row;
          states_[ids_[at]].add_parents(wanted_[frame_of_[at]].frame, links_, parents);
          parents.push_back(waiting().refs()[rows_[at]]);
        }) {
    widened_rows_ = &lineage_.store();
  }

  std::size_t bytes_held() const override {
    return OrderedOperator::bytes_held() + keys_.bytes_held() + aggregates_.bytes_held() +
           states_.capacity() * sizeof(Key) + 2 * live_rows_ * sizeof(FrameRows::Row);
  }
  std::string_view what_it_holds() const override { return "the rows in the frames of its OVER"; }
  void list_holds(Buffer<Ref>& into) const override {
    OrderedOperator::list_holds(into);
    for (const Key& key : states_) key.list_holds(into);
  }

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};
  static constexpr std::size_t kLookAhead = 8;

  struct Key : FrameRows {
    std::uint32_t last_wanted = kNone;  // its latest frame among `wanted_`
  };

  void save_state(Saver& saver) override {
    OrderedOperator::save_state(saver);
    compact(true);
    keys_.save(saver);
    for (const Key& key : states_) key.save(saver, context_.ancestry.is_kept());
    aggregates_.save(saver);
  }

  void load_state(Loader& loader) override {
    OrderedOperator::load_state(loader);
    keys_.load(loader);
    std::uint32_t places = 0;
    for (std::uint32_t id = 0; id < keys_.size(); ++id) {
      Key& key = states_.emplace_back();
      key.load(loader, context_.ancestry.is_kept(), !plan_.start, places);
      keys_.set_timer(id, next_eviction(key));
    }
    aggregates_.load(loader, places);
    live_rows_ = places;
  }

  void process(Selection rows) override {
    rows_ = rows;
    keys_.intern(waiting().columns(), rows, ids_);
    states_.resize(keys_.size());
    find_frames();
    emit_rows();
    const Time frontier = waiting().due(rows.back()) + (order_.waits_for_ties ? 1 : 0);
    for (const std::uint32_t id : ids_) {
      if (std::exchange(states_[id].last_wanted, kNone) != kNone) settle(id, frontier);
    }
    expire(frontier);
  }

  void find_frames() {
    std::uint32_t place = aggregates_.size();
    aggregates_.add(waiting().columns(), rows_);
    live_rows_ += rows_.size();
    merges_.clear();
    wanted_.clear();
    frame_of_.clear();
    for (std::size_t first = 0, end = 1; first < rows_.size(); first = end++) {
      // A RANGE takes in all of a row's peers.
      while (plan_.is_range && end < rows_.size() && is_peer_of_previous(rows_, end)) ++end;
      const Time time = waiting().due(rows_[first]);
      for (std::size_t i = first; i < end; ++i) {
        if (i + kLookAhead < rows_.size()) prefetch(states_[ids_[i + kLookAhead]]);
        evict(states_[ids_[i]], time);
        states_[ids_[i]].rows.push_back({time, place++, retain(rows_[i])});
      }
      for (std::size_t i = first; i < end; ++i) slide(states_[ids_[i]], time);
    }
    aggregates_.merge(merges_);
  }

  // With many keys, neither end of a key's queue is still in the cache when its next row comes.
  // GCC drops a call to a function that only prefetches.
  [[gnu::always_inline]] static void prefetch(const Key& key) {
    const auto rows = key.rows.items();
    if (rows.empty()) return;
    __builtin_prefetch(&rows.front());
    __builtin_prefetch(&rows[std::clamp<std::int64_t>(key.frame().first - key.rows.first() + 1, 0,
                                                      std::ssize(rows) - 1)]);
    __builtin_prefetch(&rows.back());
    __builtin_prefetch(rows.data() + rows.size(), 1);
  }

  // Moves the frame to the key's last row, and notes that its aggregates are wanted.
  void slide(Key& key, Time time) {
    std::int64_t end = key.rows.end() - (plan_.is_range ? 0 : plan_.end);
    if (plan_.is_range && plan_.end > 0) {
      for (end = key.frame().end; key.rows[end].time <= time - plan_.end;) ++end;
    }
    key.end_at(end, merges_);
    if (key.last_wanted == kNone || wanted_[key.last_wanted].frame != key.frame()) {
      key.last_wanted = static_cast<std::uint32_t>(wanted_.size());
      wanted_.push_back({&key, key.frame()});
    }
    frame_of_.push_back(key.last_wanted);
    if (!plan_.is_range && plan_.start) key.start_at(key.rows.end() - *plan_.start);
  }

  // Takes the rows out of a key's frame that no row from `time` on can have in its own.
  void evict(Key& key, Time time) const {
    while (key.frame().first < key.rows.end() && next_eviction(key) <= time) {
      key.start_at(plan_.is_range && plan_.start ? key.frame().first + 1 : key.rows.end());
    }
  }

  Time next_eviction(const Key& key) const {
    if (plan_.is_range && plan_.start) return key.rows[key.frame().first].time + *plan_.start + 1;
    return plan_.ttl ? key.rows.back().time + *plan_.ttl : kEndOfTime;
  }

  void emit_rows() {
    values_.clear();
    std::map<std::uint32_t, std::string> failed_frames;
    for_each_batch(wanted_.size(), [&](std::size_t first, std::size_t count) {
      aggregates_.finish(std::span(wanted_).subspan(first, count), values_, failures_);
      for (Failure& failure : failures_) failed_frames[first + failure.row] = failure.message;
      failures_.clear();
    });
    for_each_batch(rows_.size(), [&](std::size_t first, std::size_t count) {
      first_emitted_ = first;
      const Selection frames = Selection(frame_of_).subspan(first, count);
      gathered_values_.clear();
      gathered_values_.append(values_.views(), frames);
      for (std::uint32_t row = 0; row < count && !failed_frames.empty(); ++row) {
        const auto failed = failed_frames.find(frames[row]);
        if (failed != failed_frames.end()) failures_.push_back({row, failed->second});
      }
      Batch batch = gather(rows_.subspan(first, count), gathered_values_.views(), lineage_);
      reject_failed(batch, failures_, unfailed_);
      emit_new(batch);
      context_.count_made(count);
    });
  }

  // Lets go of what a key no longer needs, and sets its timer for the next such time.
  void settle(std::uint32_t id, Time frontier) {
    Key& key = states_[id];
    evict(key, frontier);
    live_rows_ -= key.rows.items().size();
    key.trim(!plan_.start, links_);
    live_rows_ += key.rows.items().size();
    if (key.rows.empty()) {
      key = {};
      return keys_.close(id);
    }
    keys_.open(id);
    keys_.set_timer(id, next_eviction(key));
  }

  void expire(Time frontier) override {
    if (frontier == kEndOfTime) {
      for (const std::uint32_t id : keys_.open_ids()) settle(id, frontier);
    }
    while (const auto timer = keys_.pop_timer(frontier)) settle(timer->id, frontier);
    const bool with_keys = frontier == kEndOfTime || keys_.is_worth_compacting();
    if (with_keys || worth_compacting(aggregates_.size() - live_rows_,
                                      std::max(live_rows_, states_.size()), bytes_held())) {
      compact(with_keys);
    }
  }

  void compact(bool with_keys) {
    if (with_keys) keep(states_, keys_.compact());
    Buffer<std::uint32_t> places;
    for (Key& key : states_) {
      for (FrameRows::Row& row : key.rows.items()) {
        places.push_back(std::exchange(row.place, places.size()));
      }
    }
    aggregates_.keep(places);
  }

  const plan::Frame& plan_;
  KeyedTimers keys_;
  std::vector<Key> states_;
  FrameAggregates aggregates_;
  std::size_t live_rows_ = 0;
  const FrameRows::Links links_;

  // Of the rows that are being processed.
  Selection rows_;
  Buffer<std::uint32_t> ids_;
  Buffer<std::uint32_t> frame_of_;  // each row's place in `wanted_`, and in `values_`
  Buffer<FrameAggregates::Wanted> wanted_;
  FrameRows::Merges merges_;
  Columns values_;
  Columns gathered_values_;
  std::size_t first_emitted_ = 0;
  Failures failures_;
  Buffer<std::uint32_t> unfailed_;
  Lineage lineage_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Frame>(const OperatorArgs& args) {
  return std::make_unique<Frame>(args, std::get<plan::Frame>(args.node.operation));
}

}  // namespace hw::engine
