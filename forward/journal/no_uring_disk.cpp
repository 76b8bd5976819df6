#include "forward/journal/disk.hpp"

std::unique_ptr<hw::Disk> hw::uring_disk() { return nullptr; }
