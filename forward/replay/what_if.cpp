#include "forward/replay/what_if.hpp"

#include "runtime/base/format.hpp"
#include "runtime/change/reach.hpp"
#include "runtime/results/packed_row.hpp"

namespace hw {

using namespace engine;

WhatIf::WhatIf(Recording recording, const sql::QueryText& text, const UserFunctions& functions,
               TimeRange wanted)
    : recording_(std::move(recording)),
      replay_(recording_, functions, true),
      query_(text, functions),
      wanted_(wanted) {
  recording_.require_parts();
  start_at(choose_start());
}

// The last part from which the new query's results are right at the first time that is wanted.
std::size_t WhatIf::choose_start() {
  const std::vector<RecordedStretch> stretches = recording_.stretches();
  const auto found =
      std::find_if(stretches.rbegin(), stretches.rend(), [&](RecordedStretch stretch) {
        return wanted_.first == kNoTime
                   ? recording_.parts[stretch.first].latest_before <= wanted_.last
                   : recording_.parts[stretch.first].latest_before < wanted_.first;
      });
  if (found == stretches.rend()) recording_.fail_uncovered("those times are no longer recorded");
  stretch_ = *found;
  if (wanted_.first != kNoTime || wanted_.last != kEndOfTime) {
    const TimeRange times = recording_.times_of(stretch_);
    is_beyond_recording_ = wanted_.first > times.last;
    if (wanted_.last < times.first ||
        (is_beyond_recording_ && recording_.run_watermark != kEndOfTime))
      recording_.fail_uncovered("those times are not recorded");
  }

  Time right_from = kNoTime;
  std::string slowest;
  for (std::size_t part = wanted_.first == kNoTime ? stretch_.first + 1 : stretch_.end;
       part-- > stretch_.first;) {
    const Time latest = recording_.parts[part].latest_before;
    right_from = shifted(latest, 1);
    const auto reaches = reaches_of(query_, change::Succession(replay_.query_of(part), query_));
    for (std::size_t node = 0; node < reaches.size(); ++node) {
      if (reaches[node].right_from(latest) <= right_from) continue;
      right_from = reaches[node].right_from(latest);
      slowest = query_.plan.streams[query_.plan.nodes[node].stream].name;
    }
    if (right_from <= wanted_.first) return part;
  }
  if (right_from == kEndOfTime)
    recording_.fail_uncovered(fmt::format(
        "{} has changed, and its results depend on all the rows since the run began", slowest));
  if (wanted_.first != kNoTime || right_from > wanted_.last)
    recording_.fail_uncovered(
        fmt::format("the new query's results are known only from {} on", format_time(right_from)));
  wanted_.first = right_from;
  note_ = fmt::format("results before {} are not compared, as their rows are no longer recorded",
                      format_time(right_from));
  return stretch_.first;
}

void WhatIf::start_at(std::size_t part) {
  executor_ = std::make_shared<Executor>(query_.plan_again(), Settings{.keep_rejections = false});
  for (std::size_t later = part; later < stretch_.end; ++later) {
    if (recording_.parts[later].latest_before <= wanted_.last) replay_.expect(later);
  }
  const change::Succession succession = open(part);
  Executor& recorded = *replay_.executor();
  succession.transfer(recorded, *executor_);
  for (const auto& [old, output] : successors_)
    executor_->context().results[output->index] = recorded.context().results[old];
  for (const Table* table : executor_->dataflow().tables()) {
    if (!table->is_lookup() || succession.keeps_state(table->index())) continue;
    const Stream& old = *change::old_table(recorded.plan(), query_.plan, table->stream());
    if (!has_lookup_rows(recorded, old))
      recording_.fail_uncovered(fmt::format("the rows of {} were not recorded", old.name));
    replay_lookup(recorded, old, *translator_);
  }
  executor_->perform({Call::Kind::tick});
}

change::Succession WhatIf::open(std::size_t part) {
  replay_.open(part_ = part);
  translator_.emplace(replay_.query_of(part).plan, *executor_);
  for (const Table* table : executor_->dataflow().tables()) {
    if (const std::string& obstacle = translator_->obstacle(*table); !obstacle.empty())
      recording_.fail_uncovered(obstacle);
  }
  change::Succession succession(replay_.query_of(part), query_);
  successors_.clear();
  for (const Stream& stream : query_.plan.streams) {
    const Stream* old = stream.kind == StreamKind::output ? succession.old_output(stream) : nullptr;
    if (old != nullptr) successors_[old->index] = &stream;
  }
  return succession;
}

const WhatIf::Difference* WhatIf::next() {
  while (ready_.empty() && !has_ended_) has_ended_ = !step();
  if (is_beyond_recording_) recording_.fail_uncovered("those times are not recorded");
  if (ready_.empty()) return nullptr;
  given_ = std::move(ready_.front());
  ready_.pop_front();
  return given_.get();
}

bool WhatIf::step() {
  const RecordedCall* call = replay_.next();
  if (call == nullptr && part_ + 1 < stretch_.end) {
    open(part_ + 1);
    return true;
  }
  if (call == nullptr) {
    release_the_rest();
    return false;
  }
  replay_.perform(*call);
  translator_->perform(call->call, call->payload());
  collect(replay_.executor(), false);
  collect(executor_, true);
  explain_fresh();
  const Time settled =
      std::min(replay_.executor()->dataflow().watermark(), executor_->dataflow().watermark());
  release_before(settled);
  return settled <= std::min(wanted_.last, kEndOfTime - 1);
}

void WhatIf::collect(const std::shared_ptr<Executor>& executor, bool is_new) {
  Context& context = executor->context();
  for (const Results* results; (results = context.outbox.pull()) != nullptr;
       context.outbox.drop_pulled()) {
    const auto successor = is_new ? successors_.end() : successors_.find(results->view->index);
    const std::string& view =
        (successor != successors_.end() ? successor->second : results->view)->name;
    for (std::uint32_t row = 0; row < results->size(); ++row) {
      if (!wanted_.contains(results->times[row])) continue;
      is_beyond_recording_ = false;
      Key key{results->times[row], view, pack_row(results->columns.views(), row)};
      if (const auto other = unmatched_.find(key);
          other != unmatched_.end() && other->second->is_added != is_new) {
        const Difference& same = *other->second;
        if (same.ref != kNoRef) same.maker->context().ancestry.unpin({&same.ref, 1});
        unmatched_.erase(other);
        continue;
      }
      const auto made = std::make_shared<Difference>(
          Difference{is_new, executor, Columns(types_of(*results->view)), results->numbers[row],
                     results->times[row], results->refs[row]});
      made->cells.append(results->columns.views(), {&row, 1});
      made->explained = {results->view, 1, &made->number, &made->time, made->cells.views()};
      context.ancestry.pin({&made->ref, 1});
      fresh_.push_back(made);
      unmatched_.emplace(std::move(key), made);
    }
  }
}

// Most results come from both queries at the same call, and are never explained.
void WhatIf::explain_fresh() {
  for (const std::weak_ptr<Difference>& each : std::exchange(fresh_, {})) {
    const std::shared_ptr<Difference> left = each.lock();
    if (!left) continue;
    Ancestry& ancestry = left->maker->context().ancestry;
    Explainer(ancestry, nullptr).explain({&left->ref, 1}, SIZE_MAX, left->explained);
    ancestry.unpin({&left->ref, 1});
    left->ref = kNoRef;
  }
}

void WhatIf::release_before(Time time) {
  while (!unmatched_.empty() && std::get<Time>(unmatched_.begin()->first) < time)
    ready_.push_back(std::move(unmatched_.extract(unmatched_.begin()).mapped()));
}

// Where the recording stops, the query that is further behind may yet give what the other has.
void WhatIf::release_the_rest() {
  if (!replay_.is_at_end_of_run())
    recording_.fail_uncovered("later results cannot be compared, as some calls were not recorded");
  if (replay_.executor()->dataflow().watermark() == executor_->dataflow().watermark())
    release_before(kEndOfTime);
}

}  // namespace hw
