#include <unordered_map>

#include "runtime/operators/operator.hpp"
#include "runtime/operators/passed_lineage.hpp"

namespace hw::engine {
namespace {

// Whether the rows of one push can come to it by more than one input.
bool inputs_share_a_table(const Operator& op) {
  std::unordered_map<const Operator*, std::size_t> ports;  // by which each was reached
  for (std::size_t port = 0; port < op.inputs().size(); ++port) {
    for (std::vector<const Operator*> unseen{op.inputs()[port]}; !unseen.empty();) {
      const Operator* next = unseen.back();
      unseen.pop_back();
      const auto [found, is_new] = ports.try_emplace(next, port);
      if (found->second != port) return true;
      if (is_new) unseen.insert(unseen.end(), next->inputs().begin(), next->inputs().end());
    }
  }
  return false;
}

// UNION ALL. Where its inputs share a table, it keeps a call's rows until all have come, and passes
// them on in order of tick and then of input.
class Union final : public Operator {
 public:
  explicit Union(const OperatorArgs& args) : Operator(args), waiting_(types()), gathered_(types()) {
    if (!inputs_share_a_table(*this)) return;
    context_.has_merges = true;
    lineage_.emplace(context_.ancestry);
  }

  void push(std::size_t port, const Batch& batch) override {
    if (!lineage_ || !context_.merges_by_tick()) {
      context_.count_made(batch.rows.size());
      return emit(batch);
    }
    waiting_.columns.append_ascending(batch.columns, batch.rows);
    append(waiting_.times, batch.times, batch.rows);
    append_ticks(waiting_.ticks, batch);
    batch.lineage->hold(batch.rows, waiting_.refs);
    for (const std::uint32_t row : batch.rows) waiting_.ids.push_back(batch.lineage->input_id(row));
    ports_.resize(waiting_.times.size(), static_cast<std::uint32_t>(port));
    weight_ += batch.rows.size() * (types().size() + kWordsBesideCells) * sizeof(Time) +
               variable_bytes(batch.columns, 0, batch.size);
    // Keeping within memory matters more than the order.
    if (weight_ > (context_.pull_limit == 0 ? kMostWeight : context_.pull_limit / 8)) flush();
  }

  void advance() override {
    if (is_stalled() && context_.has_stalled) return;
    flush();
    Operator::advance();
    if (watermark_ == kEndOfTime) free_buffers();
  }

  bool is_stalled() const override { return !ports_.empty(); }
  bool can_save() const override { return !is_stalled(); }
  Time quiet_until() const override { return kEndOfTime; }
  std::size_t bytes_held() const override {
    return std::max(weight_, waiting_.bytes_held()) + gathered_.bytes_held();
  }
  std::string_view what_it_holds() const override { return "rows that pass through its UNION ALL"; }
  void list_holds(Buffer<Ref>& into) const override { into.append(waiting_.refs); }

 private:
  static constexpr std::size_t kWordsBesideCells = 7;
  static constexpr std::size_t kMostWeight = std::size_t{32} << 20;
  static constexpr std::size_t kMostKeptWeight = std::size_t{256} << 10;

  struct Rows {
    explicit Rows(std::span<const Type> types) : columns(types) {}

    std::size_t bytes_held() const {
      return columns.bytes_held() + times.bytes_held() + ticks.bytes_held() + refs.bytes_held() +
             ids.bytes_held();
    }
    void clear() {
      columns.clear();
      times.clear();
      ticks.clear();
      refs.clear();
      ids.clear();
    }

    Columns columns;
    Buffer<Time> times;
    Buffer<Tick> ticks;
    Buffer<Ref> refs;
    Buffer<std::optional<InputId>> ids;
  };

  void flush() {
    if (ports_.empty()) return;
    Buffer<std::uint32_t> order = all_rows(ports_.size());
    std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
      return std::tie(waiting_.ticks[a], ports_[a]) < std::tie(waiting_.ticks[b], ports_[b]);
    });
    for (Selection rest = order; !rest.empty();) {
      const std::size_t count = std::min(rest.size(), kBatchRows);
      emit_rows(rest.first(count));
      rest = rest.subspan(count);
    }
    context_.ancestry.release(waiting_.refs);
    waiting_.clear();
    ports_.clear();
    if (std::exchange(weight_, 0) > kMostKeptWeight && context_.settings.memory_limit != 0) {
      free_buffers();
    }
  }

  void free_buffers() {
    waiting_ = Rows(types());
    gathered_ = Rows(types());
    ports_ = {};
  }

  void emit_rows(Selection rows) {
    gathered_.clear();
    gathered_.columns.append(waiting_.columns.views(), rows);
    append(gathered_.times, waiting_.times.data(), rows);
    append(gathered_.ticks, waiting_.ticks.data(), rows);
    append(gathered_.ids, waiting_.ids.data(), rows);
    Lineage& lineage = lineage_->begin(waiting_.refs, rows);
    lineage.input_ids = gathered_.ids;
    context_.count_made(rows.size());
    emit({gathered_.columns.views(),
          gathered_.times.data(),
          rows.size(),
          first_rows(rows.size()),
          &lineage,
          {gathered_.ticks.data()}});
  }

  std::optional<PassedLineage> lineage_;  // only if it merges
  Rows waiting_;
  Buffer<std::uint32_t> ports_;
  std::size_t weight_ = 0;
  Rows gathered_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Union>(const OperatorArgs& args) {
  return std::make_unique<Union>(args);
}

}  // namespace hw::engine
