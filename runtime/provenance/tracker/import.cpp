#include <map>
#include <vector>

#include "runtime/provenance/tracker/tracker.hpp"

namespace hw::tracker {

// Rebuilds the nodes of a trace, and holds each until it is done.
class Tracker::Importer {
 public:
  Importer(Tracker& tracker, const Trace& trace) : tracker_(tracker), trace_(trace) {}

  // Comes first, so that ancestry with a bad stream or row adds no stream to the tracker.
  void check(std::size_t wrappers) {
    const auto check_row = [&](const Stream& stream, Trace::Slice values) {
      if (!matches_.contains(&stream)) {
        const Stream* known = tracker_.catalog_.match(stream);
        matches_[&stream] = known != nullptr ? known : &stream;
      }
      static_cast<void>(Rows(stream, values.of(trace_.values)));
    };
    for (const Trace::InputRow& row : trace_.input_rows) check_row(*row.table, row.values);
    for (const Trace::Derived& step : std::span(trace_.steps).subspan(wrappers)) {
      check_row(*step.view, step.values);
      check_time(step.time, "the time of a step");
    }
  }

  void add_inputs() {
    inputs_.reserve(trace_.inputs.size());
    Source* table = nullptr;
    for (std::size_t i = 0; i < trace_.inputs.size(); ++i) {
      const InputId& id = trace_.inputs[i];
      if (table == nullptr || id.stream != trace_.inputs[i - 1].stream ||
          id.partition != table->partition) {
        table = &tracker_.catalog_.declare(*trace_.input_rows[i].table, id.partition);
        tracker_.claim(*table, Source::Origin::imported);
      }
      add_input(*table, id.number, trace_.input_rows[i]);
    }
  }

  // From the last, as a step's parents come after it.
  void add_steps(std::span<Handle> made) {
    steps_.resize(trace_.steps.size());
    std::vector<Handle> parents;
    for (std::size_t place = trace_.steps.size(); place-- > 0;) {
      const Trace::Derived& step = trace_.steps[place];
      parents.clear();
      for (const auto at : step.parent_steps.of(trace_.parent_steps)) parents.push_back(steps_[at]);
      for (const auto at : step.parent_inputs.of(trace_.parent_inputs)) {
        parents.push_back(inputs_[at]);
      }
      const std::uint32_t offsets[] = {0, static_cast<std::uint32_t>(parents.size())};
      if (place < made.size()) {
        tracker_.link({parents.data(), offsets}, made.subspan(place, 1));
        continue;
      }
      const Source& view = tracker_.catalog_.declare(*matches_.at(step.view), 0);
      tracker_.step(view, &step.time, Rows(*view.stream, step.values.of(trace_.values)),
                    {parents.data(), offsets}, {&steps_[place], 1});
    }
  }

 private:
  void add_input(const Source& table, std::uint64_t number, const Trace::InputRow& row) {
    const InputId id{table.stream->index, table.partition, number};
    const std::span<const Value> values = row.values.of(trace_.values);
    bool is_new = false;
    inputs_.push_back(tracker_.ledger_.find_or_import(id, row.time, [&] {
      Pool::Writer writer(tracker_.pool_);
      Node& node = make_input(writer, table, number, Rows(*table.stream, values), 0);
      node.kind = Kind::imported;
      is_new = true;
      return handle_of(node);
    }));
    if (is_new || same_cells(node_of(inputs_.back()), *table.stream, values)) return;
    fail(Code::invalid_argument,
         "{} was imported before with other values: give each exporter its own partition",
         tracker_.catalog_.name_of(id));
  }

  Tracker& tracker_;
  const Trace& trace_;
  std::map<const Stream*, const Stream*> matches_;
  Held inputs_;
  Held steps_;
};

void Tracker::import(const Trace& trace, std::span<Handle> made) {
  ledger_.check_open();
  Importer importer(*this, trace);
  importer.check(made.size());
  if (mode_ == Mode::off) return;
  all_or_none(made, [&] {
    importer.add_inputs();
    importer.add_steps(made);
  });
}

}  // namespace hw::tracker
