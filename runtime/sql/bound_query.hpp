#pragma once

#include "runtime/sql/catalog.hpp"

namespace hw::sql {

// A query's plan together with the SQL behind it. Its parts point into each other, so it never
// moves.
struct BoundQuery {
  // Throws as plan_query does.
  BoundQuery(QueryText query, UserFunctions given);
  BoundQuery(const BoundQuery&) = delete;
  BoundQuery& operator=(const BoundQuery&) = delete;

  // Another copy of the plan, for an executor to own.
  plan::Plan plan_again() const;
  // The last operator of a stream, before any output.
  std::size_t node_of(const Stream& stream) const {
    return notes.streams[stream.index].relation.node;
  }

  const QueryText text;
  const UserFunctions functions;
  tree::Script script;
  Catalog catalog;
  plan::Plan plan;
  PlanNotes notes;
};

}  // namespace hw::sql
