#pragma once

#include "runtime/executor/executor.hpp"
#include "runtime/questions/candidates.hpp"
#include "runtime/questions/failed_terms.hpp"
#include "runtime/questions/held_candidates.hpp"

namespace hw::questions {

// Follows the candidates for a missing row through a running query, and notes what becomes of each.
class WhyNot final : public engine::Probe {
 public:
  // Throws Code::not_found for the view, and Code::invalid_sql for the condition.
  WhyNot(sql::BoundQuery& query, std::string_view view, std::string_view condition,
         Findings& findings);

  // The event times that a candidate of each table can have. A lookup table has none.
  std::vector<TimeRange> table_ranges() const;

  // The executor has the query's plan, keeps ancestry, and outlasts the next `watch` or this
  // object. Unless it `is_at_start`, it holds rows that were not seen to enter.
  void watch(engine::Executor& executor, bool is_at_start);
  // Whether all candidates have come and met their fate, but for any that will be late.
  bool is_settled();
  // Notes what has become of the candidates that the operators have let go.
  void sweep();
  // Lets go of the rows that it pins, for an executor that goes on without it.
  void forget_candidates();
  // Adds the candidates that still wait.
  void add_waiting();
  // Adds the tables that have had no candidate, unless they are among `had_some`.
  void add_absent(const std::set<std::string>& had_some) const;
  std::set<std::string> tables_with_candidates() const;

  void on_emit(const engine::Operator& op, const engine::Batch& batch) override;
  void on_transform(const engine::Operator& op, const engine::Batch& batch) override;
  void on_pairs(const engine::Operator& op, const engine::Batch& batch) override;
  void on_failure(const engine::Operator& op, const engine::Batch& batch,
                  const Failure& failure) override;
  void on_rejection(const engine::Rejection& rejection) override;
  void on_advance() override;

 private:
  // An input of an operator that may hold its rows, or let them go unused.
  struct Entry {
    std::size_t node;
    std::size_t port;
    ExpressionPtr test;
    RowShape shape;
    std::optional<Finding::Key> if_unused;
    std::optional<HeldCandidates> held{};
  };

  struct Node {
    std::string view;
    ExpressionPtr test;  // of its inner columns; null if it does not lead to the view
    std::optional<FailedTerms> filter;
    // Of an inner join whose condition has taken in terms of its WHERE: its ON, and those.
    ExpressionPtr on;
    std::optional<FailedTerms> where;
    std::vector<Entry*> entries;  // by port, if it has any
    std::vector<Entry*> readers;
    Time closed_at = kEndOfTime;
    // Of a table.
    TimeRange range;
    bool had_candidate = false;
    Finding unplaced;  // malformed rows, until the next row shows where in time they stood
  };

  void plan_probes(const sql::BoundExprs& terms, std::string_view condition);
  void plan_filters(std::size_t node);
  void add_entries(std::size_t node, const NodeCandidates& candidates);
  Selection select(Expression& test, const engine::Batch& batch, Selection rows);
  void note_arrivals(const engine::Batch& batch);
  void note_dropped(std::size_t node, const engine::Batch& batch, FailedTerms& terms);
  void note_lone_rows(std::size_t node, const engine::Batch& batch);
  void note_uses(std::size_t node, const engine::Batch& batch);
  void place_malformed(std::size_t node, Time next);
  void sweep(std::size_t node);
  void add_row(const Finding::Key& key, std::size_t node, const FailedTerms::Miss& miss,
               const engine::Batch& batch);
  HeldCandidates::Visit adding_to(const Finding::Key& key, const Entry& entry);
  std::vector<FoundInput> inputs_of(const engine::Batch& batch, std::uint32_t row) const;
  std::vector<FoundInput> inputs_of(engine::Refs refs) const;
  std::string what_holds_time_back() const;
  bool is_lookup(std::size_t node) const { return is_of_lookups(query_.plan, node); }

  sql::BoundQuery& query_;
  Findings& findings_;
  const Stream& view_;
  sql::tree::Script condition_;
  std::vector<Node> nodes_;
  std::deque<Entry> entries_;
  ExpressionPtr carried_;  // the terms that reach a table, on the view's columns
  std::optional<FailedTerms> others_;

  engine::Executor* executor_ = nullptr;
  bool is_at_start_ = true;
  bool saw_start_ = false;  // with any executor, and so saw the rows of the lookup tables
  Buffer<std::uint32_t> selected_;
};

// The finding of a candidate that this join gave no partner.
Finding::Key no_partner(const sql::BoundQuery& query, std::size_t node);

}  // namespace hw::questions
