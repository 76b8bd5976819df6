#include "bindings/cli/run/run.hpp"

#include <algorithm>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/console_link.hpp"
#include "bindings/cli/base/period.hpp"
#include "bindings/cli/run/progress.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

bool wants_feed(const RunArguments& arguments) {
  return arguments.print == "feed" || !arguments.outlets.serve.empty() ||
         !arguments.outlets.publish.endpoint.empty() ||
         !arguments.outlets.journal.directory.empty();
}

headwater::Options pipeline_options(const RunArguments& arguments, const WorkerRole& role) {
  headwater::Options options;
  if (role.set_topology) role.set_topology(options);
  options.set("provenance", provenance(arguments))
      .set("memory_limit", arguments.memory_limit)
      .set("keep_results", arguments.print == "results" || !arguments.outputs.empty());
  return options;
}

std::vector<headwater::Stream> views_to_print(const headwater::Pipeline& pipeline,
                                              std::string_view chosen) {
  std::vector<headwater::Stream> views;
  std::string names;
  for (const headwater::Stream stream : pipeline.streams()) {
    if (stream->kind != HEADWATER_OUTPUT) continue;
    if (chosen.empty() || equal_ignoring_case(chosen, stream.name())) views.push_back(stream);
    names.append(names.empty() ? "" : ", ").append(stream.name());
  }
  if (views.empty() && !chosen.empty()) refuse("--view {}: the outputs are {}", chosen, names);
  return views;
}

void protect_files(const RunArguments& arguments, const std::vector<std::string>& paths,
                   const OutputRoutes& routes) {
  std::vector<std::string> inputs{arguments.query, arguments.outlets.server.secret_key,
                                  arguments.outlets.publish.server_key,
                                  arguments.inputs.bus_config};
  inputs.insert(inputs.end(), arguments.outlets.server.allowed_keys.begin(),
                arguments.outlets.server.allowed_keys.end());
  for (const std::string& path : paths) {
    if (path == "-" && arguments.query == "-") {
      refuse("the query and an input cannot both be standard input");
    }
    inputs.push_back(path);
  }
  for (const std::string& input : inputs) refuse_to_overwrite("-", input);
  std::vector<std::string> written;
  if (!arguments.rejects.empty()) written.push_back(arguments.rejects);
  for (const FileRoute& route : routes.files) written.push_back(route.path);
  refuse_overlaps(written, inputs);
}

}  // namespace

std::string provenance(const RunArguments& arguments) {
  if (arguments.provenance.empty()) return wants_feed(arguments) ? "forward" : "backward";
  if (wants_feed(arguments) && arguments.provenance != "forward") {
    refuse("--print feed, --serve, --publish and --journal need --provenance forward, not {}",
           arguments.provenance);
  }
  return arguments.provenance;
}

void check_usage(const RunArguments& arguments) {
  if (arguments.print == "feed" && arguments.printing.format == Format::csv) {
    refuse("a feed cannot be printed as CSV; use --format jsonl");
  }
  if (!arguments.console_url.empty()) check_console_url(arguments.console_url);
  if (arguments.rejects == "-") refuse("--rejects needs a file, such as /dev/stderr");
  if (arguments.restart.changed && !parse_period("--checkpoint-every", arguments.restart.every))
    refuse("--changed replaces the checkpoint, so it cannot go with --checkpoint-every off");
  if (!arguments.inputs.keep_open) return;
  if (arguments.inputs.follow) {
    refuse("--keep-open stops at the end of a file, and --follow waits there; choose one");
  }
  if (arguments.outlets.journal.directory.empty() ||
      !parse_period("--checkpoint-every", arguments.restart.every)) {
    refuse("--keep-open leaves a checkpoint, so it needs --journal, and no --checkpoint-every off");
  }
}

