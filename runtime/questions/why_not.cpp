#include "runtime/questions/why_not.hpp"

#include "runtime/base/format.hpp"
#include "runtime/results/packed_row.hpp"

namespace hw::questions {
namespace {

using namespace engine;
using Kind = Finding::Kind;

Finding::Key rejected(const std::string& view, Reason reason) {
  return {Kind::rejected, view, "", std::string(reason_name(static_cast<std::uint32_t>(reason)))};
}

void add_rejected(Findings& findings, Finding& finding, std::string_view message, Time time,
                  std::span<const FoundInput> inputs) {
  const Value cell{.type = Type::text, .bytes = message};
  findings.add(finding, 0, {{{"message", Type::text}}}, time, {&cell, 1}, inputs);
}

// Cells that the table could not have held are NULL.
std::vector<Value> sound_cells(const Rejection& rejection) {
  const std::vector<Field>& fields = rejection.stream->columns;
  if (rejection.cells.empty()) return std::vector<Value>(fields.size());
  std::vector<Value> cells = unpack_row(rejection.cells, *rejection.stream);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Value& cell = cells[i];
    if (cell.type != fields[i].type || (cell.type == Type::timestamp && !in_range(cell.integer)) ||
        (cell.type == Type::decimal && !is_canonical(cell.bytes, fields[i].digits))) {
      cells[i] = {};
    }
  }
  return cells;
}

}  // namespace

Selection WhyNot::select(Expression& test, const Batch& batch, Selection rows) {
  Failures none;
  test.select({batch.columns, batch.size, batch.times}, rows, selected_, none);
  return selected_;
}

void WhyNot::on_emit(const Operator& op, const Batch& batch) {
  Node& node = nodes_[op.index()];
  if (!node.test) return;
  if (op.inputs().empty()) {
    node.had_candidate = node.had_candidate || !select(*node.test, batch, batch.rows).empty();
    if (node.unplaced.count > 0) place_malformed(op.index(), batch.times[batch.rows[0]]);
  }
  if (!query_.notes.nodes[op.index()].layout) note_uses(op.index(), batch);
  if (op.index() == query_.node_of(view_)) note_arrivals(batch);
  for (Entry* reader : node.readers) {
    if (const Selection rows = select(*reader->test, batch, batch.rows); !rows.empty())
      reader->held->add(batch, rows);
  }
}

void WhyNot::note_arrivals(const Batch& batch) {
  const std::size_t node = query_.node_of(view_);
  const Selection results =
      others_->test(batch, select(*carried_, batch, batch.rows), [&](const auto& miss) {
        add_row({Kind::different, view_.name, miss.term}, node, miss, batch);
      });
  if (results.empty()) return;
  const RowShape shape{view_.columns};
  const std::string no_term;
  for (const std::uint32_t row : results)
    add_row({Kind::result, view_.name}, node, {no_term, shape, batch.columns, row, 0}, batch);
}

void WhyNot::on_transform(const Operator& op, const Batch& batch) {
  Node& node = nodes_[op.index()];
  if (!node.test || batch.rows.empty()) return;
  note_uses(op.index(), batch);
  if (query_.notes.nodes[op.index()].is_half_of_full_join) note_lone_rows(op.index(), batch);
  if (node.filter) note_dropped(op.index(), batch, *node.filter);
}

// Rows that the ON pairs have found a partner, even if the WHERE then drops the pair.
void WhyNot::on_pairs(const Operator& op, const Batch& batch) {
  Node& node = nodes_[op.index()];
  if (!node.where) return;
  Buffer<std::uint32_t> paired;
  paired.append(node.on ? select(*node.on, batch, batch.rows) : batch.rows);
  if (paired.empty()) return;
  Batch pairs = batch;
  pairs.rows = paired;
  note_uses(op.index(), pairs);
  note_dropped(op.index(), pairs, *node.where);
}

void WhyNot::note_dropped(std::size_t node, const Batch& batch, FailedTerms& terms) {
  terms.test(batch, select(*nodes_[node].test, batch, batch.rows), [&](const auto& miss) {
    add_row({Kind::dropped, nodes_[node].view, miss.term}, node, miss, batch);
  });
}

