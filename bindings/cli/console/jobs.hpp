#pragma once

#include <map>
#include <memory>

#include "bindings/cli/console/question_process.hpp"
#include "bindings/cli/console/questions.hpp"

namespace hw::cli {

// The questions that are being answered. One that takes long gets an id, by which its asker waits
// again or cancels it. Any thread may use this.
class Jobs {
 public:
  Jobs(std::string directory, const QuestionLimits& limits)
      : directory_(std::move(directory)), limits_(limits) {}

  // These two give the answer, or after a moment the job's id and progress with status 202.
  http::Response start(const Question& question, http::Fields parameters);
  http::Response wait(const std::string& id);
  void cancel(const std::string& id);

  // Ends those that nobody has waited for lately, as when a tab was closed.
  void end_abandoned();

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    std::shared_ptr<QuestionProcess> process;
    bool is_brief;
    Clock::time_point asked_at;
  };

  std::shared_ptr<QuestionProcess> find(const std::string& id);
  void forget(const std::string& id);

  std::string directory_;
  QuestionLimits limits_;
  std::mutex mutex_;
  std::map<std::string, Job> jobs_;
};

}  // namespace hw::cli
