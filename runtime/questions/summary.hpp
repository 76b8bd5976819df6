#pragma once

#include "runtime/operators/probe.hpp"
#include "runtime/provenance/model/explanation_cursor.hpp"
#include "runtime/questions/time_range.hpp"
#include "runtime/sql/bound_query.hpp"
#include "runtime/state/key_table.hpp"

// What stands out among the inputs of one result.
namespace hw::questions {

struct Deciding {
  std::string view;
  std::string aggregate;
  std::vector<std::uint32_t> inputs;  // positions among the result's, ascending
};

struct ColumnSummary {
  std::uint64_t nulls = 0;
  Column range;      // the least and the greatest, if it has numbers or times
  Column commonest;  // up to three values that repeat, or of text any three
  std::vector<std::uint64_t> counts{};
};

// A result's inputs from one table.
struct TableInputs {
  Stream table;
  Columns cells;
  std::size_t count = 0;
  TimeRange times = TimeRange::none();
  std::vector<ColumnSummary> columns{};
};

struct Trait {
  std::size_t table;  // in Summary::tables
  std::size_t column;
  Column value;
  double share;
  double share_elsewhere;
};

struct Summary {
  std::vector<Deciding> deciding;
  std::vector<TableInputs> tables;
  std::vector<Trait> traits;
  std::vector<std::string> notes;  // what could not be found out, and why
};

std::vector<TableInputs> summarise_tables(const ExplanationCursor& why);

bool has_deciding_aggregates(const plan::Plan& plan);
// Runs the query on the result's inputs alone. Nothing if that does not give the result again.
std::optional<std::vector<Deciding>> find_deciding(const sql::BoundQuery& query,
                                                   const ExplanationCursor& why);

// Counts how often the inputs' commonest values occur in all the rows of their time.
class TraitCounter final : public engine::Probe {
 public:
  // It leaves out the columns that `query` tests or aggregates.
  TraitCounter(const sql::BoundQuery& query, const std::vector<TableInputs>& tables);

  void on_emit(const engine::Operator& op, const engine::Batch& batch) override;
  // Greatest difference first.
  std::vector<Trait> traits() const;

 private:
  struct Counted {
    std::size_t table;
    std::size_t column;
    engine::KeyTable values;
    std::vector<std::uint64_t> among_inputs;  // by value
    std::vector<std::uint64_t> among_all;
    std::uint64_t rows = 0;
  };

  const std::vector<TableInputs>& tables_;
  std::vector<Counted> counted_;
};

}  // namespace hw::questions
