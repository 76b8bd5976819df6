#pragma once

#include <sys/uio.h>

#include <cstdint>
#include <memory>
#include <span>

namespace hw {

// How a journal's bytes reach its files. Both calls return the negated errno on failure.
class Disk {
 public:
  virtual ~Disk() = default;

  // Returns how many bytes it wrote, which may be fewer than were given.
  virtual std::int64_t write(int file, std::span<const iovec> pieces, std::uint64_t offset) = 0;
  virtual int sync(int file) = 0;
};

std::unique_ptr<Disk> plain_disk();
// NULL if the build or the system has no io_uring for us.
std::unique_ptr<Disk> uring_disk();

}  // namespace hw
