#include <fmt/core.h>

#include <algorithm>

#include "runtime/expr/compound.hpp"
#include "runtime/expr/make.hpp"

namespace hw::expr {
namespace {

// A call that gives NULL where any argument is NULL, and runs only on the other rows.
class StrictCall : public CompoundExpression {
 public:
  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) final {
    evaluate_children(operands, rows, failures);
    result_.start(operands.size);
    run({arguments_, without_nulls(rows), result_, failures, sql_type_, state_});
    return result_.finish();
  }

  void select(const Operands& operands, Selection rows, Buffer<std::uint32_t>& kept,
              Failures& failures) final {
    keep_true(evaluate(operands, rows, failures), rows, kept);
  }

 protected:
  StrictCall(Type type, Children children)
      : CompoundExpression(stored_type(type), std::move(children)), sql_type_(type) {}

 private:
  virtual void run(const Invocation& invocation) = 0;

  Selection without_nulls(Selection rows) {
    for (const Argument& argument : arguments_) {
      if (argument.view.nulls == nullptr) continue;
      keep_if(rows, non_null_, [&](std::uint32_t row) {
        if (argument.is_null(row)) result_.set_null(row);
        return !argument.is_null(row);
      });
      rows = non_null_;
    }
    return rows;
  }

  Type sql_type_;
  std::shared_ptr<void> state_;
  Buffer<std::uint32_t> non_null_;
};

class BuiltinCall final : public StrictCall {
 public:
  BuiltinCall(const Builtin& function, Type type, Children arguments)
      : StrictCall(type, std::move(arguments)), function_(function) {}

 private:
  void run(const Invocation& invocation) override { function_.run(invocation); }

  const Builtin& function_;
};

class TimeMap final : public StrictCall {
 public:
  TimeMap(std::function<Time(Time)> map, Children time)
      : StrictCall(Type::timestamp, std::move(time)), map_(std::move(map)) {}

 private:
  void run(const Invocation& invocation) override {
    for (const std::uint32_t row : invocation.rows) {
      const Time time = map_(invocation.arguments[0].at<Time>(row));
      if (time < kEarliestTime || time > kLatestTime) {
        invocation.reject(row, "the window reaches outside the years 1 to 9999");
      } else {
        result_.set(row, time);
      }
    }
  }

  std::function<Time(Time)> map_;
};

// A call of a function that the program added. The selected rows are gathered into dense columns
// for it.
class UserCall final : public CompoundExpression {
 public:
  UserCall(std::shared_ptr<const UserFunction> function, Children arguments)
      : CompoundExpression(function->result_type, std::move(arguments)),
        function_(std::move(function)),
        returned_(type()) {
    for (const Type type : function_->argument_types) gathered_.emplace_back(type);
  }

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) override {
    const std::size_t earlier = failures.size();
    for (std::size_t i = 0; i < children_.size(); ++i) {
      arguments_[i].view = children_[i].expression().evaluate(operands, rows, failures);
    }
    result_.start(operands.size);
    // Skips the rows on which an argument failed: the function must not take that NULL for a value.
    failed_.assign(operands.size, 0);
    for (std::size_t i = earlier; i < failures.size(); ++i) {
      failed_[failures[i].row] = 1;
      result_.set_null(failures[i].row);
    }
    keep_if(rows, callable_, [&](std::uint32_t row) { return failed_[row] == 0; });
    for (std::size_t i = 0; i < children_.size(); ++i) {
      gathered_[i].clear();
      gathered_[i].append(arguments_[i].view, callable_);
    }
    if (!callable_.empty()) call(0, callable_.size(), failures);
    return result_.finish();
  }

 private:
  // Calls the function on a range of the gathered rows. A failure is narrowed down by bisection, so
  // that only the rows at fault are rejected, whatever batch they are in.
  void call(std::size_t first, std::size_t count, Failures& failures) {
    views_.clear();
    for (const Column& column : gathered_) views_.push_back(column.view().from(first));
    returned_.clear();
    const std::optional<std::string> problem = function_->call(views_, count, returned_);
    if (!problem) {
      scatter(Selection(callable_).subspan(first, count));
    } else if (count == 1) {
      result_.set_null(callable_[first]);
      failures.push_back({callable_[first], fmt::format("{}: {}", function_->name, *problem)});
    } else {
      call(first, count / 2, failures);
      call(first + count / 2, count - count / 2, failures);
    }
  }

  void scatter(Selection rows) {
    const ColumnView result = returned_.view();
    with_cell_type(type(), [&]<class Cell>(Cell) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (result.is_null(i)) {
          result_.set_null(rows[i]);
        } else {
          result_.set(rows[i], result.at<Cell>(i));
        }
      }
    });
  }

  std::shared_ptr<const UserFunction> function_;
  Buffer<std::uint8_t> failed_;
  Buffer<std::uint32_t> callable_;
  std::vector<Column> gathered_;
  std::vector<ColumnView> views_;
  Column returned_;
};

class NullOnFailure final : public Expression {
 public:
  NullOnFailure(ExpressionPtr whole, bool reports)
      : Expression(whole->type()), whole_(std::move(whole)), reports_(reports) {}

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) override {
    const std::size_t earlier = failures.size();
    ColumnView view = whole_->evaluate(operands, rows, failures);
    if (mark(operands, failures, earlier)) {
      for (const std::uint32_t row : rows) failed_[row] |= view.is_null(row) ? 1 : 0;
      view.nulls = failed_.data();
    }
    return view;
  }

  void select(const Operands& operands, Selection rows, Buffer<std::uint32_t>& kept,
              Failures& failures) override {
    const std::size_t earlier = failures.size();
    whole_->select(operands, rows, kept, failures);
    if (mark(operands, failures, earlier)) {
      keep_if(kept, kept, [&](std::uint32_t row) { return failed_[row] == 0; });
    }
  }

 private:
  // Marks the rows of the failures from `first` on. False if there are none.
  bool mark(const Operands& operands, Failures& failures, std::size_t first) {
    if (first == failures.size()) return false;
    failed_.assign(operands.size, 0);
    for (std::size_t i = first; i < failures.size(); ++i) failed_[failures[i].row] = 1;
    if (!reports_) failures.resize(first);
    return true;
  }

  ExpressionPtr whole_;
  bool reports_;
  Buffer<std::uint8_t> failed_;
};

}  // namespace

ExpressionPtr call(const Builtin& function, Type type, Children arguments) {
  return std::make_unique<BuiltinCall>(function, type, std::move(arguments));
}

ExpressionPtr call(std::shared_ptr<const UserFunction> function, Children arguments) {
  return std::make_unique<UserCall>(std::move(function), std::move(arguments));
}

ExpressionPtr map_time(std::function<Time(Time)> map, Children time) {
  return std::make_unique<TimeMap>(std::move(map), std::move(time));
}

ExpressionPtr null_on_failure(ExpressionPtr whole) {
  return std::make_unique<NullOnFailure>(std::move(whole), true);
}

ExpressionPtr try_or_null(ExpressionPtr whole) {
  return std::make_unique<NullOnFailure>(std::move(whole), false);
}

}  // namespace hw::expr
