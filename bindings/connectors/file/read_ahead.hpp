#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>

#include "bindings/connectors/file/reader_threads.hpp"
#include "bindings/connectors/format/format.hpp"

namespace hw::connectors {

// Reads a file's next chunks on other threads, and decodes each with a fork of the file's parser.
//
// A fork only guesses that its chunk starts with a row, and that the parser has learnt nothing new
// by then. Its batch is used if both prove true and it met nothing to report. Otherwise the parser
// itself is given the chunk's text, as it would be with no threads. So the batches are the same.
class ReadAhead final : public Bytes, private ReaderThreads::Work {
 public:
  // `chunks` are those of in_chunks_of. `parser` must outlive it.
  ReadAhead(std::unique_ptr<Bytes> chunks, const RowParser& parser, const RowBatch& batch,
            std::shared_ptr<ReaderThreads> threads);
  ~ReadAhead() override;

  // Moves the next chunk's rows to an empty batch, and `text` past them, if they can be used.
  bool take_rows(LineBuffer& text, RowBatch& batch);
  // The next chunk's text.
  std::optional<std::size_t> read(std::span<char> into) override;

 private:
  // It belongs to the thread that claimed it until it is ready, and then to the caller.
  struct Chunk {
    explicit Chunk(RowBatch empty) : batch(std::move(empty)) {}

    LineBuffer buffer{""};
    std::string_view text;
    std::exception_ptr failure;
    std::unique_ptr<RowParser> fork;  // null if it is not to be decoded
    ParserState forked_from;
    RowBatch batch;
    bool is_decoded = false;
    std::atomic<bool> is_ready = false;
  };

  bool step() noexcept override;
  Chunk* read_next() noexcept;
  static bool decode(Chunk& chunk) noexcept;
  Chunk& await_first();
  void release_first(bool was_used);
  void renew_fork(Chunk& chunk);

  std::unique_ptr<Bytes> source_;
  const RowParser& parser_;
  std::shared_ptr<ReaderThreads> threads_;
  std::deque<Chunk> ring_;
  std::atomic<std::uint64_t> released_ = 0;
  std::atomic<std::uint64_t> claimed_ = 0;
  std::size_t misses_ = 0;  // consecutive chunks whose rows were not used

  std::mutex source_mutex_;
  std::mutex ready_mutex_;
  std::condition_variable ready_;
};

}  // namespace hw::connectors
