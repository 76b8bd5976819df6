#include "runtime/operators/operator.hpp"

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
  for (const auto [reader, port] : readers_) reader->push(port, batch);
}

void Operator::emit_new(const Batch& batch, const std::uint64_t* numbers,
                        std::uint64_t first_number) {
  batch.lineage->begin({batch.columns, batch.times, numbers, first_number}, batch.size);
  context_.ancestry.begin_batch();
  emit(batch);
  context_.ancestry.end_batch();
}

Store& Operator::add_store() {
  const Store::Kind kind = node_.makes_steps ? Store::Kind::step : Store::Kind::link;
  return context_.ancestry.add_store(kind, stream(), lower_rank() + 1);
}

Batch Operator::transform(plan::Transform& transform, Batch batch) {
  const Operands operands{batch.columns, batch.size};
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
    context_.reject({Reason::error, &stream(), inputs_of(*batch.lineage, row), batch.times[row],
                     std::move(message)});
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
  const Store& store = lineage.store();
  if (store.kind == Store::Kind::input) {
    return {{store.stream->index, store.partition, lineage.rows().number(row)}};
  }
  if (!context_.ancestry.is_kept()) return {};
  Buffer<Ref> parents;
  lineage.parents_of()(row, parents);
  Trace trace;
  context_.tracer.trace(parents, trace);
  return std::move(trace.inputs);
}

}  // namespace hw::engine
