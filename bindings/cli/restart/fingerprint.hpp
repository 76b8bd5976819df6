#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/file.hpp"

struct XXH3_state_s;

namespace hw::cli {

// Tells whether a regular file still starts with what it held. A large one is only sampled, so
// that a run can start at once; its Digest answers for every byte that has been read.
struct Fingerprint {
  static Fingerprint of(const File& file);
  // How the file differs other than by having grown; empty if it does not.
  std::string difference(const File& file) const;
  // Whatever its time of modification, which a copy does not keep.
  bool is_start_of(const File& file) const;

  std::uint64_t size = 0;
  std::int64_t modified = 0;  // nanoseconds
  std::uint64_t hash = 0;
};

// A hash of a file's first bytes, which grows as they are read, while they are still in the cache.
// One thread at a time may add to it, while another asks how it stands.
class Digest {
 public:
  Digest();

  // Takes what is new in bytes that were read at `offset`, and any that were passed over.
  void add(const File& file, std::uint64_t offset, std::string_view bytes);
  // Reads on to `size`, or to the end of the file.
  void extend(const File& file, std::uint64_t size);
  // Starts again, for another file. Nothing may be adding to it.
  void clear();

  struct Value {
    std::uint64_t size;
    std::uint64_t hash;
  };
  Value current() const;

 private:
  struct Free {
    void operator()(XXH3_state_s* state) const;
  };

  void append(std::string_view bytes);

  mutable std::mutex mutex_;
  std::unique_ptr<XXH3_state_s, Free> state_;
  std::uint64_t size_ = 0;
};

}  // namespace hw::cli
