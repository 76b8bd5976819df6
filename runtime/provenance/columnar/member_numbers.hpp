#pragma once

#include <vector>

#include "runtime/provenance/columnar/ancestry.hpp"
#include "runtime/provenance/columnar/citations.hpp"

namespace hw::engine {

// A short cut for a feed, where many groups of a pane became results and its members are all inputs
// of one partition. Those are cited in the order that they lie in, and each group's numbers are
// found by one counting sort, so that no member has to be looked up.
class MemberNumbers {
 public:
  MemberNumbers(Ancestry& ancestry, Citations& citations)
      : ancestry_(ancestry), citations_(citations) {}

  // Notes the stored rows of some results of `view`.
  void want(const Stream& view, Refs results);
  // Cites the members of those for which the short cut pays, and sets `are_cited` in their
  // memberships until `clear`. Returns whether that was all of them.
  bool cite();
  void clear();

 private:
  struct Pane {
    Membership* membership;
    Buffer<std::uint8_t> is_wanted;  // by group
    std::size_t wanted = 0;
  };

  bool can_list(const Membership& membership, Membership::Numbers& numbers) const;
  void list(Membership& membership) const;
  void cite(const Pane& pane);

  Ancestry& ancestry_;
  Citations& citations_;
  std::vector<Pane> panes_;
  bool has_other_results_ = false;
};

}  // namespace hw::engine