Run::Run(const RunArguments& arguments, const Query& query, const WorkerRole& role,
         std::optional<std::string_view> checkpoint)
    : arguments_(arguments),
      has_rivals_(role.workers > 1),
      worker_(role.worker),
      stats_period_(parse_period("--stats-every", arguments.stats_every)),
      feed_(provenance(arguments) == "forward" ? std::optional(headwater::Feed()) : std::nullopt),
      pipeline_(open_query(query, pipeline_options(arguments, role), feed_ ? &*feed_ : nullptr)),
      routes_(parse_outputs(pipeline_, arguments.outputs, arguments.output_keys)),
      checkpoints_(pipeline_, arguments.outlets.journal, arguments.restart, checkpoint),
      partitions_(pipeline_, arguments.inputs, arguments.memory_limit, role,
                  checkpoints_.restored_partitions()),
      delivery_(pipeline_, arguments.printing, rejects_),
      stats_(pipeline_, arguments.printing.format,
             has_rivals_ ? std::optional(role.worker) : std::nullopt) {
  if (worker_ == 0) say_warnings(query, pipeline_);
  if (!arguments.console_url.empty() && routes_.buses.empty()) {
    refuse("--console-url adds a link to results that are sent to a bus, so it needs --output URL");
  }
  protect_files(arguments, partitions_.paths(), routes_);
  checkpoints_.set_inputs(partitions_.all(), arguments.inputs.files);
  had_finished_ =
      checkpoints_.is_resumed() && std::ranges::all_of(partitions_.all(), &Partition::has_ended);
  if (checkpoints_.logs_pulls()) delivery_.flush_each_pull();
  if (arguments.print == "results" && !had_finished_) {
    delivery_.print_results(views_to_print(pipeline_, arguments.view),
                            provenance(arguments) != "off");
  }
}

void Run::check(const RunArguments& arguments, const Query& query) {
  headwater::Pipeline pipeline = open_query(query);
  views_to_print(pipeline, arguments.view);
  parse_outputs(pipeline, arguments.outputs, arguments.output_keys);
  Partitions::check(std::move(pipeline), arguments.inputs);
}

void Run::report_to(MetricsServer* server) {
  if (server == nullptr) return;
  sampler_.emplace(*server, worker_, has_rivals_, pipeline_, feed_ ? &*feed_ : nullptr,
                   partitions_.all(), checkpoints_);
}

void Run::open_outputs() {
  delivery_.send_results(routes_.buses, arguments_.inputs.bus_config);
  if (feed_) attach_outlets(*feed_, arguments_.outlets);
  // Without a feed, the id only tells this run's messages from those of others.
  delivery_.name_run(std::string(feed_ ? feed_->run() : headwater::Feed().run()),
                     arguments_.console_url);
  if (arguments_.print == "feed" && !had_finished_) delivery_.print_feed(*feed_);
  const bool rows_were_lost = checkpoints_.skip_lost_rows();
  // Last, so that a run which cannot start leaves old files as they were.
  open_files(rows_were_lost);
}

void Run::open_files(bool rows_were_lost) {
  const JournalFlags& journal = arguments_.outlets.journal;
  delivery_.write_results(routes_.files, provenance(arguments_) != "off");
  if (!arguments_.rejects.empty()) rejects_.write_to(arguments_.rejects, journal.sync_every_frame);
  RejectsFile* const rejects = rejects_.file();
  if (checkpoints_.is_resumed()) {
    const std::span<const OutputMark> marks = checkpoints_.restored_outputs();
    for (ResultFile& file : delivery_.files()) file.resume(marks, journal.directory);
    if (rejects != nullptr) rejects->resume(marks, rows_were_lost);
  } else {
    for (ResultFile& file : delivery_.files()) file.start();
    if (rejects != nullptr) rejects->start();
  }
}

