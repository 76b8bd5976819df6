#pragma once

#include <random>

#include "runtime/operators/probe.hpp"
#include "runtime/questions/time_range.hpp"

namespace hw::questions {

struct Sample {
  std::vector<Time> times;
  std::vector<double> values;
  std::uint64_t total = 0;  // of which these are a sample
};

// Draws an even sample of the numbers in a table's column. The same rows give the same sample.
class ColumnSampler final : public engine::Probe {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): it is meant to repeat
  ColumnSampler(std::string table, std::string column, TimeRange times, std::size_t most)
      : table_(std::move(table)), column_(std::move(column)), times_(times), most_(most) {}

  void on_emit(const engine::Operator& op, const engine::Batch& batch) override;

  Sample sample;

 private:
  std::string table_;
  std::string column_;
  TimeRange times_;
  std::size_t most_;
  // Every so many rows would not do, as keys often take turns.
  std::mt19937_64 random_;
};

}  // namespace hw::questions
