#include "runtime/aggregates/builtin_aggregates.hpp"

#include <algorithm>

#include "runtime/aggregates/arg_extreme.hpp"
#include "runtime/aggregates/avg.hpp"
#include "runtime/aggregates/count.hpp"
#include "runtime/aggregates/decimals.hpp"
#include "runtime/aggregates/first_last.hpp"
#include "runtime/aggregates/holistic.hpp"
#include "runtime/aggregates/min_max.hpp"
#include "runtime/aggregates/sum.hpp"
#include "runtime/aggregates/variance.hpp"

namespace hw {
namespace {

template <class DecimalFold, auto make_other>
std::unique_ptr<engine::Accumulator> for_decimals(std::span<const Type> arguments) {
  return arguments[0] == Type::decimal ? engine::make_fold<DecimalFold>(arguments)
                                       : make_other(arguments);
}

}  // namespace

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
      {{"sum"}, {summand}, kAsArgument, for_decimals<DecimalSum, make_number_fold<Sum>>},
      {{"avg"}, {number}, Type::real, make_number_fold<Average>},
      {{"min"}, {any}, kAsArgument, for_decimals<DecimalExtreme<false>, make_typed_fold<Min>>},
      {{"max"}, {any}, kAsArgument, for_decimals<DecimalExtreme<true>, make_typed_fold<Max>>},
      {{"arg_min", "min_by"}, {any, any}, kAsArgument, ArgExtreme<false>::make, false},
      {{"arg_max", "max_by"}, {any, any}, kAsArgument, ArgExtreme<true>::make, false},
      {.names = {"percentile_cont", "median"},
       .parameters = {number_or_interval},
       .result = Type::real,
       .holistic = percentile_cont},
      {.names = {"percentile_disc"}, .parameters = {any}, .holistic = percentile_disc},
      {.names = {"string_agg"}, .parameters = {text, text}, .holistic = string_agg},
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
