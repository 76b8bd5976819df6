#include "capi/src/guard.hpp"
#include "capi/src/journal/recorded.hpp"
#include "capi/src/options.hpp"
#include "forward/lookup/missing_ids.hpp"
#include "forward/replay/recorded_questions.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

struct Sample : headwater_sample {
  explicit Sample(questions::Sample drawn) : headwater_sample(), own(std::move(drawn)) {
    static_cast<headwater_sample&>(*this) = {own.times.data(), own.values.data(), own.times.size(),
                                             own.total};
  }

  const questions::Sample own;
};

// A changed query may have declared the table again, with other columns.
void check_column(const RunIndex& run, std::string_view table, std::string_view column) {
  for (const std::uint32_t version : run.namesakes(table_named(run, table).index)) {
    for (const Field& field : run.streams[version]->columns) {
      const bool has_numbers =
          field.type == Type::bigint || field.type == Type::real || field.type == Type::decimal;
      if (field.name == column && has_numbers) return;
    }
  }
  fail(Code::not_found, "{} has no column of numbers named '{}'", table, column);
}

}  // namespace

headwater_error* headwater_journal_sample(headwater_journal* journal, headwater_text table,
                                          headwater_text column, int64_t from, int64_t to,
                                          const headwater_options* options,
                                          headwater_sample** sample) {
  return guard([&] {
    auto& made = out(sample, "sample");
    auto& self = required(journal, "journal");
    const Options& settings = settings_of(options);
    settings.allow_only({"rows"});
    const auto most_rows = static_cast<std::size_t>(settings.count("rows", 1000));
    const std::string table_name(text_of(table, "table"));
    const std::string column_name(text_of(column, "column"));
    const RunIndexPtr run = self.lookup.latest_run();
    const Recording recording = recording_of(self, *run);
    recording.require_parts();
    check_column(*run, table_name, column_name);
    made = new Sample(sample_column(recording, functions_of(options), table_name, column_name,
                                    {from, shifted(to, -1)}, most_rows));
  });
}

void headwater_sample_free(headwater_sample* sample) { delete static_cast<Sample*>(sample); }
