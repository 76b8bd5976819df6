#include "runtime/operators/dataflow.hpp"

namespace hw::engine {
namespace {

void keep_older(std::optional<OldestInput>& oldest, const Chunk& chunk, std::size_t row) {
  const OldestInput input{chunk.id(row), chunk.time(row)};
  if (!oldest || std::tie(input.time, input.id) < std::tie(oldest->time, oldest->id)) {
    oldest = input;
  }
}

}  // namespace

Dataflow::Dataflow(std::vector<std::unique_ptr<Operator>> operators, Context& context)
    : context_(context), operators_(std::move(operators)), tables_(all_of_type<Table>()) {
  std::vector<bool> has_fresh_rows;  // by operator: those of a push, with no window on the way
  for (const auto& op : operators_) {
    const bool gets_fresh_rows =
        op->inputs().empty() || std::ranges::any_of(op->inputs(), [&](const Operator* input) {
          return has_fresh_rows[input->index()];
        });
    has_fresh_rows.push_back(gets_fresh_rows && op->passes_rows_on());
    gives_results_at_once_ |= has_fresh_rows.back() && op->is_output();
  }
  counted_.resize(context.streams.size());
  for (const Table* table : tables_) counted_[table->stream().index].table = table;
  for (const auto& op : operators_) {
    Counted& counted = counted_[op->stream().index];
    counted.last = op.get();
    for (const Operator* input : op->inputs()) {
      if (&input->stream() != &op->stream()) counted.inputs.push_back(input);
    }
  }
}

void Dataflow::begin_push(const Table& table) {
  if (!context_.has_merges || std::exchange(followed_, &table) == &table) return;
  for (const auto& op : operators_) op->follow(table);
}

void Dataflow::advance() {
  context_.has_stalled = false;
  for (const auto& op : operators_) {
    if (op->watermark() == kEndOfTime) continue;
    op->advance();
    context_.has_stalled |= op->is_stalled();
  }
  if (context_.reporter) context_.reporter->send_results();
  context_.ancestry.release_closed();
  if (context_.probe != nullptr) context_.probe->on_advance();
}

Time Dataflow::quiet_until() const {
  Time least = gives_results_at_once_ ? kNoTime : kEndOfTime;
  for (const auto& op : operators_) least = std::min(least, op->quiet_until());
  return least;
}

bool Dataflow::is_stalled() const {
  return std::any_of(operators_.begin(), operators_.end(),
                     [](const auto& op) { return op->is_stalled(); });
}

Time Dataflow::watermark() const {
  Time least = kEndOfTime;
  for (const auto& op : operators_) least = std::min(least, op->watermark());
  return least;
}

bool Dataflow::can_save() const {
  return std::all_of(operators_.begin(), operators_.end(),
                     [](const auto& op) { return op->can_save(); });
}

// Tables come first, as each partition has a store.
void Dataflow::save_operators(Saver& saver) {
  for (Table* table : tables_) table->save(saver);
  saver.stored_rows();
  for (const auto& op : operators_) {
    if (!op->inputs().empty()) op->save(saver);
  }
}

void Dataflow::save(Saver& saver) {
  save_operators(saver);
  context_.outbox.save(saver);
  saver.array<std::uint64_t>(context_.results);
  saver.array<std::uint64_t>(context_.rejected);
}

void Dataflow::load_operators(Loader& loader) {
  for (Table* table : tables_) table->load(loader);
  loader.stored_rows();
  for (const auto& op : operators_) {
    if (!op->inputs().empty()) op->load(loader);
  }
}

void Dataflow::load(Loader& loader) {
  load_operators(loader);
  context_.outbox.load(loader, context_.streams);
  for (auto* counts : {&context_.results, &context_.rejected}) {
    std::ranges::copy(loader.array<std::uint64_t>(counts->size()), counts->begin());
  }
  if (!context_.reporter) return;
  for (const Stream& stream : context_.streams) {
    for (const Reason reason : {Reason::late, Reason::future, Reason::malformed, Reason::error}) {
      context_.rejected_by_reason[stream.index][reason] =
          context_.reporter->rejections(stream, reason);
    }
  }
}

std::size_t Dataflow::bytes_held() const {
  std::size_t bytes = context_.outbox.bytes_held() + context_.ancestry.bytes_held();
  for (const auto& op : operators_) bytes += op->bytes_held();
  return bytes;
}

Stats Dataflow::counts(const Stream& stream) const {
  const auto& [inputs, last, table] = counted_[stream.index];
  Stats stats{.rows_rejected = context_.rejected[stream.index],
              .rejected = context_.rejected_by_reason[stream.index]};
  if (last == nullptr) return stats;
  for (const Operator* input : inputs) stats.rows_in += input->rows_out();
  // Results are numbered on when the query is changed.
  stats.rows_out =
      stream.kind == StreamKind::output ? context_.results[stream.index] : last->rows_out();
  stats.watermark = last->watermark();
  if (table == nullptr) return stats;
  stats.rows_in = table->rows_in();
  if (const auto* slowest = table->slowest()) stats.lagging_partition = slowest->number();
  return stats;
}

std::vector<Stats> Dataflow::stats() const {
  std::vector<Stats> all(counted_.size());
  for (const Stream& stream : context_.streams) all[stream.index] = counts(stream);
  for (const auto& op : operators_) all[op->stream().index].bytes_held += op->bytes_held();
  for (const Store& store : context_.ancestry.stores()) {
    if (store.stream != nullptr) all[store.stream->index].bytes_held += store.bytes;
  }
  return all;
}

std::optional<OldestInput> Dataflow::oldest_input(const Stream& stream) const {
  std::optional<OldestInput> oldest;
  for (const Store& store : context_.ancestry.stores()) {
    if (store.kind != Store::Kind::input || store.stream != &stream) continue;
    for (const auto& chunk : store.chunks) {
      for (std::size_t row = 0; row < chunk->size(); ++row) {
        if (chunk->holds[row] != 0) keep_older(oldest, *chunk, row);
      }
    }
  }
  Buffer<Ref> holds;
  for (const auto& op : operators_) {
    if (&op->stream() == &stream) op->list_holds(holds);
  }
  // A few at a time, since a walk takes memory for all that it finds.
  for (std::size_t first = 0; first < holds.size(); first += kBatchRows) {
    const Refs some = Refs(holds).subspan(first, std::min(kBatchRows, holds.size() - first));
    for (const Ref ref : context_.walk.find(some)) {
      const auto [chunk, row] = context_.ancestry.locate(ref);
      if (chunk->store.kind == Store::Kind::input) keep_older(oldest, *chunk, row);
    }
  }
  return oldest;
}

std::string Dataflow::describe_memory() const {
  const Operator& largest = **std::max_element(
      operators_.begin(), operators_.end(),
      [](const auto& a, const auto& b) { return a->bytes_held() < b->bytes_held(); });
  std::string text =
      fmt::format("{} holds the most, for {}", largest.stream().name, largest.what_it_holds());
  const Table* lagging = nullptr;
  Time furthest = kNoTime;
  for (const Table* table : tables_) {
    if (table->is_lookup() || table->watermark() == kEndOfTime) continue;
    if (lagging == nullptr || table->watermark() < lagging->watermark()) lagging = table;
    furthest = std::max(furthest, table->furthest());
  }
  if (lagging != nullptr && lagging->watermark() < furthest) {
    const Table::Partition* slowest = lagging->slowest();
    text += fmt::format(
        ". {}table {} is holding time back {}; give it rows, or advance, idle or close it (see "
        "idle_timeout)",
        slowest != nullptr ? fmt::format("Partition {} of ", slowest->number()) : "The ",
        lagging->stream().name,
        lagging->watermark() == kNoTime ? "from the start"
                                        : "at " + format_time(lagging->watermark()));
  }
  return text;
}

}  // namespace hw::engine
