#include "bindings/cli/run/change.hpp"

#include "bindings/cli/restart/reread.hpp"
#include "bindings/cli/run/run.hpp"

namespace hw::cli {
namespace {

using headwater::view;

// A checkpoint of release 0.1 cannot be changed, but needs no change if this is its query.
bool is_of_query(std::string_view checkpoint, const Query& query) {
  headwater::Feed feed;
  try {
    open_query(query, {}, &feed).restore(checkpoint);
    return true;
  } catch (const headwater::Error&) {
    return false;
  }
}

// After a kill, the journal has results that came after the checkpoint. They are the old query's.
void catch_up(RunArguments arguments, const headwater_query& old, std::string_view checkpoint) {
  // So that it takes no row beyond those that it had.
  arguments.inputs.batch_rows = 1;
  arguments.outlets = {.journal = arguments.outlets.journal};
  arguments.stats = false;
  try {
    Run run(arguments,
            {"the old query", std::string(view(old.sql)), std::string(view(old.dialect))}, {},
            checkpoint);
    run.open_outputs();
    run.catch_up();
  } catch (const UsageError& error) {
    refuse(
        "the run was killed, and must first catch up with its old query, which these flags do not "
        "fit: {}. Resume it as it was, stop it, and then change it",
        error.what());
  }
}

void refuse_ended_run(const std::string& journal, const headwater::Change& change) {
  std::string positions(change.positions());
  take_marks(positions);
  const std::vector<KnownPartition> partitions = Positions::partitions_in(positions);
  if (partitions.empty() || !std::ranges::all_of(partitions, &KnownPartition::has_ended)) return;
  fail(
      "cannot change the run in {}: it has ended. Start a new run; one that stops with --keep-open "
      "can be changed",
      journal);
}

// The inputs of the new query, and which of them the old run had.
class ChangedInputs {
 public:
  ChangedInputs(const Query& query, const InputFlags& flags, const headwater::Change& change)
      : query_(query), flags_(flags), saved_(change.positions()), marks_(take_marks(saved_)) {
    const headwater::Pipeline pipeline = open_query(query);
    for (const headwater::Stream stream : pipeline.streams()) {
      if (stream->kind != HEADWATER_TABLE) continue;
      const std::string table(stream.name());
      const std::string old_name(change.old_table(table));
      const bool is_lookup = stream->time_column < 0;
      if (is_lookup &&
          (old_name.empty() || reread().positions().has_other_files(saved_, table, old_name))) {
        reread().load_lookup(table);
        has_reread_ = true;
      } else if (old_name.empty()) {
        reread();
      } else {
        old_names_[table] = old_name;
      }
    }
  }

  bool has_reread() const { return has_reread_; }
  std::string journal() { return reread().journal(); }

  // Why `read_streams` gave false.
  const std::string& obstacle() const { return obstacle_; }

  bool read_streams() {
    obstacle_ = reread().positions().obstacle_to_rereading(saved_, old_names_);
    if (!obstacle_.empty()) return false;
    reread().read_streams(saved_, old_names_);
    return has_reread_ = true;
  }

  std::string positions() {
    std::string merged = Positions::merged(saved_, old_names_,
                                           reread_ ? reread_->save_positions() : "", flags_.files);
    append_marks(merged, marks_);
    return merged;
  }

 private:
  Reread& reread() { return reread_ ? *reread_ : reread_.emplace(query_, flags_); }

  const Query& query_;
  const InputFlags& flags_;
  std::string saved_;
  std::vector<OutputMark> marks_;
  std::map<std::string, std::string>
      old_names_;  // of the tables whose inputs go on where they were
  std::optional<Reread> reread_;
  bool has_reread_ = false;
  std::string obstacle_;
};

}  // namespace

headwater::Change open_change(const std::string& journal, std::string_view checkpoint,
                              const Query& query, headwater::Options options) {
  options.set("dialect", query.dialect).set("journal", journal);
  try {
    return {checkpoint, query.sql, options};
  } catch (const headwater::Error& error) {
    fail("cannot change the run in {}: {}", journal, error.what());
  }
}

std::optional<PreparedChange> prepare_change(const RunArguments& arguments, const Query& query,
                                             std::string& checkpoint) {
  const std::string& journal = arguments.outlets.journal.directory;
  Run::check(arguments, query);
  const bool is_same_query = is_of_query(checkpoint, query);
  std::optional<headwater::Change> change;
  try {
    change = open_change(journal, checkpoint, query);
  } catch (const std::runtime_error&) {
    if (is_same_query) return std::nullopt;
    throw;
  }
  std::optional<ChangedInputs> inputs(std::in_place, query, arguments.inputs, *change);
  if (is_same_query && !inputs->has_reread()) return std::nullopt;
  if (change->is_behind()) {
    catch_up(arguments, change->old_query(), checkpoint);
    checkpoint = read_checkpoint(journal).value();
    change = open_change(journal, checkpoint, query);
    inputs.emplace(query, arguments.inputs, *change);
  }
  refuse_ended_run(journal, *change);

  const auto reopen = [&](bool may_start_empty) {
    headwater::Options options;
    options.set("start_empty", may_start_empty);
    if (inputs->has_reread()) options.set("reread", inputs->journal());
    change = open_change(journal, checkpoint, query, std::move(options));
    return change->refusal().empty();
  };
  const bool can_change = (inputs->has_reread() ? reopen(false) : change->refusal().empty()) ||
                          (inputs->read_streams() && reopen(false)) ||
                          (arguments.restart.start_empty && reopen(true));
  if (!can_change) {
    fail(
        "cannot change the run in {}: {}{}{}. With --start-empty it goes on without the earlier "
        "rows",
        journal, change->refusal(), inputs->obstacle().empty() ? "" : ", and ", inputs->obstacle());
  }
  return PreparedChange{change->apply(inputs->positions()), std::string(change->report())};
}

void commit_change(const std::string& journal, const PreparedChange& change) {
  replace_file(checkpoint_path(journal), change.checkpoint.bytes());
  std::string_view report = change.report;
  report.remove_suffix(report.empty() ? 0 : 1);
  say(fmt::format("the query has been changed{}{}", report.empty() ? "" : "\n", report));
}

}  // namespace hw::cli
