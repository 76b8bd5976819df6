#include <numeric>

#include "runtime/operators/operator.hpp"
#include "runtime/state/held_rows.hpp"
#include "runtime/state/key_table.hpp"

namespace hw::engine {
namespace {

// Rows wait until the watermark puts them in order, and then each meets the last of its key.
class Lag final : public Operator {
 public:
  explicit Lag(const OperatorArgs& args)
      : Operator(args),
        plan_(std::get<plan::Lag>(args.node.operation)),
        state_(plan_, input_types()),
        current_(input_types()),
        previous_(types_at(input_types(), plan_.values)),
        lineage_(context_.ancestry, add_store(), [this](std::uint32_t row, Buffer<Ref>& parents) {
          if (replaced_[row] != kNoRef) parents.push_back(replaced_[row]);
          parents.push_back(state_.waiting.refs()[rows_[row]]);
        }) {
    for (const Operator* before = inputs()[0];
         &before->stream() == &stream() && before->inputs().size() == 1;
         before = before->inputs()[0]) {
      const auto* lag = dynamic_cast<const Lag*>(before);
      if (lag != nullptr) earlier_lags_.push_back(&lag->lineage_.store());
    }
  }

  void push(std::size_t, const Batch& batch) override {
    state_.waiting.add(batch);
    if (context_.merges_by_tick()) append_ticks(arrival_ticks_, batch);
  }

  bool is_stalled() const override { return is_paused_; }

  void advance() override {
    if (is_paused_ && context_.is_congested()) return;
    const Time reached = input_watermark(plan_.time);
    is_paused_ = false;
    while (!is_paused_ && state_.waiting.take(reached, rows_)) {
      emit_in_order();
      is_paused_ = context_.must_pause();
    }
    if (is_paused_) return;
    arrival_ticks_.clear();
    watermark_ = shifted(reached, -plan_.lead);
    state_.waiting.compact(rows_);
    if (watermark_ == kEndOfTime) {
      context_.ancestry.release(state_.last_refs);
      state_ = State(plan_, input_types());
    }
  }

  std::size_t bytes_held() const override {
    return state_.waiting.bytes_held() + state_.keys.bytes_held() + state_.history.bytes_held() +
           state_.last.bytes_held() + state_.last_refs.bytes_held();
  }

  std::string_view what_it_holds() const override {
    return "the last row of every key, which lag keeps";
  }

  void list_holds(Buffer<Ref>& into) const override {
    state_.waiting.list_holds(into);
    into.append(state_.last_refs);
  }

 private:
  struct State {
    State(const plan::Lag& plan, std::span<const Type> types)
        : waiting(types, plan.time.index),
          keys(types_at(types, plan.keys)),
          history(types_at(types, plan.values)) {
      history.append_nulls(1);
    }

    HeldRows waiting;
    KeyTable keys;
    Columns history;  // the values of past rows; row 0 is what comes before a key's first
    std::uint32_t history_size = 1;
    Buffer<std::uint32_t> last;  // by key: its last row in the history
    Buffer<Ref> last_refs;       // by key
  };

  std::span<const Type> input_types() const { return inputs()[0]->types(); }

  Duration delay(std::size_t) const override { return plan_.time.lag + plan_.lead; }

  void save_state(Saver& saver) override {
    state_.waiting.save(saver);
    state_.keys.save(saver);
    Columns values(state_.history.types());
    values.append(state_.history.views(), state_.last);
    saver.columns(values.views(), state_.last.size());
    saver.refs(state_.last_refs);
  }

  void load_state(Loader& loader) override {
    state_.waiting.load(loader);
    state_.keys.load(loader);
    const std::size_t keys = state_.keys.size();
    const std::vector<ColumnView> values = loader.columns(state_.history.types(), keys);
    state_.history.append(values, all_rows(keys));
    while (state_.last.size() < keys) state_.last.push_back(state_.history_size++);
    loader.held_refs(keys, state_.last_refs);
  }

