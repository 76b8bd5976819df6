#pragma once

#include <memory>

#include "runtime/sql/binder.hpp"
#include "runtime/sql/catalog.hpp"
#include "runtime/sql/flow.hpp"

namespace hw::sql {

// A FROM clause or a part of one, with its names resolved: a relation, or a join of two sources.
struct Source {
  Place place = 0;
  Scope scope;
  std::int64_t first_column = 0;  // its columns' ids are first_column up to end_column
  std::int64_t end_column = 0;
  std::vector<std::shared_ptr<const Windowing>> windowings;

  Relation relation;
  Terms columns;

  std::unique_ptr<Source> left;
  std::unique_ptr<Source> right;
  bool keeps_unmatched = false;
  Terms on;

  // Whether `term` reads no other source.
  bool owns(const Term& term) const {
    return term.least_column >= first_column && term.greatest_column < end_column;
  }
};

Source bind_from(Catalog& catalog, Nodes items);

// Binds a WHERE or an ON, and splits it at each AND.
Terms bind_conjuncts(Catalog& catalog, const Binder& binder, const Node* condition,
                     std::string_view clause);

// Plans the source's joins, with each of `filters` as early as it can go. The flow has the columns
// that `wanted` reads.
Flow plan_source(Draft& draft, std::uint32_t stream, const Source& source, const Terms& filters,
                 const Terms& wanted);

}  // namespace hw::sql
