#include "forward/journal/segment_writer.hpp"

#include <fcntl.h>

#include <climits>

namespace hw {

SegmentWriter::SegmentWriter(Segment segment, Disk& disk)
    : segment_(std::move(segment)),
      disk_(disk),
      file_(open(segment_.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) {
  if (!file_) fail_system(errno, "create", segment_.path);
  SegmentHeader header;
  iovec piece{&header, sizeof header};
  write({&piece, 1});
}

void SegmentWriter::append(std::span<const FramePtr> frames, std::uint32_t marker) {
  headers_.resize(frames.size());
  pieces_.clear();
  std::uint64_t offset = size_;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const std::string_view bytes = frames[i]->bytes();
    headers_[i] = {marker, static_cast<std::uint32_t>(bytes.size()),
                   record_checksum(bytes, offset)};
    pieces_.push_back({&headers_[i], sizeof(RecordHeader)});
    pieces_.push_back({const_cast<char*>(bytes.data()), bytes.size()});
    offset += sizeof(RecordHeader) + bytes.size();
  }
  write(pieces_);
}

void SegmentWriter::sync() {
  while (!is_synced_) {
    const int status = disk_.sync(file_.get());
    if (status != 0 && status != -EINTR) fail_system(-status, "sync", segment_.path);
    is_synced_ = status == 0;
  }
}

void SegmentWriter::write(std::span<iovec> pieces) {
  while (!pieces.empty()) {
    is_synced_ = false;
    const auto some = pieces.first(std::min<std::size_t>(pieces.size(), IOV_MAX));
    const std::int64_t written = disk_.write(file_.get(), some, size_);
    if (written == -EINTR) continue;
    if (written <= 0) {
      fail_system(written == 0 ? ENOSPC : static_cast<int>(-written), "write", segment_.path);
    }
    size_ += written;
    for (std::size_t left = written; left > 0;) {
      iovec& piece = pieces.front();
      const std::size_t done = std::min(left, piece.iov_len);
      piece = {static_cast<char*>(piece.iov_base) + done, piece.iov_len - done};
      left -= done;
      if (piece.iov_len == 0) pieces = pieces.subspan(1);
    }
  }
}

}  // namespace hw
