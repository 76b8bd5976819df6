#include "bindings/cli/investigate/destination.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/failure.hpp"

namespace hw::cli {

Destination::Destination(std::string path) : path_(std::move(path)) {
  struct stat old {};
  if (path_ == "-" || (::stat(path_.c_str(), &old) == 0 && !S_ISREG(old.st_mode))) return;
  std::array<char, PATH_MAX> target{};
  if (::realpath(path_.c_str(), target.data()) != nullptr) path_ = target.data();
  if (path_.ends_with(".segment")) refuse("{} is named like a part of a journal", path_);

  std::string draft = path_ + ".XXXXXX";
  const int descriptor = ::mkstemp(draft.data());
  if (descriptor < 0) fail_to("create", path_);
  ::close(descriptor);
  draft_ = std::move(draft);
}

Destination::~Destination() {
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

File Destination::open() const {
  return path_ == "-" ? File::standard_output()
                      : File::to_write(draft_.empty() ? path_ : draft_, 0);
}

void Destination::commit() {
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail_to("create", path_);
  draft_.clear();
}

}  // namespace hw::cli
