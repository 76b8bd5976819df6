#include <algorithm>

#include "capi/src/guard.hpp"
#include "capi/src/options.hpp"
#include "capi/src/rows.hpp"
#include "runtime/base/text.hpp"
#include "runtime/columns/validation.hpp"

// The program's own SQL functions.
using namespace hw;
using namespace hw::capi;

struct headwater_call {
  const Stream& shape;  // of the answer
  std::size_t rows;
  Column& answer;
  std::optional<std::string> failure;
  bool is_answered = false;
  bool ran_out_of_memory = false;
};

namespace {

constexpr std::size_t kMaxArguments = 100;

// Runs the finalizer when it goes.
class Callback {
 public:
  explicit Callback(const headwater_function& function) : function_(function) {}
  Callback(Callback&& other) noexcept : function_(std::exchange(other.function_, {})) {}
  ~Callback() {
    if (function_.finalize != nullptr) function_.finalize(function_.context);
  }

  void operator()(const headwater_batch& arguments, headwater_call& call) const {
    function_.call(function_.context, &arguments, &call);
  }

 private:
  headwater_function function_;
};

class CFunction final : public UserFunction {
 public:
  CFunction(const headwater_function& function, Callback callback)
      : callback_(std::move(callback)) {
    name = ascii_lower(text_of(function.name, "the function's name"));
    if (name.empty()) fail(Code::invalid_argument, "the function has no name");
    if (function.call == nullptr) fail(Code::invalid_argument, "{}: `call` is NULL", name);
    if (function.kind != HEADWATER_SCALAR && function.kind != HEADWATER_AGGREGATE) {
      fail(Code::invalid_argument, "{}: {} is not a kind of function", name, function.kind);
    }
    if (function.argument_count > kMaxArguments) {
      fail(Code::limit, "{}: a function may have {} arguments at most", name, kMaxArguments);
    }
    is_aggregate = function.kind == HEADWATER_AGGREGATE;
    result_type = column_type_of(function.result_type);
    for (std::size_t i = 0; i < function.argument_count; ++i) {
      argument_types.push_back(
          column_type_of((&required(function.argument_types, "argument_types"))[i]));
    }
    shape_.columns.push_back({"its result", result_type});
  }

  std::optional<std::string> call(std::span<const ColumnView> arguments, std::size_t rows,
                                  Column& result) const override {
    std::vector<headwater_column> columns;
    columns.reserve(arguments.size());
    for (const ColumnView& argument : arguments) columns.push_back(to_c(argument));
    headwater_call call{shape_, is_aggregate ? 1 : rows, result};
    callback_({rows, columns.size(), columns.data(), nullptr}, call);
    if (call.ran_out_of_memory) throw std::bad_alloc();
    if (call.is_answered && !call.failure) return std::nullopt;
    return fmt::format("{}: {}", name, call.failure.value_or("it returned nothing"));
  }

 private:
  Callback callback_;
  Stream shape_;
};

void copy_answer(headwater_call& call, const headwater_column* result, std::size_t rows) {
  if (std::exchange(call.is_answered, true)) fail(Code::out_of_order, "it returned twice");
  if (rows != call.rows) {
    fail(Code::invalid_argument, "it returned {} rows in place of {}", rows, call.rows);
  }
  const ColumnView answer = column_of(required(result, "its result"), rows, call.shape.columns[0]);
  if (rows == 0) return;
  Failures malformed;
  find_malformed(call.shape, {&answer, 1}, rows, malformed);
  if (!malformed.empty()) throw Error(Code::invalid_argument, malformed[0].message);
  call.answer.append(answer, 0, rows);
}

// Whatever goes wrong here is the failure of the call.
template <class Body>
void answer(headwater_call* call, Body body) noexcept {
  if (call == nullptr) return;
  try {
    try {
      body();
    } catch (const Error& error) {
      call->failure = error.what();
    }
  } catch (const std::bad_alloc&) {
    call->ran_out_of_memory = true;
  }
}

}  // namespace

headwater_error* headwater_options_add_function(headwater_options* options,
                                                const headwater_function* function) {
  return guard([&] {
    if (required(function, "function").size < sizeof(headwater_function)) {
      fail(Code::invalid_argument, "function.size must be sizeof(headwater_function)");
    }
    Callback callback(*function);
    if (function->size > sizeof(headwater_function)) {
      fail(Code::unsupported, "function.size is that of a later version of this library");
    }
    auto added = std::make_shared<CFunction>(*function, std::move(callback));
    UserFunctions& functions = required(options, "options").functions;
    for (const auto& other : functions) {
      if (other->name != added->name) continue;
      fail(Code::invalid_argument, "a function named {} was added before", added->name);
    }
    functions.push_back(std::move(added));
  });
}

void headwater_call_return(headwater_call* call, const headwater_column* result, size_t row_count) {
  answer(call, [&] { copy_answer(*call, result, row_count); });
}

void headwater_call_fail(headwater_call* call, headwater_text message) {
  answer(call, [&] { call->failure = repaired_utf8(bytes_of(message, "message")); });
}
