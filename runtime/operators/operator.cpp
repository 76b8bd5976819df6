#include "runtime/operators/operator.hpp"

#include "runtime/results/packed_row.hpp"

namespace hw::engine {

Operator::Operator(const OperatorArgs& args)
    : context_(args.context), node_(args.node), index_(args.index), inputs_(args.inputs) {
  for (std::size_t port = 0; port < inputs_.size(); ++port) {
    inputs_[port]->readers_.push_back({this, port});
  }
}

void Operator::advance() {
  watermark_ = kEndOfTime;
  for (const Operator* input : inputs_) watermark_ = std::min(watermark_, input->watermark());
}

void Operator::follow(const Operator& table) {
  behind_table_ = this == &table ? std::optional<Duration>(0) : std::nullopt;
  for (std::size_t port = 0; port < inputs_.size(); ++port) {
    if (const std::optional<Duration>& behind = inputs_[port]->behind_table_) {
      behind_table_ = std::max(behind_table_.value_or(0), *behind + delay(port));
    }
  }
}

void Operator::save(Saver& saver) {
  saver(watermark_, rows_out_);
  save_state(saver);
}

void Operator::load(Loader& loader) {
  const Time watermark = loader.time();
  loader(rows_out_);
  load_state(loader);
  watermark_ = watermark;
}

void Operator::emit(const Batch& batch) {
  if (batch.rows.empty()) return;
  rows_out_ += batch.rows.size();
  if (context_.probe != nullptr) context_.probe->on_emit(*this, batch);
  for (const auto [reader, port] : readers_) reader->push(port, batch);
}

void Operator::emit_new(const Batch& batch, RowNumbers numbers, const BatchOwner* owner) {
  batch.lineage->begin({batch.columns, batch.times, numbers, owner}, batch.size);
  context_.ancestry.begin_batch();
  emit(batch);
  context_.ancestry.end_batch();
}

Store& Operator::add_store() {
  const Store::Kind kind = node_.makes_steps ? Store::Kind::step : Store::Kind::link;
  return context_.ancestry.add_store(kind, stream(), lower_rank() + 1);
}

Batch Operator::transform(plan::Transform& transform, Batch batch) {
  if (context_.probe != nullptr) context_.probe->on_transform(*this, batch);
  const Operands operands{batch.columns, batch.size, batch.times};
  if (transform.filter && !batch.rows.empty()) {
    transform.filter->select(operands, batch.rows, filtered_, failures_);
    batch.rows = filtered_;
    reject_failed(batch, failures_, filtered_);
  }
  if (batch.rows.empty()) return batch;
  transformed_.clear();
  for (const ExpressionPtr& column : transform.columns) {
    transformed_.push_back(column->evaluate(operands, batch.rows, failures_));
  }
  reject_failed(batch, failures_, filtered_);
  batch.columns = transformed_;
  return batch;
}

void Operator::reject_failed(Batch& batch, Failures& failures, Buffer<std::uint32_t>& kept) {
  if (failures.empty()) return;
  std::stable_sort(failures.begin(), failures.end(),
                   [](const Failure& a, const Failure& b) { return a.row < b.row; });
  std::vector<bool> failed(batch.size);
  for (auto& [row, message] : failures) {
    if (failed[row]) continue;
    failed[row] = true;
    if (context_.probe != nullptr) context_.probe->on_failure(*this, batch, {row, message});
    context_.reject({.reason = Reason::error,
                     .stream = &stream(),
                     .inputs = inputs_of(*batch.lineage, row),
                     .time = batch.times[row],
                     .message = std::move(message),
                     .cells = cells_of(*batch.lineage, row)});
  }
  failures.clear();
  Buffer<std::uint32_t> rest;
  for (const std::uint32_t row : batch.rows) {
    if (!failed[row]) rest.push_back(row);
  }
  kept.swap(rest);
  batch.rows = kept;
}

std::vector<InputId> Operator::inputs_of(const Lineage& lineage, std::uint32_t row) {
  if (const std::optional<InputId> id = lineage.input_id(row)) return {*id};
  if (!context_.ancestry.is_kept()) return {};
  Buffer<Ref> parents;
  lineage.parents_of()(row, parents);
  return context_.walk.inputs_of(parents);
}

// Only an input has any.
std::string Operator::cells_of(const Lineage& lineage, std::uint32_t row) {
  if (!context_.settings.keep_rejections || !lineage.input_id(row)) return {};
  if (lineage.store().kind == Store::Kind::input) return pack_row(lineage.rows().columns, row);
  if (!context_.ancestry.is_kept()) return {};
  Buffer<Ref> itself;
  lineage.parents_of()(row, itself);
  const RowLocation at = context_.ancestry.locate(itself[0]);
  return pack_row(at.chunk->columns(), at.row);
}

}  // namespace hw::engine
