#include "bindings/connectors/file/rotated_files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <tuple>
#include <vector>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

using Status = struct stat;

FileStatus status_from(const Status& status) {
  return {status.st_ino, static_cast<std::uint64_t>(status.st_size),
          status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

struct Sibling {
  std::string path;
  FileStatus status;
  std::string pattern;  // what follows the log's stem, with # for each number, before compression
  bool is_compressed = false;
};

std::string pattern_of(std::string_view suffix) {
  std::string pattern;
  for (const unsigned char byte : suffix) {
    if (std::isdigit(byte) == 0) {
      pattern += static_cast<char>(byte);
    } else if (!pattern.ends_with('#')) {
      pattern += '#';
    }
  }
  return pattern;
}

bool remove_compression(std::string& pattern) {
  for (const std::string_view extension : {".gz", ".bz2", ".xz", ".zst"}) {
    if (!pattern.ends_with(extension)) continue;
    pattern.resize(pattern.size() - extension.size());
    return true;
  }
  return false;
}

// Oldest first. An editor's backup, such as app.log~, is not among them.
std::vector<Sibling> siblings_of(const std::filesystem::path& log) {
  const std::string stem = log.stem();
  const std::filesystem::path directory = log.parent_path();
  std::vector<Sibling> siblings;
  std::error_code unlisted;
  for (const auto& entry :
       std::filesystem::directory_iterator(directory.empty() ? "." : directory, unlisted)) {
    const std::string name = entry.path().filename();
    if (name == log.filename() || !name.starts_with(stem)) continue;
    std::string pattern = pattern_of(name.substr(stem.size()));
    const bool is_compressed = remove_compression(pattern);
    if (pattern.find_first_of(".-_") != 0) continue;
    if (pattern.find('#') == pattern.npos && !pattern.ends_with(".old")) continue;
    const std::string path = directory / name;
    if (const auto status = FileStatus::of(path)) {
      siblings.push_back({path, *status, std::move(pattern), is_compressed});
    }
  }
  std::ranges::sort(siblings, {}, [](const Sibling& one) {
    return std::tie(one.status.modified, one.is_compressed, one.path);
  });
  return siblings;
}

// Nothing if a rotation has given the name to another file meanwhile.
std::optional<RotatedFile> open_sibling(const Sibling& sibling, const std::string& log) {
  std::optional<File> file = File::if_regular(sibling.path, log);
  if (!file || FileStatus::of(*file).inode != sibling.status.inode) return std::nullopt;
  return RotatedFile{sibling.path, std::move(*file)};
}

}  // namespace

FileStatus FileStatus::of(const File& file) {
  Status status{};
  if (::fstat(file.descriptor(), &status) != 0) fail_to("examine", file.name());
  return status_from(status);
}

std::optional<FileStatus> FileStatus::of(const std::string& path) {
  Status status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status_from(status);
}

std::optional<RotatedFile> find_rotated(const std::string& log, std::int64_t since,
                                        const std::function<bool(const RotatedFile&)>& matches) {
  for (const Sibling& sibling : siblings_of(log)) {
    if (sibling.is_compressed || sibling.status.modified < since) continue;
    auto rotated = open_sibling(sibling, log);
    if (rotated && matches(*rotated)) return rotated;
  }
  return std::nullopt;
}

std::optional<RotatedFile> find_successor(const std::string& log, const File& old) {
  for (;;) {
    const std::vector<Sibling> siblings = siblings_of(log);
    const std::uint64_t inode = FileStatus::of(old).inode;
    const auto known = std::ranges::find_if(
        siblings, [&](const Sibling& sibling) { return sibling.status.inode == inode; });
    if (known == siblings.end()) return std::nullopt;
    const auto next = std::find_if(known, siblings.end(), [&](const Sibling& sibling) {
      // The old file's own compressed copy is newer than it while that is being made.
      return sibling.status.modified > known->status.modified && sibling.status.size > 0 &&
             sibling.pattern == known->pattern && !sibling.path.starts_with(known->path + '.');
    });
    if (next == siblings.end()) return std::nullopt;
    if (next->is_compressed) {
      fail("{} has rows of {} that are yet to be read, but is compressed; decompress it and resume",
           next->path, log);
    }
    if (auto rotated = open_sibling(*next, log)) return rotated;
  }
}

}  // namespace hw::connectors
