#include "bindings/connectors/file/followed_file.hpp"

#include <fcntl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <utility>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/file/file_input.hpp"
#include "bindings/connectors/file/rotated_files.hpp"
#include "bindings/connectors/format/format.hpp"

namespace hw::connectors {
namespace {

// Looking again, unlike inotify, also works on a network's file system.
constexpr itimerspec kLookAgain{.it_value = {.tv_nsec = 50'000'000}};

// So that a run is refused before it has written anything.
void refuse_unfit(const std::string& path, const FileOptions& options) {
  File file = File::to_read(path);
  Growth growth(file);
  TextFile text(std::move(file), options.encoding, &growth);
  text.fill();
  format_of_growing(text, options);
}

// An older file that has only a header also starts as the live one does.
bool is_copy_of(const RotatedFile& copy, const RotatedFile& live) {
  return copy.growth.is_in(live.file) && !find_successor(live.path, copy.file);
}

class FollowedFile final : public Input {
 public:
  FollowedFile(File file, Table table, FileOptions options, AtEnd at_end)
      : path_(file.name()), table_(std::move(table)), options_(std::move(options)), growth_(file) {
    refuse_unfit(path_, options_);
    open({path_, std::move(file)});
    if (at_end != AtEnd::wait) return;
    timer_ = ::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (timer_ < 0) fail_to("create", "a timer");
  }
  ~FollowedFile() override {
    if (timer_ >= 0) ::close(timer_);
  }

  State read(RowBatch& batch) override {
    const std::int64_t modified = FileStatus::of(*file()).modified;
    const State state = current_->read(batch);
    if (state == State::ended) {
      turn_to_next(batch);
    } else if (state != State::waiting) {
      return state;
    } else if (!growth_.is_in(*file())) {
      recover_from_truncation(batch);
    } else {
      caught_up_with_ = modified;
      if (!find_next()) return wait(batch);
      // It is read once more, as its writer may have added to it before moving on.
      growth_.stop();
    }
    return State::busy;
  }

  int descriptor() const override { return timer_; }
  const std::string& name() const override { return path_; }
  std::string kind() const override { return current_->kind(); }
  Progress progress() const override { return timer_ < 0 ? current_->progress() : Progress(); }
  const File* file() const override { return current_->file(); }
  bool can_replay() const override { return true; }

  Bookmark bookmark(const RowBatch& batch) const override {
    Bookmark bookmark = current_->bookmark(batch);
    bookmark.identity = std::to_string(inode_);
    return bookmark;
  }

  void resume(const Bookmark& bookmark, RowBatch& batch) override {
    current_->resume(bookmark, batch);
  }

  std::uint64_t rotations() const override { return rotations_; }

  // To the parser, and to whoever watches the file, the copy is then the same file renamed.
  bool turn_to_copy() override {
    if (growth_.is_in(*file())) return false;
    const auto copy = find_rotated(path_, caught_up_with_, [&](const RotatedFile& other) {
      return growth_.is_in(other.file);
    });
    if (!copy) return false;
    if (::lseek(copy->file.descriptor(), static_cast<off_t>(growth_.position()), SEEK_SET) < 0 ||
        ::dup3(copy->file.descriptor(), file()->descriptor(), O_CLOEXEC) < 0) {
      fail_to("read", copy->path);
    }
    inode_ = FileStatus::of(copy->file).inode;
    return true;
  }

  bool turn_back(const Bookmark& bookmark, std::int64_t modified,
                 const std::function<bool(const File&)>& matches) override {
    const bool seems_same = matches(*file());
    if (seems_same && bookmark.rows > bookmark.rows_before) return false;
    auto old = find_rotated(path_, modified, [&](const RotatedFile& other) {
      return matches(other.file) && (!seems_same || has_taken_over(other, bookmark, modified));
    });
    if (!old) return false;
    say(fmt::format("{} has been rotated, so reading goes on in {}", path_, old->path));
    open(std::move(*old));
    return true;
  }

