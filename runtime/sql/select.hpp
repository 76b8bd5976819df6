#pragma once

#include <optional>

#include "runtime/sql/grouping.hpp"

namespace hw::sql {

// One SELECT. It is bound first and planned later, as a UNION may still change its columns' types.
class Select {
 public:
  Select(Catalog& catalog, const PgQuery__SelectStmt& written, Place place);

  Place place() const { return place_; }
  Terms& columns() { return columns_; }

  Relation plan(Draft& draft, std::uint32_t stream) const;

 private:
  void bind_target(const Binder& binder, const PgQuery__ResTarget& target);
  TermPtr bind_key(const Binder& binder, const Node& key) const;
  void add_column(std::string name, TermPtr term, Place place);

  Place place_;
  Source source_;
  Terms columns_;
  std::vector<Attribute> attributes_;
  Grouping grouping_;
  bool is_grouped_ = false;
};

}  // namespace hw::sql
