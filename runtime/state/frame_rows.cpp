#include "runtime/state/frame_rows.hpp"

namespace hw::engine {
namespace {

void add_unless_absent(Ref ref, Buffer<Ref>& into) {
  if (ref != kNoRef) into.push_back(ref);
}

void add_holds(const FrameRows::Row& row, Buffer<Ref>& into) {
  for (const Ref ref : {row.ref, row.suffix, row.prefix}) add_unless_absent(ref, into);
}

}  // namespace

void FrameRows::start_at(std::int64_t first) {
  frame_.first = std::max(frame_.first, first);
  if (frame_.first >= frame_.end) frame_.pivot = frame_.end = frame_.first;
}

void FrameRows::end_at(std::int64_t end, Merges& merges) {
  if (frame_.first > frame_.pivot) {
    for (std::int64_t row = frame_.end - 2; row >= frame_.first; --row) {
      merges.add(suffix_of(rows[row + 1]), suffix_of(rows[row]));
    }
    frame_.pivot = frame_.end;
  }
  for (; frame_.end < end; ++frame_.end) {
    const Row& row = rows[frame_.end];
    if (frame_.end > frame_.pivot) merges.add(prefix_of(rows[frame_.end - 1]), prefix_of(row));
    merges.add(suffix_of(row), prefix_of(row));
  }
}

void FrameRows::add_groups(const Frame& frame, std::uint32_t into, Merges& merges) const {
  if (frame.first < frame.pivot) merges.add(suffix_of(rows[frame.first]), into);
  if (frame.pivot < frame.end) merges.add(prefix_of(rows[frame.end - 1]), into);
}

void FrameRows::add_parents(const Frame& frame, const Links& links, Buffer<Ref>& parents) {
  std::int64_t linked_from = floor_to(frame.first + kStride - 1, kStride);
  if (frame.pivot - linked_from < kStride) linked_from = frame.pivot;
  add_rows(frame.first, linked_from, parents);
  if (linked_from < frame.pivot) parents.push_back(suffix_link(linked_from, frame.pivot, links));

  std::int64_t linked_until = floor_to(frame.end, kStride);
  if (linked_until - frame.pivot < kStride) linked_until = frame.pivot;
  if (linked_until > frame.pivot) parents.push_back(prefix_link(frame.pivot, linked_until, links));
  add_rows(linked_until, frame.end, parents);
}

void FrameRows::add_rows(std::int64_t first, std::int64_t end, Buffer<Ref>& parents) const {
  for (std::int64_t row = first; row < end; ++row) parents.push_back(rows[row].ref);
}

// Later frames start later, so it makes a link for each stride on the way.
Ref FrameRows::suffix_link(std::int64_t first, std::int64_t pivot, const Links& links) {
  std::int64_t known = first;
  while (known < pivot && rows[known].suffix == kNoRef) known += kStride;
  Buffer<Ref> parents;
  for (; known > first; known -= kStride) {
    parents.clear();
    add_rows(known - kStride, std::min(known, pivot), parents);
    if (known < pivot) parents.push_back(rows[known].suffix);
    rows[known - kStride].suffix = links.ancestry.add_to_chain(links.store, parents);
  }
  return rows[first].suffix;
}

Ref FrameRows::prefix_link(std::int64_t pivot, std::int64_t end, const Links& links) {
  std::int64_t known = end;
  while (known > pivot && rows[known - 1].prefix == kNoRef) known -= kStride;
  if (known == end) return rows[end - 1].prefix;
  Buffer<Ref> parents;
  if (known > pivot) parents.push_back(rows[known - 1].prefix);
  add_rows(std::max(known, pivot), end, parents);
  return rows[end - 1].prefix = links.ancestry.add_to_chain(links.store, parents);
}

void FrameRows::trim(bool is_unbounded, const Links& links) {
  std::int64_t kept = frame_.first;
  if (is_unbounded && !links.ancestry.is_kept()) {
    kept = std::max(kept, frame_.end - 1);
  } else if (const std::int64_t linked = floor_to(frame_.end, kStride);
             is_unbounded && linked - std::max(rows.first(), frame_.pivot) > 2 * kStride) {
    prefix_link(frame_.pivot, linked, links);
    kept = linked - 1;
  }
  rows.drop_before(kept, [&](const Row& row) { add_holds(row, links.retired); });

  // A prefix holds its pivot's row, so it must go when that does.
  const std::int64_t needed = frame_.first > frame_.pivot ? frame_.end : frame_.pivot;
  for (prefixes_from_ = std::max(prefixes_from_, rows.first()); prefixes_from_ < needed;
       ++prefixes_from_) {
    add_unless_absent(std::exchange(rows[prefixes_from_].prefix, kNoRef), links.retired);
  }
}

void FrameRows::list_holds(Buffer<Ref>& into) const {
  for (const Row& row : rows.items()) add_holds(row, into);
}

void FrameRows::save(Saver& saver, bool has_refs) const {
  saver(frame_.first, frame_.pivot, frame_.end, rows.first(), rows.items().size());
  Buffer<Ref> refs;
  for (const Row& row : rows.items()) {
    saver(row.time);
    if (has_refs) refs.append(std::array{row.ref, row.suffix, row.prefix});
  }
  saver.refs(refs);
}

void FrameRows::load(Loader& loader, bool has_refs, bool is_unbounded, std::uint32_t& next_place) {
  for (std::int64_t* number : {&frame_.first, &frame_.pivot, &frame_.end}) {
    *number = loader.row_number();
  }
  rows = NumberedQueue<Row>(loader.row_number());
  for (std::size_t count = loader.entries(); count > 0; --count) {
    rows.push_back({loader.row_time(), next_place++, kNoRef});
  }
  Buffer<Ref> refs;
  loader.held_refs(3 * rows.items().size(), refs, true);
  for (std::size_t i = 0; i < refs.size(); i += 3) {
    Row& row = rows.items()[i / 3];
    Loader::expect(refs[i] != kNoRef);
    std::tie(row.ref, row.suffix, row.prefix) = std::tie(refs[i], refs[i + 1], refs[i + 2]);
  }

  Loader::expect(!rows.empty() && frame_.end <= rows.end() &&
                 std::max(frame_.first, frame_.pivot) <= frame_.end &&
                 (!is_unbounded || frame_.first == frame_.pivot));
  if (rows.first() == frame_.first) return;
  const bool is_linked = (rows.first() + 1) % kStride == 0 && rows.items()[0].prefix != kNoRef &&
                         rows.first() - frame_.first >= kStride;
  Loader::expect(is_unbounded && frame_.first < rows.first() && rows.first() < frame_.end &&
                 (is_linked || !has_refs));
}

}  // namespace hw::engine
