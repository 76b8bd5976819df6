// A run's query as a graph of its tables and views.

#include <algorithm>
#include <map>
#include <set>

#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/console/json.hpp"
#include "bindings/cli/console/questions.hpp"

namespace hw::cli {
namespace {

using headwater::view;

// The names of the streams that each view reads, by the view's name.
using Edges = std::map<std::string, std::set<std::string>, std::less<>>;

constexpr std::size_t kResultsPerOutput = 20;
constexpr std::size_t kEnoughInputs = 100'000;

void add_edges(headwater::Row row, Edges& edges) {
  std::set<std::string>& reads = edges[std::string(row.stream().name())];
  for (const headwater::Row parent : row.parents()) {
    if (parent.stream().name() != row.stream().name()) reads.emplace(parent.stream().name());
  }
}

// Without SQL, only the ancestry of results shows what reads what.
void add_edges_of_first_results(headwater::Cursor cursor, Edges& edges) {
  try {
    for (std::size_t results = 0, inputs = 0;
         results < kResultsPerOutput && inputs < kEnoughInputs && cursor.next(); ++results) {
      const headwater::Explanation explained = cursor.why();
      add_edges(explained.result(), edges);
      for (const headwater::Row step : explained.steps()) add_edges(step, edges);
      inputs += explained->input_count;
    }
  } catch (const headwater::Error& error) {
    if (error.code() != HEADWATER_CORRUPT && error.code() != HEADWATER_NOT_FOUND) throw;
  }
}

Edges edges_of(headwater::Journal& journal, const headwater::Outline& outline) {
  Edges edges;
  for (const headwater::Definition definition : outline) {
    const headwater::Stream stream = definition.stream();
    for (const headwater_stream* read : definition.reads())
      edges[std::string(stream.name())].emplace(view(read->name));
    if (definition.sql().empty() && stream->kind == HEADWATER_OUTPUT)
      add_edges_of_first_results(journal.results(stream.name()), edges);
  }
  return edges;
}

std::string json_column(const headwater_field& column) {
  return fmt::format(R"({{"name":{},"type":"{}"}})", json_string(view(column.name)),
                     type_name(column.type));
}

std::string json_tested(const headwater_tested_column& tested) {
  return fmt::format(R"({{"table":{},"column":{},"expression":{},"threshold":{},"of_sum":{}}})",
                     json_string(view(tested.table->name)),
                     json_string(view(tested.table->columns[tested.column].name)),
                     json_string(view(tested.expression)), json_real(tested.threshold),
                     tested.is_of_sum != 0);
}

}  // namespace

std::string describe_query(headwater::Journal& journal, const Parameters& parameters) {
  const std::string result = parameters.text("id");
  const headwater::Outline outline = journal.outline(result);
  Edges edges = edges_of(journal, outline);
  const auto json_stream = [&](headwater::Definition definition) {
    const headwater::Stream stream = definition.stream();
    const std::chrono::duration<double> window = definition.window();
    return fmt::format(
        R"({{"name":{},"kind":"{}","columns":{},"sql":{},"reads":{},"tested":{},"window":{}}})",
        json_string(stream.name()), stream_kind_name(stream->kind),
        json_array(stream.columns(), json_column), json_optional(definition.sql()),
        json_array(edges[std::string(stream.name())], json_string),
        json_array(definition.tested(), json_tested),
        window.count() > 0 ? json_real(window.count()) : "null");
  };
  const std::string streams = json_array(outline, json_stream);
  const std::span<const headwater_query> queries = journal.queries(result);
  const headwater_query query =
      queries.empty() ? headwater_query{.since = kNoTime} : queries.back();
  return fmt::format(R"({{"sql":{},"dialect":{},"since":{},"streams":{}}})",
                     json_optional(view(query.sql)), json_optional(view(query.dialect)),
                     json_time(query.since == kEndOfTime ? kNoTime : query.since), streams);
}

}  // namespace hw::cli
