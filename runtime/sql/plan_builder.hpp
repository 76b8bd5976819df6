#pragma once

#include <string>
#include <vector>

#include "runtime/plan/plan.hpp"
#include "runtime/sql/compile.hpp"
#include "runtime/sql/holding.hpp"
#include "runtime/sql/timing.hpp"

namespace hw::sql {

// Where a column of row numbers or ranks is computed.
struct RankSource {
  std::size_t node;
  plan::Rank::Function function;
};

struct RelationColumn {
  std::string name;
  Type type;
  Timing timing;
  SqlLocation location;
  ValueFacts facts{};
  std::optional<RankSource> rank{};
};

// A table, view or subquery that has been planned, as later SELECTs see it.
struct Relation {
  std::size_t node = 0;  // the operator that gives its rows
  std::vector<RelationColumn> columns;
  bool is_lookup = false;  // made from lookup tables alone
  Lateness lateness{};
  // The rest is Flink's.
  std::vector<std::string> processing_times{};  // columns that have a name, but no values
  std::vector<std::size_t> primary_key{};
  bool is_upserted = false;  // a row replaces the one before it with the same key
};

// How a stream was declared. A view becomes an output if nothing reads it.
enum class StreamRole { table, view, output, subquery };

// The SQL behind an operator, which questions about a run need and the run itself does not.
struct NodeNotes {
  std::vector<std::string> description{};  // its lines of `headwater check`
  // Of its Transform, if it has one: the columns that it reads, its filter, and what it gives.
  std::optional<RowLayout> layout{};
  BoundExprs filters{};
  BoundExprs columns{};
  BoundExprs conditions{};  // of a join's ON, besides its keys and its time bound
  // So many at the end of those are from an inner join's WHERE, and read both of its sides.
  std::ptrdiff_t conditions_of_where = 0;
  BoundExprs aggregates{};  // of a window, or the functions of an OVER; in the plan's order
  std::shared_ptr<const WindowSpec> window{};
  bool is_half_of_full_join = false;
};

struct StreamNotes {
  StreamRole role;
  SqlLocation location;
  Relation relation;
};

// Each list is in the order of the plan's.
struct PlanNotes {
  std::vector<StreamNotes> streams;
  std::vector<NodeNotes> nodes;
};

// Collects the streams and operators of a query as its statements are planned, and enforces the
// limits on their number.
class PlanBuilder {
 public:
  std::uint32_t add_stream(std::string name, StreamRole role, SqlLocation location);
  // Records the stream's columns and last operator, once its query has been planned.
  void complete_stream(std::uint32_t stream, const Relation& relation);
  Stream& stream(std::uint32_t index) { return plan_.streams[index]; }

  // Returns the new node's index.
  std::size_t add_node(plan::PlanNode node);
  plan::PlanNode& node(std::size_t index) { return plan_.nodes[index]; }
  // Adds a line about a node to the text that `headwater check` prints.
  void add_description(std::size_t node, std::string line) {
    notes(node).description.push_back(std::move(line));
  }
  NodeNotes& notes(std::size_t node) { return notes_.nodes[node]; }

  // Counts towards kMaxExprNodes, and refuses the query beyond it.
  void count_expr_nodes(std::size_t exprs, SqlLocation location);
  ExprCompiler& compiler() { return compiler_; }

  // Chooses the outputs, drops what they do not need, and returns the plan. `end` is the end of the
  // SQL text, where a query with no output is refused. If `drops_unread`, a table or view that
  // nothing reads is neither an input nor an output.
  std::pair<plan::Plan, PlanNotes> finish(SqlLocation end, bool drops_unread) &&;

 private:
  std::vector<bool> choose_outputs(bool drops_unread);
  void add_output(std::uint32_t stream);
  void name_subqueries();
  void describe(const std::vector<bool>& is_live);
  void keep_only(const std::vector<bool>& is_live);

  plan::Plan plan_;
  PlanNotes notes_;
  std::vector<std::size_t> depths_;  // by node: the most operators from a table to it
  ExprCompiler compiler_;
  std::size_t exprs_ = 0;
};

}  // namespace hw::sql
