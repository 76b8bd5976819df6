#include "forward/lookup/block_reader.hpp"

namespace hw {

BlockReader::BlockReader(const RunIndex::IndexedSegment& indexed, std::uint32_t block)
    : reader_(SegmentReader::open(indexed.file)),
      offset_(indexed.index->blocks[block].offset),
      end_(indexed.index->blocks[block].end) {
  if (!reader_) {
    fail(Code::not_found, "retention deleted {} while it was being read", indexed.file.path);
  }
  reader_->seek(offset_);
}

std::optional<WireEvent> BlockReader::next() {
  do {
    if (const auto event = walker_.next()) {
      ++events_;
      return event;
    }
  } while (open_next_frame());
  return std::nullopt;
}

void BlockReader::check() const {
  if (!damage_.empty()) throw Error(Code::corrupt, damage_);
}

bool BlockReader::open_next_frame() {
  if (offset_ >= end_) return false;
  const SegmentReader::Record record = reader_->next();
  if (damage_.empty()) damage_ = record.damage;
  if (damage_.empty() && !record.frame) {
    damage_ = fmt::format("{} is damaged from offset {}", reader_->segment().path, offset_);
  }
  if (!record.frame || record.offset >= end_) {
    offset_ = end_;
    return false;
  }
  offset_ = record.end();
  walker_.open(record.frame);
  return true;
}

}  // namespace hw
