#include "forward/wire/result_encoder.hpp"

namespace hw {
namespace {

constexpr std::size_t kResultWords = 10;  // the Event, the Result, and a message's first words
constexpr std::size_t kRowWords = 8;  // a Derived, its two tags, and half a word of parent steps
constexpr std::size_t kValueWords = 3;

// All the inputs of one result, or those at some positions among them.
class InputList {
 public:
  InputList(const Explanations& all, std::size_t result)
      : all_(all), start_(all.inputs.start(result)), size_(all.inputs.of(result).size()) {}
  InputList(const Explanations& all, std::size_t result, Selection positions)
      : all_(all),
        start_(all.inputs.start(result)),
        size_(positions.size()),
        positions_(positions.data()) {}

  std::size_t words() const {
    std::size_t words = 0;
    for_each_group([&](std::size_t first, std::size_t end) {
      words += kIdsWords;
      for_each_range(first, end, [&](StridedRange) { words += kRangeWords; });
    });
    return words;
  }

  unsigned groups() const {
    unsigned count = 0;
    for_each_group([&](std::size_t, std::size_t) { ++count; });
    return count;
  }

  void write(capnp::List<wire::Ids>::Builder to, std::vector<StridedRange>& ranges) const {
    unsigned group = 0;
    for_each_group([&](std::size_t first, std::size_t end) {
      ranges.clear();
      for_each_range(first, end, [&](StridedRange range) { ranges.push_back(range); });
      write_ids(all_.partitions[partition_at(all_, at(first))], ranges, to[group++]);
    });
  }

 private:
  std::size_t at(std::size_t i) const { return start_ + (positions_ ? positions_[i] : i); }

  template <class Visit>
  void for_each_group(Visit visit) const {
    for (std::size_t first = 0, end = 0; first < size_; first = end) {
      const std::uint32_t partition = partition_at(all_, at(first));
      end = partition_at(all_, at(size_ - 1)) == partition ? size_ : first + 1;
      while (end < size_ && partition_at(all_, at(end)) == partition) ++end;
      visit(first, end);
    }
  }

  template <class Visit>
  void for_each_range(std::size_t first, std::size_t end, Visit visit) const {
    for_each_strided(
        first, end, [&](std::size_t i) { return all_.inputs.items[at(i)]; }, visit);
  }

  const Explanations& all_;
  std::size_t start_;
  std::size_t size_;
  const std::uint32_t* positions_ = nullptr;
};

std::size_t row_words(Views columns, std::size_t row) {
  std::size_t words = kRowWords + kValueWords * columns.size();
  for (const ColumnView& column : columns) {
    if (!has_offsets(column.type)) continue;
    words += (column.at<std::string_view>(row).size() + kWordBytes - 1) / kWordBytes;
  }
  return words;
}

void write_value(const Value& value, wire::Value::Builder to) {
  switch (value.type) {
    case Type::null:
      return;
    case Type::boolean:
      return to.setBoolean(value.integer != 0);
    case Type::bigint:
    case Type::timestamp:
      return to.setInteger(value.integer);
    case Type::real:
      return to.setDouble(value.real);
    case Type::text:
    case Type::bytes:
    case Type::decimal:
      return to.setBytes(data_of(value.bytes));
  }
}

void write_row(const Stream& view, Time time, Views columns, std::size_t row,
               wire::Derived::Builder to) {
  to.setView(view.index);
  to.setTime(time);
  auto values = to.initValues(columns.size());
  for (unsigned i = 0; i < columns.size(); ++i) write_value(columns[i].value(row), values[i]);
}

}  // namespace

void ResultSizer::open(const Explanations& results) {
  all_ = &results;
  next_ = 0;
  steps_.open(results);
}

ResultSizer::Size ResultSizer::next(std::size_t roughly) {
  const Explanations& all = *all_;
  const std::size_t result = next_++;
  const Selection steps = steps_of(all, result);
  std::size_t words = kResultWords + row_words(all.columns, result);
  for (const std::uint32_t index : steps) {
    StepCursor::View& view = steps_[index];
    words += row_words(view.columns, view.next_row++);
  }

  const std::size_t first_list = steps.empty() ? 0 : first_parent_list(all, result);
  const std::size_t end_list = steps.empty() ? 0 : first_parent_list(all, result + 1);
  const auto count = [&](const auto& lists) {
    return std::size_t{lists.start(end_list)} - lists.start(first_list);
  };
  const std::size_t edges = all.inputs.of(result).size();
  if (std::max(edges, count(all.parent_steps) + count(all.parent_inputs)) > kMaxResultLinks) {
    return {kMostWords + 1, true};
  }
  words += count(all.parent_steps) / 2;

  const std::size_t ids = edges + count(all.parent_inputs);
  const std::size_t groups = std::min(ids, (1 + end_list - first_list) * all.partitions.size());
  const std::size_t rough = words + kIdsWords * groups + kRangeWords * ids;
  if (rough <= roughly) return {rough, false};
  words += InputList(all, result).words();
  for (std::size_t list = first_list; list < end_list; ++list) {
    words += InputList(all, result, all.parent_inputs.of(list)).words();
  }
  return {words, true};
}

void ResultEncoder::open(const Explanations& results) {
  all_ = &results;
  next_ = 0;
  steps_.open(results);
}

void ResultEncoder::write_next(wire::Event::Builder event) {
  const Explanations& all = *all_;
  const std::size_t result = next_++;
  auto to = event.initResult();
  to.setNumber(all.numbers[result]);
  const InputList edges(all, result);
  edges.write(to.initInputs(edges.groups()), ranges_);
  auto row = to.initRow();
  write_row(*all.view, all.times[result], all.columns, result, row);
  const Selection views = steps_of(all, result);
  if (views.empty()) return;

  std::size_t list = first_parent_list(all, result);
  const auto write_parents = [&](wire::Derived::Builder child) {
    const Selection steps = all.parent_steps.of(list);
    if (!steps.empty()) child.setParentSteps(kj::arrayPtr(steps.data(), steps.size()));
    const Selection positions = all.parent_inputs.of(list++);
    if (positions.empty()) return;
    const InputList inputs(all, result, positions);
    inputs.write(child.initParentInputs(inputs.groups()), ranges_);
  };
  write_parents(row);
  auto steps = to.initSteps(views.size());
  const Time* times = all.step_times.data() + all.steps.start(result);
  for (unsigned i = 0; i < views.size(); ++i) {
    StepCursor::View& view = steps_[views[i]];
    write_row(*view.stream, times[i], view.columns, view.next_row++, steps[i]);
    write_parents(steps[i]);
  }
}

}  // namespace hw
