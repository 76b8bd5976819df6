#include "runtime/sql/plan_builder.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

std::string_view name_of(StreamKind kind) {
  switch (kind) {
    case StreamKind::table:
      return "table";
    case StreamKind::view:
      return "view";
    case StreamKind::output:
      return "output";
  }
  __builtin_unreachable();
}

}  // namespace

std::uint32_t PlanBuilder::add_stream(std::string name, StreamRole role, SqlLocation location) {
  if (name.find_first_of(".:") != std::string::npos) {
    refuse(location, "a stream's name cannot have '.' or ':', which ids use; write '_' instead");
  }
  if (notes_.streams.size() == kMaxStreams) {
    refuse(location, "the query has more than {} tables, views and subqueries", kMaxStreams);
  }
  const auto index = static_cast<std::uint32_t>(notes_.streams.size());
  plan_.streams.push_back(
      {index, std::move(name), role == StreamRole::table ? StreamKind::table : StreamKind::view});
  notes_.streams.push_back({role, location});
  return index;
}

void PlanBuilder::complete_stream(std::uint32_t stream, const Relation& relation) {
  std::set<std::string_view> names;
  for (const RelationColumn& column : relation.columns) {
    if (names.size() == kMaxColumns) {
      refuse(column.location, "a stream may have up to {} columns", kMaxColumns);
    }
    if (!names.insert(column.name).second) {
      refuse(column.location, "{} has two columns called {}; give one another name{}",
             plan_.streams[stream].name, column.name,
             notes_.streams[stream].role == StreamRole::table ? "" : " with AS");
    }
    plan_.streams[stream].columns.push_back(
        {column.name, stored_type(column.type), digits_of(column.type)});
  }
  notes_.streams[stream].relation = relation;
}

std::size_t PlanBuilder::add_node(plan::PlanNode node) {
  if (plan_.nodes.size() == kMaxNodes) {
    refuse(notes_.streams[node.stream].location, "the query needs more than {} operators",
           kMaxNodes);
  }
  std::size_t path = 0;
  for (const std::size_t input : node.inputs) path = std::max(path, depths_[input] + 1);
  if (path > kMaxPath) {
    refuse(notes_.streams[node.stream].location,
           "a row may pass through up to {} operators; merge views that read one another",
           kMaxPath);
  }
  depths_.push_back(path);
  plan_.nodes.push_back(std::move(node));
  notes_.nodes.emplace_back();
  return plan_.nodes.size() - 1;
}

void PlanBuilder::count_expr_nodes(std::size_t exprs, SqlLocation location) {
  exprs_ += exprs;
  if (exprs_ > kMaxExprNodes) {
    refuse(location, "written out, the query has more than {} columns and terms; select fewer",
           kMaxExprNodes);
  }
}

std::pair<plan::Plan, PlanNotes> PlanBuilder::finish(SqlLocation end, bool drops_unread) && {
  std::vector<bool> is_live = choose_outputs(drops_unread);
  for (const Stream& stream : plan_.streams) {
    if (stream.kind == StreamKind::output) add_output(stream.index);
  }
  if (plan_.nodes.size() == is_live.size()) {
    refuse(end, "the query has no output; add a SELECT or a CREATE VIEW");
  }
  is_live.resize(plan_.nodes.size(), true);
  name_subqueries();
  describe(is_live);
  keep_only(is_live);
  return {std::move(plan_), std::move(notes_)};
}

// Marks the output streams, and returns which nodes they need. Nodes come after their inputs, so
// one backward pass shows whether anything reads a view.
std::vector<bool> PlanBuilder::choose_outputs(bool drops_unread) {
  std::vector<bool> is_live(plan_.nodes.size());
  for (std::size_t index = plan_.nodes.size(); index-- > 0;) {
    const plan::PlanNode& node = plan_.nodes[index];
    const StreamNotes& info = notes_.streams[node.stream];
    const bool is_wanted =
        drops_unread ? info.role == StreamRole::output : info.role != StreamRole::subquery;
    if (is_wanted && info.relation.node == index) {
      if (info.role == StreamRole::output || (info.role == StreamRole::view && !is_live[index])) {
        plan_.streams[node.stream].kind = StreamKind::output;
      }
      is_live[index] = true;
    }
    if (!is_live[index]) continue;
    for (const std::size_t input : node.inputs) is_live[input] = true;
  }
  return is_live;
}

