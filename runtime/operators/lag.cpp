#include "runtime/operators/ordered_operator.hpp"
#include "runtime/state/recent_rows.hpp"

namespace hw::engine {
namespace {

// Each row meets the one that came so many rows before it with the same key.
class Lag final : public OrderedOperator {
 public:
  Lag(const OperatorArgs& args, const plan::Lag& plan)
      : OrderedOperator(args, plan.order),
        plan_(plan),
        previous_(types_at(input_types(), plan.values)),
        recent_(new_keys(), previous_.types(), plan.offset, plan.ttl, retired_),
        lineage_(context_.ancestry, add_store(), [this](std::uint32_t row, Buffer<Ref>& parents) {
          if (found_refs_[row] != kNoRef) parents.push_back(found_refs_[row]);
          parents.push_back(waiting().refs()[rows_[row]]);
        }) {
    widened_rows_ = &lineage_.store();
  }

  std::size_t bytes_held() const override {
    return OrderedOperator::bytes_held() + recent_.bytes_held();
  }
  std::string_view what_it_holds() const override {
    return "the last row of every key, which lag keeps";
  }
  void list_holds(Buffer<Ref>& into) const override {
    OrderedOperator::list_holds(into);
    recent_.list_holds(into);
  }

 private:
  void save_state(Saver& saver) override {
    OrderedOperator::save_state(saver);
    recent_.save(saver);
  }

  void load_state(Loader& loader) override {
    OrderedOperator::load_state(loader);
    recent_.load(loader);
  }

  void process(Selection rows) override {
    for_each_batch(rows.size(), [&](std::size_t first, std::size_t count) {
      rows_ = rows.subspan(first, count);
      look_back();
      previous_.clear();
      previous_.append(recent_.cells(), found_places_);
      emit_new(gather(rows_, previous_.views(), lineage_));
      context_.count_made(count);
      recent_.tidy();
    });
  }

  void look_back() {
    const Views columns = waiting().columns();
    pick(columns, plan_.values, values_);
    std::uint32_t place = recent_.store(columns, values_, rows_, ids_);
    found_places_.resize(rows_.size());
    found_refs_.resize(rows_.size());
    for (std::size_t i = 0; i < rows_.size(); ++i, ++place) {
      const Time time = waiting().due(rows_[i]);
      const RecentRows::Row found = recent_.oldest(ids_[i], time);
      found_places_[i] = found.place;
      found_refs_[i] = found.ref;
      if (plan_.skips_nulls && values_[0].is_null(rows_[i])) {
        recent_.touch(ids_[i], time);
        retire(rows_[i]);
      } else {
        recent_.push(ids_[i], {place, retain(rows_[i])}, time);
      }
    }
  }

  void expire(Time frontier) override { recent_.expire(frontier); }

  const plan::Lag& plan_;
  Columns previous_;
  RecentRows recent_;

  // Of the rows that are being emitted.
  Selection rows_;
  std::vector<ColumnView> values_;
  Buffer<std::uint32_t> ids_;
  Buffer<std::uint32_t> found_places_;
  Buffer<Ref> found_refs_;
  Lineage lineage_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Lag>(const OperatorArgs& args) {
  return std::make_unique<Lag>(args, std::get<plan::Lag>(args.node.operation));
}

}  // namespace hw::engine
