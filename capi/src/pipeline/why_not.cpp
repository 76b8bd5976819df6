// Why a row is missing: from a pipeline as it runs, or from a recording.

#include "runtime/questions/why_not.hpp"

#include "capi/src/explanation.hpp"
#include "capi/src/journal/recorded.hpp"
#include "capi/src/options.hpp"
#include "capi/src/pipeline/handle.hpp"
#include "capi/src/print/printer.hpp"
#include "forward/replay/recorded_questions.hpp"
#include "runtime/questions/print_answers.hpp"

using namespace hw;
using namespace hw::capi;

struct hw::capi::Question {
  Question(const sql::QueryText& text, const UserFunctions& functions, std::string_view view,
           std::string_view condition, std::size_t most_rows)
      : query(text, functions), findings(most_rows), probe(query, view, condition, findings) {}

  sql::BoundQuery query;
  questions::Findings findings;
  questions::WhyNot probe;
};

namespace {

// The answer, and the same as C sees it.
class Findings : public headwater_findings {
 public:
  explicit Findings(questions::Answer made) : headwater_findings(), answer(std::move(made)) {
    StreamCatalog catalog;
    for (const auto& [key, node, total, found] : answer.findings) {
      auto& rows = rows_.emplace_back();
      for (const questions::FoundRow& row : found)
        rows.push_back(&explained_.emplace_back(*row.explained, catalog));
      findings_.push_back({static_cast<headwater_finding_kind>(key.kind), 0, to_c(key.view),
                           to_c(key.condition), to_c(key.message), total, rows.data(),
                           rows.size()});
    }
    findings = findings_.data();
    count = findings_.size();
  }

  const questions::Answer answer;

 private:
  std::vector<headwater_finding> findings_;
  std::deque<std::vector<const headwater_explanation*>> rows_;
  std::deque<Explanation> explained_;
};

std::size_t most_rows(const headwater_options* options) {
  settings_of(options).allow_only({"rows"});
  return static_cast<std::size_t>(settings_of(options).count("rows", 10));
}

}  // namespace

void headwater_findings_free(headwater_findings* findings) {
  delete static_cast<Findings*>(findings);
}

headwater_error* headwater_journal_why_not(headwater_journal* journal, headwater_text view,
                                           headwater_text condition,
                                           const headwater_options* options,
                                           headwater_findings** findings) {
  return guard([&] {
    auto& made = out(findings, "findings");
    auto& self = required(journal, "journal");
    made = new Findings(why_not(recording_of(self, *self.lookup.latest_run()),
                                functions_of(options), text_of(view, "view"),
                                bytes_of(condition, "condition"), most_rows(options)));
  });
}

headwater_error* headwater_pipeline_watch(headwater_pipeline* pipeline, headwater_text view,
                                          headwater_text condition,
                                          const headwater_options* options) {
  return guard([&] {
    use(pipeline, [&](headwater_pipeline& handle) {
      if (!handle.pipeline.has_provenance()) fail(Code::out_of_order, "provenance is off");
      if (handle.worker) fail(Code::unsupported, "a cluster's worker cannot be asked why not");
      engine::Executor& executor = handle.pipeline.executor();
      auto asked = std::make_shared<Question>(executor.history.query, handle.functions,
                                              text_of(view, "view"),
                                              bytes_of(condition, "condition"), most_rows(options));
      const bool is_at_start = std::ranges::all_of(
          handle.pipeline.dataflow().tables(), [](auto* table) { return table->rows_in() == 0; });
      executor.change([&] {
        if (handle.question) handle.question->probe.forget_candidates();
        handle.question = std::move(asked);
        handle.question->probe.watch(executor, is_at_start);
      });
    });
  });
}

headwater_error* headwater_pipeline_why_not(headwater_pipeline* pipeline,
                                            headwater_findings** findings) {
  return guard([&] {
    auto& made = out(findings, "findings");
    use(pipeline, [&](headwater_pipeline& handle) {
      if (!handle.question) fail(Code::out_of_order, "the pipeline has no question to watch for");
      handle.pipeline.dataflow();
      questions::WhyNot& probe = handle.question->probe;
      probe.add_waiting();
      probe.add_absent(probe.tables_with_candidates());
      made = new Findings(handle.question->findings.take());
    });
  });
}

headwater_error* headwater_print_finding(headwater_printer* printer,
                                         const headwater_findings* findings, size_t index) {
  return guard_printing(printer, [&](headwater_printer& self) {
    const auto& all = static_cast<const Findings&>(required(findings, "findings")).answer.findings;
    if (index >= all.size())
      fail(Code::invalid_argument, "there is no finding {}: there are {}", index, all.size());
    self.print_answer([&](auto& format) { questions::print_finding(format, all[index]); });
  });
}
