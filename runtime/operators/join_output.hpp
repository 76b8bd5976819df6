#pragma once

#include <array>

#include "runtime/operators/operator.hpp"
#include "runtime/state/join_side.hpp"

namespace hw::engine {

// The half of a join that holds its two sides, and turns pairs of their rows into output.
class JoinOutput : public Operator {
 public:
  explicit JoinOutput(const OperatorArgs& args);

  std::size_t bytes_held() const override;
  std::string_view what_it_holds() const override {
    return "rows that may still find a partner in its join";
  }
  void list_holds(Buffer<Ref>& into) const override;

 protected:
  static constexpr std::size_t kLeft = 0;
  static constexpr std::size_t kRight = 1;
  // As the right row of a pair: the left row goes out alone, unless an earlier pair has matched it.
  static constexpr std::uint32_t kNoPartner = ~std::uint32_t{0};

  const HeldRows& rows_of(std::size_t side) const { return sides_[side].rows(); }
  const plan::TimeColumn& time_column(std::size_t side) const {
    return side == kLeft ? plan_.bound->left : plan_.bound->right;
  }

  // There may be up to kBatchRows before `emit_pairs`.
  void add_pair(std::uint32_t left, std::uint32_t right, Tick tick) {
    pairs_[kLeft].push_back(left);
    pairs_[kRight].push_back(right);
    ticks_.push_back(tick);
  }
  std::size_t pair_count() const { return ticks_.size(); }
  void emit_pairs();

  plan::Join& plan_;
  const Duration low_;
  const Duration high_;
  std::array<JoinSide, 2> sides_;

 private:
  void save_state(Saver& saver) override;
  void load_state(Loader& loader) override;
  JoinSide new_side(std::size_t side, std::span<const std::size_t> keys) const;
  Batch gather();
  void test_pairs(Batch& batch);
  void keep_first_pairs(Batch& batch, Selection passed);
  void add_unmatched(Batch& batch);

  std::array<Buffer<std::uint32_t>, 2> pairs_;
  Buffer<Tick> ticks_;
  std::array<Columns, 2> gathered_;
  Buffer<Time> times_;
  std::vector<ColumnView> views_;
  Lineage lineage_;

  Buffer<std::uint32_t> with_partner_;  // of the pairs
  Buffer<std::uint32_t> passed_;
  Buffer<std::uint32_t> selected_;
  Failures failures_;
};

}  // namespace hw::engine
