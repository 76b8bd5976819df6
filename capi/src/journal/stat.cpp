#include "capi/src/stat.hpp"

#include "capi/src/journal/handle.hpp"
#include "forward/journal/figures_file.hpp"

using namespace hw;
using namespace hw::capi;

headwater_error* headwater_journal_stat(headwater_journal* journal, headwater_text stream,
                                        headwater_stat stat, int64_t* value) {
  return guard([&] {
    auto& answer = out(value, "value");
    Lookup& lookup = required(journal, "journal").lookup;
    const RunIndexPtr index = lookup.latest_run();
    if (stat == HEADWATER_TRIMMED && stream.size == 0) {
      answer = index->is_trimmed() ? 1 : 0;
      return;
    }
    const RunId& run = index->id;
    const std::optional<Figures> figures = load_figures(lookup.directory(), run);
    if (!figures) fail(Code::not_found, "run {} has left no figures that can be read", run.hex());
    answer = figure_in(*figures, "the run", stream, stat);
  });
}
