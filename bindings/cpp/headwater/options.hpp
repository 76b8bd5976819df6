// Named settings, and your functions in SQL.

#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "headwater/base.hpp"
#include "headwater/functions.hpp"
#include "headwater/rows.hpp"

namespace headwater {

class Options {
 public:
  Options() {
    headwater_options* made = nullptr;
    check(headwater_options_new(&made));
    handle_.reset(made);
  }
  Options(std::initializer_list<std::pair<std::string_view, std::string_view>> settings)
      : Options() {
    for (const auto& [name, value] : settings) set(name, value);
  }

  Options& set(std::string_view name, std::string_view value) {
    check(headwater_options_set_text(get(), text(name), text(value)));
    return *this;
  }
  Options& set(std::string_view name, const char* value) {
    if (value != nullptr) return set(name, std::string_view(value));
    throw Error(HEADWATER_INVALID_ARGUMENT, "option " + std::string(name) + " is a null pointer");
  }
  Options& set(std::string_view name, std::integral auto value) {
    check(headwater_options_set_integer(get(), text(name), detail::to_int64(value)));
    return *this;
  }
  Options& set(std::string_view name, double value) {
    check(headwater_options_set_double(get(), text(name), value));
    return *this;
  }
  Options& set(std::string_view name, Duration value) { return set(name, value.count()); }

  // Offers a lambda such as `[](double kwh) { return kwh * 1000; }` to SQL. Its types may be bool,
  // int64_t, double, string_view, string, Bytes and Time. A NULL argument makes the result NULL
  // unless its type is a std::optional. An exception rejects the row.
  template <class Function>
  Options& scalar(std::string_view name, Function function) {
    return add_scalar(name, std::function(std::move(function)));
  }

  // As `scalar`, but each parameter is a std::vector of a group's cells. Rows with a NULL are left
  // out unless the vector holds std::optional.
  template <class Function>
  Options& aggregate(std::string_view name, Function function) {
    return add_aggregate(name, std::function(std::move(function)));
  }

  // A function that works on whole columns.
  using Body = std::function<void(const headwater_batch& arguments, ColumnBuilder& answer)>;
  Options& function(std::string_view name, headwater_function_kind kind,
                    const std::vector<headwater_type>& arguments, headwater_type result,
                    Body body) {
    const headwater_function function{
        sizeof(headwater_function),
        text(name),
        kind,
        result,
        arguments.data(),
        arguments.size(),
        reinterpret_cast<std::uintptr_t>(new Callback{result, std::move(body)}),
        &Callback::call,
        &detail::delete_context<Callback>};
    check(headwater_options_add_function(get(), &function));
    return *this;
  }

  headwater_options* get() const { return handle_.get(); }

 private:
  struct Callback {
    headwater_type result;
    Body body;

    static void call(std::uintptr_t context, const headwater_batch* arguments,
                     headwater_call* call) noexcept {
      try {
        const auto& self = *reinterpret_cast<Callback*>(context);
        ColumnBuilder answer(self.result);
        self.body(*arguments, answer);
        const headwater_column column = answer.column();
        headwater_call_return(call, &column, answer.size());
      } catch (const std::exception& error) {
        headwater_call_fail(call, text(error.what()));
      } catch (...) {
        headwater_call_fail(call, text("the function threw an exception"));
      }
    }
  };

  template <class Result, class... Parameters>
  Options& add_scalar(std::string_view name, std::function<Result(Parameters...)> body) {
    using Signature = detail::Signature<Result, std::decay_t<Parameters>...>;
    return function(name, HEADWATER_SCALAR, Signature::arguments(), Signature::kResult,
                    [body = std::move(body)](const headwater_batch& batch, ColumnBuilder& answer) {
                      Signature::scalar(body, batch, answer);
                    });
  }

  template <class Result, class... Vectors>
  Options& add_aggregate(std::string_view name, std::function<Result(Vectors...)> body) {
    using Signature = detail::Signature<Result, typename std::decay_t<Vectors>::value_type...>;
    return function(name, HEADWATER_AGGREGATE, Signature::arguments(), Signature::kResult,
                    [body = std::move(body)](const headwater_batch& batch, ColumnBuilder& answer) {
                      Signature::aggregate(body, batch, answer);
                    });
  }

  detail::Owned<headwater_options, headwater_options_free> handle_;
};

}  // namespace headwater