// A join's row has a parent from each side, and a match its rows. Otherwise a row's last parent is
// the row as it entered.
void WhyNot::note_uses(std::size_t node, const Batch& batch) {
  const std::vector<Entry*>& entries = nodes_[node].entries;
  const plan::Operation& operation = query_.plan.nodes[node].operation;
  if (std::holds_alternative<plan::Window>(operation) ||
      std::ranges::all_of(entries, [](const Entry* entry) { return entry->held->empty(); })) {
    return;
  }
  const bool uses_all = entries.size() == 2 || std::holds_alternative<plan::Match>(operation);
  // An outer join passes on a row with no partner, which is still lost if its NULLs fail a term.
  const auto* join = std::get_if<plan::Join>(&operation);
  const bool can_lose = entries.size() == 2 && (join == nullptr || !join->is_anti);
  const Selection wanted = can_lose ? select(*nodes_[node].test, batch, batch.rows) : batch.rows;
  Buffer<Ref> parents;
  for (const std::uint32_t row : batch.rows) {
    parents.clear();
    batch.lineage->parents_of()(row, parents);
    if (can_lose && parents.size() == 1 && !std::ranges::binary_search(wanted, row)) continue;
    for (std::size_t i = uses_all ? 0 : parents.size() - 1; i < parents.size(); ++i)
      entries[entries.size() == 2 ? i : 0]->held->note_use(parents[i]);
  }
}

// A full join is two joins, each of which gives the rows of its left side that have no partner.
void WhyNot::note_lone_rows(std::size_t node, const Batch& batch) {
  const Entry& left = *nodes_[node].entries[0];
  Buffer<std::uint32_t> candidates;
  candidates.append(select(*left.test, batch, batch.rows));
  const Selection wanted = select(*nodes_[node].test, batch, candidates);
  const std::string no_term;
  Buffer<Ref> parents;
  for (const std::uint32_t row : candidates) {
    parents.clear();
    batch.lineage->parents_of()(row, parents);
    if (parents.size() > 1 || std::ranges::binary_search(wanted, row)) continue;
    add_row(no_partner(query_, node), node,
            {no_term, left.shape, batch.columns.first(left.shape.columns.size()), row, 0}, batch);
  }
}

void WhyNot::on_failure(const Operator& op, const Batch& batch, const Failure& failure) {
  const Node& node = nodes_[op.index()];
  if (!node.test) return;
  const bool is_unnest =
      std::holds_alternative<plan::Unnest>(query_.plan.nodes[op.index()].operation);
  if (select(is_unnest ? *node.entries[0]->test : *node.test, batch, {&failure.row, 1}).empty())
    return;
  Finding& finding = findings_.at(rejected(node.view, Reason::error), op.index());
  if (findings_.count(finding, 0))
    add_rejected(findings_, finding, failure.message, batch.times[failure.row],
                 inputs_of(batch, failure.row));
}

void WhyNot::on_rejection(const Rejection& rejection) {
  const std::size_t index = query_.node_of(*rejection.stream);
  Node& node = nodes_[index];
  if (rejection.stream->kind != StreamKind::table || !node.test) return;
  const FoundInput input{rejection.inputs[0], rejection.stream, sound_cells(rejection)};
  Columns row(types_of(*rejection.stream));
  for (std::size_t i = 0; i < row.width(); ++i) row[i].append(input.cells[i]);
  Failures none;
  const Value passes = node.test->evaluate({row.views(), 1}, first_rows(1), none).value(0);
  const bool is_unknown = passes.type == Type::null && rejection.reason == Reason::malformed;
  if (passes.integer == 0 && !is_unknown) return;

  const bool has_time =
      is_lookup(index) || input.cells[rejection.stream->time_column].type != Type::null;
  if (!has_time && executor_->dataflow().at(index).watermark() > node.range.last) return;
  node.had_candidate |= !is_unknown;
  node.unplaced.key = rejected(node.view, Reason::malformed);
  Finding& finding =
      has_time ? findings_.at(rejected(node.view, rejection.reason), index) : node.unplaced;
  if (findings_.count(finding, 0))
    add_rejected(findings_, finding, rejection.message, rejection.time, {&input, 1});
}

void WhyNot::place_malformed(std::size_t node, Time next) {
  Node& table = nodes_[node];
  const Duration lateness = std::get<plan::Table>(query_.plan.nodes[node].operation).lateness;
  if (shifted(next, lateness) >= table.range.first)
    findings_.merge(table.unplaced, findings_.at(table.unplaced.key, node));
  table.unplaced = {};
}

void WhyNot::on_advance() {
  for (const Entry& entry : entries_) {
    if (entry.held->is_due_a_sweep()) sweep(entry.node);
  }
}

void WhyNot::sweep(std::size_t node) {
  const Operator& op = executor_->dataflow().at(node);
  Buffer<Ref> held;
  if (op.watermark() < nodes_[node].closed_at) op.list_holds(held);
  std::sort(held.begin(), held.end());
  for (Entry* entry : nodes_[node].entries) {
    // A lookup table's row may have had a partner before this began to watch.
    const bool tells =
        entry->if_unused && (is_at_start_ || !is_lookup(op.inputs()[entry->port]->index()));
    entry->held->sweep(
        held,
        tells ? adding_to(*entry->if_unused, *entry) : [](Views, std::uint32_t, Time, Ref) {});
  }
}

