#include "runtime/sql/planner.hpp"

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"
#include "runtime/sql/bound_query.hpp"
#include "runtime/sql/flink_tables.hpp"
#include "runtime/syntax/advice.hpp"
#include "runtime/syntax/parser.hpp"

namespace hw {
namespace sql {
namespace {

// Notes what the table's options mean for the SELECTs that read it.
void add_table_facts(Relation& relation, const plan::Table& table) {
  const std::string& zone = table.options.at("time_zone");
  relation.lateness.of_watermark = table.lateness;
  for (RelationColumn& column : relation.columns) {
    column.facts.range.may_be_null = !column.timing.is_time();
    if (column.type == Type::timestamp && zone != "UTC" && zone != "Etc/UTC") {
      column.facts.zoned_table = relation.node;
    }
  }
}

bool is_job(const tree::Statement& statement) {
  return std::holds_alternative<tree::Insert>(statement.body) ||
         std::holds_alternative<const tree::Query*>(statement.body);
}

// Plans the statements of a query in order.
class ScriptPlanner {
 public:
  ScriptPlanner(const tree::Script& script, Catalog& catalog)
      : statements_(script.statements), looked_up_(script.looked_up), catalog_(catalog) {
    for (const tree::Statement& statement : statements_) {
      const auto* table = std::get_if<const tree::CreateTable*>(&statement.body);
      has_watermark_ |= table != nullptr && (*table)->watermark != nullptr;
      if (const auto* insert = std::get_if<tree::Insert>(&statement.body))
        inserts_[insert->into.name.text].push_back(&insert->into);
    }
  }

  std::pair<plan::Plan, PlanNotes> plan(std::string_view sql) && {
    const bool is_flink = catalog_.settings.dialect == Dialect::flink;
    const auto first_job = std::ranges::find_if(statements_, is_job);
    // Flink plans a job when it is submitted, with the settings of that moment.
    const auto is_early = [&](auto at) {
      return is_flink && at < first_job && std::holds_alternative<tree::Set>(at->body);
    };
    for (const bool early : {true, false}) {
      for (at_ = statements_.begin(); at_ != statements_.end(); ++at_) {
        if (is_early(at_) == early)
          std::visit([&](const auto& body) { plan_statement(body); }, at_->body);
      }
    }
    const auto end = static_cast<SqlLocation>(sql.find_last_not_of(" \t\r\n") + 1);
    auto [plan, notes] =
        std::move(catalog_.builder).finish(end, is_flink && first_job != statements_.end());
    for (const Stream& stream : plan.streams) {
      const auto table = tables_.find(stream.name);
      if (is_flink && table != tables_.end())
        note_connector(catalog_.warnings, table->second, stream.kind == StreamKind::output);
    }
    plan.warnings = catalog_.warnings.in_context(sql);
    return {std::move(plan), std::move(notes)};
  }

 private:
  void check_new(const tree::Name& name) const {
    if (!catalog_.relations.contains(name.text) && !catalog_.sinks.contains(name.text)) return;
    refuse(name.location, "there is already a table or view {}; choose another name", name.text);
  }

  const tree::CreateTable& find_table(const tree::Name& name) const {
    if (const auto found = tables_.find(name.text); found != tables_.end()) return found->second;
    std::vector<std::string_view> known;
    known.reserve(tables_.size());
    for (const auto& [candidate, table] : tables_) known.push_back(candidate);
    refuse(name.location, "there is no table {}{}", name.text,
           suggest(name.text, known, "; declare it earlier, with CREATE TABLE", ""));
  }

  // Beside a table with a WATERMARK, those without one are lookup tables. In a job that has no
  // event time at all they are streams, unless they are looked up.
  tree::CreateTable with_time(tree::CreateTable table) const {
    if (catalog_.settings.dialect != Dialect::flink || has_watermark_ ||
        std::ranges::count(looked_up_, table.name.text) > 0)
      return table;
    table.watermark_column = {std::string(kNoTimeColumn), table.name.location};
    table.watermark = &no_time_;
    table.columns.push_back({table.watermark_column, &timestamp_, &epoch_});
    return table;
  }

