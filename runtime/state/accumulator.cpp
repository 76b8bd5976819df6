#include "runtime/state/accumulator.hpp"

#include <optional>

#include "runtime/state/chains.hpp"
#include "runtime/state/key_table.hpp"

namespace hw::engine {
namespace {

// Keeps each group's arguments until its window closes, for DISTINCT, for holistic aggregates and
// for the program's own.
class BufferingAccumulator final : public Accumulator {
 public:
  BufferingAccumulator(const plan::Aggregate& aggregate, std::span<const Type> arguments)
      : aggregate_(aggregate), values_(arguments) {
    if (!aggregate.distinct) return;
    std::vector<Type> key(arguments.begin(), arguments.end());
    key.push_back(Type::bigint);
    seen_.emplace(key);
  }

  void resize(std::size_t groups) override { chains_.resize(groups); }

  void clear() override {
    values_.clear();
    times_.clear();
    chains_.clear();
    if (seen_) seen_->clear();
  }

  std::size_t bytes_held() const override {
    return sizeof(*this) + values_.bytes_held() + times_.bytes_held() + chains_.bytes_held() +
           (seen_ ? seen_->bytes_held() : 0);
  }

  void add(Views arguments, const Time* times, Selection rows, Selection groups) override {
    Buffer<std::uint32_t> new_rows;
    Buffer<std::uint32_t> new_groups;
    if (seen_) {
      drop_seen(arguments, rows, groups, new_rows, new_groups);
      rows = new_rows;
      groups = new_groups;
    }
    values_.append(arguments, rows);
    append(times_, times, rows);
    chains_.add(groups);
  }

  void merge(const Accumulator& later, Selection from, Selection to) override {
    const auto& theirs = static_cast<const BufferingAccumulator&>(later);
    Buffer<std::uint32_t> items;
    Buffer<std::uint32_t> groups;
    for (std::size_t i = 0; i < from.size(); ++i) {
      theirs.items_of(from[i], items);
      groups.resize(items.size(), to[i]);
    }
    add(theirs.values_.views(), theirs.times_.data(), items, groups);
  }

  void finish(Selection groups, Column& into, Failures& failures) override {
    if (aggregate_.function) return call_function(groups, into, failures);
    if (aggregate_.builtin->holistic != nullptr) return call_holistic(groups, into, failures);
    Buffer<std::uint32_t> items;
    Buffer<std::uint32_t> indices;
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
      items_of(groups[i], items);
      indices.resize(items.size(), i);
    }
    const auto fold = aggregate_.builtin->make_accumulator(values_.types());
    fold->resize(groups.size());
    fold->add(values_.views(), times_.data(), items, indices);
    fold->finish(first_rows(groups.size()), into, failures);
  }

  void save(Saver& saver) override {
    saver.array<Time>(times_);
    saver.columns(values_.views(), times_.size());
    saver.array<std::uint32_t>(chains_.groups());
  }

  void load(Loader& loader, std::size_t groups) override {
    const auto times = loader.times();
    const std::vector<ColumnView> values = loader.columns(values_.types(), times.size());
    add(values, times.data(), all_rows(times.size()), loader.indices(times.size(), groups));
  }

 private:
  void items_of(std::uint32_t group, Buffer<std::uint32_t>& items) const {
    chains_.collect(group, items, [](std::uint32_t item) { return item; });
  }

  // Selects the rows whose arguments their group has not seen before.
  void drop_seen(Views arguments, Selection rows, Selection groups, Buffer<std::uint32_t>& new_rows,
                 Buffer<std::uint32_t>& new_groups) {
    Columns gathered(values_.types());
    gathered.append(arguments, rows);
    const std::vector<std::int64_t> wide_groups(groups.begin(), groups.end());
    const Views views = gathered.views();
    std::vector<ColumnView> key(views.begin(), views.end());
    key.push_back({Type::bigint, wide_groups.data()});

    Buffer<std::uint32_t> ids;
    std::size_t next_new = seen_->size();
    seen_->intern(key, all_rows(rows.size()), ids);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (ids[i] != next_new) continue;
      ++next_new;
      new_rows.push_back(rows[i]);
      new_groups.push_back(groups[i]);
    }
  }

  void call_holistic(Selection groups, Column& into, Failures& failures) const {
    Buffer<std::uint32_t> items;
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
      items.clear();
      items_of(groups[i], items);
      const char* problem = aggregate_.builtin->holistic(
          {values_.views(), times_.data(), items, aggregate_.order, aggregate_.fraction}, into);
      if (problem != nullptr) failures.push_back({i, problem});
    }
  }

  // Calls the program's aggregate once for each group, with its rows in order of time.
  void call_function(Selection groups, Column& into, Failures& failures) const {
    Buffer<std::uint32_t> items;
    Columns arguments(values_.types());
    Column result(into.type());
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
      items.clear();
      items_of(groups[i], items);
      std::stable_sort(items.begin(), items.end(),
                       [&](auto a, auto b) { return times_[a] < times_[b]; });
      arguments.clear();
      arguments.append(values_.views(), items);
      result.clear();
      auto failure = aggregate_.function->call(arguments.views(), items.size(), result);
      into.append(failure ? Value{} : result.view().value(0));
      if (failure) failures.push_back({i, std::move(*failure)});
    }
  }

  const plan::Aggregate& aggregate_;
  Columns values_;
  Buffer<Time> times_;
  Chains chains_;
  std::optional<KeyTable> seen_;  // for DISTINCT: each pair of arguments and group
};

}  // namespace

std::unique_ptr<Accumulator> make_accumulator(const plan::Aggregate& aggregate,
                                              std::span<const Type> arguments) {
  if (!aggregate.is_holistic()) return aggregate.builtin->make_accumulator(arguments);
  return std::make_unique<BufferingAccumulator>(aggregate, arguments);
}

}  // namespace hw::engine
