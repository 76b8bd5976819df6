#pragma once

#include "runtime/checkpoint/archive.hpp"
#include "runtime/provenance/columnar/ancestry.hpp"
#include "runtime/state/numbered_queue.hpp"

namespace hw::engine {

// The rows of one key that lie in a frame of OVER, or may yet.
//
// A frame is two stacks, which meet at the PIVOT. Each row before the pivot stands for itself and
// the rest up to the pivot: a SUFFIX. Each row from the pivot on stands for those from the pivot up
// to itself: a PREFIX. So any frame is one suffix and one prefix, and nothing is ever subtracted.
// When the front stack is used up, the back one is turned into it. Aggregates and ancestry are both
// kept that way, so a row costs the same however long the frame is.
class FrameRows {
 public:
  struct Row {
    Time time;
    std::uint32_t place;  // among the operator's rows; see `suffix_of`
    Ref ref;
    // Links to the rows of its suffix and prefix. Only some rows get them, and only when needed.
    Ref suffix = kNoRef;
    Ref prefix = kNoRef;
  };

  // Rows are numbered in order. The frame is first to end - 1.
  struct Frame {
    bool operator==(const Frame&) const = default;

    std::int64_t first = 0;
    std::int64_t pivot = 0;
    std::int64_t end = 0;
  };

  // Merges of groups that the operator is to make, in this order.
  struct Merges {
    void add(std::uint32_t later, std::uint32_t into) {
      from.push_back(later);
      to.push_back(into);
    }
    void clear() {
      from.clear();
      to.clear();
    }

    Buffer<std::uint32_t> from;
    Buffer<std::uint32_t> to;
  };

  // Where links are stored, and where the holds go that the operator is to release.
  struct Links {
    Ancestry& ancestry;
    Store& store;
    Buffer<Ref>& retired;
  };

  // A row has two groups of aggregates. The first starts with the row alone.
  static std::uint32_t suffix_of(const Row& row) { return 2 * row.place; }
  static std::uint32_t prefix_of(const Row& row) { return 2 * row.place + 1; }

  const Frame& frame() const { return frame_; }
  // Neither end of the frame ever moves back.
  void start_at(std::int64_t first);
  void end_at(std::int64_t end, Merges& merges);

  // For the frame, or one that it has been since the last `trim`.
  void add_groups(const Frame& frame, std::uint32_t into, Merges& merges) const;
  void add_parents(const Frame& frame, const Links& links, Buffer<Ref>& parents);

  // Lets the rows before the frame go. If its start will never move, a link takes over older rows.
  void trim(bool is_unbounded, const Links& links);

  void list_holds(Buffer<Ref>& into) const;
  // After `trim`. The rows get the places from `next_place` on.
  void save(Saver& saver, bool has_refs) const;
  void load(Loader& loader, bool has_refs, bool is_unbounded, std::uint32_t& next_place);

  NumberedQueue<Row> rows;

 private:
  // A link stands for at least this many rows, and is kept in a row whose number is aligned to it.
  static constexpr std::int64_t kStride = 8;

  void add_rows(std::int64_t first, std::int64_t end, Buffer<Ref>& parents) const;
  Ref suffix_link(std::int64_t first, std::int64_t pivot, const Links& links);
  Ref prefix_link(std::int64_t pivot, std::int64_t end, const Links& links);

  Frame frame_;
  std::int64_t prefixes_from_ = 0;  // earlier rows have no prefix link
};

}  // namespace hw::engine
