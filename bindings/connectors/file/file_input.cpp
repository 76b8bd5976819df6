#include "bindings/connectors/file/file_input.hpp"

#include <unistd.h>

#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/file/followed_file.hpp"
#include "bindings/connectors/file/read_ahead.hpp"
#include "bindings/connectors/format/format.hpp"
#include "bindings/connectors/text/line_chunks.hpp"
#include "bindings/connectors/text/text_file.hpp"
#include "bindings/connectors/transport/transport.hpp"

namespace hw::connectors {
namespace {

constexpr std::size_t kRowsPassedAtOnce = 4096;
constexpr std::size_t kLongRow = 64 << 10;
// Smaller batches are cut from whatever the buffer holds, and get no threads.
constexpr std::size_t kLeastCellsInChunk = 512;

class FileInput final : public Input {
 public:
  FileInput(File file, Table table, FileOptions options, std::shared_ptr<ReaderThreads> threads,
            Growth* growth = nullptr)
      : table_(std::move(table)),
        options_(std::move(options)),
        threads_(std::move(threads)),
        text_(std::move(file), options_.encoding, growth),
        size_(text_.file().size()),
        growth_(growth) {}

  State read(RowBatch& batch) override {
    if (passed_) return pass_over();
    if (size_ && growth_ == nullptr &&
        batch.capacity() * table_.columns.size() >= kLeastCellsInChunk) {
      use_chunks(batch);
    }
    return read_on(batch);
  }

  int descriptor() const override { return size_ ? -1 : text_.file().descriptor(); }
  const std::string& name() const override { return text_.name(); }
  std::string kind() const override { return size_ ? "a file" : "a pipe"; }

  Progress progress() const override {
    if (!size_) return {};
    return {static_cast<std::uint64_t>(::lseek(text_.file().descriptor(), 0, SEEK_CUR)), *size_};
  }

  const File* file() const override { return size_ ? &text_.file() : nullptr; }

  // A lookup table is given whole each time, even through a pipe.
  bool can_replay() const override { return size_ || table_.is_lookup(); }

  Bookmark bookmark(const RowBatch& batch) const override {
    if (passed_) return resume_at_;
    Bookmark bookmark = text_.bookmark();
    bookmark.rows = batch.next_number() - 1;
    bookmark.rows_before = resume_at_.rows_before;
    bookmark.parser = parser_ ? parser_->state() : resume_at_.parser;
    return bookmark;
  }

  void resume(const Bookmark& bookmark, RowBatch& batch) override {
    batch.count_on_from(bookmark.rows);
    resume_at_ = bookmark;
    if (can_replay() && bookmark.rows > bookmark.rows_before) passed_.emplace(table_, 1);
  }

 private:
  // Threads start only once a file has had a few batches.
  void use_chunks(const RowBatch& batch) {
    if (reads_++ == 0) text_.bytes() = in_chunks_of(batch.capacity(), std::move(text_.bytes()));
    if (!threads_ || !parser_ || reads_ <= 2 || text_.ended()) return;
    auto ahead =
        std::make_unique<ReadAhead>(std::move(text_.bytes()), *parser_, batch, std::move(threads_));
    ahead_ = ahead.get();
    text_.bytes() = std::move(ahead);
  }

  // A batch ends with the buffer, which bounds its text and never holds a pipe up.
  State read_on(RowBatch& batch) {
    parse(batch);
    if (!batch.empty()) return State::busy;
    if (text_.ended()) {
      parser_->ended(text_);
      ahead_ = nullptr;
      text_.bytes().reset();
      return State::ended;
    }
    if (ahead_ != nullptr && ahead_->take_rows(text_, batch)) return State::busy;
    const std::size_t unparsed = text_.unread().size();
    if (!text_.fill()) {
      if (parser_) parser_->waiting(text_);
      return State::waiting;
    }
    // A long row is parsed from its start each time, so it is given twice the text each time.
    while (unparsed > kLongRow && text_.unread().size() < 2 * unparsed && !text_.exhausted()) {
      if (!text_.fill()) break;
    }
    parse(batch);
    return State::busy;
  }

