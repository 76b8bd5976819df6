#pragma once

#include <set>
#include <string>

#include "tests/support/property/model.hpp"
#include "tests/support/query.hpp"

// Results of the model and of a pipeline, as text that can be compared in any order.
namespace headwater::test {

inline constexpr std::uint64_t kUsualPlans = 200;

using Bag = std::multiset<std::string>;

std::vector<Value> cells_of(const Model& model, const ModelTable& table, std::size_t index);
// The model's tables have one partition.
std::string model_id(headwater_id id);

std::string values_of(const Results& results, std::size_t row);
std::string in_full(ExplanationView why);

struct Expected {
  Bag values;
  Bag explained;
};
Expected results_of(const Model& model);

// Batch SQL that gives the values of all results, after the model's `batch_sql`.
std::string batch_results(const Model& model);

// Shows only where two bags differ, as they can be large.
void expect_same(const Bag& got, const Bag& expected, std::string_view what);

}  // namespace headwater::test
