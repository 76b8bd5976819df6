#pragma once

#include <functional>
#include <memory>

#include "forward/live/outlet.hpp"
#include "forward/system/system.hpp"

namespace hw {

// The work of an outlet that has a socket. All but `accepts_replay` runs on the outlet's thread,
// in rounds: listen, add, work, status, answer, wait. So a request finds every frame that was sent
// before it was made, and the feed knows of a subscriber before the subscriber has an answer.
class SocketService {
 public:
  virtual ~SocketService() = default;

  virtual bool accepts_replay() const { return false; }
  virtual void use_journal(const std::string& /*directory*/, bool /*is_replay*/) {}
  virtual void listen() {}
  virtual void add(FramePtr frame) = 0;
  // Does what can be done without waiting, and returns when more will be due.
  virtual Deadline work() = 0;
  virtual Outlet::Status status() const = 0;
  // Whether anyone may be waiting for the next frame. If not, frames come in larger batches.
  virtual bool is_eager() const { return true; }
  virtual void answer() {}
  virtual void wait(const Signal& signal, Deadline deadline) = 0;
};

// Runs the service on a thread. With a `most_ahead`, the outlet is full while the frames that some
// subscriber has not taken have more bytes than that.
std::unique_ptr<Outlet> run_outlet(std::unique_ptr<SocketService> service, std::size_t most_ahead,
                                   std::function<void()> changed);

}  // namespace hw