  // Old rows are read, one at a time, only until they have shown how the file is written.
  State pass_over() {
    const std::uint64_t rows = resume_at_.rows - resume_at_.rows_before;
    for (std::size_t count = 0; !is_skipping_ && passed_->next_number() <= rows; ++count) {
      if (count == kRowsPassedAtOnce) return State::busy;
      if (size_ && parser_ && parser_->is_settled()) break;
      passed_->clear();
      const State state = read_on(*passed_);
      if (state == State::ended) fail("{} ends before the place of the checkpoint", name());
      if (state != State::waiting) continue;
      if (growth_ == nullptr) return State::gathering;
      if (!parser_ || is_truncated()) return State::waiting;
      break;  // an earlier run took an unfinished last row for a whole one
    }
    if (size_) {
      is_skipping_ = true;
      text_.skip_to(resume_at_, *text_.bytes());
      if (is_truncated()) return State::waiting;
      parser_->restore(resume_at_.parser);
    }
    passed_.reset();
    return State::busy;
  }

  bool is_truncated() const { return growth_ != nullptr && !growth_->is_in(text_.file()); }

  void parse(RowBatch& batch) {
    if (!parser_) {
      const TextFormat* format =
          growth_ != nullptr ? format_of_growing(text_, options_) : format_of(text_, options_);
      if (format == nullptr) return;
      parser_ = format->make_parser(table_, options_);
      // A new pipe or a rotated file goes on from what the last had taught.
      if (!passed_ && resume_at_.rows > 0) parser_->restore({0, resume_at_.parser.learnt});
    }
    parser_->parse(text_, batch);
  }

  Table table_;
  FileOptions options_;
  std::shared_ptr<ReaderThreads> threads_;  // until they are put to work
  std::unique_ptr<RowParser> parser_;
  TextFile text_;
  std::optional<std::size_t> size_;
  const Growth* growth_;  // if it may grow
  std::uint64_t reads_ = 0;
  ReadAhead* ahead_ = nullptr;  // the text's bytes, if they are read ahead
  Bookmark resume_at_;
  std::optional<RowBatch> passed_;  // until it has come that far
  bool is_skipping_ = false;        // those rows have shown enough
};

class FileTransport final : public Transport {
 public:
  bool handles(std::string_view location) const override {
    return location.find("://") == std::string_view::npos;
  }
  bool is_endless() const override { return false; }
  bool is_partitioned(const std::string& /*path*/, const InputOptions& /*options*/) const override {
    return false;
  }

  std::vector<std::unique_ptr<Input>> open(const std::string& path, const Table& table,
                                           const InputOptions& options) const override {
    std::vector<std::unique_ptr<Input>> inputs;
    File file = File::to_read(path);
    if (options.at_end == AtEnd::close || table.is_lookup() || !file.size()) {
      inputs.push_back(
          std::make_unique<FileInput>(std::move(file), table, options.file, options.threads));
    } else if (path == "-") {
      refuse(
          "standard input is a file, whose name --follow and --keep-open need; give it to --input");
    } else {
      inputs.push_back(follow_file(std::move(file), table, options.file, options.at_end));
    }
    return inputs;
  }
};

}  // namespace

const Transport& file_transport() {
  static const FileTransport kTransport;
  return kTransport;
}

std::unique_ptr<Input> open_file(const std::string& path, const Table& table,
                                 const FileOptions& options,
                                 std::shared_ptr<ReaderThreads> threads) {
  return std::make_unique<FileInput>(File::to_read(path), table, options, std::move(threads));
}

std::unique_ptr<Input> open_growing(File file, const Table& table, const FileOptions& options,
                                    Growth& growth) {
  return std::make_unique<FileInput>(std::move(file), table, options, nullptr, &growth);
}

}  // namespace hw::connectors
