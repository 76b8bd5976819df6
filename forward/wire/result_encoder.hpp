#pragma once

#include <span>
#include <vector>

#include "forward/wire/ids.hpp"
#include "forward/wire/wire.hpp"
#include "runtime/provenance/model/trace.hpp"

namespace hw {

void write_ids(std::uint32_t stream, std::uint32_t partition, std::span<const IdRange> ranges,
               wire::Ids::Builder ids);

// Writes traces, reusing its space from one to the next.
class ResultEncoder {
 public:
  // Packs the trace's edges, and returns the most words that `write` will take.
  std::size_t prepare(const Trace& trace);
  void write(const Trace& trace, wire::Result::Builder result) const;

 private:
  struct Group {
    std::uint32_t stream;
    std::uint32_t partition;
    Trace::Slice ranges;
  };

  template <class IdAt>
  void pack(std::size_t count, IdAt&& id_at);
  void write_row(const Trace& trace, const Trace::Derived& row, wire::Derived::Builder to) const;
  void write_groups(Trace::Slice groups, capnp::List<wire::Ids>::Builder to) const;

  std::vector<IdRange> ranges_;
  std::vector<Group> groups_;
  std::vector<Trace::Slice> lists_;  // of groups: the edges, the result's parents, each step's
};

}  // namespace hw