InputScheduler& Run::begin() {
  catch_interrupts();
  if (arguments_.outlets.wait_for > 0) watcher_.emplace([this] { feed_->cancel(); });
  checkpoints_.begin([this] { return delivery_.sync_files(); });
  if (arguments_.outlets.wait_for > 0 && sampler_)
    sampler_->before_waiting("waiting for subscribers");
  if (arguments_.outlets.wait_for > 0 &&
      !feed_->wait_for_subscribers(arguments_.outlets.wait_for, std::chrono::seconds(2))) {
    say(fmt::format("waiting for {}", counted(arguments_.outlets.wait_for, "subscriber")));
    feed_->wait_for_subscribers(arguments_.outlets.wait_for);
  }
  started_ = last_stats_ = InputScheduler::Clock::now();
  InputScheduler& scheduler =
      scheduler_.emplace(pipeline_, partitions_.all(), delivery_, has_rivals_);
  if (arguments_.stats) scheduler.before_end = [this] { stats_.sample_state(); };
  scheduler.keeps_open = arguments_.inputs.keep_open;
  scheduler.on_rotation = [this] { checkpoints_.save(); };
  scheduler.on_tick = [this] {
    add_new_partitions();
    const headwater::Duration until_checkpoint = checkpoints_.tick();
    const headwater::Duration until_sample = sampler_ ? sampler_->tick() : headwater::kForever;
    return sooner(sooner(until_checkpoint, until_sample), tick());
  };
  add_new_partitions();
  if (sampler_) sampler_->tick();
  return scheduler;
}

void Run::catch_up() {
  InputScheduler& scheduler = begin();
  scheduler.is_done = [this, stream = pipeline_.streams()[0].name()] {
    return pipeline_.stat(stream, HEADWATER_REPLAYING) == 0;
  };
  scheduler.run();
  delivery_.deliver(nullptr);
  delivery_.flush();
  checkpoints_.end();
  feed_->drain();
  if (interrupted() != 0) fail("interrupted; the query has not been changed");
}

void Run::add_new_partitions() {
  const std::vector<Partition*> added = partitions_.add_new();
  for (Partition* partition : added) scheduler_->add(*partition);
  // Before they have rows in the journal, so that a resumed run gives them the same numbers.
  if (!added.empty()) checkpoints_.save();
}

void Run::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
}

int Run::end(bool finished) {
  attempt([&] { delivery_.deliver(nullptr); });
  attempt([&] { delivery_.flush(); });
  // After a failure, the pipeline may have taken part of a batch.
  if (!failure_) attempt([&] { checkpoints_.end(); });
  if (!failure_ && sampler_) attempt([&] { sampler_->before_waiting("finishing"); });
  if (feed_) attempt([&] { drain(finished || (!failure_ && interrupted() == 0)); });
  attempt([&] { report(finished); });
  if (failure_) std::rethrow_exception(failure_);
  return rejects_.lost_any() ? kExitFailure : 0;
}

headwater::Duration Run::tick() {
  const auto now = InputScheduler::Clock::now();
  if (worker_ == 0) show_progress(partitions_.all(), now - started_);
  if (!stats_period_) return headwater::kForever;
  if (now - last_stats_ >= *stats_period_) {
    stats_.sample_state();
    stats_.print();
    last_stats_ = now;
  }
  return std::chrono::ceil<headwater::Duration>(last_stats_ + *stats_period_ - now);
}

// Only --wait-for promises to wait for subscribers. Others get a moment to take the end.
void Run::drain(bool finished) {
  const bool unhurried =
      arguments_.outlets.serve.empty() || (finished && arguments_.outlets.wait_for > 0);
  feed_->drain(unhurried ? headwater::kForever : std::chrono::seconds(2));
}

void Run::report(bool finished) {
  clear_status();
  rejects_.sum_up(checkpoints_.is_resumed() && !had_finished_ ? count_rejections(pipeline_) : 0);
  if (arguments_.stats) {
    if (!finished || partitions_.all().empty()) stats_.sample_state();
    stats_.print();
  }
  if (!finished && worker_ == 0 && interrupted() != 0)
    say("interrupted; open windows gave no results");
}

}  // namespace hw::cli
