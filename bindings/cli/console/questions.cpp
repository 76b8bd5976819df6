#include "bindings/cli/console/questions.hpp"

#include <algorithm>
#include <array>

#include "bindings/cli/base/json_objects.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/console/brief_row.hpp"
#include "bindings/cli/console/json.hpp"
#include "bindings/cli/investigate/selection.hpp"

namespace hw::cli {
namespace {

using headwater::Journal;

// A finding's row or a difference may have any number of inputs. These many are listed.
constexpr std::size_t kMostInputsListed = 100;

std::size_t limit_of(const Parameters& parameters) { return parameters.count("limit", 200, 1000); }

std::string why(Journal& journal, const Parameters& parameters) {
  std::string json;
  json_object_printer([&](std::string object) {
    json = std::move(object);
  }).print_why(journal, parameters.required("id"));
  return json;
}

std::string summary(Journal& journal, const Parameters& parameters) {
  return json_printed(journal.summary(parameters.required("id")));
}

std::string live(Journal& journal, const Parameters& parameters) {
  const headwater::Explanation explained = journal.why(parameters.required("id"));
  std::vector<headwater_id> ids;
  ids.reserve(explained->input_count);
  for (const headwater::Row input : explained.inputs()) ids.push_back(input->id);
  const std::vector<bool> is_live = journal.live(ids);
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (is_live[i]) listed.push_back(json_string(headwater::to_string(ids[i])));
  }
  return fmt::format(R"({{"live":{}}})", json_array(listed));
}

std::string sample(Journal& journal, const Parameters& parameters) {
  const headwater::Sample drawn = journal.sample(
      parameters.required("table"), parameters.required("column"), parameters.from(),
      parameters.to(), {{"rows", std::to_string(parameters.count("limit", 2000, 20'000))}});
  return fmt::format(R"({{"total":{},"times":{},"values":{}}})", drawn.total(),
                     json_array(drawn.times(), json_time), json_array(drawn.values(), json_real));
}

// The members that count all of a cursor's results, and list the first.
std::string results_of(headwater::Cursor& cursor, std::size_t limit) {
  std::vector<std::string> listed;
  std::uint64_t count = 0;
  const auto losses = for_each_result(cursor, [&](headwater::Row result) {
    if (++count <= limit) listed.push_back(BriefRow(result).json());
  });
  return fmt::format(R"("count":{},"results":{},"losses":{})", count, json_array(listed),
                     json_array(losses, json_string));
}

std::string impact(Journal& journal, const Parameters& parameters) {
  if (parameters.text("id").empty()) {
    headwater::Cursor cursor =
        journal.impact_where(parameters.required("table"), parameters.required("where"));
    const std::string results = results_of(cursor, limit_of(parameters));
    return fmt::format(R"({{"partial":{},{}}})", is_trimmed(journal), results);
  }
  headwater::Impact caused = journal.impact(parameters.text("id"));
  return fmt::format(R"({{"input":{},"live":{},"partial":{},{}}})", json_printed(caused.input()),
                     caused.is_live(), caused.is_partial(),
                     results_of(caused, limit_of(parameters)));
}

// A row's members without its id, with its first inputs and the count of all.
std::string members_with_inputs(headwater::ExplanationView explained) {
  const headwater::Row row = explained.result();
  std::string cells;
  append_json_cells(cells, *row.stream(), row->values);
  const headwater::Rows listed(explained->inputs,
                               std::min(explained->input_count, kMostInputsListed));
  return fmt::format(R"("time":{},"row":{},"input_count":{},"inputs":{})", json_time(row->time),
                     cells, explained->input_count, json_array(listed, [](headwater::Row input) {
                       return BriefRow(input).json();
                     }));
}

std::string json_finding(headwater::Finding finding) {
  const auto json_row = [](headwater::ExplanationView row) {
    return '{' + members_with_inputs(row) + '}';
  };
  return fmt::format(
      R"({{"finding":"{}","view":{},"condition":{},"message":{},"count":{},"rows":{}}})",
      finding_name(finding.kind()), json_string(finding.view()), json_optional(finding.condition()),
      json_optional(finding.message()), finding.count(), json_array(finding.rows(), json_row));
}

std::string why_not(Journal& journal, const Parameters& parameters) {
  const headwater::Findings findings =
      journal.why_not(parameters.required("view"), parameters.required("condition"),
                      {{"rows", std::to_string(parameters.count("limit", 10, 100))}});
  return fmt::format(R"({{"findings":{}}})", json_array(findings, json_finding));
}

std::string what_if(Journal& journal, const Parameters& parameters) {
  if (parameters.from() >= parameters.to()) throw ApiError(400, "`from` must be earlier than `to`");
  const std::size_t limit = limit_of(parameters);
  headwater::Comparison comparison =
      journal.what_if(parameters.required("sql"), parameters.from(), parameters.to());
  std::vector<std::string> listed;
  std::uint64_t added = 0;
  std::uint64_t removed = 0;
  while (const auto difference = comparison.next()) {
    const auto& [is_added, explained] = *difference;
    ++(is_added ? added : removed);
    if (listed.size() == limit) continue;
    listed.push_back(fmt::format(R"({{"change":"{}","id":{},{}}})", is_added ? "added" : "removed",
                                 json_string(explained.result().id()),
                                 members_with_inputs(explained)));
  }
  return fmt::format(R"({{"added":{},"removed":{},"note":{},"differences":{}}})", added, removed,
                     json_optional(comparison.note()), json_array(listed));
}

constexpr std::array<Question, 8> kQuestions{{{"query", "GET", true, describe_query},
                                              {"why", "GET", true, why},
                                              {"summary", "GET", false, summary},
                                              {"live", "GET", true, live},
                                              {"sample", "GET", false, sample},
                                              {"impact", "GET", false, impact},
                                              {"why-not", "GET", false, why_not},
                                              {"what-if", "POST", false, what_if}}};

}  // namespace

const Question* find_question(std::string_view name) {
  const auto* found = std::ranges::find(kQuestions, name, &Question::name);
  return found == kQuestions.end() ? nullptr : found;
}

}  // namespace hw::cli
