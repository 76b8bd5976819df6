// How a run stands: its state, its counts, and the figures of each table and view.

#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/console/json.hpp"
#include "bindings/cli/console/listings.hpp"
#include "bindings/cli/investigate/selection.hpp"
#include "bindings/connectors/base/console.hpp"

namespace hw::cli {
namespace {

using Figure = std::optional<std::int64_t>;

// A run of release 0.1 left none, and a tracker has only some.
Figure figure_of(headwater::Journal& journal, std::string_view stream, headwater_stat stat) {
  try {
    return journal.stat(stream, stat);
  } catch (const headwater::Error& error) {
    if (error.code() != HEADWATER_NOT_FOUND) throw;
    return std::nullopt;
  }
}

std::string json_count(Figure figure) {
  return figure && *figure >= 0 ? std::to_string(*figure) : "null";
}

std::string json_figures(headwater::Journal& journal, std::string_view stream) {
  const auto count = [&](headwater_stat stat) {
    return json_count(figure_of(journal, stream, stat));
  };
  const Time watermark = figure_of(journal, stream, HEADWATER_WATERMARK).value_or(kNoTime);
  return fmt::format(R"({{"name":{},"rows_in":{},"rows_out":{},"rows_rejected":{},"bytes_held":{},)"
                     R"("watermark":{},"has_ended":{},"lagging_partition":{}}})",
                     json_string(stream), count(HEADWATER_ROWS_IN), count(HEADWATER_ROWS_OUT),
                     count(HEADWATER_ROWS_REJECTED), count(HEADWATER_BYTES_HELD),
                     json_time(watermark == kEndOfTime ? kNoTime : watermark),
                     watermark == kEndOfTime, count(HEADWATER_LAGGING_PARTITION));
}

}  // namespace

std::string describe_run(Journals& journals, const Parameters& parameters) {
  const std::string runs = journals.with("", [](headwater::Journal& all) {
    return json_array(all.runs(),
                      [](const headwater_run& run) { return '{' + json_members(run) + '}'; });
  });
  return journals.with(journals.resolve(parameters.text("run")), [&](headwater::Journal& journal) {
    const connectors::Silence silence;  // losses go into the answer, and not the log at every poll
    const std::string own = json_members(journal.runs().front());
    const std::string streams = json_array(journal.outline(), [&](headwater::Definition each) {
      return json_figures(journal, each.stream().name());
    });
    return fmt::format(
        R"({{{},"partial":{},"live_inputs":{},"figures_at":{},"streams":{},"queries":{},)"
        R"("losses":{},"runs":{}}})",
        own, is_trimmed(journal), json_count(figure_of(journal, "", HEADWATER_LIVE_INPUTS)),
        json_time(figure_of(journal, "", HEADWATER_NOTED_AT).value_or(kNoTime)), streams,
        journal.queries().size(), json_array(losses_of(journal), json_string), runs);
  });
}

}  // namespace hw::cli
