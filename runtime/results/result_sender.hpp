#pragma once

#include <deque>

#include "runtime/provenance/columnar/explainer.hpp"
#include "runtime/provenance/columnar/member_numbers.hpp"
#include "runtime/results/results.hpp"

namespace hw::engine {

// Results on their way to a feed. They wait until many can be explained together, so that their
// inputs are announced in long runs, and a window's members are found in one pass.
class ResultSender {
 public:
  ResultSender(Ancestry& ancestry, Citations& citations)
      : ancestry_(ancestry),
        citations_(citations),
        members_(ancestry, citations),
        explainer_(ancestry, &citations) {}

  // Copies the batch's rows, and holds `refs`.
  void add(const Stream& view, const Batch& batch, std::uint64_t first_number, Refs refs);
  bool empty() const { return waiting_.empty(); }
  // The weight of what waits.
  std::size_t weight() const { return weight_; }
  // Sends all that wait, each after those of its inputs that are new to the feed.
  void send(GraphListener& listener, std::size_t most_ancestors);

  Explainer& explainer() { return explainer_; }

 private:
  struct Explained {
    Explanations results;
    std::vector<ColumnView> columns;
  };

  void send_explained(GraphListener& listener, std::size_t count);

  Ancestry& ancestry_;
  Citations& citations_;
  MemberNumbers members_;
  Explainer explainer_;
  std::deque<Results> waiting_;
  std::size_t weight_ = 0;
  std::deque<Explained> explained_;  // kept for reuse, while they are small
};

}  // namespace hw::engine