 private:
  // Every file of a log matches one that had no more than its header. The right one is that file
  // renamed, or else a later copy with rows that the log no longer has.
  bool has_taken_over(const RotatedFile& other, const Bookmark& bookmark,
                      std::int64_t modified) const {
    const FileStatus status = FileStatus::of(other.file);
    if (std::to_string(status.inode) == bookmark.identity) return true;
    const auto name_of = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
    return status.modified > modified && name_of(other.path).starts_with(name_of(path_)) &&
           !other.growth.is_in(*file());
  }

  void open(RotatedFile next) {
    inode_ = FileStatus::of(next.file).inode;
    caught_up_with_ = next.modified;
    current_.reset();
    growth_ = std::move(next.growth);
    current_ = open_growing(std::move(next.file), table_, options_, growth_);
  }

  // A writer stays with a renamed file until it is told, so a new one counts once it has bytes.
  bool find_next() {
    if (next_) return true;
    const std::optional<FileStatus> latest = FileStatus::of(path_);
    if (!latest || latest->inode == inode_) return false;
    // An empty file may stay for hours, in a directory that is slow to list.
    const auto seen = std::pair(latest->inode, latest->modified);
    if (latest->size == 0 && std::exchange(empty_seen_, seen) == seen) return false;
    // Opened first, so that a rotation during the search cannot leave a file out.
    std::optional<RotatedFile> live;
    if (auto opened = File::if_regular(path_, path_))
      live.emplace(RotatedFile{path_, std::move(*opened)});
    const bool is_live_ready =
        live && live->file.size() > 0U && FileStatus::of(live->file).inode != inode_;
    auto between = find_successor(path_, *file());
    // A copy is there some time before the log is truncated, and has the same rows.
    if (between && !(is_live_ready && is_copy_of(*between, *live))) {
      next_.emplace(std::move(*between));
    } else if (is_live_ready) {
      next_.emplace(std::move(*live));
    }
    return next_.has_value();
  }

  void turn_to_next(RowBatch& batch) {
    say(next_->path == path_
            ? fmt::format("{} has been rotated, and the new file is read", path_)
            : fmt::format("{} has been rotated again, so {} is read next", path_, next_->path));
    start_again(std::move(*next_), batch);
  }

  // Rows are numbered on, and the parser keeps what it has learnt of them, but not the header.
  void start_again(RotatedFile next, RowBatch& batch) {
    const Bookmark end = current_->bookmark(batch);
    open(std::move(next));
    current_->resume({.rows = end.rows, .parser = {0, end.parser.learnt}, .rows_before = end.rows},
                     batch);
    next_.reset();
    empty_seen_ = {};
    ++rotations_;
  }

  void recover_from_truncation(RowBatch& batch) {
    if (turn_to_copy()) return;
    say(fmt::format(
        "{} was truncated, and is read from its start; rows written just before may be missing",
        path_));
    start_again({path_, File::to_read(path_)}, batch);
  }

  State wait(const RowBatch& batch) {
    if (timer_ >= 0) {
      ::timerfd_settime(timer_, 0, &kLookAgain, nullptr);
      return State::waiting;
    }
    // Offsets count the text, which has another length than the file if it is transcoded.
    if (options_.encoding.empty() && current_->bookmark(batch).offset < growth_.position()) {
      say(path_ + " ends in an unfinished row, which is left for --resume");
    }
    return State::ended;
  }

  std::string path_;
  Table table_;
  FileOptions options_;
  int timer_ = -1;  // none if it stops at the end
  std::uint64_t rotations_ = 0;

  Growth growth_;
  std::unique_ptr<Input> current_;
  std::uint64_t inode_ = 0;
  std::int64_t caught_up_with_ = 0;  // no copy of all that it has read is older than this
  std::optional<RotatedFile> next_;
  std::pair<std::uint64_t, std::int64_t> empty_seen_;
};

}  // namespace

std::unique_ptr<Input> follow_file(File file, const Table& table, const FileOptions& options,
                                   AtEnd at_end) {
  return std::make_unique<FollowedFile>(std::move(file), table, options, at_end);
}

}  // namespace hw::connectors
