#pragma once

#include <string>
#include <vector>

#include "runtime/plan/plan.hpp"
#include "runtime/sql/compile.hpp"
#include "runtime/sql/timing.hpp"

namespace hw::sql {

struct Attribute {
  std::string name;
  Type type;
  Timing timing;
  Place place;
};

// A planned stream, as its readers see it.
struct Relation {
  std::size_t node = 0;
  std::vector<Attribute> columns;
  bool is_lookup = false;  // made from lookup tables alone
};

enum class Role { table, view, output, subquery };

// A plan while it is being made.
class Draft {
 public:
  std::uint32_t add_stream(std::string name, Role role, Place place);
  void complete_stream(std::uint32_t stream, const Relation& relation);
  Stream& stream(std::uint32_t index) { return plan_.streams[index]; }

  std::size_t add_node(plan::Node node);
  plan::Node& node(std::size_t index) { return plan_.nodes[index]; }
  // Adds a line to the description.
  void note(std::size_t node, std::string line) { notes_[node].push_back(std::move(line)); }

  // Counts terms towards kMaxTerms.
  void spend(std::size_t terms, Place place);
  Compiler& compiler() { return compiler_; }

  // Picks the outputs, and drops what they do not need.
  plan::Plan finish(Place end) &&;

 private:
  struct Entry {
    Role role;
    Place place;
    Relation relation;
  };

  std::vector<bool> choose_outputs();
  void add_output(std::uint32_t stream);
  void name_subqueries();
  void describe(const std::vector<bool>& is_live);
  void keep_only(const std::vector<bool>& is_live);

  plan::Plan plan_;
  std::vector<Entry> entries_;                   // by stream
  std::vector<std::vector<std::string>> notes_;  // by node
  std::vector<std::size_t> paths_;               // by node: the most operators from a table to it
  Compiler compiler_;
  std::size_t terms_ = 0;
};

}  // namespace hw::sql
