#include "runtime/aggregates/builtin_aggregates.hpp"

#include <algorithm>

#include "runtime/aggregates/avg.hpp"
#include "runtime/aggregates/count.hpp"
#include "runtime/aggregates/first_last.hpp"
#include "runtime/aggregates/min_max.hpp"
#include "runtime/aggregates/sum.hpp"
#include "runtime/aggregates/variance.hpp"

namespace hw {

std::span<const AggregateFunction> builtin_aggregates() {
  using namespace engine;
  using enum AggregateFunction::Parameter;
  constexpr std::optional<Type> kAsArgument;
  // Never destroyed, as a pipeline on another thread may outlast main().
  static const auto* const table = new std::vector<AggregateFunction>{
      {{"count"},
       {any},
       Type::bigint,
       make_fold<Count>,
       /*allows_distinct=*/true,
       /*allows_star=*/true},
      {{"sum"}, {number_or_interval}, kAsArgument, make_number_fold<Sum>},
      {{"avg"}, {number}, Type::real, make_number_fold<Average>},
      {{"min"}, {any}, kAsArgument, make_typed_fold<Min>},
      {{"max"}, {any}, kAsArgument, make_typed_fold<Max>},
      {{"stddev", "stddev_samp"}, {number}, Type::real, make_number_fold<SampleDeviation>},
      {{"stddev_pop"}, {number}, Type::real, make_number_fold<PopulationDeviation>},
      {{"variance", "var_samp"}, {number}, Type::real, make_number_fold<SampleVariance>},
      {{"var_pop"}, {number}, Type::real, make_number_fold<PopulationVariance>},
      {{"bool_and", "every"}, {boolean}, kAsArgument, make_typed_fold<Min>},
      {{"bool_or"}, {boolean}, kAsArgument, make_typed_fold<Max>},
      {{"first", "first_value"},
       {any},
       kAsArgument,
       make_typed_fold<First>,
       /*allows_distinct=*/false},
      {{"last", "last_value"},
       {any},
       kAsArgument,
       make_typed_fold<Last>,
       /*allows_distinct=*/false},
  };
  return *table;
}

const AggregateFunction* find_aggregate(std::string_view name) {
  for (const AggregateFunction& function : builtin_aggregates()) {
    if (std::count(function.names.begin(), function.names.end(), name) > 0) return &function;
  }
  return nullptr;
}

}  // namespace hw
