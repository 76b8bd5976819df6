#include "runtime/pipeline/pipeline.hpp"

#include "runtime/recovery/checkpoint_file.hpp"

namespace hw::engine {
namespace {

using Kind = Call::Kind;
using State = Table::Partition::State;

constexpr std::uint32_t kNoTable = kMaxStreams;

void require_in_range(Time time, std::string_view name) {
  if (time >= kEarliestTime && time <= kLatestTime) return;
  fail(Code::invalid_argument, "{} is {} microseconds, which is not in the years 1 to 9999", name,
       time);
}

// How many rows come before the first whose number is that of an earlier one.
std::size_t count_before_repeat(std::span<const std::uint64_t> numbers) {
  if (std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end()) {
    return numbers.size();
  }
  LiveSet seen;
  const auto repeats = [&](std::uint64_t number) { return seen.add({number, 1}) == 0; };
  return std::ranges::find_if(numbers, repeats) - numbers.begin();
}

}  // namespace

Pipeline::Pipeline(sql::QueryText query, plan::Plan plan, const Settings& settings)
    : executor_(std::move(plan), settings), explainer_(executor_.context().ancestry, nullptr) {
  executor_.history.query = std::move(query);
}

const Stream& Pipeline::stream(std::string_view name) const {
  for (const Stream& stream : plan().streams) {
    if (stream.name == name) return stream;
  }
  fail(Code::not_found, "the query has no table or view named '{}'", name);
}

Table& Pipeline::table(std::string_view name) const {
  std::string names;
  for (Table* table : executor_.dataflow().tables()) {
    if (table->stream().name == name) return *table;
    names += (names.empty() ? "" : ", ") + table->stream().name;
  }
  fail(Code::not_found, "the query has no table named '{}': it has {}", name, names);
}

const Dataflow& Pipeline::dataflow() {
  flush_staged();
  return executor_.dataflow();
}

std::uint32_t Pipeline::open_source(std::string_view name, std::uint32_t partition) {
  flush_staged();
  Source& source = executor_.source_for(table(name), partition);
  if (source.is_handed_out) {
    fail(Code::out_of_order, "partition {} of {} was opened before", partition, name);
  }
  if (!recovery_ && source.partition == nullptr)
    executor_.perform(source.call(Kind::open), &source);
  source.is_handed_out = true;
  // From 1, so that a source that was never set is an error.
  std::uint32_t handle = 1;
  while (&executor_.sources()[handle - 1] != &source) ++handle;
  return handle;
}

Source& Pipeline::find(std::uint32_t source) {
  if (source == last_handle_ && source != 0) return *last_source_;
  std::deque<Source>& sources = executor_.sources();
  if (source == 0 || source > sources.size() || !sources[source - 1].is_handed_out) {
    fail(Code::invalid_argument, "{} is not a source of this pipeline", source);
  }
  last_handle_ = source;
  return *(last_source_ = &sources[source - 1]);
}

Source& Pipeline::find_open(std::uint32_t source) {
  Source& found = find(source);
  if (found.was_closed_by_caller) {
    fail(Code::out_of_order, "partition {} of {} is closed", found.number,
         found.table->stream().name);
  }
  return found;
}

bool Pipeline::catch_up() {
  if (recovery_ && recovery_->catch_up()) recovery_.reset();
  return !recovery_;
}

void Pipeline::submit(const Call& call, Source* source, const Payload& payload) {
  flush_staged();
  if (catch_up()) return executor_.perform(call, source, payload);
  recovery_->defer(call, payload);
  catch_up();
}

std::size_t Pipeline::submit_rows(Source& source, const Payload& rows, std::size_t first,
                                  std::size_t end, Time now) {
  MemoryLimit& memory = executor_.memory();
  std::size_t count = end - first;
  while (count > 1 && variable_bytes(rows.columns, first, count) > memory.allowed_text_bytes()) {
    count /= 2;
  }
  const std::uint64_t* numbers = rows.numbers == nullptr ? nullptr : rows.numbers + first;
  // A repeat goes with the next rows, when it is known whether the first is still held.
  if (numbers != nullptr && has_provenance()) count = count_before_repeat({numbers, count});
  pushed_columns_.clear();
  for (const ColumnView& column : rows.columns) pushed_columns_.push_back(column.from(first));
  // A piece of a batch is copied: it would keep the whole alive, and be charged for a part.
  const BatchOwner* owner = count == end ? rows.owner : nullptr;
  submit(source.call(Kind::push, count, now), &source, {pushed_columns_, numbers, {}, owner});
  memory.count(count, variable_bytes(pushed_columns_, 0, count));
  return count;
}

void Pipeline::wake(Source& source) {
  if (source.partition->state == State::idle) executor_.log(source.call(Kind::wake));
  Table::wake(*source.partition);
}

void Pipeline::push(std::uint32_t source, const Payload& rows, std::size_t count,
                    std::size_t& taken) {
  flush_staged();
  const bool is_live = catch_up();
  Source& into = count == 0 ? find(source) : find_open(source);
  if (is_live && !into.is_closed()) wake(into);
  if (count > 0) executor_.require_lookups_loaded(*into.table);
  MemoryLimit& memory = executor_.memory();
  while (taken < count && memory.has_room()) {
    const std::size_t end = std::min(count, taken + memory.allowed_rows());
    Payload some = rows;
    if (end < count) some.owner = nullptr;
    taken += submit_rows(into, some, taken, end, executor_.clock().wall());
  }
}

bool Pipeline::stage(std::uint32_t source, std::span<const Value> row,
                     const std::uint64_t* number) {
  if (recovery_) return false;
  Source& into = find_open(source);
  if (staged_.add(into, row, number)) return true;
  flush_staged();
  if (into.is_closed() || into.partition->state == State::idle) return false;
  executor_.require_lookups_loaded(*into.table);
  return executor_.memory().has_room() && staged_.add_first(into, row, number);
}

void Pipeline::flush_staged() {
  staged_.take([&](Source& source, Views columns, std::size_t count, const std::uint64_t* numbers,
                   Time now) {
    for (std::size_t done = 0; done < count;) {
      done += submit_rows(source, {columns, numbers}, done, count, now);
    }
  });
}

void Pipeline::push_malformed(std::uint32_t source, const std::uint64_t* number,
                              std::string_view message) {
  Source& into = find_open(source);
  const Context& context = executor_.context();
  const std::size_t limit = context.settings.memory_limit;
  if (limit != 0 && !recovery_ && context.outbox.rejection_bytes() >= limit) {
    fail(Code::limit, "memory_limit of {} bytes reached: pull the rejections first", limit);
  }
  submit(into.call(Kind::malformed, 1), &into, {{}, number, message});
}

void Pipeline::advance(std::uint32_t source, Time watermark) {
  Source& moved = find_open(source);
  require_in_range(watermark, "the watermark");
  if (moved.table->is_lookup()) {
    fail(Code::invalid_argument, "lookup table {} has no watermark", moved.table->stream().name);
  }
  submit(moved.call(Kind::advance, 0, watermark), &moved);
}

void Pipeline::idle(std::uint32_t source) {
  Source& idled = find_open(source);
  submit(idled.call(Kind::idle), &idled);
}

void Pipeline::close(std::uint32_t source) {
  Source& closed = find(source);
  submit(closed.call(Kind::close), &closed);
  closed.was_closed_by_caller = true;
}

void Pipeline::finish() {
  submit({Kind::finish, kNoTable}, nullptr);
  for (Source& source : executor_.sources()) source.was_closed_by_caller = true;
}

std::optional<Duration> Pipeline::poll() {
  flush_staged();
  return catch_up() ? executor_.poll() : std::nullopt;
}

void Pipeline::set_clock(Time now) {
  require_in_range(now, "the clock");
  flush_staged();
  executor_.clock().set(now);
}

const Results* Pipeline::pull() {
  if (!staged_.are_quiet()) flush_staged();
  const bool is_live = catch_up();
  Outbox& outbox = executor_.context().outbox;
  executor_.change([&] { outbox.drop_pulled(); });
  // Only a limit makes operators wait.
  const bool may_wait = is_live && executor_.context().pull_limit != 0;
  while (may_wait && !outbox.has_results() && executor_.dataflow().is_stalled()) {
    executor_.perform({Kind::tick});
  }
  if (is_live && outbox.has_results()) executor_.perform({Kind::pull});
  return outbox.pulled();
}

std::vector<Rejection> Pipeline::pull_rejections() {
  flush_staged();
  Outbox& outbox = executor_.context().outbox;
  if (!outbox.has_rejections() || !catch_up()) return {};
  executor_.log({Kind::pull_rejections});
  return outbox.pull_rejections();
}

void Pipeline::explain(std::size_t first_row, std::size_t count, Explanations& into) {
  constexpr std::size_t kAncestorsAtOnce = std::size_t{1} << 15;
  const Results* results = executor_.context().outbox.pulled();
  results->lend(first_row, explained_columns_, into);
  explainer_.explain(Refs(results->refs).subspan(first_row, count), kAncestorsAtOnce, into);
}

std::optional<Buffer<char>> Pipeline::save(std::string_view positions) {
  flush_staged();
  if (!catch_up() || !executor_.dataflow().can_save()) return std::nullopt;
  return save_checkpoint(executor_, positions);
}

std::string Pipeline::restore(std::string_view checkpoint) {
  if (!executor_.is_fresh())
    fail(Code::out_of_order, "only a pipeline that is new can be restored");
  std::string positions = load_checkpoint(executor_, checkpoint);
  recovery_.emplace(executor_, lost_);
  return positions;
}

std::uint64_t Pipeline::skip(std::uint32_t source) {
  flush_staged();
  const Source& skipped = find(source);
  const std::uint64_t own = skipped.partition == nullptr ? 0 : skipped.partition->last_number;
  const std::uint64_t last_number = recovery_ ? recovery_->last_number(skipped).value_or(own) : own;
  lost_.add(skipped);
  return last_number;
}

}  // namespace hw::engine