void PlanBuilder::add_output(std::uint32_t stream) {
  const StreamNotes& info = notes_.streams[stream];
  if (info.relation.is_lookup) {
    refuse(info.location,
           "the output {} reads only lookup tables, so its rows have no time; declare a table "
           "WITH (event_time = 'column'), or in Flink's dialect with a WATERMARK, or join one",
           plan_.streams[stream].name);
  }
  for (const RelationColumn& column : info.relation.columns) {
    if (column.type != kInterval && column.type != kMonths) continue;
    refuse(column.location,
           "the output column {} is an INTERVAL; write extract(epoch FROM ...) for its seconds",
           column.name);
  }
  const std::size_t last = info.relation.node;
  add_node({plan::Output(), {last}, plan_.nodes[last].types, stream});
}

// Makes the names of subqueries unique, by adding _2, _3 and so on.
void PlanBuilder::name_subqueries() {
  std::map<std::string, int> uses;
  for (const Stream& stream : plan_.streams) {
    if (notes_.streams[stream.index].role != StreamRole::subquery) uses[stream.name] = 1;
  }
  for (Stream& stream : plan_.streams) {
    if (notes_.streams[stream.index].role != StreamRole::subquery) continue;
    const std::string wanted = stream.name;
    while (!uses.emplace(stream.name, 1).second) {
      stream.name = fmt::format("{}_{}", wanted, ++uses[wanted]);
    }
  }
}

void PlanBuilder::describe(const std::vector<bool>& is_live) {
  std::vector<std::string> bodies(notes_.streams.size());
  for (std::size_t index = 0; index < plan_.nodes.size(); ++index) {
    const plan::PlanNode& node = plan_.nodes[index];
    if (!is_live[index]) continue;
    std::string& body = bodies[node.stream];
    for (const std::size_t input : node.inputs) {
      const Stream& upstream = plan_.streams[plan_.nodes[input].stream];
      if (upstream.index != node.stream) body += fmt::format("  read {}\n", excerpt(upstream.name));
    }
    for (const std::string& line : notes(index).description) body += fmt::format("  {}\n", line);
    const StreamNotes& info = notes_.streams[node.stream];
    if (info.relation.node != index) continue;

    const Stream& stream = plan_.streams[node.stream];
    const std::string_view kind =
        info.role == StreamRole::subquery ? "subquery" : name_of(stream.kind);
    std::string columns;
    for (const RelationColumn& column : info.relation.columns) {
      columns += fmt::format("{}{} {}", columns.empty() ? "" : ", ", excerpt(column.name),
                             sql_name(column.type));
    }
    plan_.description += fmt::format("{}{} {} ({})\n{}", plan_.description.empty() ? "" : "\n",
                                     kind, excerpt(stream.name), columns, body);
  }
}

// Drops the other nodes and their streams, and renumbers the rest.
void PlanBuilder::keep_only(const std::vector<bool>& is_live) {
  plan::Plan kept{.description = std::move(plan_.description)};
  PlanNotes kept_notes;
  std::vector<std::uint32_t> stream_at(plan_.streams.size());
  for (Stream& stream : plan_.streams) {
    if (!is_live[notes_.streams[stream.index].relation.node]) continue;
    kept_notes.streams.push_back(std::move(notes_.streams[stream.index]));
    stream_at[stream.index] = static_cast<std::uint32_t>(kept.streams.size());
    stream.index = stream_at[stream.index];
    kept.streams.push_back(std::move(stream));
  }
  std::vector<std::size_t> node_at(plan_.nodes.size());
  for (std::size_t index = 0; index < plan_.nodes.size(); ++index) {
    if (!is_live[index]) continue;
    plan::PlanNode& node = plan_.nodes[index];
    node.stream = stream_at[node.stream];
    for (std::size_t& input : node.inputs) input = node_at[input];
    node_at[index] = kept.nodes.size();
    kept.nodes.push_back(std::move(node));
    kept_notes.nodes.push_back(std::move(notes(index)));
  }
  for (StreamNotes& stream : kept_notes.streams)
    stream.relation.node = node_at[stream.relation.node];
  notes_ = std::move(kept_notes);
  plan_ = std::move(kept);
}

}  // namespace hw::sql
