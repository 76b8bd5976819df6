#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace hw::connectors {

// An open descriptor, and what messages call it.
class File {
 public:
  // "-" is standard input. Opening a FIFO does not wait for its writer.
  static File to_read(const std::string& path);
  // Nothing unless it is a regular file. Messages call it `name`.
  static std::optional<File> if_regular(const std::string& path, std::string name);
  // Private to its owner if it is new. `flags` says what becomes of an old one.
  static File to_write(const std::string& path, int flags);
  // Has no name on disk, so it goes when the process does.
  static File temporary();
  static File standard_output();
  // Takes what a system call has just returned, and fails if that is -1.
  static File adopt(int descriptor, std::string name);

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  ~File();

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  // Nothing for a pipe, a terminal or a socket.
  std::optional<std::size_t> size() const;

  // From the descriptor's own position: 0 at the end, and nothing if it would have to wait.
  std::optional<std::size_t> read(std::span<char> into) const;
  // Has `read` show all that it gets from a regular file, and at what offset.
  using Watcher = std::function<void(std::size_t offset, std::string_view bytes)>;
  void watch(Watcher watcher) const { watcher_ = std::move(watcher); }

  void write(std::string_view bytes) const;
  // Fewer if the file ends first. It leaves the descriptor's own position alone.
  std::string read_at(std::size_t offset, std::size_t count) const;

 private:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  int descriptor_;
  std::string name_;
  mutable Watcher watcher_;
};

void sync_directory(const std::string& path);
// Even after a power failure, the file has either its old bytes or all the new ones.
void replace_file(const std::string& path, std::string_view bytes);

// The whole of a small file, such as a query or a key, without a byte order mark.
std::string read_text_file(const std::string& path);

// Refuses if `output` and `input` are one regular file, under whatever names. "-" is standard
// output for the first and standard input for the second.
void refuse_to_overwrite(const std::string& output, const std::string& input);

}  // namespace hw::connectors
