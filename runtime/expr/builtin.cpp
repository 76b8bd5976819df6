#include "runtime/expr/builtin.hpp"

#include <fmt/core.h>

#include "runtime/expr/kernel.hpp"

namespace hw {
namespace kernel {
namespace {

// There is no > or >=: the binder swaps the operands instead.
template <class Cell>
void add_comparisons(FunctionRegistry& registry, std::initializer_list<Type> types) {
  static constexpr auto kEqual = [](Cell a, Cell b) {
    if constexpr (std::is_same_v<Cell, double>) {
      return a == b || (std::isnan(a) && std::isnan(b));
    } else {
      return a == b;
    }
  };
  for (const Type type : types) {
    registry.add("=", {type, type}, kBool, [](Cell a, Cell b) -> Bool { return kEqual(a, b); });
    registry.add("<>", {type, type}, kBool, [](Cell a, Cell b) -> Bool { return !kEqual(a, b); });
    registry.add("<", {type, type}, kBool, [](Cell a, Cell b) -> Bool { return sql_less(a, b); });
    registry.add("<=", {type, type}, kBool, [](Cell a, Cell b) -> Bool { return !sql_less(b, a); });
  }
}

}  // namespace

void FunctionRegistry::add(std::string_view name, std::initializer_list<Type> parameters,
                           Type result, bool can_fail, void (*run)(const Invocation&)) {
  functions.push_back({name, parameters, result, can_fail, run});
}

void FunctionRegistry::alias(std::string_view other, std::string_view name) {
  for (std::size_t i = 0, count = functions.size(); i < count; ++i) {
    if (functions[i].name != name) continue;
    functions.push_back(functions[i]);
    functions.back().name = other;
  }
}

}  // namespace kernel

const std::vector<Builtin>& builtins() {
  using namespace kernel;
  // Never destroyed, as a pipeline on another thread may outlast main().
  static const auto* const all = [] {
    FunctionRegistry registry;
    add_comparisons<Text>(registry, {kText, kBytes});
    add_comparisons<Int>(registry, {kInt, kTime, kInterval});
    add_comparisons<double>(registry, {kReal});
    add_comparisons<Bool>(registry, {kBool});
    registry.add("not", {kBool}, kBool, [](Bool truth) -> Bool { return truth == 0; });
    add_arithmetic(registry);
    add_casts(registry);
    add_text_functions(registry);
    add_time_functions(registry);
    add_time_texts(registry);
    add_month_functions(registry);
    add_decimal_functions(registry);
    add_regex_functions(registry);
    add_json_functions(registry);
    return new std::vector<Builtin>(std::move(registry.functions));
  }();
  return *all;
}

void Invocation::reject(std::uint32_t row, const char* problem) const {
  const Argument& first = arguments.front();
  result.set_null(row);
  failures.push_back(
      {row, first.view.type == Type::text
                ? fmt::format("{}: '{}'", problem, excerpt(first.at<std::string_view>(row)))
                : problem});
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 64;
  std::size_t size = std::min(text.size(), kLongest);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  std::string shown(text.substr(0, size));
  for (char& byte : shown) {
    if (static_cast<unsigned char>(byte) < ' ' || byte == '\x7F') byte = ' ';
  }
  return size < text.size() ? shown + "..." : shown;
}

}  // namespace hw