  void plan_statement(const tree::CreateTable* written) {
    const tree::Name& name = written->name;
    check_new(name);
    const tree::CreateTable& table =
        tables_
            .emplace(name.text, written->like.text.empty()
                                    ? *written
                                    : merged_with(*written, find_table(written->like)))
            .first->second;
    if (table.columns.size() > kMaxColumns)
      refuse(table.columns[kMaxColumns].name.location, "a stream may have up to {} columns",
             kMaxColumns);
    if (inserts_.contains(name.text)) return void(catalog_.sinks.insert(name.text));
    const std::uint32_t stream =
        catalog_.builder.add_stream(name.text, StreamRole::table, name.location);
    Relation relation = plan_table(catalog_, with_time(table), stream);
    add_table_facts(relation,
                    std::get<plan::Table>(catalog_.builder.node(relation.node).operation));
    catalog_.relations.emplace(name.text, std::move(relation));
  }

  void plan_statement(const tree::CreateView& written) {
    check_new(written.view.name);
    catalog_.relations.emplace(
        written.view.name.text,
        plan_stream(catalog_, written.view,
                    written.is_output ? StreamRole::output : StreamRole::view));
  }

  // Those into one table are planned together, at the last of them.
  void plan_statement(const tree::Insert& insert) {
    const auto& all = inserts_.at(insert.into.name.text);
    const tree::CreateTable& table = find_table(insert.into.name);
    if (all.back() == &insert.into) plan_inserts(catalog_, table, all);
  }

  void plan_statement(const tree::Query* query) {
    if (at_ + 1 != statements_.end()) {
      refuse(at_->location,
             "only the last statement can be a bare SELECT; write CREATE VIEW name AS before it");
    }
    if (catalog_.relations.contains("result") || catalog_.sinks.contains("result")) {
      refuse(at_->location,
             "a bare SELECT is called result, and that name is taken; write CREATE VIEW name AS "
             "before it");
    }
    plan_stream(catalog_, {{"result", at_->location}, {}, query}, StreamRole::output);
  }

  void plan_statement(const tree::Set& setting) { apply_setting(catalog_.settings, setting); }

  void plan_statement(const tree::CreateFunction& function) {
    const std::string name = ascii_lower(function.name.text);
    if (std::ranges::any_of(catalog_.functions,
                            [&](const auto& known) { return known->name == name; }))
      return;
    refuse(function.name.location,
           "Java functions cannot run here; write {} as an expression, have the program add it "
           "before it opens the pipeline, {}",
           function.name.text, kRunsInFlink);
  }

  const std::vector<tree::Statement>& statements_;
  const std::vector<std::string>& looked_up_;
  bool has_watermark_ = false;
  const tree::TypeName timestamp_{{"timestamp"}};
  const tree::Expr epoch_{.kind = tree::Expr::Kind::string, .text = "1970-01-01T00:00:00Z"};
  const tree::Expr no_time_{.kind = tree::Expr::Kind::column,
                            .names = {{std::string(kNoTimeColumn)}}};
  std::vector<tree::Statement>::const_iterator at_;
  Catalog& catalog_;
  std::map<std::string, tree::CreateTable, std::less<>> tables_;
  std::map<std::string, std::vector<const tree::NamedQuery*>, std::less<>> inserts_;  // by table
};

bool parses(std::string_view sql, Dialect dialect) {
  try {
    parse(sql, dialect);
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

tree::Script parse_or_name_other(std::string_view sql, Dialect dialect) {
  try {
    return parse(sql, dialect);
  } catch (const Refusal& refusal) {
    const bool is_flink = dialect == Dialect::flink;
    if (!parses(sql, is_flink ? Dialect::headwater : Dialect::flink)) throw;
    refuse(refusal.location(), "{}. {}", refusal.what(),
           is_flink ? "This reads as Headwater's own dialect, which needs no --dialect"
                    : "If this is Flink SQL, give --dialect flink");
  }
}

}  // namespace

BoundQuery::BoundQuery(QueryText query, UserFunctions given)
    : text(std::move(query)), functions(std::move(given)), catalog{functions, {text.dialect}} {
  read_sql(text.sql, [&] {
    script = parse_or_name_other(text.sql, text.dialect);
    std::tie(plan, notes) = ScriptPlanner(script, catalog).plan(text.sql);
  });
}

plan::Plan BoundQuery::plan_again() const { return plan_query(text.sql, functions, text.dialect); }

}  // namespace sql

plan::Plan plan_query(std::string_view sql, const UserFunctions& functions, sql::Dialect dialect) {
  plan::Plan plan;
  sql::read_sql(sql, [&] {
    const sql::tree::Script script = sql::parse_or_name_other(sql, dialect);
    sql::Catalog catalog{functions, {dialect}};
    plan = sql::ScriptPlanner(script, catalog).plan(sql).first;
  });
  return plan;
}

}  // namespace hw