  void emit_in_order() {
    const Views columns = state_.waiting.columns();
    pick(columns, plan_.keys, views_);
    state_.keys.intern(views_, rows_, ids_);
    if (context_.ancestry.is_kept()) replace_last_refs();
    pick(columns, plan_.values, views_);
    state_.history.append(views_, rows_);
    state_.last.resize(state_.keys.size(), 0);
    for (std::uint32_t& id : ids_) id = std::exchange(state_.last[id], state_.history_size++);

    current_.clear();
    current_.append(columns, rows_);
    previous_.clear();
    previous_.append(state_.history.views(), ids_);
    views_.clear();
    for (const Views part : {current_.views(), previous_.views()}) {
      views_.insert(views_.end(), part.begin(), part.end());
    }
    times_.clear();
    append(times_, state_.waiting.times(), rows_);
    find_ticks();
    emit_new({views_,
              times_.data(),
              rows_.size(),
              first_rows(rows_.size()),
              &lineage_,
              {ticks_.data()}});
    context_.count_made(rows_.size());

    replaced_.resize(std::remove(replaced_.begin(), replaced_.end(), kNoRef) - replaced_.begin());
    if (!earlier_lags_.empty() && context_.ancestry.is_kept()) {
      append(replaced_, state_.waiting.refs().data(), rows_);
    }
    context_.ancestry.release(replaced_);
    compact_history();
  }

  void find_ticks() {
    ticks_.resize(rows_.size());
    if (!context_.merges_by_tick()) return;
    const std::size_t first_new = state_.waiting.size() - arrival_ticks_.size();
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      ticks_[i] = std::max(tick_reaching(state_.waiting.due(rows_[i]), plan_.time),
                           rows_[i] < first_new ? 0 : arrival_ticks_[rows_[i] - first_new]);
    }
  }

  void replace_last_refs() {
    state_.last_refs.resize(state_.keys.size(), kNoRef);
    replaced_.clear();
    const Refs refs = state_.waiting.refs();
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Ref own = earlier_lags_.empty() ? refs[rows_[i]] : hold_own_row(refs[rows_[i]]);
      replaced_.push_back(std::exchange(state_.last_refs[ids_[i]], own));
    }
  }

  // The windows of one SELECT run one after another, but none reads what another has looked up.
  // So a row is kept without the previous rows that they gave it: it is their last parent.
  Ref hold_own_row(Ref ref) {
    for (const Store* store : earlier_lags_) {
      const RowLocation at = context_.ancestry.locate(ref);
      if (&at.chunk->store == store) ref = context_.ancestry.parents_of(at).back();
    }
    context_.ancestry.hold(Refs(&ref, 1));
    return ref;
  }

  void compact_history() {
    const std::size_t keys = state_.keys.size();
    if (!worth_compacting(state_.history_size - keys, keys, state_.history.bytes_held())) return;
    Buffer<std::uint32_t> kept;
    kept.push_back(0);
    kept.append(state_.last);
    state_.history.keep(kept);
    state_.history_size = static_cast<std::uint32_t>(kept.size());
    std::iota(state_.last.begin(), state_.last.end(), 1);
  }

  const plan::Lag& plan_;
  State state_;
  std::vector<const Store*> earlier_lags_;  // of the same SELECT, nearest first
  Buffer<Tick> arrival_ticks_;              // of the last rows that wait: those of this call
  bool is_paused_ = false;

  // The rows that are being emitted.
  Buffer<std::uint32_t> rows_;
  Buffer<std::uint32_t> ids_;
  Buffer<Ref> replaced_;
  Buffer<Time> times_;
  Buffer<Tick> ticks_;
  Columns current_;
  Columns previous_;
  std::vector<ColumnView> views_;
  Lineage lineage_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Lag>(const OperatorArgs& args) {
  return std::make_unique<Lag>(args);
}

}  // namespace hw::engine
