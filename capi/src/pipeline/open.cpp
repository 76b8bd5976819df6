#include "capi/src/feed/claim.hpp"
#include "capi/src/feed/handle.hpp"
#include "capi/src/options.hpp"
#include "capi/src/pipeline/handle.hpp"
#include "capi/src/stat.hpp"
#include "forward/recording/recorder.hpp"
#include "runtime/exchange/stage_planner.hpp"
#include "runtime/sql/planner.hpp"

// Opening a pipeline, and asking about it.
using namespace hw;
using namespace hw::capi;
using namespace hw::engine;

namespace {

Settings pipeline_settings(const Options& options, bool has_feed) {
  options.allow_only({"provenance", "memory_limit", "keep_results", "keep_rejections", "dialect"});
  return {provenance_mode(options, has_feed),
          static_cast<std::size_t>(options.bytes("memory_limit", 0)),
          options.flag("keep_results", true), options.flag("keep_rejections", true)};
}

std::optional<std::int64_t> find_figure(Pipeline& pipeline, std::string_view name, Stat stat) {
  const Stream* stream = name.empty() ? nullptr : &pipeline.stream(name);
  if (stat == Stat::replaying) return pipeline.catch_up() ? 0 : 1;
  const Dataflow& dataflow = pipeline.dataflow();
  if (stream == nullptr) return figure_of(pipeline.plan().streams, dataflow.stats(), stat);
  const Stats stats =
      stat == Stat::bytes_held ? dataflow.stats()[stream->index] : dataflow.counts(*stream);
  return figure_of(*stream, stats, stat);
}

}  // namespace

headwater_error* headwater_pipeline_open(headwater_text sql, const headwater_options* options,
                                         headwater_feed* feed, headwater_pipeline** pipeline) {
  return guard([&] {
    auto& opened = out(pipeline, "pipeline");
    Settings settings = pipeline_settings(settings_of(options), feed != nullptr);
    if (options != nullptr) {
      settings.topology = options->topology;
      settings.has_user_functions = !options->functions.empty();
    }
    const std::string_view text = bytes_of(sql, "sql");
    const sql::Dialect dialect = dialect_of(options, sql::Dialect::headwater);
    plan::Plan plan = plan_query(text, functions_of(options), dialect);
    if (settings.topology) plan = plan::cut_into_stages(std::move(plan));
    auto made = std::make_unique<headwater_pipeline>(sql::QueryText{std::string(text), dialect},
                                                     std::move(plan), settings);
    made->functions = functions_of(options);
    if (feed != nullptr) {
      Executor& executor = made->pipeline.executor();
      executor.recorder = std::make_unique<Recorder>(executor, feed->feed);
      executor.report_to(claim_feed(*feed));
    }
    opened = made.release();
  });
}

void headwater_pipeline_free(headwater_pipeline* pipeline) { delete pipeline; }

const headwater_stream* headwater_pipeline_stream(const headwater_pipeline* pipeline,
                                                  size_t index) {
  return pipeline == nullptr ? nullptr : pipeline->streams.find(index);
}

headwater_error* headwater_pipeline_table_option(const headwater_pipeline* pipeline,
                                                 headwater_text table, headwater_text name,
                                                 headwater_text* value) {
  return guard([&] {
    auto& text = out(value, "value");
    const auto& options =
        required(pipeline, "pipeline").pipeline.table(text_of(table, "table")).plan().options;
    const std::string_view wanted = text_of(name, "name");
    const auto found = options.find(wanted);
    if (found == options.end()) fail(Code::unknown_option, "tables have no option {}", wanted);
    text = to_c(found->second);
  });
}

headwater_text headwater_pipeline_plan(const headwater_pipeline* pipeline) {
  return pipeline == nullptr ? headwater_text{} : to_c(pipeline->pipeline.plan().description);
}

headwater_text headwater_pipeline_warning(const headwater_pipeline* pipeline, size_t index) {
  if (pipeline == nullptr) return {};
  const std::vector<std::string>& warnings = pipeline->pipeline.plan().warnings;
  return index < warnings.size() ? to_c(warnings[index]) : headwater_text{};
}

headwater_error* headwater_pipeline_stat(const headwater_pipeline* pipeline, headwater_text stream,
                                         headwater_stat stat, int64_t* value) {
  return guard([&] {
    auto& answer = out(value, "value");
    // A function that asks runs inside a call that never stages rows, and so holds no lock.
    const std::lock_guard lock(required(pipeline, "pipeline").const_calls);
    use(const_cast<headwater_pipeline*>(pipeline), [&](headwater_pipeline& handle) {
      const std::string_view name = text_of(stream, "stream");
      answer = required_figure(find_figure(handle.pipeline, name, stat_of(stat)), "the pipeline",
                               name, stat);
    });
  });
}

headwater_error* headwater_pipeline_oldest_input(headwater_pipeline* pipeline,
                                                 headwater_text stream, headwater_id* id,
                                                 int64_t* time) {
  return guard([&] {
    auto& oldest_id = out(id, "id");
    auto& oldest_time = required(time, "time") = kNoTime;
    use(pipeline, [&](headwater_pipeline& handle) {
      const Stream& asked = handle.pipeline.stream(text_of(stream, "stream"));
      if (const auto oldest = handle.pipeline.dataflow().oldest_input(asked)) {
        oldest_id = handle.to_c(oldest->id);
        oldest_time = oldest->time;
      }
    });
  });
}
