#include "bindings/connectors/file/read_ahead.hpp"

#include <thread>
#include <utility>

#include "bindings/connectors/base/console.hpp"

namespace hw::connectors {
namespace {

// After so many misses in a row, only one chunk in so many is decoded ahead.
constexpr std::size_t kMostMisses = 16;

// A chunk takes less time than it does to wake a thread, so a short wait is spent awake.
template <class Condition>
bool comes_soon(Condition condition) {
  for (int tries = 0; tries < 200; ++tries) {
    if (condition()) return true;
    std::this_thread::yield();
  }
  return false;
}

}  // namespace

ReadAhead::ReadAhead(std::unique_ptr<Bytes> chunks, const RowParser& parser, const RowBatch& batch,
                     std::shared_ptr<ReaderThreads> threads)
    : source_(std::move(chunks)), parser_(parser), threads_(std::move(threads)) {
  while (ring_.size() < threads_->chunks_ahead()) renew_fork(ring_.emplace_back(batch.sibling()));
  threads_->add(*this);
  threads_->wake();
}

ReadAhead::~ReadAhead() { threads_->remove(*this); }

bool ReadAhead::step() noexcept {
  Chunk* chunk = read_next();
  if (chunk == nullptr) return false;
  chunk->is_decoded = chunk->fork && !chunk->text.empty() && decode(*chunk);
  {
    const std::lock_guard lock(ready_mutex_);
    chunk->is_ready = true;
  }
  ready_.notify_one();
  return true;
}

ReadAhead::Chunk* ReadAhead::read_next() noexcept {
  const auto is_full = [&] { return claimed_ == released_ + ring_.size(); };
  if (is_full()) return nullptr;
  std::unique_lock lock(source_mutex_, std::defer_lock);
  if (!comes_soon([&] { return lock.try_lock(); })) lock.lock();
  if (is_full()) return nullptr;
  Chunk& chunk = ring_[claimed_++ % ring_.size()];
  chunk.text = {};
  try {
    chunk.buffer.start_piece();
    chunk.buffer.fill(*source_);
    chunk.text = chunk.buffer.unread();
  } catch (...) {
    chunk.failure = std::current_exception();
  }
  return &chunk;
}

bool ReadAhead::decode(Chunk& chunk) noexcept {
  try {
    const Silence silence;
    chunk.batch.clear();
    chunk.fork->parse(chunk.buffer, chunk.batch);
    return chunk.buffer.is_drained() && !chunk.batch.malformed() && !silence.was_broken() &&
           chunk.fork->state() == chunk.forked_from;
  } catch (...) {
    return false;  // the file's own parser will meet it again
  }
}

ReadAhead::Chunk& ReadAhead::await_first() {
  Chunk& first = ring_[released_ % ring_.size()];
  const auto is_ready = [&] { return first.is_ready.load(); };
  while (!is_ready() && step()) continue;
  if (!comes_soon(is_ready)) {
    std::unique_lock lock(ready_mutex_);
    ready_.wait(lock, is_ready);
  }
  if (first.failure) std::rethrow_exception(first.failure);
  return first;
}

bool ReadAhead::take_rows(LineBuffer& text, RowBatch& batch) {
  if (!text.is_drained()) return false;
  Chunk& chunk = await_first();
  if (!chunk.is_decoded || chunk.forked_from != parser_.state()) return false;
  batch.take_rows(chunk.batch, text.line());
  text.pass(chunk.text.size(), chunk.buffer.line());
  release_first(true);
  return true;
}

std::optional<std::size_t> ReadAhead::read(std::span<char> into) {
  Chunk& chunk = await_first();
  const std::size_t size = chunk.text.copy(into.data(), into.size());
  chunk.text.remove_prefix(size);
  chunk.is_decoded = false;
  if (chunk.text.empty()) release_first(false);
  return size;
}

void ReadAhead::release_first(bool was_used) {
  Chunk& chunk = ring_[released_ % ring_.size()];
  misses_ = was_used ? 0 : misses_ + 1;
  if (!was_used) chunk.fork.reset();
  if (!was_used && (misses_ < kMostMisses || misses_ % kMostMisses == 0)) renew_fork(chunk);
  chunk.is_ready = false;
  ++released_;
  if (claimed_ - released_ <= ring_.size() / 2) threads_->wake();
}

void ReadAhead::renew_fork(Chunk& chunk) {
  chunk.fork = parser_.fork();
  chunk.forked_from = parser_.state();
}

}  // namespace hw::connectors
