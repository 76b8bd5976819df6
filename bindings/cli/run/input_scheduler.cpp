#include "bindings/cli/run/input_scheduler.hpp"

#include <algorithm>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/interrupt.hpp"

namespace hw::cli {
namespace {

using headwater::Duration;
using State = Input::State;

bool is_lookup(const Partition& partition) { return partition.time_column == Table::kNoTime; }

}  // namespace

Duration sooner(Duration a, Duration b) {
  return a.count() < 0 || b.count() < 0 ? std::max(a, b) : std::min(a, b);
}

InputScheduler::InputScheduler(headwater::Pipeline& pipeline, std::deque<Partition>& partitions,
                               Delivery& delivery, bool has_rivals)
    : pipeline_(pipeline),
      delivery_(delivery),
      has_rivals_(has_rivals),
      now_(Clock::now()),
      last_tick_(now_) {
  for (const bool lookups : {true, false}) {
    for (Partition& partition : partitions) {
      if (is_lookup(partition) != lookups || partition.has_ended) continue;
      open_.push_back({.partition = &partition, .last_busy = now_});
    }
  }
}

void InputScheduler::add(Partition& partition) {
  // It is the furthest behind, but lookup tables come first.
  const auto place = std::ranges::find_if(
      open_, [](const OpenInput& entry) { return !is_lookup(*entry.partition); });
  open_.insert(place, {.partition = &partition, .last_busy = now_});
}

bool InputScheduler::run() {
  while (!open_.empty()) {
    if (interrupted() != 0 || is_done()) return false;
    if (!turn()) wait();
  }
  if (has_kept_open_) return false;
  pipeline_.finish();
  delivery_.deliver(nullptr);
  return true;
}

bool InputScheduler::turn(bool may_read) {
  now_ = Clock::now();
  for (OpenInput& entry : open_) {
    // Being held up is not idleness, but it does not end it either.
    const bool has_nothing = !may_read && entry.answer != State::busy &&
                             !is_readable(entry.partition->input->descriptor());
    entry.state = has_nothing ? entry.answer : State::busy;
  }
  if (!may_read || open_.empty() || !step()) return false;
  if (now_ - last_tick_ >= kTick && !open_.empty() && interrupted() == 0) tick();
  return true;
}

bool InputScheduler::is_loading() const {
  return !open_.empty() && is_lookup(*open_.front().partition);
}

std::optional<std::int64_t> InputScheduler::position() const {
  std::optional<std::int64_t> least;
  for (const OpenInput& entry : open_) {
    if (!entry.is_quiet) least = std::min(least.value_or(entry.reached), entry.reached);
  }
  return least;
}

// Serves the first input that has something. Returns false if none has.
bool InputScheduler::step() {
  const bool loading = is_loading();
  bool files_held = false;
  for (auto entry = open_.begin(); entry != open_.end(); ++entry) {
    Partition& partition = *entry->partition;
    if (loading && !is_lookup(partition)) break;
    if (files_held && partition.input->descriptor() < 0) continue;

    partition.batch.clear();
    const std::uint64_t rotations = partition.input->rotations();
    entry->state = entry->answer = partition.input->read(partition.batch);
    if (partition.input->rotations() != rotations) {
      partition.bookmark = partition.input->bookmark(partition.batch);
      on_rotation();
    }
    // Ctrl-C stops the writer of a pipe too, and then neither its end nor its last row is real.
    if (interrupted() != 0) return true;
    partition.bookmark = partition.input->bookmark(partition.batch);
    if (entry->state == State::waiting || entry->state == State::gathering) {
      entry->is_quiet = !holds_files_back(*entry);
      files_held |= !entry->is_quiet;
      continue;
    }
    if (entry->state == State::busy) {
      entry->last_busy = now_;
      entry->is_quiet = false;
      push(*entry);
      const auto place = std::find_if(entry + 1, open_.end(), [&](const OpenInput& other) {
        return loading || other.reached > entry->reached;
      });
      std::rotate(entry, entry + 1, place);
    } else {
      close(entry);
    }
    return true;
  }
  return false;
}

// Files that are ahead wait for a pipe that is only catching its breath, but not for a quiet one.
bool InputScheduler::holds_files_back(const OpenInput& entry) const {
  return now_ - entry.last_busy < kTick;
}

void InputScheduler::push(OpenInput& entry) {
  Partition& partition = *entry.partition;
  RowBatch& batch = partition.batch;
  const auto accepted = [&] { return pipeline_.stat(partition.table, HEADWATER_ROWS_OUT); };
  const auto offered = [&] { return pipeline_.stat(partition.table, HEADWATER_ROWS_IN); };
  const bool racing = (has_rivals_ || open_.size() > 1) && !is_lookup(partition) && !batch.empty();
  const std::int64_t accepted_before = racing ? accepted() : 0;
  const std::int64_t offered_before = racing ? offered() : 0;

  const std::shared_ptr<const void> cells = batch.share_cells();
  bool stuck = false;
  for (std::size_t row = 0; row < batch.size();) {
    const std::size_t taken = cells ? pipeline_.push_batch(partition.source, batch.from(row), cells)
                                    : pipeline_.push_batch(partition.source, batch.from(row));
    delivery_.deliver(&partition);
    if (taken == 0 && stuck) fail("the pipeline takes no more rows within --memory-limit");
    stuck = taken == 0;
    row += taken;
  }
  if (const auto& malformed = batch.malformed()) {
    pipeline_.push_malformed(partition.source, malformed->problem.message, malformed->number);
    delivery_.deliver(&partition);
  }

  // A rejected row may lie far in the future, and would leave its input waiting for the others.
  // Nothing is known yet of rows that wait for a resumed pipeline to come to them.
  if (racing && partition.time_column == Table::kGeneratedTime) {
    entry.reached = std::max(entry.reached, pipeline_.stat(partition.table, HEADWATER_WATERMARK));
  } else if (racing && (accepted() > accepted_before || offered() == offered_before)) {
    const std::int64_t* times = batch.column(partition.time_column).integers();
    const bool all = accepted() - accepted_before == static_cast<std::int64_t>(batch.size());
    entry.reached = std::max(entry.reached, all ? times[batch.size() - 1]
                                                : *std::min_element(times, times + batch.size()));
  }
}

void InputScheduler::close(std::vector<OpenInput>::iterator entry) {
  if (open_.size() == 1) before_end();
  if (keeps_open && !is_lookup(*entry->partition)) {
    has_kept_open_ = true;
  } else {
    pipeline_.close_source(entry->partition->source);
    entry->partition->has_ended = true;
  }
  open_.erase(entry);
  delivery_.deliver(nullptr);
}

Duration InputScheduler::tick() {
  last_tick_ = now_;
  // Only an input that was asked, and had nothing, is idle.
  for (const OpenInput& entry : open_) {
    if (entry.state == State::waiting) continue;
    RowBatch& batch = entry.partition->batch;
    (void)pipeline_.push_batch(entry.partition->source, batch.from(batch.size()));
  }
  const Duration next = pipeline_.poll();
  delivery_.deliver(nullptr);
  delivery_.flush();
  return sooner(next, on_tick());
}

void InputScheduler::wait() {
  Duration timeout = tick();
  std::vector<int> descriptors;
  const bool loading = is_loading();
  for (const OpenInput& entry : open_) {
    if (entry.state != State::busy) {
      descriptors.push_back(entry.partition->input->descriptor());
    } else if (!loading) {
      timeout = sooner(timeout, kTick);
    }
  }
  wait_for(descriptors, timeout);
}

}  // namespace hw::cli
