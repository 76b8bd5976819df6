#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace hw::connectors {

// How many cores this process may run on.
std::size_t available_cores();

// The threads that read and decode ahead for all the files of a run.
class ReaderThreads {
 public:
  class Work {
   public:
    // Does one piece, and returns false if there is none. Many threads may call it at once.
    virtual bool step() noexcept = 0;

   protected:
    ~Work() = default;
  };

  // `threads` counts the caller's own, and is 2 or more. The others start with the first work.
  ReaderThreads(std::size_t threads, std::size_t files);
  ~ReaderThreads();

  // How far each file may be read ahead.
  std::size_t chunks_ahead() const { return chunks_ahead_; }

  void add(Work& work);
  // Returns when no thread is inside it.
  void remove(Work& work);
  // To be called when some work has pieces again.
  void wake();

 private:
  struct Entry {
    Work* work;
    std::size_t users = 0;
    bool is_leaving = false;
  };

  void start();
  void serve();

  std::size_t helpers_;
  std::size_t chunks_ahead_;
  std::mutex mutex_;
  std::condition_variable woken_;
  std::condition_variable left_;
  std::list<Entry> entries_;
  std::uint64_t wakes_ = 0;
  bool is_stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace hw::connectors
