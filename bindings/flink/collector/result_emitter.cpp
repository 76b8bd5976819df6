#include "bindings/flink/collector/result_emitter.hpp"

#include <algorithm>

namespace hw::flink {
namespace {

using headwater::Handle;
using headwater::Time;

constexpr int kDeepest = 500;
constexpr std::size_t kMostWaiting = 1024;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

std::string_view word_for(Promise promise) {
  constexpr std::string_view kWords[] = {"exact", "superset", "partial"};
  return kWords[static_cast<std::size_t>(promise)];
}

void check_depth(int depth) {
  if (depth > kDeepest) throw MalformedNodes("steps lie too deep");
}

// For a row without a timestamp, as Flink SQL's are.
std::optional<Time> latest_time(std::string_view nodes, int depth) {
  check_depth(depth);
  std::optional<Time> latest;
  while (!nodes.empty()) {
    const Overloaded time_of_node{
        [](const InputNode& input) { return input.time; },
        [&](const StepNode& step) {
          return step.time ? step.time : latest_time(step.parents, depth + 1);
        },
        [](const CaveatNode&) { return std::optional<Time>(); },
        [&](const GroupNode& group) { return latest_time(group.nodes, depth + 1); }};
    latest = std::max(latest, std::visit(time_of_node, take_node(nodes)));
  }
  return latest;
}

Time time_of_step(const StepNode& step, Time otherwise) {
  return step.time ? *step.time : latest_time(step.parents, 0).value_or(otherwise);
}

}  // namespace

ResultEmitter::ResultEmitter(headwater::Tracker& tracker, JobStreams& streams, LiveInputs& live,
                             std::uint32_t output, std::uint64_t round)
    : tracker_(tracker), streams_(streams), live_(live), output_(output), round_(round) {}

void ResultEmitter::emit(std::string_view results, Time clock) {
  while (!results.empty()) {
    const Node node = take_node(results);
    const auto* result = std::get_if<StepNode>(&node);
    if (result == nullptr || result->stream != output_) throw MalformedNodes("a result is astray");
    add_result(*result, clock);
    if (times_.size() == kMostWaiting) flush();
  }
  flush();
}

void ResultEmitter::add_result(const StepNode& result, Time clock) {
  promise_ = Promise::exact;
  const Time time = time_of_step(result, clock);
  Handles parents;
  add_parents(result.parents, time, 0, parents);
  steps_.clear();
  caveats_.clear();

  const std::vector<headwater_type>& types = streams_.find(output_)->types;
  row_.clear();
  read_cells(result.cells, types, row_);
  row_.emplace_back(word_for(promise_));
  if (columns_.empty()) {
    for (const headwater_type type : types) columns_.emplace_back(type);
    columns_.emplace_back(HEADWATER_TEXT);
  }
  for (std::size_t i = 0; i < row_.size(); ++i) columns_[i].add(row_[i]);
  times_.push_back(time.time_since_epoch().count());
  ancestries_.push_back(tracker_.derive(parents));
}

void ResultEmitter::add_parents(std::string_view nodes, Time time, int depth, Handles& parents) {
  check_depth(depth);
  const Overloaded add{
      [&](const InputNode& input) { parents.push_back(input_handle(input, time)); },
      [&](const StepNode& step) { parents.push_back(step_handle(step, time, depth)); },
      [&](const CaveatNode& caveat) { parents.push_back(caveat_handle(caveat, time)); },
      [&](const GroupNode& group) { add_parents(group.nodes, time, depth + 1, parents); }};
  while (!nodes.empty()) std::visit(add, take_node(nodes));
}

Handle ResultEmitter::input_handle(const InputNode& input, Time time) {
  const JobStream* table = streams_.find(input.key.stream);
  if (table == nullptr) return unknown_stream(time);
  LiveInputs::Input& live = live_[input.key];
  live.last_round = std::max(live.last_round, round_);
  const std::uint64_t hash = checksum(input.cells);
  if (live.handle && live.cells_hash == hash) return live.handle;

  // An id can come again with other cells, as from a Kafka topic that was made anew. The old input
  // then expires, after the results that cite it.
  const bool is_reused = static_cast<bool>(live.handle);
  if (is_reused) flush();
  live.handle = {};
  row_.clear();
  read_cells(input.cells, table->types, row_);
  row_.emplace_back(input.time.value_or(time));
  try {
    live.handle = tracker_.input(streams_.source(tracker_, input.key.stream, input.key.partition),
                                 row_, input.key.number);
  } catch (const headwater::Error& error) {
    if (!is_reused || error.code() != HEADWATER_INVALID_ARGUMENT) throw;
    return caveat_handle({Promise::partial, table->name, "two of its records had one id"}, time);
  }
  live.cells_hash = hash;
  return live.handle;
}

Handle ResultEmitter::step_handle(const StepNode& step, Time time, int depth) {
  if (const auto found = steps_.find(step.id); found != steps_.end()) return found->second;
  time = time_of_step(step, time);
  Handles parents;
  add_parents(step.parents, time, depth + 1, parents);
  const JobStream* view = streams_.find(step.stream);
  if (view == nullptr) return tracker_.derive(parents);
  row_.clear();
  read_cells(step.cells, view->types, row_);
  return steps_[step.id] =
             tracker_.derive(streams_.source(tracker_, step.stream, 0), time, row_, parents);
}

Handle ResultEmitter::caveat_handle(const CaveatNode& caveat, Time time) {
  promise_ = std::max(promise_, caveat.promise);
  Handle& handle = caveats_[{caveat.operator_name, caveat.reason}];
  if (handle) return handle;
  const headwater::Source view = tracker_.view(
      "_caveat",
      {{"ancestry", HEADWATER_TEXT}, {"operator", HEADWATER_TEXT}, {"reason", HEADWATER_TEXT}});
  return handle = tracker_.derive(
             view, time, {word_for(caveat.promise), caveat.operator_name, caveat.reason}, {});
}

Handle ResultEmitter::unknown_stream(Time time) {
  return caveat_handle({Promise::partial, "a source of an earlier job",
                        "this journal does not know the columns of its records"},
                       time);
}

void ResultEmitter::flush() {
  if (times_.empty()) return;
  std::vector<headwater_column> columns;
  columns.reserve(columns_.size());
  for (const headwater::ColumnBuilder& column : columns_) columns.push_back(column.column());
  const headwater_batch batch{times_.size(), columns.size(), columns.data(), nullptr};
  headwater::check(headwater_tracker_emit_batch(
      tracker_.get(), streams_.source(tracker_, output_, 0), times_.data(), &batch,
      headwater::Handles(ancestries_).data(), nullptr, nullptr, nullptr));
  columns_.clear();
  times_.clear();
  ancestries_.clear();
}

}  // namespace hw::flink
