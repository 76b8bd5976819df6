#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/syntax/refusal.hpp"

// A query as it was written, in either dialect. A Script owns all its nodes. A node's `depth`
// counts the levels below it, which the parser limits, as the planner walks them recursively.
namespace hw::sql::tree {

struct Expr;
struct Query;
using Exprs = std::vector<const Expr*>;

struct Name {
  std::string text;
  SqlLocation location = 0;
};
using Names = std::vector<Name>;

struct TypeName {
  struct Field {
    Name name;  // empty for the parts of an ARRAY or MAP
    const TypeName* type;
  };

  Name name;                              // in lower case; `int[]` is "array"
  std::vector<std::int64_t> modifiers{};  // a length, or a precision and scale
  Names units{};                          // of INTERVAL ... DAY, or DAY TO SECOND
  std::vector<Field> fields{};
  std::size_t depth = 0;
};

struct SortItem {
  const Expr* expr;
  bool descends = false;
  std::optional<bool> nulls_first{};
};
using SortItems = std::vector<SortItem>;

// UNBOUNDED PRECEDING, 3 FOLLOWING or CURRENT ROW.
struct FrameBound {
  const Expr* offset;  // null unless it is a number or an interval
  Name direction;      // "preceding", "following" or "row"
};

struct Frame {
  Name unit;  // "rows", "range" or "groups"
  FrameBound start;
  std::optional<FrameBound> end;
};

// What follows OVER, or one definition of a WINDOW clause.
struct Window {
  SqlLocation location = 0;
  Name name{};
  Name base{};  // the named window that it uses or extends
  Exprs partition{};
  SortItems order{};
  const Frame* frame = nullptr;
};
using Windows = std::vector<const Window*>;

// What a call has besides its name and arguments.
struct Call {
  bool is_syntax = false;  // as TRIM(x FROM y) is, so that a program's function cannot replace it
  bool has_star = false;
  bool is_distinct = false;
  std::optional<bool> ignores_nulls{};
  SortItems order{};
  bool is_within_group = false;  // `order` was written after the call
  const Expr* filter = nullptr;
  const Window* over = nullptr;
};

struct Expr {
  // The comments say what a kind has besides its location.
  enum class Kind {
    null,
    boolean,   // text
    number,    // text
    string,    // text
    bytes,     // text, in hexadecimal
    column,    // names
    star,      // names, before the star
    symbol,    // text, and one or two operands
    all_of,    // operands
    any_of,    // operands
    negation,  // one operand, as for the next
    is,        // text: "null", "true", "false", "unknown" or "json"
    not_distinct,
    in_list,  // the value, then the list
    between,  // the value and its two bounds; text is "symmetric" or empty
    like,     // text is "like" or "ilike"; the value, the pattern and any escape
    case_of,  // the subject or null, each WHEN and its THEN, and the ELSE or null
    cast,     // type, and one operand; text is "try_cast" or empty
    call,     // text, operands and call
    named,    // an argument: text, and one operand
    subquery,
    exists,          // query
    in_query,        // query, and one operand
    table_argument,  // TABLE t: names, and the operands of its PARTITION BY
    subscript,       // the array and the index
    field,           // text, and one operand
  };

  bool is_constant() const { return kind <= Kind::bytes; }

  Kind kind = Kind::null;
  SqlLocation location = 0;
  std::string text{};
  Exprs operands{};
  Names names{};
  const TypeName* type = nullptr;
  const Query* query = nullptr;
  Call* call = nullptr;
  std::size_t depth = 0;
};

// An expression and its AS, which may be empty.
struct Target {
  const Expr* expr;
  Name name;
  SqlLocation location;
};
using Targets = std::vector<Target>;

struct Pattern {
  enum class Kind { variable, sequence, alternatives, repetition };

  Kind kind = Kind::variable;
  Name name{};  // only the location, unless it is a variable
  std::vector<const Pattern*> parts{};
  std::int64_t least = 0;
  std::optional<std::int64_t> most{};
  bool is_reluctant = false;
  std::size_t depth = 0;
};

struct MatchRecognize {
  Exprs partition;
  SortItems order;
  Targets measures;
  Names skip;  // the words after AFTER MATCH SKIP
  const Pattern* pattern;
  const Expr* within;
  Targets definitions;
};

struct Alias {
  Name name{};
  Names columns{};
};

struct TableRef {
  enum class Kind { name, subquery, function, join, match };
  enum class Join { inner, left, right, full };

  Kind kind = Kind::name;
  SqlLocation location = 0;
  Alias alias{};
  Name name{};
  const Expr* as_of = nullptr;  // FOR SYSTEM_TIME AS OF
  const Query* query = nullptr;
  const Expr* function = nullptr;
  bool has_ordinality = false;

  const TableRef* left = nullptr;  // of a join, or the input of a match
  const TableRef* right = nullptr;
  Join join = Join::inner;
  bool is_asof = false;
  const Expr* on = nullptr;
  Names using_columns{};
  const MatchRecognize* match = nullptr;
  std::size_t depth = 0;
};
using TableRefs = std::vector<const TableRef*>;

struct Select {
  SqlLocation keyword = 0;  // where SELECT stands
  std::optional<SqlLocation> distinct{};
  Targets targets{};
  TableRefs from{};
  const Expr* where = nullptr;
  Exprs group_by{};
  const Expr* having = nullptr;
  Windows windows{};
  const Expr* qualify = nullptr;
};

// A view, or one query of a WITH.
struct NamedQuery {
  Name name;
  Names columns;
  const Query* query;
};
using NamedQueries = std::vector<NamedQuery>;

// One SELECT, or the UNION ALL of `left` and `right`.
struct Query {
  const Select* select = nullptr;
  const Query* left = nullptr;
  const Query* right = nullptr;
  NamedQueries with{};
  std::size_t depth = 0;
};

struct ColumnDefinition {
  Name name;
  const TypeName* type = nullptr;  // a computed column of Flink's has none
  const Expr* generated = nullptr;
  bool is_metadata = false;
  bool is_primary_key = false;
};

struct Option {
  Name column;  // of `column.name = ...`
  Name name;
  std::string value;
};
using Options = std::vector<Option>;

struct CreateTable {
  Name name{};
  std::vector<ColumnDefinition> columns{};
  Options options{};
  // The rest is Flink's.
  Name watermark_column{};
  const Expr* watermark = nullptr;
  Names primary_key{};
  Name like{};
};

struct CreateView {
  NamedQuery view;
  bool is_output;
};

struct CreateFunction {
  Name name;
};

struct Insert {
  NamedQuery into;
};

struct Set {
  Name name;
  std::optional<Name> value;  // absent for DEFAULT and RESET
};

struct Statement {
  SqlLocation location;
  std::variant<const CreateTable*, CreateView, CreateFunction, Insert, Set, const Query*> body;
};

struct Script {
  std::vector<Statement> statements;
  std::vector<std::string> looked_up;  // the tables that have a FOR SYSTEM_TIME AS OF
  std::vector<std::shared_ptr<void>> nodes;
};

}  // namespace hw::sql::tree
