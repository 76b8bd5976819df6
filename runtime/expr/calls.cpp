#include <fmt/core.h>

#include <algorithm>

#include "runtime/expr/make.hpp"
#include "runtime/expr/operand.hpp"

namespace hw::expr {
namespace {

// Gives NULL if any part does.
class Strict : public Compound {
 public:
  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) final {
    evaluate_parts(operands, rows, failures);
    answer_.start(operands.size);
    run({arguments_, without_nulls(rows), answer_, failures});
    return answer_.finish();
  }

  void select(const Operands& operands, Selection rows, Buffer<std::uint32_t>& kept,
              Failures& failures) final {
    keep_true(evaluate(operands, rows, failures), rows, kept);
  }

 protected:
  Strict(Type type, Parts parts) : Compound(type, std::move(parts)) {}

 private:
  virtual void run(const Invocation& invocation) = 0;

  Selection without_nulls(Selection rows) {
    for (const Argument& argument : arguments_) {
      if (argument.view.nulls == nullptr) continue;
      keep_if(rows, known_, [&](std::uint32_t row) {
        if (argument.is_null(row)) answer_.set_null(row);
        return !argument.is_null(row);
      });
      rows = known_;
    }
    return rows;
  }

  Buffer<std::uint32_t> known_;
};

class BuiltinCall final : public Strict {
 public:
  BuiltinCall(const Builtin& function, Parts arguments)
      : Strict(stored_type(function.result), std::move(arguments)), function_(function) {}

 private:
  void run(const Invocation& invocation) override { function_.run(invocation); }

  const Builtin& function_;
};

class TimeMap final : public Strict {
 public:
  TimeMap(std::function<Time(Time)> map, Parts time)
      : Strict(Type::timestamp, std::move(time)), map_(std::move(map)) {}

 private:
  void run(const Invocation& invocation) override {
    for (const std::uint32_t row : invocation.rows) {
      const Time time = map_(invocation.arguments[0].at<Time>(row));
      if (time < kEarliestTime || time > kLatestTime) {
        invocation.reject(row, "the window reaches outside the years 1 to 9999");
      } else {
        answer_.set(row, time);
      }
    }
  }

  std::function<Time(Time)> map_;
};

class UserCall final : public Compound {
 public:
  UserCall(std::shared_ptr<const UserFunction> function, Parts arguments)
      : Compound(function->result_type, std::move(arguments)),
        function_(std::move(function)),
        result_(type()) {
    for (const Type type : function_->argument_types) gathered_.emplace_back(type);
  }

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) override {
    const std::size_t earlier = failures.size();
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      arguments_[i].view = parts_[i].expression().evaluate(operands, rows, failures);
    }
    answer_.start(operands.size);
    // The function never sees the NULL that stands for a failed argument.
    failed_.assign(operands.size, 0);
    for (std::size_t i = earlier; i < failures.size(); ++i) {
      failed_[failures[i].row] = 1;
      answer_.set_null(failures[i].row);
    }
    keep_if(rows, sound_, [&](std::uint32_t row) { return failed_[row] == 0; });
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      gathered_[i].clear();
      gathered_[i].append(arguments_[i].view, sound_);
    }
    if (!sound_.empty()) call(0, sound_.size(), failures);
    return answer_.finish();
  }

 private:
  // Halves a range that fails, so that a row's fate does not depend on its batch.
  void call(std::size_t first, std::size_t count, Failures& failures) {
    views_.clear();
    for (const Column& column : gathered_) views_.push_back(column.view().from(first));
    result_.clear();
    const std::optional<std::string> problem = function_->call(views_, count, result_);
    if (!problem) {
      scatter(Selection(sound_).subspan(first, count));
    } else if (count == 1) {
      answer_.set_null(sound_[first]);
      failures.push_back({sound_[first], fmt::format("{}: {}", function_->name, *problem)});
    } else {
      call(first, count / 2, failures);
      call(first + count / 2, count - count / 2, failures);
    }
  }

  void scatter(Selection rows) {
    const ColumnView result = result_.view();
    with_cell_type(type(), [&]<class Cell>(Cell) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (result.is_null(i)) {
          answer_.set_null(rows[i]);
        } else {
          answer_.set(rows[i], result.at<Cell>(i));
        }
      }
    });
  }

  std::shared_ptr<const UserFunction> function_;
  Buffer<std::uint8_t> failed_;
  Buffer<std::uint32_t> sound_;
  std::vector<Column> gathered_;
  std::vector<ColumnView> views_;
  Column result_;
};

class NullOnFailure final : public Expression {
 public:
  explicit NullOnFailure(ExpressionPtr whole)
      : Expression(whole->type()), whole_(std::move(whole)) {}

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) override {
    const std::size_t earlier = failures.size();
    ColumnView view = whole_->evaluate(operands, rows, failures);
    if (mark(operands, failures, earlier)) {
      for (const std::uint32_t row : rows) marks_[row] |= view.is_null(row) ? 1 : 0;
      view.nulls = marks_.data();
    }
    return view;
  }

  void select(const Operands& operands, Selection rows, Buffer<std::uint32_t>& kept,
              Failures& failures) override {
    const std::size_t earlier = failures.size();
    whole_->select(operands, rows, kept, failures);
    if (mark(operands, failures, earlier)) {
      keep_if(kept, kept, [&](std::uint32_t row) { return marks_[row] == 0; });
    }
  }

 private:
  bool mark(const Operands& operands, const Failures& failures, std::size_t first) {
    if (first == failures.size()) return false;
    marks_.assign(operands.size, 0);
    for (std::size_t i = first; i < failures.size(); ++i) marks_[failures[i].row] = 1;
    return true;
  }

  ExpressionPtr whole_;
  Buffer<std::uint8_t> marks_;
};

}  // namespace

ExpressionPtr call(const Builtin& function, Parts arguments) {
  return std::make_unique<BuiltinCall>(function, std::move(arguments));
}

ExpressionPtr call(std::shared_ptr<const UserFunction> function, Parts arguments) {
  return std::make_unique<UserCall>(std::move(function), std::move(arguments));
}

ExpressionPtr map_time(std::function<Time(Time)> map, Parts time) {
  return std::make_unique<TimeMap>(std::move(map), std::move(time));
}

ExpressionPtr null_on_failure(ExpressionPtr whole) {
  return std::make_unique<NullOnFailure>(std::move(whole));
}

}  // namespace hw::expr
