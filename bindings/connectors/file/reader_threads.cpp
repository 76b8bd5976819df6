#include "bindings/connectors/file/reader_threads.hpp"

#include <sched.h>

#include <algorithm>
#include <csignal>
#include <system_error>

namespace hw::connectors {
namespace {

// A file is read by one thread at a time, and the query runs on one, so more would only wait.
constexpr std::size_t kMostThreads = 8;
constexpr std::size_t kChunksForEachThread = 4;
// For all the files together, though each gets two. A chunk has at most 512 KiB of text.
constexpr std::size_t kMostChunksAhead = 16;

}  // namespace

std::size_t available_cores() {
  cpu_set_t cores;
  // It fails on a machine with more cores than the set has bits.
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

ReaderThreads::ReaderThreads(std::size_t threads, std::size_t files)
    : helpers_(std::min(threads, kMostThreads) - 1),
      chunks_ahead_(std::clamp<std::size_t>(kMostChunksAhead / std::max<std::size_t>(files, 1), 2,
                                            kChunksForEachThread * threads)) {}

ReaderThreads::~ReaderThreads() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  woken_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ReaderThreads::start() {
  threads_.reserve(helpers_);
  // Signals must reach the main thread before it sees what they did to a pipe.
  sigset_t all, before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    while (threads_.size() < helpers_) threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    helpers_ = threads_.size();  // the caller does whatever they leave
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void ReaderThreads::add(Work& work) {
  const std::lock_guard lock(mutex_);
  start();
  entries_.push_back({&work});
}

void ReaderThreads::remove(Work& work) {
  std::unique_lock lock(mutex_);
  const auto entry = std::ranges::find(entries_, &work, &Entry::work);
  entry->is_leaving = true;
  left_.wait(lock, [&] { return entry->users == 0; });
  entries_.erase(entry);
}

void ReaderThreads::wake() {
  {
    const std::lock_guard lock(mutex_);
    ++wakes_;
  }
  woken_.notify_all();
}

void ReaderThreads::serve() {
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    const std::uint64_t wakes = wakes_;
    bool has_worked = false;
    for (Entry& entry : entries_) {
      if (entry.is_leaving) continue;
      ++entry.users;
      lock.unlock();
      has_worked |= entry.work->step();
      lock.lock();
      if (--entry.users == 0 && entry.is_leaving) left_.notify_all();
    }
    if (!has_worked) woken_.wait(lock, [&] { return is_stopping_ || wakes_ != wakes; });
  }
}

}  // namespace hw::connectors
