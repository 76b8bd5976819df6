// A tracker's life, its streams and its explanations.

#include "capi/src/tracker/tracker.hpp"

#include "capi/src/explanation.hpp"
#include "capi/src/feed/claim.hpp"
#include "capi/src/options.hpp"
#include "capi/src/stat.hpp"
#include "runtime/provenance/tracker/explainer.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

void check_name(headwater_text given, std::string_view of) {
  tracker::check_name(bytes_of(given, "a name"), of);
  text_of(given, fmt::format("the name of a {}", of));
}

// The names are checked first, so that a long one is never copied.
Stream checked_stream(const headwater_stream& given) {
  check_name(given.name, "stream");
  if (given.column_count <= kMaxColumns) {
    for (const headwater_field& field : array_of(given.columns, given.column_count, "columns")) {
      check_name(field.name, "column");
    }
  }
  return stream_of(given);
}

}  // namespace

headwater_error* headwater_tracker_open(const headwater_options* options, headwater_feed* feed,
                                        headwater_tracker** tracker) {
  return guard([&] {
    auto& made = out(tracker, "tracker");
    const Options& settings = settings_of(options);
    settings.allow_only({"provenance", "horizon"});
    const Mode mode = provenance_mode(settings, feed != nullptr);
    std::optional<Duration> horizon;
    if (settings.has("horizon")) horizon = settings.duration("horizon", 0);

    auto opened = std::make_unique<headwater_tracker>();
    opened->core = std::make_shared<tracker::Tracker>(
        mode, feed != nullptr ? claim_feed(*feed) : nullptr, horizon);
    made = opened.release();
  });
}

void headwater_tracker_free(headwater_tracker* tracker) { delete tracker; }

headwater_error* headwater_tracker_declare(headwater_tracker* tracker,
                                           const headwater_stream* stream, uint32_t partition,
                                           headwater_source* source) {
  return guard([&] {
    auto& made = out(source, "source");
    made = tracker_of(tracker)
               .streams()
               .declare(checked_stream(required(stream, "stream")), partition)
               .id;
  });
}

headwater_error* headwater_tracker_why(headwater_tracker* tracker, headwater_handle handle,
                                       headwater_explanation** explanation) {
  return guard([&] {
    auto& made = out(explanation, "explanation");
    tracker::Tracker& core = tracker_of(tracker);
    core.check_own({&handle, 1});
    if (core.mode() == Mode::off) fail(Code::out_of_order, "provenance is off");
    if (handle == 0 || tracker::node_of(handle).kind != tracker::NodeKind::step) {
      fail(Code::invalid_argument, "only the handle of a result or a step can be explained");
    }
    tracker::Explainer explainer(core.streams(), tracker::node_of(handle));
    const Explanations& why = explainer.explain(/*with_input_cells=*/true);
    const std::lock_guard lock(tracker->catalog_mutex);
    made = new Explanation(why, tracker->catalog);
  });
}

headwater_error* headwater_tracker_advance(headwater_tracker* tracker, int64_t watermark) {
  return guard([&] {
    tracker::check_time(watermark, "the watermark");
    tracker_of(tracker).events().advance(watermark);
  });
}

headwater_error* headwater_tracker_finish(headwater_tracker* tracker, uint64_t* leaked) {
  return guard([&] {
    if (leaked != nullptr) *leaked = 0;
    const std::uint64_t handles = tracker_of(tracker).finish();
    if (leaked != nullptr) *leaked = handles;
  });
}

headwater_error* headwater_tracker_stat(headwater_tracker* tracker, headwater_text stream,
                                        headwater_stat stat, int64_t* value) {
  return guard([&] {
    auto& answer = out(value, "value");
    answer = figure_in(tracker_of(tracker).figures(), "the tracker", stream, stat);
  });
}
