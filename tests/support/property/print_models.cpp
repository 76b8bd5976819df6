#include <fmt/core.h>

#include "tests/support/property/bags.hpp"
#include "tests/support/setting.hpp"

// Prints what duckdb_check.py needs, as lines that start with "sql" or "row".
int main() {
  using namespace headwater::test;
  const std::uint64_t first_seed = setting("HEADWATER_SEED", 1);
  for (auto seed = first_seed; seed < first_seed + setting("HEADWATER_PLANS", kUsualPlans);
       ++seed) {
    const Model model(seed);
    fmt::print("sql {} {}{}\n", seed, model.batch_sql, batch_results(model));
    for (const std::string& row : results_of(model).values) fmt::print("row {}\n", row);
  }
}
