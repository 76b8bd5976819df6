#pragma once

#include "runtime/executor/executor.hpp"

namespace hw::change {

// Makes the calls that were recorded under one query on an executor that may have another.
class CallTranslator {
 public:
  CallTranslator(const plan::Plan& recorded, engine::Executor& executor);

  // Why the recorded calls cannot give a table of the executor its rows. Empty if they can.
  const std::string& obstacle(const engine::Table& table) const { return obstacles_.at(&table); }
  // The executor's table for a call, or null if the call is not made on it.
  engine::Table* table_of(const engine::Call& call) const;
  // Throws Code::corrupt if the rows do not fit the recorded query.
  void perform(engine::Call call, engine::Payload payload);

  // Optional. It sees each call as it is made.
  std::function<void(const engine::Table&, const engine::Call&, const engine::Payload&)> on_call;

 private:
  struct Target {
    engine::Table* table;
    std::vector<std::size_t> columns;  // where each that it is given lies among the recorded ones
  };

  engine::Executor& executor_;
  std::map<std::uint32_t, Target> targets_;  // by the recorded table's index
  std::map<const engine::Table*, std::string> obstacles_;
  std::vector<ColumnView> columns_;
};

}  // namespace hw::change