void WhyNot::sweep() {
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (std::ranges::any_of(nodes_[node].entries,
                            [](const Entry* entry) { return !entry->held->empty(); }))
      sweep(node);
  }
}

void WhyNot::forget_candidates() {
  for (Entry& entry : entries_) entry.held->sweep({}, [](Views, std::uint32_t, Time, Ref) {});
}

bool WhyNot::is_settled() {
  for (const Table* table : executor_->dataflow().tables()) {
    const Node& node = nodes_[table->index()];
    if (node.test && table->watermark() <= std::min(node.range.last, kLatestTime)) return false;
  }
  sweep();
  return std::ranges::all_of(entries_, [&](const Entry& entry) {
    return entry.held->empty() || is_lookup(query_.plan.nodes[entry.node].inputs[entry.port]);
  });
}

void WhyNot::add_waiting() {
  sweep();
  for (const Entry& entry : entries_) {
    if (entry.held->empty() || is_lookup(query_.plan.nodes[entry.node].inputs[entry.port]))
      continue;
    entry.held->for_each(
        adding_to({Kind::waiting, nodes_[entry.node].view, "", what_holds_time_back()}, entry));
  }
  for (const Table* table : executor_->dataflow().tables()) {
    if (nodes_[table->index()].unplaced.count > 0) place_malformed(table->index(), kEndOfTime);
  }
}

std::string WhyNot::what_holds_time_back() const {
  const Table* slowest = nullptr;
  for (const Table* table : executor_->dataflow().tables()) {
    if (nodes_[table->index()].test &&
        (slowest == nullptr || table->watermark() < slowest->watermark()))
      slowest = table;
  }
  const Table::Partition* partition = slowest->slowest();
  const Time watermark = slowest->watermark();
  if (watermark == kEndOfTime) return "earlier results have yet to be pulled";
  return fmt::format(
      "{}table {} holds time back {}",
      partition != nullptr ? fmt::format("partition {} of ", partition->number()) : "",
      slowest->stream().name,
      watermark == kNoTime ? "from the start" : "at " + format_time(watermark));
}

std::set<std::string> WhyNot::tables_with_candidates() const {
  std::set<std::string> names;
  for (const Node& node : nodes_) {
    if (node.had_candidate) names.insert(node.view);
  }
  return names;
}

void WhyNot::add_absent(const std::set<std::string>& had_some) const {
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const Node& node = nodes_[index];
    if (!node.test || !query_.plan.nodes[index].inputs.empty() || had_some.contains(node.view))
      continue;
    if (is_lookup(index) && !saw_start_) continue;
    findings_.at({Kind::absent, node.view, "", "it had no candidate"}, index);
  }
}

void WhyNot::add_row(const Finding::Key& key, std::size_t node, const FailedTerms::Miss& miss,
                     const Batch& batch) {
  Finding& finding = findings_.at(key, node);
  if (!findings_.count(finding, miss.distance)) return;
  findings_.add(finding, miss.distance, miss.shape, batch.times[miss.row],
                values_of(miss.columns, miss.row), inputs_of(batch, miss.row));
}

HeldCandidates::Visit WhyNot::adding_to(const Finding::Key& key, const Entry& entry) {
  return [this, key, &entry, finding = static_cast<Finding*>(nullptr)](
             Views columns, std::uint32_t row, Time time, Ref ref) mutable {
    if (finding == nullptr) finding = &findings_.at(key, entry.node);
    if (findings_.count(*finding, 0))
      findings_.add(*finding, 0, entry.shape, time, values_of(columns, row),
                    inputs_of(Refs(&ref, 1)));
  };
}

std::vector<FoundInput> WhyNot::inputs_of(const Batch& batch, std::uint32_t row) const {
  const Lineage& lineage = *batch.lineage;
  if (lineage.store().kind == Store::Kind::input)
    return {
        {*lineage.input_id(row), lineage.store().stream, values_of(lineage.rows().columns, row)}};
  Buffer<Ref> parents;
  lineage.parents_of()(row, parents);
  return inputs_of(parents);
}

std::vector<FoundInput> WhyNot::inputs_of(Refs refs) const {
  Context& context = executor_->context();
  std::vector<FoundInput> inputs;
  for (const Ref ref : context.walk.find(refs)) {
    const auto [chunk, row] = context.ancestry.locate(ref);
    if (chunk->store.kind == Store::Kind::input)
      inputs.push_back({chunk->id(row), chunk->store.stream, values_of(chunk->columns(), row)});
  }
  std::ranges::sort(inputs, {}, &FoundInput::id);
  return inputs;
}

}  // namespace hw::questions
