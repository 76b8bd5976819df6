#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "runtime/expr/builtin.hpp"
#include "runtime/plan/plan.hpp"
#include "runtime/sql/refusal.hpp"

namespace hw::sql {

// One TUMBLE, HOP or SESSION in a FROM.
struct Windowing {
  std::variant<plan::Session, WindowGrid> shape;
  Place place = 0;
  std::string description;

  // The grid, if it puts each row in exactly one window.
  const WindowGrid* tumbling() const {
    const auto* grid = std::get_if<WindowGrid>(&shape);
    return grid != nullptr && grid->size() == grid->slide() ? grid : nullptr;
  }
};

enum class Edge { start, end, time };

enum class Form {
  column,
  constant,
  builtin,
  user_call,
  all_of,
  any_of,
  coalesce,
  choice,  // condition, value, ..., then the value otherwise
  greatest,
  least,
  is_null,
  in_list,    // a value, then constants that are not NULL
  edge,       // window_start, window_end or window_time, of a time column
  aggregate,  // its arguments, then its filter if it has one
  lag,        // the value, the time column, then the keys
};

struct Term;
using TermPtr = std::shared_ptr<const Term>;
using Terms = std::vector<TermPtr>;

// An expression with its names and types resolved. It does not yet know where its columns lie.
struct Term {
  Form form = Form::constant;
  Type type = Type::null;
  Place place = 0;
  Terms parts;
  std::string text;         // a name, or a constant's bytes
  std::int64_t number = 0;  // a column's id, a constant, an Edge or an Aggregate::Kind
  double real = 0;
  bool is_null = false;     // of a constant
  bool is_untyped = false;  // a quoted constant, which becomes whatever type is wanted
  bool is_distinct = false;
  bool is_filtered = false;
  const Builtin* builtin = nullptr;
  std::shared_ptr<const UserFunction> function;
  std::shared_ptr<const Windowing> windowing;

  // make_term works these out, over all the parts.
  std::size_t size = 1;
  std::size_t hash = 0;
  std::uint32_t forms = 0;
  bool can_fail = false;
  std::int64_t least_column = std::numeric_limits<std::int64_t>::max();
  std::int64_t greatest_column = -1;

  bool has(Form wanted) const { return (forms >> static_cast<int>(wanted) & 1) != 0; }
  bool is_call(std::string_view name) const { return form == Form::builtin && text == name; }
  bool is_value() const { return form == Form::constant && !is_null; }
  Value value() const { return is_null ? Value() : Value{stored_type(type), number, real, text}; }
};

TermPtr make_term(Term term);
TermPtr make_term(Form form, Type type, Terms parts, Place place);
TermPtr make_constant(Type type, const Value& value, Place place);
TermPtr make_edge(Edge edge, const std::shared_ptr<const Windowing>& windowing, TermPtr time);

// Whether both always give the same, as they are built alike.
bool same(const Term& a, const Term& b);

// The outermost parts that have a form, in order, each once.
Terms find_distinct(const Terms& terms, Form form);

// The conditions that are joined by AND.
void split_conjuncts(const TermPtr& condition, Terms& conjuncts);

inline Terms operator+(Terms terms, const Terms& more) {
  terms.insert(terms.end(), more.begin(), more.end());
  return terms;
}

// As SQL, for people, and cut short if long.
std::string describe(const Term& term);
std::string describe(const Terms& terms, std::string_view separator = ", ");

// The terms whose values a node's columns hold. A larger term is computed from whichever of its
// parts are here, which is also how a select list finds its group's keys and aggregates.
class Layout {
 public:
  Layout() = default;
  explicit Layout(const Terms& terms);

  const Terms& terms() const { return terms_; }
  std::optional<std::size_t> find(const Term& term) const;

  void append(TermPtr term);  // null for a column that nothing may read
  std::size_t find_or_append(const TermPtr& term);

  // Whether `term` needs no other column.
  bool covers(const Term& term) const;
  // Those of these that `terms` read.
  Layout used_by(const Terms& terms) const;

 private:
  void add_used(const Terms& terms, Layout& used) const;

  Terms terms_;
  std::unordered_multimap<std::size_t, std::size_t> places_;  // by hash
};

}  // namespace hw::sql
