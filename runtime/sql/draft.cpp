#include "runtime/sql/draft.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/sql/limits.hpp"

namespace hw::sql {

std::uint32_t Draft::add_stream(std::string name, Role role, Place place) {
  if (name.find_first_of(".:") != std::string::npos) {
    refuse(place, "a stream's name cannot have '.' or ':', which ids use; write '_' instead");
  }
  if (entries_.size() == kMaxStreams) {
    refuse(place, "the query has more than {} tables, views and subqueries", kMaxStreams);
  }
  const auto index = static_cast<std::uint32_t>(entries_.size());
  plan_.streams.push_back(
      {index, std::move(name), role == Role::table ? StreamKind::table : StreamKind::view});
  entries_.push_back({role, place});
  return index;
}

void Draft::complete_stream(std::uint32_t stream, const Relation& relation) {
  std::set<std::string_view> names;
  for (const Attribute& column : relation.columns) {
    if (names.size() == kMaxColumns) {
      refuse(column.place, "a stream may have up to {} columns", kMaxColumns);
    }
    if (!names.insert(column.name).second) {
      refuse(column.place, "{} has two columns called {}; give one another name{}",
             plan_.streams[stream].name, column.name,
             entries_[stream].role == Role::table ? "" : " with AS");
    }
    plan_.streams[stream].columns.push_back({column.name, stored_type(column.type)});
  }
  entries_[stream].relation = relation;
}

std::size_t Draft::add_node(plan::Node node) {
  if (plan_.nodes.size() == kMaxNodes) {
    refuse(entries_[node.stream].place, "the query needs more than {} operators", kMaxNodes);
  }
  std::size_t path = 0;
  for (const std::size_t input : node.inputs) path = std::max(path, paths_[input] + 1);
  if (path > kMaxPath) {
    refuse(entries_[node.stream].place,
           "a row may pass through up to {} operators; merge views that read one another",
           kMaxPath);
  }
  paths_.push_back(path);
  plan_.nodes.push_back(std::move(node));
  notes_.emplace_back();
  return plan_.nodes.size() - 1;
}

void Draft::spend(std::size_t terms, Place place) {
  terms_ += terms;
  if (terms_ > kMaxTerms) {
    refuse(place, "written out, the query has more than {} columns and terms; select fewer",
           kMaxTerms);
  }
}

plan::Plan Draft::finish(Place end) && {
  std::vector<bool> is_live = choose_outputs();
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
  return std::move(plan_);
}

// Readers come after what they read, so going backwards shows whether a view has a live one.
std::vector<bool> Draft::choose_outputs() {
  std::vector<bool> is_live(plan_.nodes.size());
  for (std::size_t index = plan_.nodes.size(); index-- > 0;) {
    const plan::Node& node = plan_.nodes[index];
    const Entry& entry = entries_[node.stream];
    if (entry.role != Role::subquery && entry.relation.node == index) {
      if (entry.role == Role::output || (entry.role == Role::view && !is_live[index])) {
        plan_.streams[node.stream].kind = StreamKind::output;
      }
      is_live[index] = true;
    }
    if (!is_live[index]) continue;
    for (const std::size_t input : node.inputs) is_live[input] = true;
  }
  return is_live;
}

void Draft::add_output(std::uint32_t stream) {
  const Entry& entry = entries_[stream];
  if (entry.relation.is_lookup) {
    refuse(entry.place,
           "the output {} reads only lookup tables, so its rows have no time; declare a table "
           "WITH (event_time = 'column'), or join one",
           plan_.streams[stream].name);
  }
  for (const Attribute& column : entry.relation.columns) {
    if (column.type != kInterval) continue;
    refuse(column.place,
           "the output column {} is an INTERVAL; write extract(epoch FROM ...) for its seconds",
           column.name);
  }
  const std::size_t last = entry.relation.node;
  add_node({plan::Output(), {last}, plan_.nodes[last].types, stream});
}

void Draft::name_subqueries() {
  std::map<std::string, int> uses;
  for (const Stream& stream : plan_.streams) {
    if (entries_[stream.index].role != Role::subquery) uses[stream.name] = 1;
  }
  for (Stream& stream : plan_.streams) {
    if (entries_[stream.index].role != Role::subquery) continue;
    const std::string wanted = stream.name;
    while (!uses.emplace(stream.name, 1).second) {
      stream.name = fmt::format("{}_{}", wanted, ++uses[wanted]);
    }
  }
}

void Draft::describe(const std::vector<bool>& is_live) {
  std::vector<std::string> bodies(entries_.size());
  for (std::size_t index = 0; index < plan_.nodes.size(); ++index) {
    const plan::Node& node = plan_.nodes[index];
    if (!is_live[index]) continue;
    std::string& body = bodies[node.stream];
    for (const std::size_t input : node.inputs) {
      const Stream& source = plan_.streams[plan_.nodes[input].stream];
      if (source.index != node.stream) body += fmt::format("  read {}\n", excerpt(source.name));
    }
    for (const std::string& line : notes_[index]) body += fmt::format("  {}\n", line);
    const Entry& entry = entries_[node.stream];
    if (entry.relation.node != index) continue;

    const Stream& stream = plan_.streams[node.stream];
    const char* kind = entry.role == Role::subquery       ? "subquery"
                       : stream.kind == StreamKind::table ? "table"
                       : stream.kind == StreamKind::view  ? "view"
                                                          : "output";
    std::string columns;
    for (const Attribute& column : entry.relation.columns) {
      columns += fmt::format("{}{} {}", columns.empty() ? "" : ", ", excerpt(column.name),
                             sql_name(column.type));
    }
    plan_.description += fmt::format("{}{} {} ({})\n{}", plan_.description.empty() ? "" : "\n",
                                     kind, excerpt(stream.name), columns, body);
  }
}

void Draft::keep_only(const std::vector<bool>& is_live) {
  plan::Plan kept{.description = std::move(plan_.description)};
  std::vector<std::uint32_t> stream_at(plan_.streams.size());
  for (Stream& stream : plan_.streams) {
    if (!is_live[entries_[stream.index].relation.node]) continue;
    stream_at[stream.index] = static_cast<std::uint32_t>(kept.streams.size());
    stream.index = stream_at[stream.index];
    kept.streams.push_back(std::move(stream));
  }
  std::vector<std::size_t> node_at(plan_.nodes.size());
  for (std::size_t index = 0; index < plan_.nodes.size(); ++index) {
    if (!is_live[index]) continue;
    plan::Node& node = plan_.nodes[index];
    node.stream = stream_at[node.stream];
    for (std::size_t& input : node.inputs) input = node_at[input];
    node_at[index] = kept.nodes.size();
    kept.nodes.push_back(std::move(node));
  }
  plan_ = std::move(kept);
}

}  // namespace hw::sql
