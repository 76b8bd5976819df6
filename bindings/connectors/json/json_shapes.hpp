#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "bindings/connectors/json/json_shape.hpp"

namespace hw::connectors {

// The shapes of recent rows, the commoner ones first.
class JsonShapes {
 public:
  // The shape of the row that starts here, and its end. Both are null if it has a new one.
  std::pair<const JsonShape*, const char*> match(const char* at) {
    for (auto shape = shapes_.begin(); shape != shapes_.end(); ++shape) {
      const char* const end = shape->match(at);
      if (end == nullptr) continue;
      // Two shapes may take turns, and are not worth moving each time.
      if (shape - shapes_.begin() > 1) {
        std::iter_swap(shape, shape - 1);
        --shape;
      }
      credit_ = std::min(credit_ + kEarnedByMatch, kMostCredit);
      return {&*shape, end};
    }
    return {};
  }

  // For a row that had a new shape. Rows that all differ are not slowed by learning each.
  bool is_worth_learning() {
    if (++credit_ < kCostOfLearning) return false;
    credit_ -= kCostOfLearning;
    return true;
  }

  void add(JsonShape shape) {
    if (shapes_.size() == kMostShapes) shapes_.pop_back();
    shapes_.insert(shapes_.begin(), std::move(shape));
  }
  void clear() { shapes_.clear(); }

 private:
  static constexpr std::size_t kMostShapes = 8;
  static constexpr int kCostOfLearning = 128;
  static constexpr int kEarnedByMatch = 4;
  static constexpr int kMostCredit = 16 * kCostOfLearning;

  std::vector<JsonShape> shapes_;
  int credit_ = kMostCredit;
};

}  // namespace hw::connectors
