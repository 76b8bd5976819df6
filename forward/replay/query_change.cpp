// Deciding where the state of a changed query is to come from.

#include "forward/replay/query_change.hpp"

#include "forward/journal/directory.hpp"
#include "forward/journal/resumption.hpp"
#include "runtime/base/format.hpp"
#include "runtime/change/meaning.hpp"
#include "runtime/questions/column_flow.hpp"

namespace hw {

using namespace engine;
using change::Reach;
using change::Succession;

namespace {

// Its journal has no segment if it has had nothing but lookup rows.
RunId recorded_run(const std::string& directory) {
  RunId run;
  for_each_file(directory, [&](std::string_view name) {
    if (name.ends_with(".recording"))
      run = RunId::from_hex(name.substr(0, name.find('-'))).value_or(run);
  });
  return run;
}

}  // namespace

QueryChange::QueryChange(std::string_view checkpoint, const sql::QueryText& text,
                         const UserFunctions& functions, Settings settings)
    : settings_(std::move(settings)), query_(text, functions) {
  load_old(checkpoint);
  is_behind_ = old_->context().outbox.has_results() || old_->dataflow().is_stalled();
  for (const Table* table : old_->dataflow().tables()) {
    if (!table->is_lookup()) watermark_ = std::min(watermark_, table->watermark());
  }
  if (!settings_.journal.empty() && feed_) {
    is_behind_ |= !read_resumption(settings_.journal, feed_position_).journal_tail.calls.empty();
    replay_.emplace(recording_.emplace(settings_.journal, RunId{feed_position_.run}), functions);
  }
  if (!settings_.reread.empty()) {
    reread_.emplace(settings_.reread, recorded_run(settings_.reread));
    reread_->require_parts();
    find_reloaded_lookups();
  }
  choose_origin();
}

// Their rows come before any others.
void QueryChange::find_reloaded_lookups() {
  PartReader reader(reread_->parts[0]);
  if (reader.query() != query_.text || reread_->parts[0].latest_before != kNoTime)
    fail(Code::invalid_option,
         "option reread must name a recording of the new query, from its start");
  for (const RecordedCall* call; (call = reader.next()) != nullptr;) {
    if (call->call.count == 0 && call->call.kind != Call::Kind::close) continue;
    const Stream& table = query_.plan.streams.at(call->call.table);
    if (table.time_column >= 0) return;
    reloaded_.insert(table.name);
  }
}

const Stream* QueryChange::old_table(std::string_view name) const {
  const auto table = std::ranges::find(query_.plan.streams, name, &Stream::name);
  if (table == query_.plan.streams.end() || table->kind != StreamKind::table) return nullptr;
  return change::old_table(old_query_->plan, query_.plan, *table);
}

void QueryChange::choose_origin() {
  const Succession succession(*old_query_, query_, reloaded_);
  const std::vector<Reach> reaches = reaches_of(query_, succession);
  is_incomplete_.resize(reaches.size());
  if (reread_ && !reread_->times_of({0, reread_->parts.size()}).is_empty())
    return void(origin_ = Origin::inputs);

  Executor trial(query_.plan_again(), {});
  const change::CallTranslator translator(old_query_->plan, trial);
  for (const Table* table : trial.dataflow().tables()) {
    const std::string& name = table->stream().name;
    if (!table->is_lookup() || succession.keeps_state(table->index()) || reloaded_.contains(name))
      continue;
    if (translator.obstacle(*table).empty() && has_lookup_rows(*old_, *old_table(name))) continue;
    refusal_ = fmt::format(
        "the lookup table {} must be loaded again, and its rows were not recorded", name);
    return;
  }

  Time latest = kNoTime;
  for (const Table* table : old_->dataflow().tables()) latest = std::max(latest, table->latest());
  for (std::size_t node = 0; node < reaches.size(); ++node)
    is_incomplete_[node] = !is_right(reaches[node], latest);
  if (std::ranges::count(is_incomplete_, true) == 0 || find_recorded_start() ||
      settings_.may_start_empty)
    return;

  const std::size_t node = std::ranges::find(is_incomplete_, true) - is_incomplete_.begin();
  std::string reason = obstacle_to(old_query_->plan);
  if (!recording_ || recording_->parts.empty()) reason = "the run has no recording";
  if (reason.empty()) {
    const TimeRange times = recording_->times_of(recording_->stretches().back());
    reason = origin_ != Origin::recording || times.is_empty()
                 ? "the recording does not reach the checkpoint"
                 : fmt::format("the recording goes back only to {}", format_time(times.first));
  }
  refusal_ = fmt::format("the state of {} cannot be kept, and cannot be rebuilt, as {}",
                         describe(node), reason);
}

std::string QueryChange::obstacle_to(const plan::Plan& recorded) const {
  Executor trial(query_.plan_again(), {});
  const change::CallTranslator translator(recorded, trial);
  for (const Table* table : trial.dataflow().tables()) {
    if (!table->is_lookup() && !translator.obstacle(*table).empty())
      return translator.obstacle(*table);
  }
  return {};
}

// An earlier query's lookup tables may have had other rows.
std::set<std::string> QueryChange::reloaded_at(std::size_t part) const {
  std::set<std::string> names = reloaded_;
  for (const Stream& stream : query_.plan.streams) {
    const bool is_lookup = stream.kind == StreamKind::table && stream.time_column < 0;
    if (is_lookup && recording_->parts[part].changes != old_->history.changes)
      names.insert(stream.name);
  }
  return names;
}

// Looks for the last part from which all the operators come out right. Failing that, it leaves the
// origin at the first part of the present query, if there is one.
bool QueryChange::find_recorded_start() {
  if (!recording_ || recording_->parts.empty()) return false;
  const std::vector<RecordingPart>& parts = recording_->parts;
  const RecordedStretch stretch = recording_->stretches().back();
  if (parts.back().end_position < old_->history.position) return false;
  for (std::size_t part = stretch.end; part-- > stretch.first;) {
    if (parts[part].first_position > old_->history.position) continue;
    const sql::BoundQuery& recorded = replay_->query_of(part);
    if (!obstacle_to(recorded.plan).empty()) return false;
    std::vector<bool> is_incomplete;
    for (const Reach& reach : reaches_of(query_, Succession(recorded, query_, reloaded_at(part))))
      is_incomplete.push_back(!is_right(reach, parts[part].latest_before));
    const bool is_enough = std::ranges::count(is_incomplete, true) == 0;
    if (!is_enough && parts[part].changes != old_->history.changes) continue;
    origin_ = Origin::recording;
    first_part_ = part;
    is_incomplete_ = std::move(is_incomplete);
    if (is_enough) return true;
  }
  return false;
}

std::string QueryChange::describe(std::size_t node) const {
  const std::vector<std::string>& lines = query_.notes.nodes[node].description;
  return fmt::format("{} ({})", questions::view_of(query_, node).name,
                     lines.empty() ? "" : lines[0]);
}

std::string QueryChange::report() const {
  const Succession succession(*old_query_, query_, reloaded_);
  std::string lines;
  for (std::size_t node = 0; node < is_incomplete_.size(); ++node) {
    if (!change::has_state(query_.plan.nodes[node])) continue;
    const std::string_view verdict =
        succession.keeps_state(node)   ? "kept"
        : !is_incomplete_[node]        ? origin_ == Origin::inputs      ? "rebuilt from the inputs"
                                         : origin_ == Origin::recording ? "rebuilt from the recording"
                                                                        : "rebuilt"
        : !settings_.may_start_empty   ? "cannot be rebuilt from a recording"
        : origin_ == Origin::recording ? "rebuilt from what is left of the recording"
                                       : "starts empty";
    lines += fmt::format("{}: {}\n", describe(node), verdict);
  }
  return lines;
}

}  // namespace hw
