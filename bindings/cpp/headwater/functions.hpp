// Maps the parameter and return types of a lambda to SQL's. See Options::scalar.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "headwater/rows.hpp"

namespace headwater::detail {

template <headwater_type Type, auto Read>
struct Required {
  static constexpr headwater_type kType = Type;
  static bool takes(Value value) { return !value.is_null(); }
  static auto read(Value value) { return (value.*Read)(); }
};

template <class T>
struct Sql;
template <>
struct Sql<bool> : Required<HEADWATER_BOOLEAN, &Value::boolean> {};
template <>
struct Sql<std::int64_t> : Required<HEADWATER_BIGINT, &Value::integer> {};
template <>
struct Sql<double> : Required<HEADWATER_DOUBLE, &Value::real> {};
template <>
struct Sql<std::string_view> : Required<HEADWATER_TEXT, &Value::string> {};
template <>
struct Sql<std::string> : Sql<std::string_view> {};
template <>
struct Sql<Bytes> : Required<HEADWATER_BYTEA, &Value::bytes> {};
template <>
struct Sql<Time> : Required<HEADWATER_TIMESTAMP, &Value::time> {};
template <class T>
struct Sql<std::optional<T>> {
  static constexpr headwater_type kType = Sql<T>::kType;
  static bool takes(Value /*value*/) { return true; }
  static std::optional<T> read(Value value) {
    return value.is_null() ? std::nullopt : std::optional<T>(Sql<T>::read(value));
  }
};

// A row of arguments, or nothing if one is NULL and its type is not optional.
template <class... Arguments, std::size_t... Index>
std::optional<std::tuple<Arguments...>> read_arguments(const headwater_batch& batch,
                                                       [[maybe_unused]] std::size_t row,
                                                       std::index_sequence<Index...> /*columns*/) {
  if (!(Sql<Arguments>::takes(cell(batch.columns[Index], row)) && ...)) return std::nullopt;
  return std::tuple<Arguments...>(Sql<Arguments>::read(cell(batch.columns[Index], row))...);
}

template <class Result, class... Arguments>
struct Signature {
  static constexpr headwater_type kResult = Sql<Result>::kType;
  static std::vector<headwater_type> arguments() { return {Sql<Arguments>::kType...}; }
  static auto read(const headwater_batch& batch, std::size_t row) {
    return read_arguments<Arguments...>(batch, row, std::index_sequence_for<Arguments...>());
  }

  template <class Function>
  static void scalar(Function& function, const headwater_batch& batch, ColumnBuilder& answer) {
    for (std::size_t row = 0; row < batch.row_count; ++row) {
      const auto cells = read(batch, row);
      answer.add(cells ? Value(std::apply(function, *cells)) : Value());
    }
  }

  template <class Function>
  static void aggregate(Function& function, const headwater_batch& batch, ColumnBuilder& answer) {
    std::tuple<std::vector<Arguments>...> columns;
    for (std::size_t row = 0; row < batch.row_count; ++row) {
      if (const auto cells = read(batch, row)) {
        [&]<std::size_t... Index>(std::index_sequence<Index...>) {
          (std::get<Index>(columns).push_back(std::get<Index>(*cells)), ...);
        }
        (std::index_sequence_for<Arguments...>());
      }
    }
    answer.add(std::apply(function, std::move(columns)));
  }
};

}  // namespace headwater::detail
