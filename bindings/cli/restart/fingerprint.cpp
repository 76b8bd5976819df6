#include "bindings/cli/restart/fingerprint.hpp"

#include <sys/stat.h>
#include <xxhash.h>
#ifdef HW_XXH_DISPATCH
#include <xxh_x86dispatch.h>  // the same hashes, with the widest vectors that the processor has
#endif

#include <algorithm>
#include <new>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/failure.hpp"

namespace hw::cli {
namespace {

constexpr std::uint64_t kMostHashedWhole = 8 << 20;
constexpr std::uint64_t kChunkBytes = 64 << 10;
constexpr std::uint64_t kSampleBytes = 4096;
constexpr std::uint64_t kSamples = 256;

std::uint64_t hash_of_start(const File& file, std::uint64_t size) {
  std::uint64_t hash = 0;
  const auto add = [&](std::uint64_t offset, std::uint64_t count) {
    const std::string bytes = file.read_at(offset, count);
    hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
  };
  if (size <= kMostHashedWhole) {
    for (std::uint64_t at = 0; at < size; at += kChunkBytes)
      add(at, std::min(kChunkBytes, size - at));
  } else {
    for (std::uint64_t i = 0; i <= kSamples; ++i) {
      add((size - kSampleBytes) * i / kSamples, kSampleBytes);
    }
  }
  return hash;
}

Fingerprint status_of(const File& file) {
  struct stat status {};
  if (::fstat(file.descriptor(), &status) != 0) fail_to("examine", file.name());
  return {static_cast<std::uint64_t>(status.st_size),
          status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

}  // namespace

Fingerprint Fingerprint::of(const File& file) {
  Fingerprint print = status_of(file);
  print.hash = hash_of_start(file, print.size);
  return print;
}

std::string Fingerprint::difference(const File& file) const {
  const Fingerprint now = status_of(file);
  if (now.size < size) return fmt::format("it has {} bytes, and had {}", now.size, size);
  if (hash_of_start(file, size) != hash) return "its content differs";
  if (size > kMostHashedWhole && now.size == size && now.modified != modified) {
    return "its time of modification differs, and it is too large to have been hashed whole";
  }
  return {};
}

bool Fingerprint::is_start_of(const File& file) const {
  return file.size() >= size && hash_of_start(file, size) == hash;
}

Digest::Digest() : state_(XXH3_createState()) {
  if (!state_) throw std::bad_alloc();
  XXH3_64bits_reset(state_.get());
}

void Digest::Free::operator()(XXH3_state_s* state) const { XXH3_freeState(state); }

void Digest::add(const File& file, std::uint64_t offset, std::string_view bytes) {
  extend(file, offset);
  if (size_ < offset || size_ - offset >= bytes.size()) return;
  append(bytes.substr(size_ - offset));
}

void Digest::append(std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
  size_ += bytes.size();
}

void Digest::extend(const File& file, std::uint64_t size) {
  while (size_ < size) {
    const std::string bytes = file.read_at(size_, std::min(kChunkBytes, size - size_));
    if (bytes.empty()) return;
    append(bytes);
  }
}

void Digest::clear() {
  XXH3_64bits_reset(state_.get());
  size_ = 0;
}

Digest::Value Digest::current() const {
  const std::lock_guard lock(mutex_);
  return {size_, XXH3_64bits_digest(state_.get())};
}

}  // namespace hw::cli
