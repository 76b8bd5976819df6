#include "capi/src/explanation.hpp"
#include "capi/src/guard.hpp"
#include "capi/src/journal/recorded.hpp"
#include "capi/src/options.hpp"
#include "capi/src/print/printer.hpp"
#include "forward/replay/recorded_questions.hpp"
#include "runtime/questions/print_answers.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

// Beyond this, plain `why` does not wait for the query to be run again.
constexpr std::size_t kMostInputsUnasked = 1'000'000;

// Runs work that only adds to an answer, and returns why it could not.
template <class Work>
std::optional<std::string> failure_of(Work work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    const Code code = error.code();
    if (code != Code::not_found && code != Code::corrupt && code != Code::invalid_sql &&
        code != Code::invalid_argument)
      throw;
    return error.what();
  }
}

questions::Summary summarise(const headwater_journal& journal, ResultCursor& found,
                             const UserFunctions& functions) {
  questions::Summary summary{.tables = questions::summarise_tables(found.explain())};
  std::optional<sql::BoundQuery> query;
  const auto no_query = failure_of([&] {
    const std::optional<QueryInForce> in_force = query_of(journal, found);
    if (!in_force)
      fail(Code::not_found,
           "the journal has none, as it is a tracker's, a Flink job's or of release 0.1");
    query.emplace(in_force->text, functions);
  });
  if (no_query) {
    summary.notes.push_back("deciding inputs and traits need the run's SQL: " + *no_query);
    return summary;
  }
  if (auto deciding = questions::find_deciding(*query, found.explain())) {
    summary.deciding = std::move(*deciding);
  } else {
    summary.notes.emplace_back(
        "the deciding inputs are not known, as the result's inputs alone do not give it");
  }
  const auto no_traits = failure_of([&] {
    summary.traits = find_traits(recording_of(journal, found.run()), *query, summary.tables);
  });
  if (no_traits) summary.notes.push_back("traits are not known: " + *no_traits);
  return summary;
}

// The summary, and the same as C sees it.
class Summary : public headwater_summary {
 public:
  Summary(questions::Summary made, const ExplanationCursor& why)
      : headwater_summary(), own(std::move(made)), explained_(why, catalog_) {
    for (const auto& [view, aggregate, positions] : own.deciding) {
      auto& inputs = deciding_inputs_.emplace_back();
      for (const std::uint32_t position : positions) inputs.push_back(explained_.inputs + position);
      deciding_.push_back({to_c(view), to_c(aggregate), inputs.data(), inputs.size()});
    }
    for (const questions::TableInputs& inputs : own.tables) add_table(inputs);
    for (const auto& [table, column, value, share, elsewhere] : own.traits)
      traits_.push_back(
          {tables_[table].table, column, to_c(value.view().value(0)), share, elsewhere});
    for (const std::string& note : own.notes) notes_.push_back(to_c(note));
    static_cast<headwater_summary&>(*this) = {&explained_,    deciding_.data(), deciding_.size(),
                                              tables_.data(), tables_.size(),   traits_.data(),
                                              traits_.size(), notes_.data(),    notes_.size()};
  }

  const questions::Summary own;

 private:
  void add_table(const questions::TableInputs& inputs) {
    auto& columns = columns_.emplace_back();
    for (const auto& [nulls, range, commonest, counts] : inputs.columns) {
      auto& values = commonest_.emplace_back();
      for (std::size_t i = 0; i < counts.size(); ++i)
        values.push_back(to_c(commonest.view().value(i)));
      const auto end = [&range = range](std::size_t which) {
        return to_c(range.size() == 0 ? Value() : range.view().value(which));
      };
      columns.push_back({nulls, end(0), end(1), values.data(), counts.data(), counts.size()});
    }
    tables_.push_back({catalog_.share(inputs.table).get(), inputs.count,
                       inputs.times.is_empty() ? kNoTime : inputs.times.first, inputs.times.last,
                       columns.data()});
  }

  StreamCatalog catalog_;
  Explanation explained_;
  std::vector<headwater_deciding> deciding_;
  std::deque<std::vector<const headwater_row*>> deciding_inputs_;
  std::vector<headwater_table_summary> tables_;
  std::deque<std::vector<headwater_column_summary>> columns_;
  std::deque<std::vector<headwater_value>> commonest_;
  std::vector<headwater_trait> traits_;
  std::vector<headwater_text> notes_;
};

}  // namespace

void capi::print_deciding(headwater_printer& printer, const headwater_journal& journal,
                          ResultCursor& found) {
  auto* text = dynamic_cast<print::TextPrinter*>(printer.printer.get());
  const std::size_t inputs = found.explain().input_count();
  if (text == nullptr || inputs < 2 || inputs > kMostInputsUnasked) return;
  std::optional<std::vector<questions::Deciding>> deciding;
  failure_of([&] {
    if (const auto query = query_of(journal, found))
      deciding = questions::find_deciding(sql::BoundQuery(query->text, {}), found.explain());
  });
  text->recheck_streams();
  if (deciding) questions::print_deciding(*text, *deciding, found.explain());
}

headwater_error* headwater_journal_summary(headwater_journal* journal, headwater_text result,
                                           const headwater_options* options,
                                           headwater_summary** summary) {
  return guard([&] {
    auto& made = out(summary, "summary");
    settings_of(options).allow_only({});
    const ResultCursorPtr found =
        required(journal, "journal").lookup.find(text_of(result, "the id"));
    made = new Summary(summarise(*journal, *found, functions_of(options)), found->explain());
  });
}

void headwater_summary_free(headwater_summary* summary) { delete static_cast<Summary*>(summary); }

headwater_error* headwater_print_summary(headwater_printer* printer,
                                         const headwater_summary* summary) {
  return guard_printing(printer, [&](headwater_printer& self) {
    const auto& given = static_cast<const Summary&>(required(summary, "summary"));
    self.cursor.open(self.rows.read(*given.explanation));
    self.cursor.next();
    self.print_answer(
        [&](auto& format) { questions::print_summary(format, given.own, self.cursor); });
  });
}
