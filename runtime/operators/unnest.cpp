#include "runtime/expr/builtin.hpp"
#include "runtime/expr/json_reader.hpp"
#include "runtime/operators/operator.hpp"
#include "runtime/operators/passed_lineage.hpp"

namespace hw::engine {
namespace {

// Gives a row for each element of a JSON array. All of them have the ancestry of the array's row.
class Unnest final : public Operator {
 public:
  explicit Unnest(const OperatorArgs& args)
      : Operator(args),
        plan_(std::get<plan::Unnest>(args.node.operation)),
        made_(types()),
        passed_(context_.ancestry) {}

  void push(std::size_t, const Batch& batch) override {
    held_.clear();
    batch.lineage->hold(batch.rows, held_);
    pick(batch.columns, plan_.carried, carried_);
    for (std::uint32_t i = 0; i < batch.rows.size(); ++i) expand(batch, i);
    flush(batch);
    Batch unreadable = batch;
    reject_failed(unreadable, failures_, rows_);
    rows_.clear();
    context_.ancestry.release(held_);
  }

  Time quiet_until() const override { return kEndOfTime; }

 private:
  void expand(const Batch& batch, std::uint32_t index) {
    const std::uint32_t row = batch.rows[index];
    const ColumnView& arrays = batch.columns[plan_.array];
    const std::string_view json = arrays.is_null(row) ? "[]" : arrays.at<std::string_view>(row);
    const std::vector<std::string_view>* elements = reader_.elements(json == "null" ? "[]" : json);
    if (elements == nullptr) {
      return failures_.push_back({row, fmt::format("not a JSON array: '{}'", excerpt(json))});
    }
    if (elements->empty() && plan_.keeps_empty) add(batch, index, {}, {});
    std::int64_t ordinal = 0;
    for (const std::string_view element : *elements) {
      add(batch, index, {.type = Type::text, .bytes = element}, {Type::bigint, ++ordinal});
    }
  }

  void add(const Batch& batch, std::uint32_t index, const Value& element, const Value& ordinal) {
    constexpr std::size_t kMostTextBytes = std::size_t{1} << 20;
    rows_.push_back(batch.rows[index]);
    parents_.push_back(index);
    made_[carried_.size()].append(element);
    made_[carried_.size() + 1].append(ordinal);
    text_bytes_ += element.bytes.size() + variable_bytes(carried_, rows_.back());
    if (rows_.size() == kBatchRows || text_bytes_ >= kMostTextBytes) flush(batch);
  }

  void flush(const Batch& batch) {
    if (rows_.empty()) return;
    for (std::size_t i = 0; i < carried_.size(); ++i) made_[i].append(carried_[i], rows_);
    times_.clear();
    append(times_, batch.times, rows_);
    ticks_.clear();
    ids_.clear();
    for (const std::uint32_t row : rows_) {
      ticks_.push_back(context_.merges_by_tick() ? batch.ticks[row] : 0);
      ids_.push_back(batch.lineage->input_id(row));
    }
    Lineage& lineage = passed_.begin(held_, parents_);
    lineage.input_ids = ids_;
    emit({made_.views(),
          times_.data(),
          rows_.size(),
          first_rows(rows_.size()),
          &lineage,
          {ticks_.data()}});
    context_.count_made(rows_.size());
    made_.clear();
    rows_.clear();
    parents_.clear();
    text_bytes_ = 0;
  }

  const plan::Unnest& plan_;
  JsonReader reader_;
  Buffer<Ref> held_;  // the rows of the batch in hand
  std::vector<ColumnView> carried_;
  Failures failures_;

  // Of the rows that are being made.
  Columns made_;
  Buffer<std::uint32_t> rows_;     // each one's row of the batch
  Buffer<std::uint32_t> parents_;  // the same, as a place in `held_`
  std::size_t text_bytes_ = 0;
  Buffer<Time> times_;
  Buffer<Tick> ticks_;
  Buffer<std::optional<InputId>> ids_;
  PassedLineage passed_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Unnest>(const OperatorArgs& args) {
  return std::make_unique<Unnest>(args);
}

}  // namespace hw::engine
