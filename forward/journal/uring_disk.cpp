#include <liburing.h>

#include <cerrno>

#include "forward/journal/disk.hpp"

namespace hw {
namespace {

// Has one request in flight at a time: a sync must not pass a write that turns out short.
class UringDisk final : public Disk {
 public:
  UringDisk() : is_ready_(io_uring_queue_init(2, &ring_, 0) == 0) {}
  ~UringDisk() override {
    if (is_ready_) io_uring_queue_exit(&ring_);
  }

  // A sandbox may allow a ring to be made, and yet not to be used.
  bool works() { return is_ready_ && run(io_uring_prep_nop) == 0; }

  std::int64_t write(int file, std::span<const iovec> pieces, std::uint64_t offset) override {
    return run([&](io_uring_sqe* request) {
      io_uring_prep_writev(request, file, pieces.data(), pieces.size(), offset);
    });
  }

  int sync(int file) override {
    return run(
        [&](io_uring_sqe* request) { io_uring_prep_fsync(request, file, IORING_FSYNC_DATASYNC); });
  }

 private:
  template <class Prepare>
  int run(Prepare prepare) {
    io_uring_sqe* request = io_uring_get_sqe(&ring_);
    if (request == nullptr) return -EBUSY;
    prepare(request);
    io_uring_cqe* answer = nullptr;
    while (io_uring_peek_cqe(&ring_, &answer) != 0) {
      const int status = io_uring_submit_and_wait(&ring_, 1);
      if (status < 0 && status != -EINTR) return status;
    }
    const int result = answer->res;
    io_uring_cqe_seen(&ring_, answer);
    return result;
  }

  io_uring ring_{};
  bool is_ready_;
};

}  // namespace

std::unique_ptr<Disk> uring_disk() {
  auto disk = std::make_unique<UringDisk>();
  if (!disk->works()) return nullptr;
  return disk;
}

}  // namespace hw
