#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

#include "bindings/connectors/base/file.hpp"
#include "bindings/http/server.hpp"

namespace hw::cli {

struct QuestionLimits {
  std::uint64_t memory = 0;  // bytes
  std::chrono::seconds time{};
};

// The subcommand, hidden from --help, that a QuestionProcess runs.
inline constexpr const char* kQuestionCommand = "console-question";
int answer_question();

// This program again, answering one question. In a process of its own, a question can be held to
// limits and ended at any moment, and cannot take the console down. Any thread may use it.
class QuestionProcess {
 public:
  QuestionProcess(const std::string& directory, std::string_view question, http::Fields parameters,
                  const QuestionLimits& limits);
  QuestionProcess(const QuestionProcess&) = delete;
  ~QuestionProcess() { end(); }

  // Nothing if it is still at work after `timeout`.
  std::optional<http::Response> wait(std::chrono::milliseconds timeout);
  // From 0 to 1. It stays 0 for work that cannot tell.
  double progress() const;
  // Kills it, unless it has ended. Returns its status, as waitpid gives it.
  int end();

 private:
  QuestionLimits limits_;
  connectors::File answer_;
  connectors::File report_;
  std::optional<connectors::File> exit_pipe_;  // only the process has its other end
  pid_t id_ = 0;
  std::mutex mutex_;
  std::optional<int> status_;
};

}  // namespace hw::cli
