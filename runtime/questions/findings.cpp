#include "runtime/questions/findings.hpp"

#include <algorithm>

namespace hw::questions {

const Stream& FoundStreams::keep(Stream stream) {
  for (stream.index = 0; stream.index < streams.size(); ++stream.index) {
    if (streams[stream.index] == stream) return streams[stream.index];
  }
  return streams.emplace_back(std::move(stream));
}

const RowShape& FoundStreams::keep(const RowShape& shape) {
  const auto found = std::ranges::find(shapes, shape);
  return found != shapes.end() ? *found : shapes.emplace_back(shape);
}

Finding& Findings::at(const Finding::Key& key, std::size_t node) {
  return findings_.try_emplace(key, Finding{key, node}).first->second;
}

bool Findings::count(Finding& finding, double miss) const {
  ++finding.count;
  return finding.rows.size() < most_rows_ || (most_rows_ > 0 && miss < finding.rows.front().miss);
}

void Findings::add(Finding& finding, double miss, const RowShape& shape, Time time,
                   std::span<const Value> cells, std::span<const FoundInput> inputs) {
  auto builder = std::make_unique<ExplanationBuilder>();
  builder->begin(streams_->keep(Stream{0, finding.key.view, StreamKind::view, shape.columns}), 0,
                 time, cells);
  const Stream* given = nullptr;
  const Stream* kept = nullptr;
  for (const auto& [id, table, values] : inputs) {
    if (std::exchange(given, table) != table) kept = &streams_->keep(*table);
    builder->add_input(*kept, id.partition, id.number);
    builder->add_input_cells(*kept, values);
  }
  const Explanations* explained = &builder->finish();
  keep_nearest(finding, {miss, arrivals_++, &streams_->keep(shape), std::move(builder), explained});
}

void Findings::merge(Finding& from, Finding& into) const {
  into.count += std::exchange(from.count, 0);
  for (FoundRow& row : from.rows) keep_nearest(into, std::move(row));
  from.rows.clear();
}

void Findings::keep_nearest(Finding& finding, FoundRow row) const {
  std::vector<FoundRow>& rows = finding.rows;
  rows.push_back(std::move(row));
  std::push_heap(rows.begin(), rows.end());
  if (rows.size() <= most_rows_) return;
  std::pop_heap(rows.begin(), rows.end());
  rows.pop_back();
}

Answer Findings::take() {
  Answer answer{{}, streams_};
  for (auto& [key, finding] : findings_) {
    std::sort_heap(finding.rows.begin(), finding.rows.end());
    answer.findings.push_back(std::move(finding));
  }
  findings_.clear();
  std::ranges::stable_sort(answer.findings, std::greater(), &Finding::node);
  return answer;
}

std::vector<Value> values_of(Views columns, std::size_t row) {
  std::vector<Value> values;
  for (const ColumnView& column : columns) values.push_back(column.value(row));
  return values;
}

}  // namespace hw::questions
