#include <map>
#include <vector>

#include "runtime/provenance/model/explanation_cursor.hpp"
#include "runtime/provenance/tracker/tracker.hpp"

namespace hw::tracker {

// Makes nodes of exported ancestry, and holds each until it is done.
class Tracker::Importer {
 public:
  Importer(Tracker& tracker, const Explanations& exported) : tracker_(tracker) {
    why_.open(exported);
    why_.next();
  }

  // Comes first, so that ancestry with a bad stream or row adds no stream to the tracker.
  void check(std::size_t wrappers) {
    for (std::size_t position = 0; position < why_.input_count(); ++position) {
      check_row(why_.input(position));
    }
    for (std::size_t position = wrappers; position < why_.step_count(); ++position) {
      check_row(why_.step(position));
      check_time(why_.step(position).time, "the time of a step");
    }
  }

  void add_inputs() {
    inputs_.reserve(why_.input_count());
    for (const ExplanationCursor::InputRun& run : why_.input_runs()) {
      StreamPartition& table = tracker_.streams_.declare(*run.table, run.partition);
      tracker_.claim(table, StreamPartition::Origin::imported);
      for (std::size_t i = 0; i < run.numbers.size(); ++i) add_input(table, run.input(i));
    }
  }

  // From the last, as a step's parents come after it. The first steps stand for the handles.
  void add_steps(std::span<Handle> made) {
    steps_.resize(why_.step_count());
    std::vector<Handle> handles;
    for (std::size_t position = why_.step_count(); position-- > 0;) {
      const ExplanationCursor::Parents parents = why_.step_parents(position);
      handles.clear();
      for (const std::uint32_t step : parents.steps) handles.push_back(steps_[step]);
      for (std::size_t i = 0; i < parents.input_count; ++i) {
        handles.push_back(inputs_[parents.input(i)]);
      }
      const std::uint32_t offsets[] = {0, static_cast<std::uint32_t>(handles.size())};
      if (position < made.size()) {
        tracker_.derive_hidden({handles.data(), offsets}, made.subspan(position, 1));
        continue;
      }
      const RowView step = why_.step(position);
      const StreamPartition& view = tracker_.streams_.declare(*matches_.at(step.stream), 0);
      tracker_.derive(view, &step.time, CheckedRows(*view.stream, cells_of(step)),
                      {handles.data(), offsets}, {&steps_[position], 1});
    }
  }

 private:
  // Good until the next call.
  std::span<const Value> cells_of(const RowView& row) {
    cells_.resize(row.stream->columns.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i] = row.columns[i].value(row.row);
    return cells_;
  }

  void check_row(const RowView& row) {
    if (!matches_.contains(row.stream)) {
      const Stream* known = tracker_.streams_.match(*row.stream);
      matches_[row.stream] = known != nullptr ? known : row.stream;
    }
    static_cast<void>(CheckedRows(*row.stream, cells_of(row)));
  }

  void add_input(const StreamPartition& table, const RowView& row) {
    const InputId id{table.stream->index, table.partition, row.number};
    const std::span<const Value> cells = cells_of(row);
    bool is_new = false;
    inputs_.push_back(tracker_.events_.find_or_import(id, row.time, [&] {
      NodePool::Allocator allocator(tracker_.pool_);
      allocator.count_rows(id.stream, 1);
      AncestryNode& node =
          make_input(allocator, table, row.number, CheckedRows(*table.stream, cells), 0);
      node.kind = NodeKind::imported;
      is_new = true;
      return handle_of(node);
    }));
    if (is_new || same_cells(node_of(inputs_.back()), *table.stream, cells)) return;
    fail(Code::invalid_argument,
         "{} was imported before with other values: give each exporter its own partition",
         input_name(*table.stream, id.partition, id.number));
  }

  Tracker& tracker_;
  ExplanationCursor why_;
  std::map<const Stream*, const Stream*> matches_;  // from the exporter's streams to the tracker's
  std::vector<Value> cells_;
  OwnedHandles inputs_;
  OwnedHandles steps_;
};

void Tracker::import(const Explanations& exported, std::span<Handle> made) {
  events_.check_open();
  Importer importer(*this, exported);
  importer.check(made.size());
  if (mode_ == Mode::off) return;
  all_or_none(made, [&] {
    importer.add_inputs();
    importer.add_steps(made);
  });
}

}  // namespace hw::tracker
