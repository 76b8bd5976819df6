#include <unistd.h>

#include <cerrno>

#include "forward/journal/disk.hpp"

namespace hw {
namespace {

class PlainDisk final : public Disk {
 public:
  std::int64_t write(int file, std::span<const iovec> pieces, std::uint64_t offset) override {
    const ssize_t written =
        pwritev(file, pieces.data(), static_cast<int>(pieces.size()), static_cast<off_t>(offset));
    return written < 0 ? -errno : written;
  }

  int sync(int file) override { return fdatasync(file) == 0 ? 0 : -errno; }
};

}  // namespace

std::unique_ptr<Disk> plain_disk() { return std::make_unique<PlainDisk>(); }

}  // namespace hw
