#include "runtime/questions/summary.hpp"

#include "runtime/expr/compound.hpp"
#include "runtime/operators/operator.hpp"
#include "runtime/questions/column_flow.hpp"

namespace hw::questions {
namespace {

constexpr std::size_t kCommonest = 3;
// A trait's share among the inputs is at least this much above its share elsewhere.
constexpr double kLeastDifference = 0.2;

// By the value's number in `values`, to which they are added.
std::vector<std::uint64_t> count_values(const ColumnView& column, std::size_t rows,
                                        engine::KeyTable& values) {
  std::vector<std::uint64_t> counts;
  Buffer<std::uint32_t> ids;
  for (std::size_t first = 0; first < rows; first += kBatchRows) {
    const ColumnView some = column.from(first);
    values.intern({&some, 1}, first_rows(std::min(kBatchRows, rows - first)), ids);
    counts.resize(values.size());
    for (const std::uint32_t id : ids) ++counts[id];
  }
  return counts;
}

void add_commonest(const ColumnView& column, std::size_t rows, ColumnSummary& summary) {
  engine::KeyTable values({&column.type, 1});
  const std::vector<std::uint64_t> counts = count_values(column, rows, values);
  Buffer<std::uint32_t> order = all_rows(counts.size());
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t id) { return counts[id]; });
  for (const std::uint32_t id : order) {
    if (summary.counts.size() == kCommonest || (counts[id] == 1 && column.type == Type::bigint))
      break;
    if (values.keys()[0].is_null(id)) continue;
    summary.commonest.append(values.keys()[0].value(id));
    summary.counts.push_back(counts[id]);
  }
}

ColumnSummary summarise(const ColumnView& column, std::size_t rows) {
  ColumnSummary summary{0, Column(column.type), Column(column.type)};
  Value least;
  Value greatest;
  for (std::size_t row = 0; row < rows; ++row) {
    const Value cell = column.value(row);
    summary.nulls += cell.type == Type::null ? 1 : 0;
    if (cell.type == Type::null) continue;
    if (least.type == Type::null || sql_less(cell, least)) least = cell;
    if (greatest.type == Type::null || sql_less(greatest, cell)) greatest = cell;
  }
  const bool is_label =
      column.type == Type::text || column.type == Type::bytes || column.type == Type::boolean;
  if (!is_label && least.type != Type::null) {
    summary.range.append(least);
    summary.range.append(greatest);
  }
  if (is_label || column.type == Type::bigint) add_commonest(column, rows, summary);
  return summary;
}

}  // namespace

std::vector<TableInputs> summarise_tables(const ExplanationCursor& why) {
  std::vector<TableInputs> tables;
  for (const ExplanationCursor::InputRun& run : why.input_runs()) {
    if (tables.empty() || tables.back().table.index != run.table->index)
      tables.push_back({*run.table, Columns(types_of(*run.table))});
    TableInputs& own = tables.back();
    for (std::size_t i = 0; i < run.numbers.size(); ++i, ++own.count) {
      const RowView input = run.input(i);
      for (std::size_t column = 0; column < own.cells.width(); ++column)
        own.cells[column].append(input.columns[column].value(input.row));
      if (input.time != kNoTime) own.times = own.times.with({input.time, input.time});
    }
  }
  for (TableInputs& own : tables) {
    for (const ColumnView& column : own.cells.views())
      own.columns.push_back(summarise(column, own.count));
  }
  return tables;
}

TraitCounter::TraitCounter(const sql::BoundQuery& query, const std::vector<TableInputs>& tables)
    : tables_(tables) {
  const std::vector<std::vector<bool>> tested = tested_columns(query);
  for (std::size_t table = 0; table < tables.size(); ++table) {
    const TableInputs& own = tables[table];
    const auto planned = std::ranges::find(query.plan.streams, own.table.name, &Stream::name);
    if (planned == query.plan.streams.end() || planned->columns != own.table.columns ||
        own.times.is_empty() || own.count < 2) {
      continue;
    }
    for (std::size_t column = 0; column < own.cells.width(); ++column) {
      if (tested[query.node_of(*planned)][column] || std::cmp_equal(column, own.table.time_column))
        continue;
      const ColumnView cells = own.cells[column].view();
      Counted& made =
          counted_.emplace_back(Counted{table, column, engine::KeyTable({&cells.type, 1})});
      made.among_inputs = count_values(cells, own.count, made.values);
      made.among_all.resize(made.among_inputs.size());
    }
  }
}

void TraitCounter::on_emit(const engine::Operator& op, const engine::Batch& batch) {
  if (!op.inputs().empty()) return;
  Buffer<std::uint32_t> rows;
  Buffer<std::uint32_t> ids;
  for (Counted& counted : counted_) {
    const TableInputs& own = tables_[counted.table];
    if (op.stream().name != own.table.name || op.stream().columns != own.table.columns) continue;
    keep_if(batch.rows, rows,
            [&](std::uint32_t row) { return own.times.contains(batch.times[row]); });
    if (rows.empty()) continue;
    counted.rows += rows.size();
    counted.values.find(batch.columns.subspan(counted.column, 1), rows, ids);
    for (const std::uint32_t id : ids) {
      if (id != engine::KeyTable::kAbsent) ++counted.among_all[id];
    }
  }
}

std::vector<Trait> TraitCounter::traits() const {
  std::vector<Trait> found;
  for (const auto& [table, column, values, among_inputs, among_all, rows] : counted_) {
    const std::size_t inputs = tables_[table].count;
    for (std::size_t id = 0; id < values.size() && rows > inputs; ++id) {
      const double share = static_cast<double>(among_inputs[id]) / static_cast<double>(inputs);
      const double elsewhere =
          static_cast<double>(among_all[id] - std::min(among_all[id], among_inputs[id])) /
          static_cast<double>(rows - inputs);
      if (share - elsewhere < kLeastDifference || among_inputs[id] < 2) continue;
      Trait& trait =
          found.emplace_back(Trait{table, column, Column(values.keys()[0].type), share, elsewhere});
      trait.value.append(values.keys()[0].value(id));
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const Trait& one) { return one.share - one.share_elsewhere; });
  return found;
}

}  // namespace hw::questions
