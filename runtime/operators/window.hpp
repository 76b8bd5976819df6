#pragma once

#include "runtime/operators/operator.hpp"
#include "runtime/state/groups.hpp"
#include "runtime/state/key_table.hpp"

namespace hw::engine {

// What all shapes of window share: turning closed groups into rows.
class Window : public Operator {
 public:
  explicit Window(const OperatorArgs& args);

  bool passes_rows_on() const override { return false; }

 protected:
  // Rows with fewer members than this get their lists of parents at once, as they would not fill a
  // chunk.
  static constexpr std::size_t kFewestDeferredMembers = 1024;

  // Up to kBatchRows groups that have closed, as lists of one length.
  struct Closed {
    Buffer<std::uint32_t> groups;
    Buffer<std::uint32_t> keys;
    Buffer<Time> starts;
    Buffer<Time> ends;
  };

  // Emits a row for each of `closed_`. If their members are `member_groups` of a `membership`, they
  // are not looked up for now, and the caller must give that to Ancestry::close in the end.
  void emit_closed(const KeyTable& keys, Groups& groups, Membership* membership = nullptr,
                   Selection member_groups = {});
  Store& store() const { return lineage_.store(); }
  Duration delay(std::size_t) const override { return plan_.time.lag; }
  virtual void add_parents(std::uint32_t group, Buffer<Ref>& parents) = 0;

  std::span<const Type> input_types() const { return inputs()[0]->types(); }
  KeyTable new_keys() const { return KeyTable(types_at(input_types(), plan_.keys)); }
  Groups new_groups() const { return {plan_.aggregates, input_types()}; }

  plan::Window& plan_;
  Closed closed_;

 private:
  std::vector<Type> closed_types() const;
  void find_ticks();

  Columns columns_;
  Lineage lineage_;
  Buffer<Time> times_;
  Buffer<Tick> ticks_;
  Failures failures_;
  Buffer<std::uint32_t> unfailed_;
};

}  // namespace hw::engine
